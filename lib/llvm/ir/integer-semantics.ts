/* What LLVM's integer instructions compute, at any width. Operands and results are read as signed. */

import type { Operation } from '../../ir/operation.js';
import { attributeOf } from './attributes.js';
import { DIVISIONS, INTEGER_BINARY } from './opcodes.js';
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
  if (INTEGER_BINARY.has(name)) return binaryFunction(name, width, has)(left, right) ?? 'undefined-behaviour';
  if (name === 'trunc' || name === 'zext' || name === 'sext') return evaluateCast(name, width, type.width, left, has);
  if (name === 'select') return left === 0n ? third : right;
  const holds =
    name === 'icmp' ? evaluateComparison(attributeOf(op, 'predicate')!, width, left, right, has) : undefined;
  return typeof holds === 'boolean' ? -BigInt(holds) : holds;
}

/** `undefined` stands for undefined behaviour: a division by zero, or one that overflows. */
export type BinaryFunction = (left: bigint, right: bigint) => bigint | 'poison' | undefined;

type Operator = (left: bigint, right: bigint) => bigint;

export function binaryFunction(opcode: string, width: number, has: HasFlag): BinaryFunction {
  switch (opcode) {
    case 'add':
      return wrapping((left, right) => left + right, width, has);
    case 'sub':
      return wrapping((left, right) => left - right, width, has);
    case 'mul':
      return wrapping((left, right) => left * right, width, has);
    case 'and':
      return (left, right) => left & right;
    case 'or':
      return has('disjoint')
        ? (left, right) => (left & right ? 'poison' : left | right)
        : (left, right) => left | right;
    case 'xor':
      return (left, right) => left ^ right;
    default:
      return DIVISIONS.has(opcode) ? division(opcode, width, has) : shift(opcode, width, has);
  }
}

function wrapping(operate: Operator, width: number, has: HasFlag): BinaryFunction {
  const fitsSigned = has('nsw');
  const fitsUnsigned = has('nuw');
  return (left, right) => {
    const exact = operate(left, right);
    const result = BigInt.asIntN(width, exact);
    if (fitsSigned && result !== exact) return 'poison';
    if (!fitsUnsigned) return result;
    const unsigned = operate(BigInt.asUintN(width, left), BigInt.asUintN(width, right));
    return unsigned === BigInt.asUintN(width, exact) ? result : 'poison';
  };
}

function division(opcode: string, width: number, has: HasFlag): BinaryFunction {
  const isSignedDivision = opcode === 'sdiv' || opcode === 'srem';
  const isRemainder = opcode === 'srem' || opcode === 'urem';
  const isExact = has('exact');
  const read = isSignedDivision ? BigInt.asIntN : BigInt.asUintN;
  return (left, right) => {
    if (right === 0n || (isSignedDivision && right === -1n && left === -(1n << BigInt(width - 1)))) return undefined;
    const dividend = read(width, left);
    const divisor = read(width, right);
    if (isExact && dividend % divisor !== 0n) return 'poison';
    return BigInt.asIntN(width, isRemainder ? dividend % divisor : dividend / divisor);
  };
}

function shift(opcode: string, width: number, has: HasFlag): BinaryFunction {
  const isExact = has('exact');
  const shiftLeft = wrapping((left, count) => left << BigInt.asUintN(width, count), width, has);
  return (left, right) => {
    const count = BigInt.asUintN(width, right);
    if (count >= width) return 'poison';
    if (opcode === 'shl') return shiftLeft(left, right);
    if (isExact && BigInt.asUintN(Number(count), left) !== 0n) return 'poison';
    return BigInt.asIntN(width, (opcode === 'lshr' ? BigInt.asUintN(width, left) : left) >> count);
  };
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
