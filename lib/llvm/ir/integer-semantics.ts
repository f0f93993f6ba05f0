/* What LLVM's integer instructions compute, at any width. Operands and results are read as signed. */

import type { Operation } from '../../ir/operation.js';
import { attributeOf } from './attributes.js';
import { DIVISIONS, INTEGER_BINARY, SHIFTS } from './opcodes.js';
import { typeOf, type IntegerType } from './types.js';

type HasFlag = (flag: string) => boolean;

/** The result of an instruction on scalar integers; undefined for any other. */
export function evaluateInstruction(
  op: Operation,
  [left, right, third]: readonly bigint[],
): bigint | 'poison' | 'undefined-behaviour' | undefined {
  const { name } = op;
  const type = typeOf(op.result);
  if (type.kind !== 'integer') return undefined;
  const { width } = op.operand(0).type as IntegerType;
  const has = (flag: string): boolean => op.attribute(flag) === true;
  if (INTEGER_BINARY.has(name)) return evaluateBinary(name, width, left, right, has) ?? 'undefined-behaviour';
  if (name === 'trunc' || name === 'zext' || name === 'sext') return evaluateCast(name, width, type.width, left, has);
  if (name === 'select') return left === 0n ? third : right;
  const holds =
    name === 'icmp' ? evaluateComparison(attributeOf(op, 'predicate')!, width, left, right, has) : undefined;
  return typeof holds === 'boolean' ? -BigInt(holds) : holds;
}

/** `undefined` stands for undefined behaviour: a division by zero, or one that overflows. */
export function evaluateBinary(
  opcode: string,
  width: number,
  left: bigint,
  right: bigint,
  has: HasFlag,
): bigint | 'poison' | undefined {
  const unsignedLeft = BigInt.asUintN(width, left);
  const unsignedRight = BigInt.asUintN(width, right);
  const wrapping = (operate: (left: bigint, right: bigint) => bigint, signedRight = right): bigint | 'poison' => {
    const exact = operate(left, signedRight);
    if (has('nsw') && exact !== BigInt.asIntN(width, exact)) return 'poison';
    if (has('nuw') && operate(unsignedLeft, unsignedRight) !== BigInt.asUintN(width, exact)) return 'poison';
    return BigInt.asIntN(width, exact);
  };
  const exactly = (result: bigint, remainder: bigint): bigint | 'poison' =>
    has('exact') && remainder !== 0n ? 'poison' : BigInt.asIntN(width, result);
  if (right === 0n && DIVISIONS.has(opcode)) return undefined;
  const isSignedDivision = opcode === 'sdiv' || opcode === 'srem';
  if (isSignedDivision && right === -1n && left === -(1n << BigInt(width - 1))) return undefined;
  if (SHIFTS.has(opcode) && unsignedRight >= width) return 'poison';
  switch (opcode) {
    case 'add':
      return wrapping((a, b) => a + b);
    case 'sub':
      return wrapping((a, b) => a - b);
    case 'mul':
      return wrapping((a, b) => a * b);
    case 'shl':
      return wrapping((a, b) => a << b, unsignedRight);
    case 'udiv':
      return exactly(unsignedLeft / unsignedRight, unsignedLeft % unsignedRight);
    case 'sdiv':
      return exactly(left / right, left % right);
    case 'urem':
      return BigInt.asIntN(width, unsignedLeft % unsignedRight);
    case 'srem':
      return left % right;
    case 'lshr':
    case 'ashr':
      return exactly(
        (opcode === 'lshr' ? unsignedLeft : left) >> unsignedRight,
        BigInt.asUintN(Number(unsignedRight), left),
      );
    case 'and':
      return left & right;
    case 'or':
      return has('disjoint') && (left & right) !== 0n ? 'poison' : left | right;
    default:
      return left ^ right;
  }
}

export function evaluateComparison(
  predicate: string,
  width: number,
  left: bigint,
  right: bigint,
  has: HasFlag,
): boolean | 'poison' {
  if (has('samesign') && left < 0n !== right < 0n) return 'poison';
  if (isEquality(predicate)) return (left === right) === (predicate === 'eq');
  const [a, b] = isSigned(predicate) ? [left, right] : [BigInt.asUintN(width, left), BigInt.asUintN(width, right)];
  return a === b ? holdsForEqual(predicate) : a < b === isLessThan(predicate);
}

/** For `trunc`, `zext` and `sext`. */
export function evaluateCast(opcode: string, from: number, to: number, value: bigint, has: HasFlag): bigint | 'poison' {
  if (opcode === 'zext') return has('nneg') && value < 0n ? 'poison' : BigInt.asUintN(from, value);
  const result = BigInt.asIntN(to, value);
  const losesBits =
    (has('nsw') && result !== value) || (has('nuw') && BigInt.asUintN(to, value) !== BigInt.asUintN(from, value));
  return losesBits ? 'poison' : result;
}

export const isEquality = (predicate: string): boolean => predicate === 'eq' || predicate === 'ne';
export const isSigned = (predicate: string): boolean => predicate[0] === 's';
/** Whether it is `<` or `<=`, of either signedness. */
export const isLessThan = (predicate: string): boolean => predicate[1] === 'l';
export const holdsForEqual = (predicate: string): boolean => predicate === 'eq' || predicate[2] === 'e';

/** The integer predicate that holds when this one does not. */
export function invertPredicate(predicate: string): string {
  if (isEquality(predicate)) return predicate === 'eq' ? 'ne' : 'eq';
  return predicate[0] + (isLessThan(predicate) ? 'g' : 'l') + (holdsForEqual(predicate) ? 't' : 'e');
}

/** The predicate that says the same of swapped operands. */
export function swapPredicate(predicate: string): string {
  return predicate.replace(/(?<=^[suo])[lg](?=[te]$)/, (letter) => (letter === 'l' ? 'g' : 'l'));
}
