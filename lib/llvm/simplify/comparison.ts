import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { Constants, formOf, integerOf } from '../ir/constants.js';
import { linkageOf, LlvmFunction } from '../ir/globals.js';
import { Comparison } from '../ir/instructions.js';
import { evaluateComparison, swapPredicate } from '../ir/integer-semantics.js';
import { typeOf } from '../ir/types.js';

type Range = readonly [least: bigint, most: bigint];

/** The bounds of wider integers would be costly to compute. */
const MAX_WIDTH = 1024;

/** Signed bounds of a scalar integer, from the instruction that defines it. */
export function rangeOf(value: Value): Range | undefined {
  const type = typeOf(value);
  if (type.kind !== 'integer' || type.width > MAX_WIDTH) return undefined;
  const signed = (width: number): Range => [-(1n << BigInt(width - 1)), (1n << BigInt(width - 1)) - 1n];
  const op = value.definition;
  const source = op?.operands[0] && typeOf(op.operand(0));
  const constant = integerOf(op?.operands[1]) ?? -1n;
  if (op?.name === 'zext' && source?.kind === 'integer') return [0n, (1n << BigInt(source.width)) - 1n];
  if (op?.name === 'sext' && source?.kind === 'integer') return signed(source.width);
  if (op?.name === 'and' && constant >= 0n) return [0n, constant];
  if (op?.name === 'urem' && constant > 0n) return [0n, constant - 1n];
  if (op?.name === 'lshr' && constant > 0n && constant < type.width)
    return [0n, (1n << (BigInt(type.width) - constant)) - 1n];
  return signed(type.width);
}

export function simplifyComparison(op: Operation): Value | undefined {
  const comparison = Comparison.of(op)!;
  if (typeOf(comparison.left).kind === 'vector') return undefined;
  // A constant goes on the right.
  const swaps = comparison.left.kind === 'constant';
  const [left, right] = swaps ? op.operands.toReversed() : op.operands;
  const predicate = swaps ? swapPredicate(comparison.predicate) : comparison.predicate;
  const answer = (holds: boolean | undefined): Value | undefined =>
    holds === undefined ? undefined : Constants.of(op.context).boolean(holds);
  const isEquality = predicate === 'eq' || predicate === 'ne';
  if (left === right) return answer(predicate === 'eq' || (!isEquality && predicate.endsWith('e')));
  if (formOf(right) === 'null') return isEquality && isNeverNull(left, op) ? answer(predicate === 'ne') : undefined;

  const constant = integerOf(right);
  if (constant === undefined) return undefined;
  const range = rangeOf(left);
  if (range === undefined) return undefined;
  const { width } = typeOf(left) as { width: number };
  const holdsFor = (value: bigint): boolean =>
    evaluateComparison(predicate, width, value, constant, () => false) === true;
  // A predicate changes its answer only at the constant and, if it is unsigned, between -1 and 0.
  const probes = [...range, -1n, 0n, constant - 1n, constant, constant + 1n].filter(
    (each) => each >= range[0] && each <= range[1],
  );
  if (probes.every((each) => holdsFor(each) === holdsFor(range[0]))) return answer(holdsFor(range[0]));

  // What is left of a test of a flag, widened or not, is the flag or its negation.
  const flag = /^[sz]ext$/.test(left.definition?.name ?? '') ? left.definition!.operand(0) : left;
  return flag.type === op.result.type && !holdsFor(0n) ? flag : undefined;
}

function isNeverNull(pointer: Value, user: Operation): boolean {
  const op = pointer.definition;
  const type = typeOf(pointer);
  if (op === null || type.kind !== 'pointer' || type.addressSpace !== 0) return false;
  const owner = LlvmFunction.of(user.parent);
  if (owner?.hasAttribute('null_pointer_is_valid') || owner?.hasAttribute('"null-pointer-is-valid"="true"'))
    return false;
  return (
    op.name === 'alloca' ||
    ((op.name === 'function' || op.name === 'global') &&
      linkageOf(op) !== 'extern_weak' &&
      !op.attribute('!absolute_symbol'))
  );
}
