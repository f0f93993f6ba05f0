import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { Constants, integerOf, LlvmConstant } from '../ir/constants.js';
import { typeOf, type IntegerType } from '../ir/types.js';

const SMALLEST_NORMAL_FLOAT = 2 ** -126;

/** NaN payloads and subnormal numbers depend on the target, and are left to it. */
const isPortable = (number: number): boolean =>
  number === 0 || (Math.abs(number) >= SMALLEST_NORMAL_FLOAT && Number.isFinite(Math.fround(number)));
const isNative = (value: Value): boolean => value.type.text === 'float' || value.type.text === 'double';

const numberOf = (value: Value): number => LlvmConstant.of(value)?.float ?? NaN;

/** Folds `float` and `double` arithmetic. A double has enough digits that rounding a float's result twice is exact. */
export function foldFloat(op: Operation): Value | undefined {
  const { name, operands, result } = op;
  if (!isNative(result) || operands.some((each) => each.kind !== 'constant')) return undefined;
  let number = NaN;
  if (name === 'sitofp' || name === 'uitofp') {
    const signed = integerOf(operands[0]);
    if (signed !== undefined)
      number = Number(name === 'sitofp' ? signed : BigInt.asUintN((operands[0].type as IntegerType).width, signed));
    if (!Number.isSafeInteger(number)) return undefined;
  } else {
    const [a, b = 0] = operands.map(numberOf);
    const results: Record<string, number | undefined> = {
      fadd: a + b,
      fsub: a - b,
      fmul: a * b,
      fdiv: a / b,
      fneg: -a,
      fpext: a,
      fptrunc: a,
    };
    if (isPortable(a) && isPortable(b)) number = results[name] ?? NaN;
  }
  return isPortable(number) ? Constants.of(op.context).float(typeOf(result), number) : undefined;
}
