/* Arithmetic on `float` and `double`, with rounding to nearest and the fast-math flags. */
import type { Operation } from '../../ir/operation.js';
import { unknownResult, type Choices, type Lane } from './values.js';

const scratch = new DataView(new ArrayBuffer(8));

/** The number that a lane stands for. The lane must be bits, or `nan`. */
export function toNumber(width: number, lane: Lane): number {
  if (typeof lane !== 'bigint') return NaN;
  if (width === 32) scratch.setInt32(0, Number(lane));
  else scratch.setBigInt64(0, lane);
  return width === 32 ? scratch.getFloat32(0) : scratch.getFloat64(0);
}

/** Rounds a number to the width. Every NaN becomes the positive, quiet one. */
export function toBits(width: number, value: number): bigint {
  if (Number.isNaN(value)) return width === 32 ? 0x7fc00000n : 0x7ff8n << 48n;
  if (width === 32) scratch.setFloat32(0, value);
  else scratch.setFloat64(0, value);
  return width === 32 ? BigInt(scratch.getInt32(0)) : scratch.getBigInt64(0);
}

const precisionOf = (width: number): number => (width === 32 ? 24 : 53);
const leastExponentOf = (width: number): number => (width === 32 ? -149 : -1074);
export const signBit = (width: number): bigint => -1n << BigInt(width - 1);

/** The float nearest to `mantissa * 2 ** exponent`. To go through a double first would round twice. */
export function roundExactly(width: number, mantissa: bigint, exponent = 0): number {
  if (mantissa < 0n) return -roundExactly(width, -mantissa, exponent);
  const excess = Math.max(mantissa.toString(2).length - precisionOf(width), leastExponentOf(width) - exponent, 0);
  const unit = 1n << BigInt(excess);
  const kept = mantissa / unit;
  const twiceTheRest = 2n * (mantissa % unit);
  const roundsUp = twiceTheRest > unit || (twiceTheRest === unit && kept % 2n === 1n);
  return Number(roundsUp ? kept + 1n : kept) * 2 ** (exponent + excess);
}

/** A finite double as a whole multiple of the smallest one. */
function inLeastUnits(value: number): bigint {
  const bits = toBits(64, Math.abs(value));
  const exponent = bits >> 52n;
  const fraction = BigInt.asUintN(52, bits);
  const units = exponent === 0n ? fraction : (fraction | (1n << 52n)) << (exponent - 1n);
  return value < 0 ? -units : units;
}

export function fusedMultiplyAdd(width: number, a: number, b: number, c: number): number {
  if (!Number.isFinite(a) || !Number.isFinite(b) || a === 0 || b === 0) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const least = leastExponentOf(64);
  return roundExactly(width, inLeastUnits(a) * inLeastUnits(b) + (inLeastUnits(c) << BigInt(-least)), 2 * least);
}

/** The names that `nofpclass` has for the classes of floats, in the order of the bits of `llvm.is.fpclass`. */
export const FLOAT_CLASSES = ['snan', 'qnan', 'ninf', 'nnorm', 'nsub', 'nzero', 'pzero', 'psub', 'pnorm', 'pinf'];

export function classOf(width: number, bits: bigint): string {
  const size = Math.abs(toNumber(width, bits));
  if (Number.isNaN(size)) return (bits >> BigInt(precisionOf(width) - 2)) & 1n ? 'qnan' : 'snan';
  const sign = bits < 0n ? 'n' : 'p';
  if (size === 0) return `${sign}zero`;
  if (size === Infinity) return `${sign}inf`;
  return size < 2 ** (leastExponentOf(width) + precisionOf(width) - 1) ? `${sign}sub` : `${sign}norm`;
}

export function compareFloats(predicate: string, left: number, right: number): boolean {
  if (predicate === 'true' || predicate === 'false') return predicate === 'true';
  if (Number.isNaN(left) || Number.isNaN(right)) return predicate[0] === 'u';
  if (predicate === 'ord' || predicate === 'uno') return predicate === 'ord';
  const relation = predicate.slice(1);
  if (left === right) return relation === 'eq' || relation === 'le' || relation === 'ge';
  return relation === 'ne' || relation[0] === (left < right ? 'l' : 'g');
}

/** What the fast-math flags of one instruction do to its result. */
export class FastMath {
  private readonly noNans: boolean;
  private readonly noInfinities: boolean;
  private readonly noSignedZeros: boolean;
  /** The optimiser may compute something else, which rounds differently. */
  private readonly isLoose: boolean;

  constructor(op: Operation) {
    const has = (flag: string): boolean => op.attribute(flag) === true || op.attribute('fast') === true;
    this.noNans = has('nnan');
    this.noInfinities = has('ninf');
    this.noSignedZeros = has('nsz');
    this.isLoose = ['reassoc', 'arcp', 'contract', 'afn'].some(has);
  }

  /** The result if the operands alone decide it, because one is unknown or breaks a flag's promise. */
  screen(width: number, lanes: readonly Lane[]): 'poison' | 'any' | undefined {
    const isLimited = this.noNans || this.noInfinities;
    const unknown = unknownResult(lanes, isLimited);
    if (unknown !== undefined || !isLimited) return unknown;
    const isRuledOut = (value: number): boolean =>
      Number.isNaN(value) ? this.noNans : this.noInfinities && !Number.isFinite(value);
    return lanes.some((lane) => isRuledOut(toNumber(width, lane))) ? 'poison' : undefined;
  }

  /** For a result that is passed on, or has only its sign changed, and so keeps the other bits of a NaN. */
  pass(width: number, lane: Lane, choices: Choices): Lane {
    return this.screen(width, [lane]) ?? (this.hidesSignOf(width, lane, choices) ? 'any' : lane);
  }

  /** For a result that is computed. */
  round(width: number, value: number, choices: Choices): Lane {
    if (this.isLoose && choices.keepsAll) return this.screen(width, ['any'])!;
    const bits = toBits(width, value);
    const isFlipped = this.noSignedZeros && choices.flipsZeros && value === 0;
    const lane = Number.isNaN(value) && choices.keepsAll ? 'nan' : bits;
    return this.pass(width, isFlipped ? bits ^ signBit(width) : lane, choices);
  }

  /** Whether the sign of this operand may be taken either way. */
  hidesSignOf(width: number, lane: Lane, choices: Choices): boolean {
    return this.noSignedZeros && choices.keepsAll && toNumber(width, lane) === 0;
  }
}
