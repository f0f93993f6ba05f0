/* The result types that follow from an instruction's operands, for the reader, the builder and the verifier alike. */
import type { Value } from '../../ir/value.js';
import { formOf, integerOf, LlvmConstant } from './constants.js';
import { memberOf, scalarOf, typeOf, type LlvmType, type Types } from './types.js';

/** Undefined if the base is no pointer, or the indices do not fit the source type. */
export function gepResultType(types: Types, sourceType: LlvmType, operands: readonly Value[]): LlvmType | undefined {
  let shape = typeOf(operands[0]);
  const base = scalarOf(shape);
  if (base.kind !== 'pointer') return undefined;
  let indexed: LlvmType | undefined = sourceType;
  for (let at = 1; at < operands.length; at++) {
    const type = typeOf(operands[at]);
    if (scalarOf(type).kind !== 'integer') return undefined;
    if (type.kind === 'vector') shape = type;
    if (at === 1) continue;
    if (indexed.kind === 'array' || indexed.kind === 'vector') indexed = indexed.element;
    else indexed = memberOf(indexed, fieldIndex(operands[at]));
    if (indexed === undefined) return undefined;
  }
  return types.shapedLike(shape, base.pointee ? types.pointer(base.addressSpace, indexed) : base);
}

/** A struct is indexed by a constant, or by a vector of one constant. */
function fieldIndex(index: Value): number {
  return formOf(index) === 'zeroinitializer'
    ? 0
    : Number(integerOf(LlvmConstant.of(index)?.elements[0] ?? index) ?? -1);
}

export function memberAt(aggregate: LlvmType, indices: readonly number[]): LlvmType | undefined {
  return indices.length === 0 ? undefined : indices.reduce<LlvmType | undefined>(memberOf, aggregate);
}

export function shuffleResultType(types: Types, vector: LlvmType, mask: LlvmType): LlvmType | undefined {
  return vector.kind === 'vector' && mask.kind === 'vector' ? types.shapedLike(mask, vector.element) : undefined;
}
