/* LLVM's intrinsic functions. */
import type { Operation } from '../../ir/operation.js';
import { wordSet } from '../../ir/text/words.js';
import type { DataLayout } from '../analysis/data-layout.js';
import type { Call } from '../ir/call.js';
import { FLOAT_BINARY, INTEGER_BINARY } from '../ir/opcodes.js';
import { typeOf, type LlvmType } from '../ir/types.js';
import { floatRule, integerRule, onNumbers, truth } from './arithmetic.js';
import { copyBytes, fillBytes, lengthOf } from './copies.js';
import { floatFunction } from './float-functions.js';
import { signBit } from './floats.js';
import { undefinedBehaviour } from './halt.js';
import { forEachLane, type LaneRule, type Rule } from './rule.js';
import { lanewise, NULL, Pointer, unknownResult, widthOf, type Lane } from './values.js';
import { copyRule, startRule } from './variadic.js';

/** What a landing pad gets as the selector of an exception that it catches with `null`. Any other gets 0. */
export const CATCH_ALL_SELECTOR = 1n;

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

/** The function that each of these reductions applies. */
const FLOAT_REDUCTIONS: Readonly<Record<string, string>> = {
  fmin: 'minnum',
  fmax: 'maxnum',
  fminimum: 'minimum',
  fmaximum: 'maximum',
};

/** The types that end an intrinsic's name. */
const OVERLOADS = /(\.(v\d+)?([if]\d+|p\d\w*))+$/;
const WITHOUT_EFFECT = wordSet('donothing sideeffect prefetch va_end stackrestore var.annotation pseudoprobe fake.use');
const IDENTITIES = wordSet('ssa.copy threadlocal.address arithmetic.fence annotation ptr.annotation');

/** The name of an intrinsic, without its prefix and its types. */
export function stemOf(fullName: string): string {
  return fullName.slice('llvm.'.length).replace(OVERLOADS, '');
}

/** Its operands are the call's arguments. It is undefined for an intrinsic that the interpreter does not know. */
export function intrinsicRule({ op, calleeName, argumentCount }: Call, layout: DataLayout): Rule | undefined {
  const name = stemOf(calleeName!);
  if (op.soleResult === null) return effectRule(op, name, layout);
  if (name === 'stacksave') return () => NULL;
  return argumentCount === 0 ? undefined : valueRule(op, name, typeOf(op.result));
}

function valueRule(op: Operation, name: string, type: LlvmType): Rule | undefined {
  const operandType = typeOf(op.operand(0));
  const width = widthOf(operandType);
  if (IDENTITIES.has(name)) return ([value]) => value;
  if (name.endsWith('.with.overflow')) return overflowRule(op, name, operandType);
  if (name.startsWith('vector.reduce.')) return reductionRule(op, name.slice('vector.reduce.'.length), widthOf(type));
  if (name === 'vector.reverse') return ([vector]) => (vector as Lane[]).toReversed();
  // No exception is of a type that the program knows.
  if (name === 'eh.typeid.for') return ([info]) => CATCH_ALL_SELECTOR + BigInt((info as Pointer).address !== 0n);
  if (name === 'is.constant' || name === 'objectsize') return openAnswerRule(name);
  const rule = integerFunction(name, width, widthOf(type)) ?? floatFunction(op, name, width);
  return rule && forEachLane(type, rule);
}

/** The answer of a compiler that knows nothing. One that knows more may give another. */
function openAnswerRule(name: string): Rule {
  return ([, wantsLeast], { guesses }) => {
    guesses.add(name);
    return truth(wantsLeast === 0n);
  };
}

export function integerFunction(name: string, width: number, resultWidth = width): LaneRule | undefined {
  if (!Object.hasOwn(INTEGER_FUNCTIONS, name)) return undefined;
  const mayGivePoison = name === 'abs' || name === 'ctlz' || name === 'cttz';
  return onNumbers(width, (lanes) => {
    const result = unknownResult(lanes, mayGivePoison) ?? INTEGER_FUNCTIONS[name](width, ...(lanes as bigint[]));
    return typeof result === 'bigint' ? BigInt.asIntN(resultWidth, result) : result;
  });
}

/** For names such as `sadd.with.overflow`. It overflows where the instruction with `nsw` or `nuw` gives poison. */
function overflowRule(op: Operation, name: string, type: LlvmType): Rule {
  const opcode = name.slice(1, 4);
  const wrapping = integerRule(op, opcode, widthOf(type));
  const strict = integerRule(op, opcode, widthOf(type), [name[0] === 's' ? 'nsw' : 'nuw']);
  const overflows = onNumbers(
    widthOf(type),
    (lanes, memory) => unknownResult(lanes) ?? truth(strict(lanes, memory) === 'poison'),
  );
  return (operands, memory) => [
    lanewise(type, operands, (lanes) => wrapping(lanes, memory)),
    lanewise(type, operands, (lanes) => overflows(lanes, memory)),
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

function effectRule(op: Operation, name: string, layout: DataLayout): Rule | undefined {
  if (WITHOUT_EFFECT.has(name)) return () => undefined;
  switch (name) {
    case 'assume':
      return ([condition]) => (condition === -1n ? undefined : undefinedBehaviour(op, 'what it assumes is false'));
    case 'lifetime.start':
    case 'lifetime.end':
      return lifetimeRule(name === 'lifetime.start' ? 'live' : 'dormant');
    case 'memset':
    case 'memset.inline':
      return ([target, byte, length], memory) => void fillBytes(op, target, byte, lengthOf(op, length, memory), memory);
    case 'memcpy':
    case 'memcpy.inline':
    case 'memmove': {
      const manner = { mayOverlap: name === 'memmove' };
      return ([target, source, length], memory) =>
        void copyBytes(op, target, source, lengthOf(op, length, memory), memory, manner);
    }
    case 'va_start':
      return startRule(op, layout);
    case 'va_copy':
      return copyRule(op, layout);
    default:
      return undefined;
  }
}

function lifetimeRule(state: 'live' | 'dormant'): Rule {
  return (operands, { claims }) => {
    const pointer = operands.at(-1);
    const slot = pointer instanceof Pointer ? pointer.object : undefined;
    if (slot?.kind !== 'stack') return undefined;
    slot.state = state;
    slot.reset();
    claims?.forget(slot.base, slot.size);
    return undefined;
  };
}
