/* LLVM's intrinsic functions. */
import type { Operation } from '../../ir/operation.js';
import { FLOAT_BINARY, INTEGER_BINARY } from '../ir/opcodes.js';
import { typeOf, type LlvmType } from '../ir/types.js';
import { floatRule, integerRule, truth, type LaneRule } from './arithmetic.js';
import { classOf, FastMath, FLOAT_CLASSES, fusedMultiplyAdd, signBit, toBits, toNumber } from './floats.js';
import { undefinedBehaviour, unsupported } from './halt.js';
import type { Rule } from './instructions.js';
import type { Cell } from './memory.js';
import { lanewise, Pointer, unknownResult, widthOf, type Datum, type Lane } from './values.js';

type IntegerFunction = (width: number, ...operands: bigint[]) => bigint | 'poison';

const unsigned = BigInt.asUintN;
const least = (a: bigint, b: bigint): bigint => (a < b ? a : b);
const most = (a: bigint, b: bigint): bigint => (a > b ? a : b);
const order = (a: bigint, b: bigint): bigint => BigInt(a > b) - BigInt(a < b);
const digits = (width: number, a: bigint): string => unsigned(width, a).toString(2).padStart(width, '0');
const reversed = (pieces: readonly string[]): bigint => BigInt(`0b${pieces.toReversed().join('')}`);
const joined = (width: number, high: bigint, low: bigint): bigint => (high << BigInt(width)) | unsigned(width, low);
const clampSigned = (width: number, a: bigint): bigint => most(signBit(width), least(a, ~signBit(width)));
const clampUnsigned = (width: number, a: bigint): bigint => most(0n, least(a, unsigned(width, -1n)));

/** Operands are signed, and the result wraps to its type. */
const INTEGER_FUNCTIONS: Readonly<Record<string, IntegerFunction>> = {
  smin: (_, a, b) => least(a, b),
  smax: (_, a, b) => most(a, b),
  umin: (width, a, b) => least(unsigned(width, a), unsigned(width, b)),
  umax: (width, a, b) => most(unsigned(width, a), unsigned(width, b)),
  scmp: (_, a, b) => order(a, b),
  ucmp: (width, a, b) => order(unsigned(width, a), unsigned(width, b)),
  abs: (width, a, isStrict) => (isStrict && a === signBit(width) ? 'poison' : most(a, -a)),
  ctpop: (width, a) => BigInt(digits(width, a).replaceAll('0', '').length),
  ctlz: (width, a, isStrict) => (isStrict && a === 0n ? 'poison' : BigInt(/^0*/.exec(digits(width, a))![0].length)),
  cttz: (width, a, isStrict) => (isStrict && a === 0n ? 'poison' : BigInt(/0*$/.exec(digits(width, a))![0].length)),
  bswap: (width, a) => reversed(digits(width, a).match(/.{8}/g)!),
  bitreverse: (width, a) => reversed([...digits(width, a)]),
  fshl: (width, a, b, by) => (joined(width, a, b) << (unsigned(width, by) % BigInt(width))) >> BigInt(width),
  fshr: (width, a, b, by) => joined(width, a, b) >> (unsigned(width, by) % BigInt(width)),
  'sadd.sat': (width, a, b) => clampSigned(width, a + b),
  'ssub.sat': (width, a, b) => clampSigned(width, a - b),
  'uadd.sat': (width, a, b) => clampUnsigned(width, unsigned(width, a) + unsigned(width, b)),
  'usub.sat': (width, a, b) => clampUnsigned(width, unsigned(width, a) - unsigned(width, b)),
  expect: (_, a) => a,
  'expect.with.probability': (_, a) => a,
};

const ignoringNan =
  (pick: (a: number, b: number) => number) =>
  (a: number, b: number): number =>
    pick(Number.isNaN(a) ? b : a, Number.isNaN(b) ? a : b);

function roundToEven(value: number): number {
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

const FLOAT_FUNCTIONS: Readonly<Record<string, (...operands: number[]) => number>> = {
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

/** The function that each of these reductions applies. */
const FLOAT_REDUCTIONS: Readonly<Record<string, string>> = {
  fmin: 'minnum',
  fmax: 'maxnum',
  fminimum: 'minimum',
  fmaximum: 'maximum',
};

/** The types that end an intrinsic's name. */
const OVERLOADS = /(\.(v\d+)?([if]\d+|p\d\w*))+$/;
const WITHOUT_EFFECT = new Set(['donothing', 'sideeffect', 'prefetch', 'invariant.end']);

/** The rule of a call to the intrinsic with this full name. Its operands are the call's arguments. */
export function intrinsicRule(op: Operation, fullName: string): Rule {
  const name = fullName.slice('llvm.'.length).replace(OVERLOADS, '');
  const rule = op.soleResult === null ? effectRule(op, name) : valueRule(op, name, typeOf(op.result));
  return rule ?? unsupported(op, `llvm.${name}`);
}

function valueRule(op: Operation, name: string, type: LlvmType): Rule | undefined {
  const operandType = typeOf(op.operand(0));
  const width = widthOf(operandType);
  if (name.endsWith('.with.overflow')) return overflowRule(op, name, operandType);
  if (name.startsWith('vector.reduce.')) return reductionRule(op, name.slice('vector.reduce.'.length), widthOf(type));
  if (name === 'vector.reverse') return ([vector]) => (vector as Lane[]).toReversed();
  const rule = integerFunction(name, width, widthOf(type)) ?? floatFunction(op, name, width);
  return rule && ((operands, memory) => lanewise(type, operands, (lanes) => rule(lanes, memory)));
}

function integerFunction(name: string, width: number, resultWidth = width): LaneRule | undefined {
  if (!Object.hasOwn(INTEGER_FUNCTIONS, name)) return undefined;
  const mayGivePoison = name === 'abs' || name === 'ctlz' || name === 'cttz';
  return (lanes) => {
    const result = unknownResult(lanes, mayGivePoison) ?? INTEGER_FUNCTIONS[name](width, ...(lanes as bigint[]));
    return typeof result === 'bigint' ? BigInt.asIntN(resultWidth, result) : result;
  };
}

function floatFunction(op: Operation, name: string, width: number): LaneRule | undefined {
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
    case 'fmuladd':
      return screened((lanes, { choices }) => {
        const [a, b, c] = numbersIn(lanes);
        const fused = fusedMultiplyAdd(width, a, b, c);
        const unfused = toNumber(width, toBits(width, a * b)) + c;
        const isOpen = name === 'fmuladd' && choices.keepsAll && toBits(width, fused) !== toBits(width, unfused);
        return isOpen ? open : math.round(width, fused, choices);
      });
    case 'is.fpclass':
      return ([a, mask]) => {
        if (typeof a !== 'bigint') return a === 'poison' ? a : 'any';
        return truth(((Number(mask) >> FLOAT_CLASSES.indexOf(classOf(width, a))) & 1) === 1);
      };
  }
  if (!Object.hasOwn(FLOAT_FUNCTIONS, name)) return undefined;
  return screened((lanes, { choices }) => {
    const numbers = numbersIn(lanes);
    if (choices.keepsAll && (name === 'minnum' || name === 'maxnum')) {
      // Targets differ on signalling NaNs, and on the order of the two zeros.
      const maySignal = lanes.some((lane) => typeof lane !== 'bigint' || classOf(width, lane) === 'snan');
      if (maySignal || (numbers[0] === numbers[1] && lanes[0] !== lanes[1])) return open;
    }
    return math.round(width, FLOAT_FUNCTIONS[name](...numbers), choices);
  });
}

/** For names such as `sadd.with.overflow`. It overflows where the instruction with `nsw` or `nuw` gives poison. */
function overflowRule(op: Operation, name: string, type: LlvmType): Rule {
  const opcode = name.slice(1, 4);
  const wrapping = integerRule(op, opcode, widthOf(type));
  const strict = integerRule(op, opcode, widthOf(type), [name[0] === 's' ? 'nsw' : 'nuw']);
  return (operands, memory) => [
    lanewise(type, operands, (lanes) => wrapping(lanes, memory)),
    lanewise(type, operands, (lanes) => unknownResult(lanes) ?? truth(strict(lanes, memory) === 'poison')),
  ];
}

/** Joins two lanes by the instruction or the intrinsic with this name, such as `add` or `umax`. */
export function combinerOf(op: Operation, name: string, width: number): LaneRule | undefined {
  if (INTEGER_BINARY.has(name)) return integerRule(op, name, width);
  if (FLOAT_BINARY.has(name)) return floatRule(op, name, width);
  return integerFunction(name, width) ?? floatFunction(op, name, width);
}

function reductionRule(op: Operation, name: string, width: number): Rule | undefined {
  const combine = combinerOf(op, FLOAT_REDUCTIONS[name] ?? name, width);
  if (combine === undefined) return undefined;
  return (operands, memory) => (operands.flat() as Lane[]).reduce((sum, lane) => combine([sum, lane], memory));
}

function effectRule(op: Operation, name: string): Rule | undefined {
  if (WITHOUT_EFFECT.has(name)) return () => undefined;
  switch (name) {
    case 'assume':
      return ([condition]) => (condition === -1n ? undefined : undefinedBehaviour(op, 'what it assumes is false'));
    case 'lifetime.start':
    case 'lifetime.end':
      return (operands, memory) => {
        const pointer = operands.at(-1);
        if (!(pointer instanceof Pointer) || !pointer.isOnStack) return undefined;
        pointer.object!.state = name === 'lifetime.start' ? 'live' : 'dormant';
        pointer.object!.cells.fill(memory.freshCell);
        return undefined;
      };
    case 'memset':
    case 'memset.inline':
      return ([target, byte, length], memory) => {
        const [cell] = memory.encode(op, typeOf(op.operand(1)), byte);
        const size = lengthOf(op, target, length);
        if (size > 0) memory.write(op, target, new Array<Cell>(size).fill(cell), 1);
        return undefined;
      };
    case 'memcpy':
    case 'memcpy.inline':
    case 'memmove':
      return ([target, source, length], memory) => {
        const size = lengthOf(op, target, length);
        if (size === 0) return undefined;
        const cells = memory.read(op, source, size, 1);
        const distance = Math.abs(Number((target as Pointer).address - (source as Pointer).address));
        const overlaps = distance > 0 && distance < size;
        if (overlaps && name !== 'memmove') undefinedBehaviour(op, 'its source and its target overlap');
        return void memory.write(op, target, cells, 1);
      };
    default:
      return undefined;
  }
}

function lengthOf(op: Operation, target: Datum, length: Datum): number {
  if (typeof length !== 'bigint') return undefinedBehaviour(op, 'its length is poison');
  const size = Number(unsigned(widthOf(typeOf(op.operand(2))), length));
  if (size > 0 && !(target instanceof Pointer && target.reaches(size)))
    undefinedBehaviour(op, 'it accesses memory outside any allocation');
  return size;
}
