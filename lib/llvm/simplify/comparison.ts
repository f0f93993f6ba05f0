import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { Constants, formOf, integerOf } from '../ir/constants.js';
import { linkageOf, LlvmFunction } from '../ir/globals.js';
import { Comparison } from '../ir/instructions.js';
import { evaluateComparison, holdsForEqual, isEquality, swapPredicate } from '../ir/integer-semantics.js';
import { typeOf } from '../ir/types.js';

type Range = readonly [least: bigint, most: bigint];

/** The bounds of wider integers would be costly to compute. */
const MAX_WIDTH = 1024;

/** Signed bounds of a scalar integer, from the instruction that defines it. */
export function rangeOf(value: Value): Range | undefined {
  const type = typeOf(value);
  if (type.kind !== 'integer' || type.width > MAX_WIDTH) return undefined;
  return (value.definition === null ? undefined : rangeFrom(value.definition, type.width)) ?? signedRange(type.width);
}

/** The bounds that an instruction's opcode and operands set for its result, if they are narrower than its type's. */
function rangeFrom(op: Operation, width: number): Range | undefined {
  const { name } = op;
  if (name === 'zext' || name === 'sext') {
    const source = typeOf(op.operand(0));
    if (source.kind !== 'integer') return undefined;
    return name === 'zext' ? [0n, (1n << BigInt(source.width)) - 1n] : signedRange(source.width);
  }
  const constant = op.operandCount === 2 ? integerOf(op.operand(1)) : undefined;
  if (constant === undefined) return undefined;
  if (name === 'and' && constant >= 0n) return [0n, constant];
  if (name === 'urem' && constant > 0n) return [0n, constant - 1n];
  if (name === 'lshr' && constant > 0n && constant < width) return [0n, (1n << (BigInt(width) - constant)) - 1n];
  return undefined;
}

function signedRange(width: number): Range {
  const half = 1n << BigInt(width - 1);
  return [-half, half - 1n];
}

export function simplifyComparison(op: Operation): Value | undefined {
  const comparison = Comparison.of(op)!;
  if (typeOf(comparison.left).kind === 'vector') return undefined;
  // A constant goes on the right.
  const swaps = comparison.left.kind === 'constant';
  const left = swaps ? comparison.right : comparison.left;
  const right = swaps ? comparison.left : comparison.right;
  const predicate = swaps ? swapPredicate(comparison.predicate) : comparison.predicate;
  if (left === right) return answer(op, holdsForEqual(predicate));
  if (formOf(right) === 'null')
    return isEquality(predicate) && isNeverNull(left, op) ? answer(op, predicate === 'ne') : undefined;
  const constant = integerOf(right);
  return constant === undefined ? undefined : compareWithConstant(op, left, predicate, constant);
}

function answer(comparison: Operation, holds: boolean): Value {
  return Constants.of(comparison.context).boolean(holds);
}

function compareWithConstant(op: Operation, left: Value, predicate: string, constant: bigint): Value | undefined {
  const range = rangeOf(left);
  if (range === undefined) return undefined;
  const { width } = typeOf(left) as { width: number };
  const holdsFor = (value: bigint): boolean =>
    evaluateComparison(predicate, width, value, constant, () => false) === true;
  const holdsForLeast = holdsFor(range[0]);
  const differs = (probe: bigint): boolean =>
    probe >= range[0] && probe <= range[1] && holdsFor(probe) !== holdsForLeast;
  // A predicate changes its answer only at the constant and, if it is unsigned, between -1 and 0.
  const probes = [constant, range[1], -1n, 0n, constant - 1n, constant + 1n];
  if (!probes.some(differs)) return answer(op, holdsForLeast);

  // What is left of a test of a flag, widened or not, is the flag or its negation.
  const { definition } = left;
  const flag = definition?.name === 'zext' || definition?.name === 'sext' ? definition.operand(0) : left;
  return flag.type === op.result.type && !holdsFor(0n) ? flag : undefined;
}

function isNeverNull(pointer: Value, user: Operation): boolean {
  const op = pointer.definition;
  const type = typeOf(pointer);
  if (op === null || type.kind !== 'pointer' || type.addressSpace !== 0) return false;
  const owner = LlvmFunction.of(user.parent);
  if (owner?.hasAttribute('null_pointer_is_valid') || owner?.hasAttribute('"null-pointer-is-valid"="true"'))
    return false;
  if (op.name !== 'function' && op.name !== 'global') return op.name === 'alloca';
  return linkageOf(op) !== 'extern_weak' && !op.attribute('!absolute_symbol');
}
