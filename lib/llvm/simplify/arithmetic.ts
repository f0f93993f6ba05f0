import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { Constants, formOf, integerOf } from '../ir/constants.js';
import { COMMUTATIVE } from '../ir/opcodes.js';
import { typeOf } from '../ir/types.js';
import { rangeOf } from './comparison.js';

/** The operands of `value`, if it is the result of an `opcode`. */
function operandsOf(value: Value, opcode: string): Value[] {
  return value.definition?.name === opcode ? value.definition.operands : [];
}

/** An existing value that an integer binary operator is equal to, or is refined by. */
export function simplifyBinary(op: Operation): Value | undefined {
  const [left, right] = op.operands;
  if (formOf(left) === 'poison' || formOf(right) === 'poison') return Constants.of(op.context).poison(typeOf(left));
  return withOperands(op, left, right) ?? (COMMUTATIVE.has(op.name) ? withOperands(op, right, left) : undefined);
}

function withOperands({ name, context }: Operation, x: Value, y: Value): Value | undefined {
  const constant = formOf(y) === 'zeroinitializer' ? 0n : integerOf(y);
  const zero = (): Value => Constants.of(context).zero(typeOf(x));
  /** If `value` is `known` combined with something by the commutative `opcode`, that something. */
  const otherOperand = (value: Value, opcode: string, known: Value): Value | undefined => {
    const [a, b] = operandsOf(value, opcode);
    if (a === known) return b;
    return b === known ? a : undefined;
  };
  const fitsMask = (): boolean => {
    const range = constant !== undefined && (constant & (constant + 1n)) === 0n ? rangeOf(x) : undefined;
    return range !== undefined && range[0] >= 0n && range[1] <= constant!;
  };
  switch (name) {
    case 'add':
      if (constant === 0n) return x;
      return operandsOf(x, 'sub')[1] === y ? operandsOf(x, 'sub')[0] : undefined;
    case 'sub':
      if (constant === 0n) return x;
      if (x === y) return zero();
      return operandsOf(y, 'sub')[0] === x ? operandsOf(y, 'sub')[1] : otherOperand(x, 'add', y);
    case 'mul':
      if (constant === 0n) return y;
      return constant === 1n ? x : undefined;
    case 'udiv':
    case 'sdiv':
      return constant === 1n || integerOf(x) === 0n ? x : undefined;
    case 'urem':
    case 'srem':
      return constant === 1n || integerOf(x) === 0n || x === y ? zero() : undefined;
    case 'and':
      if (constant === 0n || otherOperand(x, 'or', y)) return y;
      return constant === -1n || x === y || otherOperand(x, 'and', y) || fitsMask() ? x : undefined;
    case 'or':
      if (constant === -1n || otherOperand(x, 'and', y)) return y;
      return constant === 0n || x === y ? x : undefined;
    case 'xor':
      if (constant === 0n) return x;
      return x === y ? zero() : otherOperand(x, 'xor', y);
    default:
      return constant === 0n || integerOf(x) === 0n ? x : undefined;
  }
}

/** A cast that undoes another, or does nothing. */
export function simplifyCast(op: Operation): Value | undefined {
  const [source] = op.operands;
  const type = typeOf(op.result);
  if (source.type === type) return source;
  const isNull = formOf(source) === 'null' || integerOf(source) === 0n;
  const staysInSpaceZero = [type, typeOf(source)].every((each) => each.kind !== 'pointer' || each.addressSpace === 0);
  // Types such as `x86_mmx` have no zero.
  const hasZero = /^(integer|float|pointer|vector)$/.test(type.kind);
  if (isNull && staysInSpaceZero && hasZero && /^(bitcast|ptrtoint|inttoptr)$/.test(op.name))
    return Constants.of(op.context).zero(type);
  const inner = source.definition;
  const undoes =
    op.name === 'trunc'
      ? inner?.name === 'zext' || inner?.name === 'sext'
      : op.name === 'bitcast' && inner?.name === 'bitcast';
  return undoes && inner!.operand(0).type === type ? inner!.operand(0) : undefined;
}
