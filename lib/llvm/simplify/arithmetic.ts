import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { Constants, formOf, integerOf, poisonFor } from '../ir/constants.js';
import { COMMUTATIVE } from '../ir/opcodes.js';
import { isScalar, typeOf } from '../ir/types.js';
import { rangeOf } from './comparison.js';

/** An operand of `value`, if that is the result of an `opcode`. */
function operandOf(value: Value, opcode: string, index: number): Value | undefined {
  return value.definition?.name === opcode ? value.definition.operand(index) : undefined;
}

/** If `value` is `known` combined with something by the commutative `opcode`, that something. */
function otherOperand(value: Value, opcode: string, known: Value): Value | undefined {
  if (operandOf(value, opcode, 0) === known) return operandOf(value, opcode, 1);
  return operandOf(value, opcode, 1) === known ? operandOf(value, opcode, 0) : undefined;
}

/** Whether `mask` is a run of low bits that has all the bits which `value` can have. */
function fitsMask(value: Value, mask: bigint | undefined): boolean {
  if (mask === undefined || (mask & (mask + 1n)) !== 0n) return false;
  const range = rangeOf(value);
  return range !== undefined && range[0] >= 0n && range[1] <= mask;
}

function zeroLike(value: Value): Value {
  return Constants.of(value.context).zero(typeOf(value));
}

/** An existing value that an integer binary operator is equal to, or is refined by. */
export function simplifyBinary(op: Operation): Value | undefined {
  const left = op.operand(0);
  const right = op.operand(1);
  if (formOf(left) === 'poison' || formOf(right) === 'poison') return poisonFor(left);
  const simpler = withOperands(op.name, left, right);
  return simpler ?? (COMMUTATIVE.has(op.name) ? withOperands(op.name, right, left) : undefined);
}

function withOperands(name: string, x: Value, y: Value): Value | undefined {
  const constant = formOf(y) === 'zeroinitializer' ? 0n : integerOf(y);
  switch (name) {
    case 'add':
      if (constant === 0n) return x;
      return operandOf(x, 'sub', 1) === y ? operandOf(x, 'sub', 0) : undefined;
    case 'sub':
      if (constant === 0n) return x;
      if (x === y) return zeroLike(x);
      return operandOf(y, 'sub', 0) === x ? operandOf(y, 'sub', 1) : otherOperand(x, 'add', y);
    case 'mul':
      if (constant === 0n) return y;
      return constant === 1n ? x : undefined;
    case 'udiv':
    case 'sdiv':
      return constant === 1n || integerOf(x) === 0n ? x : undefined;
    case 'urem':
    case 'srem':
      return constant === 1n || integerOf(x) === 0n || x === y ? zeroLike(x) : undefined;
    case 'and':
      if (constant === 0n || otherOperand(x, 'or', y)) return y;
      return constant === -1n || x === y || otherOperand(x, 'and', y) || fitsMask(x, constant) ? x : undefined;
    case 'or':
      if (constant === -1n || otherOperand(x, 'and', y)) return y;
      return constant === 0n || x === y ? x : undefined;
    case 'xor':
      if (constant === 0n) return x;
      return x === y ? zeroLike(x) : otherOperand(x, 'xor', y);
    default:
      return constant === 0n || integerOf(x) === 0n ? x : undefined;
  }
}

/** A cast that undoes another, or does nothing. */
export function simplifyCast(op: Operation): Value | undefined {
  const source = op.operand(0);
  const type = typeOf(op.result);
  if (source.type === type) return source;
  const isNull = formOf(source) === 'null' || integerOf(source) === 0n;
  if (isNull && keepsZero(op)) return zeroLike(op.result);
  const inner = source.definition;
  const undoes =
    op.name === 'trunc'
      ? inner?.name === 'zext' || inner?.name === 'sext'
      : op.name === 'bitcast' && inner?.name === 'bitcast';
  return undoes && inner!.operand(0).type === type ? inner!.operand(0) : undefined;
}

/** Whether a cast takes zero or null to zero or null. */
function keepsZero(cast: Operation): boolean {
  const type = typeOf(cast.result);
  const types = [type, typeOf(cast.operand(0))];
  const staysInSpaceZero = types.every((each) => each.kind !== 'pointer' || each.addressSpace === 0);
  // Types such as `x86_mmx` have no zero.
  const hasZero = isScalar(type) || type.kind === 'vector';
  return staysInSpaceZero && hasZero && ['bitcast', 'ptrtoint', 'inttoptr'].includes(cast.name);
}
