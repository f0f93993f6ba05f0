import { dominatorsOf } from '../../ir/analysis/cache.js';
import { sameAttribute } from '../../ir/attributes.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { isWellDefined } from '../analysis/definedness.js';
import { mayTrap } from '../analysis/effects.js';
import { foldConstants } from '../builder/fold.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { Constants, formOf, integerOf, isGlobal, LlvmConstant, poisonFor, type ConstantPart } from '../ir/constants.js';
import { GlobalVariable, isInterposable } from '../ir/globals.js';
import { GetElementPtr, MemoryAccess, Select } from '../ir/instructions.js';
import { CASTS, INTEGER_BINARY } from '../ir/opcodes.js';
import { isScalar, namesMachineSize, typeOf } from '../ir/types.js';
import { simplifyBinary, simplifyCast } from './arithmetic.js';
import { simplifyComparison } from './comparison.js';
import { foldFloat } from './floats.js';

/** How many `insertvalue`s are searched for the member that is extracted. */
const MAX_INSERTS = 64;

/** An existing value or a constant that can stand for the instruction. It changes nothing, so it can be a folder too. */
export function simplify(op: Operation): Value | undefined {
  if (op.resultCount === 0) return undefined;
  const simpler = foldConstants(op) ?? byOpcode(op);
  // In unreachable code, an instruction can be its own operand.
  return simpler === op.result ? undefined : simpler;
}

function byOpcode(op: Operation): Value | undefined {
  switch (op.name) {
    case 'phi':
      return simplifyPhi(op);
    case 'icmp':
      return simplifyComparison(op);
    case 'select':
      return simplifySelect(Select.of(op)!);
    case 'getelementptr':
      return simplifyAddress(GetElementPtr.of(op)!);
    case 'load':
      return foldLoad(MemoryAccess.of(op)!);
    case 'extractvalue':
      return simplifyExtract(op);
    case 'insertvalue':
      return simplifyInsert(op);
    case 'freeze':
      return isWellDefined(op.operand(0)) ? op.operand(0) : undefined;
    case 'call':
      return simplifyCall(Call.of(op)!);
    default:
      if (INTEGER_BINARY.has(op.name)) return simplifyBinary(op);
      return (CASTS.has(op.name) ? simplifyCast(op) : undefined) ?? foldFloat(op);
  }
}

export function simplifyPhi(op: Operation): Value | undefined {
  let common: Value | undefined;
  let gap: Value | undefined;
  for (let index = 0; index < op.operandCount; index++) {
    const value = op.operand(index);
    const form = formOf(value);
    if (form === 'undef') gap = value;
    else if (form === 'poison') gap ??= value;
    else if (value !== op.result) {
      if (common !== undefined && common !== value) return undefined;
      common = value;
    }
  }
  if (common === undefined) return gap ?? poisonFor(op.result);
  if (gap === undefined) return common;
  // Poison may become anything, but undef may not become poison.
  if (formOf(gap) === 'undef' && !isWellDefined(common)) return undefined;
  if (mayTrap(common)) return undefined;
  if (common.definition === null || isGlobal(common)) return common;
  return common.block !== op.block && dominatorsOf(op.block!.region!).isAvailableAt(common, op) ? common : undefined;
}

/** `llvm.expect` is a hint, which code generation drops too. */
function simplifyCall({ op, calleeName }: Call): Value | undefined {
  return calleeName?.startsWith('llvm.expect.') && op.operand(0).type === op.result.type ? op.operand(0) : undefined;
}

function simplifySelect({ op, condition, whenTrue, whenFalse }: Select): Value | undefined {
  const known = integerOf(condition);
  if (known !== undefined) return known === 0n ? whenFalse : whenTrue;
  if (whenTrue === whenFalse || formOf(whenFalse) === 'poison') return whenTrue;
  if (formOf(whenTrue) === 'poison') return whenFalse;
  const isCondition =
    (whenTrue === condition || integerOf(whenTrue) === -1n) && (whenFalse === condition || integerOf(whenFalse) === 0n);
  return isCondition && condition.type === op.result.type ? condition : undefined;
}

function simplifyAddress(address: GetElementPtr): Value | undefined {
  const { op, pointer } = address;
  let movesPointer = false;
  for (let index = 1; index < op.operandCount; index++) {
    const constant = integerOf(op.operand(index));
    if (constant === undefined) return undefined;
    movesPointer ||= constant !== 0n;
  }
  if (!movesPointer && pointer.type === op.result.type) return pointer;
  return GlobalVariable.of(pointer.definition) === undefined ? undefined : constantAddress(address);
}

/** An address at constant indices into a global variable is a constant, if it is the same for each thread and machine. */
function constantAddress({ op, pointer, indices, sourceType }: GetElementPtr): Value | undefined {
  if (pointer.definition!.attribute('threadLocal') || namesMachineSize(sourceType)) return undefined;
  const parts = [pointer, ...indices].flatMap((operand): ConstantPart[] => [', ', operand]);
  parts[0] = `getelementptr ${op.attribute('inbounds') ? 'inbounds ' : ''}(${sourceType}, `;
  return Constants.of(op.context).compose(typeOf(op.result), 'expression', [...parts, ')']);
}

function foldLoad(load: MemoryAccess): Value | undefined {
  const variable = GlobalVariable.of(load.pointer.definition);
  if (!variable?.isConstant || !load.isSimple) return undefined;
  if (isInterposable(variable.op) || variable.op.attribute('externallyInitialized')) return undefined;
  const { initializer } = variable;
  return initializer?.type === load.type && isScalar(load.type) ? initializer : undefined;
}

function simplifyExtract(op: Operation): Value | undefined {
  const indices = attributeOf(op, 'indices')!;
  let aggregate = op.operand(0);
  for (let count = 0; count < MAX_INSERTS && aggregate.definition?.name === 'insertvalue'; count++) {
    const inserted = attributeOf(aggregate.definition, 'indices')!;
    if (sameAttribute(inserted, indices)) return aggregate.definition.operand(1);
    if (inserted[0] === indices[0]) return undefined;
    aggregate = aggregate.definition.operand(0);
  }
  return indices.length === 1 && formOf(aggregate) === 'aggregate'
    ? LlvmConstant.of(aggregate)!.elements[indices[0]]
    : undefined;
}

/** Putting back what was taken out of an aggregate, into it or into poison, gives the aggregate. */
function simplifyInsert(op: Operation): Value | undefined {
  const [into, member] = op.operands;
  const extract = member.definition;
  if (extract?.name !== 'extractvalue' || !sameAttribute(extract.attribute('indices'), op.attribute('indices')))
    return undefined;
  const source = extract.operand(0);
  return source === into || (source.type === into.type && formOf(into) === 'poison') ? source : undefined;
}
