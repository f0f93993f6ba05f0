/* The functions on floats, which are both intrinsics and part of the C library. */
import type { Operation } from '../../ir/operation.js';
import { truth } from './arithmetic.js';
import { classOf, FastMath, FLOAT_CLASSES, fusedMultiplyAdd, signBit, toBits, toNumber } from './floats.js';
import type { LaneRule } from './rule.js';
import { unknownResult, type Lane } from './values.js';

const ignoringNan =
  (pick: (a: number, b: number) => number) =>
  (a: number, b: number): number =>
    pick(Number.isNaN(a) ? b : a, Number.isNaN(b) ? a : b);

function roundToEven(value: number): number {
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

type NumberFunction = (...operands: number[]) => number;

const EXACT: Readonly<Record<string, NumberFunction>> = {
  sqrt: Math.sqrt,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  round: (a) => Math.sign(a) * Math.round(Math.abs(a)),
  roundeven: roundToEven,
  rint: roundToEven,
  nearbyint: roundToEven,
  minimum: Math.min,
  maximum: Math.max,
  minnum: ignoringNan(Math.min),
  maxnum: ignoringNan(Math.max),
  minimumnum: ignoringNan(Math.min),
  maximumnum: ignoringNan(Math.max),
};

const {
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  sinh,
  cosh,
  tanh,
  exp,
  expm1,
  log,
  log2,
  log10,
  log1p,
  pow,
  cbrt,
  hypot,
} = Math;

/** No two libraries agree on the last bit of these. */
// prettier-ignore
const INEXACT: Readonly<Record<string, NumberFunction>> = {
  sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, exp, expm1, log, log2, log10, log1p, pow, cbrt, hypot,
  exp2: (a) => 2 ** a,
  exp10: (a) => 10 ** a,
  powi: pow,
  ldexp: (a, exponent) => (a === 0 ? a : a * 2 ** exponent),
};

/** The second operand of these is an integer. */
const WITH_EXPONENT: ReadonlySet<string> = new Set(['powi', 'ldexp']);

/** Whether a run's result for this function may not be quite what LLVM works out. */
export function isGuessed(name: string): boolean {
  return name === 'fmuladd' || Object.hasOwn(INEXACT, name);
}

/** `name` is that of the intrinsic, without its prefix and its types. */
export function floatFunction(op: Operation, name: string, width: number): LaneRule | undefined {
  const math = new FastMath(op);
  const sign = signBit(width);
  const open = math.screen(width, ['any'])!;
  const numbersIn = (lanes: readonly Lane[]): number[] => lanes.map((lane) => toNumber(width, lane));
  const screened =
    (rule: LaneRule): LaneRule =>
    (lanes, memory) =>
      math.screen(width, lanes) ?? rule(lanes, memory);
  switch (name) {
    case 'fabs':
      return ([a], { choices }) => math.pass(width, typeof a === 'bigint' ? a & ~sign : a, choices);
    case 'copysign':
      return screened(([a, b], { choices }) => {
        if (typeof a !== 'bigint') return a;
        if (typeof b !== 'bigint' || math.hidesSignOf(width, b, choices)) return open;
        return math.pass(width, (a & ~sign) | (b & sign), choices);
      });
    case 'fma':
      return screened((lanes, { choices }) => {
        const [a, b, c] = numbersIn(lanes);
        return math.round(width, fusedMultiplyAdd(width, a, b, c), choices);
      });
    case 'fmuladd':
      return screened((lanes, { choices, guesses }) => {
        const [a, b, c] = numbersIn(lanes);
        const product = toNumber(width, toBits(width, a * b));
        // It may also be fused, which can differ unless the product is exact. That of two floats always is, as a double.
        const isExact = width === 32 ? product === a * b : Math.fround(a) === a && Math.fround(b) === b;
        if (!isExact) guesses.add(`${name} ${Math.min(a, b)} ${Math.max(a, b)} ${c}`);
        return math.round(width, product + c, choices);
      });
    case 'is.fpclass':
      return ([a, mask]) => {
        if (typeof a !== 'bigint') return a === 'poison' ? a : 'any';
        return truth(((Number(mask) >> FLOAT_CLASSES.indexOf(classOf(width, a))) & 1) === 1);
      };
  }
  if (Object.hasOwn(INEXACT, name)) return inexactRule(math, name, width);
  if (!Object.hasOwn(EXACT, name)) return undefined;
  return screened((lanes, { choices }) => {
    const numbers = numbersIn(lanes);
    if (choices.keepsAll && (name === 'minnum' || name === 'maxnum')) {
      // Targets differ on signalling NaNs, and on the order of the two zeros.
      const maySignal = lanes.some((lane) => typeof lane !== 'bigint' || classOf(width, lane) === 'snan');
      if (maySignal || (numbers[0] === numbers[1] && lanes[0] !== lanes[1])) return open;
    }
    return math.round(width, EXACT[name](...numbers), choices);
  });
}

function inexactRule(math: FastMath, name: string, width: number): LaneRule {
  const hasExponent = WITH_EXPONENT.has(name);
  return (lanes, { choices, guesses }) => {
    const floats = hasExponent ? lanes.slice(0, 1) : lanes;
    const screened = math.screen(width, unknownResult(lanes) ? lanes : floats);
    if (screened !== undefined) return screened;
    const numbers = lanes.map((lane, index) => (index < floats.length ? toNumber(width, lane) : Number(lane)));
    guesses.add(`${name} ${width} ${numbers}`);
    return math.round(width, INEXACT[name](...numbers), choices);
  };
}
