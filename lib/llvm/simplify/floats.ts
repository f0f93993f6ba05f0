import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { isStrictFloat } from '../analysis/effects.js';
import { Constants, LlvmConstant } from '../ir/constants.js';
import { typeOf } from '../ir/types.js';

const SMALLEST_NORMAL_FLOAT = 2 ** -126;

/** NaN payloads and subnormal numbers depend on the target, and are left to it. */
const isPortable = (number: number): boolean =>
  number === 0 || (Math.abs(number) >= SMALLEST_NORMAL_FLOAT && Number.isFinite(Math.fround(number)));
const isNative = (value: Value): boolean => value.type.text === 'float' || value.type.text === 'double';

const numberOf = (value: Value): number => LlvmConstant.of(value)?.float ?? NaN;

/** Folds `float` and `double` arithmetic. A double has enough digits that rounding a float's result twice is exact. */
export function foldFloat(op: Operation): Value | undefined {
  if (!isNative(op.result) || isStrictFloat(op)) return undefined;
  const number = op.name === 'sitofp' || op.name === 'uitofp' ? convert(op) : compute(op);
  return isPortable(number) ? Constants.of(op.context).float(typeOf(op.result), number) : undefined;
}

/** NaN unless the operand is a constant that a double holds exactly. */
function convert(op: Operation): number {
  const constant = LlvmConstant.of(op.operand(0));
  const number = Number(op.name === 'sitofp' ? constant?.integer : constant?.unsigned);
  return Number.isSafeInteger(number) ? number : NaN;
}

/** NaN unless it is arithmetic on portable constants. */
function compute(op: Operation): number {
  const numbers = op.operands.map(numberOf);
  if (!numbers.every(isPortable)) return NaN;
  const [a, b] = numbers;
  const results: Record<string, number | undefined> = {
    fadd: a + b,
    fsub: a - b,
    fmul: a * b,
    fdiv: a / b,
    fneg: -a,
    fpext: a,
    fptrunc: a,
  };
  return results[op.name] ?? NaN;
}
