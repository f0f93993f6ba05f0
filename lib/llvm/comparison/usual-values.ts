/* The values that an input has where no search has set them. Most are tame, since wild ones soon end a run. */
import { isInRanges } from '../interpreter/contracts.js';
import { signBit, toBits } from '../interpreter/floats.js';
import { hash } from '../interpreter/noise.js';
import type { Need } from '../interpreter/sources.js';
import type { Palette } from './input.js';

/** How the values of one input lean. Shares are in sixteenths. */
export interface Style {
  readonly zeros: number;
  readonly nulls: number;
  readonly wilds: number;
  readonly pairsPointers: boolean;
  /** Whether a string that is compared with another turns out to be like it. */
  readonly takesHints: boolean;
  /** Whether other code has written the variables before, and the linker has replaced weak definitions. */
  readonly hasMeddled: boolean;
  /** Whether a second call is to show what the first has left behind. */
  readonly callsTwice: boolean;
}

export const SMALL = [0n, 1n, 2n, 3n, -1n, 5n, 7n, 4n, -2n, 0n, 1n];
export const MIDDLING = [
  100n,
  127n,
  -128n,
  255n,
  256n,
  -6n,
  31n,
  32n,
  65_535n,
  0x5bd1e9955bd1e995n,
  -0x2545f4914f6cdd1dn,
];
export const WILD_FLOATS = [
  0,
  -0,
  NaN,
  1,
  -1,
  Infinity,
  -Infinity,
  0.1,
  3,
  -2.5,
  1e30,
  1e-40,
  2 ** 24,
  1 / 3,
  3e38,
  7,
  -0,
  1e308,
];

export function styleOf(seed: number, { isWild = false } = {}): Style {
  const pick = <T>(key: number, list: readonly T[]): T => list[hash(seed, key) % list.length];
  return {
    zeros: pick(0, [1, 1, 3, 3, 8]),
    nulls: pick(1, [0, 0, 2, 5]),
    wilds: isWild ? 8 : pick(2, [0, 0, 1, 4]),
    pairsPointers: pick(3, [true, false]),
    takesHints: pick(4, [true, false]),
    hasMeddled: pick(5, [true, false]),
    callsTwice: pick(6, [true, false, false]),
  };
}

export interface Draw {
  readonly place: number;
  /** 32 random bits. */
  readonly random: number;
  readonly style: Style;
  readonly palette: Palette;
}

export function usualValue({ kind, width }: Need, { place, random, style, palette }: Draw): bigint {
  const share = random % 16;
  const rest = random >>> 4;
  if (kind === 'pointer') return share < style.nulls ? 0n : palette.addresses.freshFor(place, width);
  const isWild = 15 - share < style.wilds;
  if (kind === 'float')
    return toBits(width, isWild ? pickBy(rest, WILD_FLOATS) : share < style.zeros / 2 ? 0 : tameFloat(rest));
  if (width === 1) return BigInt(rest & 1);
  if (isWild) return wildInteger(width, rest);
  return share < style.zeros ? 0n : tameInteger(width, rest, palette.constants);
}

function tameInteger(width: number, random: number, constants: readonly bigint[]): bigint {
  const rest = random >>> 4;
  const kind = random % 16;
  if (kind < (width > 8 ? 7 : 3)) return BigInt(1 + (rest % 4));
  if (kind < (width > 8 ? 11 : 5)) return BigInt(1 + (rest % 16));
  if (kind === 15) return BigInt(-1 - (rest % 2) * (rest % 5));
  if (kind >= 13 && constants.length > 0) return pickBy(rest, constants);
  return BigInt(rest % 256);
}

/** Sums and products of these are exact. */
function tameFloat(random: number): number {
  const size = (1 + ((random >>> 4) % 12)) / pickBy(random >>> 2, [1, 1, 2, 4]);
  return random % 4 === 0 ? -size : size;
}

export function extremesOf(width: number): bigint[] {
  const least = signBit(width);
  return [least, ~least, least + 1n, ~least - 1n, -1n, least >> 1n, -(least >> 1n)];
}

export function wildInteger(width: number, random: number): bigint {
  const rest = random >>> 2;
  if (random % 4 === 0) return pickBy(rest, MIDDLING);
  if (random % 4 === 1) return (BigInt(hash(random)) << 32n) | BigInt(hash(random, 1));
  return pickBy(rest, extremesOf(width));
}

export function pickBy<T>(random: number, list: readonly T[]): T {
  return list[random % list.length];
}

/** The value or, if that would break what the program says of it, one that does not. */
export function keptTo({ width, contract }: Need, value: bigint, place: number, { addresses }: Palette): bigint {
  if (contract?.isNonNull && value === 0n) return addresses.freshFor(place, width);
  const ranges = contract?.ranges;
  if (ranges === undefined || isInRanges(width, value, ranges)) return value;
  const length = BigInt.asUintN(width, ranges[1] - ranges[0]);
  return length === 0n ? value : ranges[0] + (BigInt.asUintN(width, value) % length);
}
