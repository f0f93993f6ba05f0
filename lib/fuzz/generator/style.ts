/*
 * Each case draws a style first: a few types, a few places and a few idioms. Bugs need several things to meet, and they
 * meet far more often among few choices than among all. This is known as swarm testing.
 */
import type { Dice } from '../../pipeline/dice.js';
import { elementOf } from './types.js';

type BaseKind = 'parameter' | 'global' | 'internal' | 'constant' | 'array' | 'slot' | 'scalar';

/** One of the objects of a kind. */
export interface Base {
  readonly kind: BaseKind;
  readonly index: number;
}

export interface Style {
  readonly types: readonly string[];
  readonly bases: readonly Base[];
  /** The alignment of every object. Pointers that are passed around have it too, up to 8. */
  readonly align: number;
  readonly addressForms: readonly AddressForm[];
  /** How often an instruction gets each flag, a float one each fast-math flag, and a value each attribute. */
  readonly flagRate: number;
  readonly fastMathRate: number;
  readonly promiseRate: number;
  readonly volatileRate: number;
}

const ADDRESS_FORMS = ['element', 'byte', 'array', 'field', 'chain', 'expression'] as const;
type AddressForm = (typeof ADDRESS_FORMS)[number];

const VECTORS = [
  '<4 x i32>',
  '<4 x i32>',
  '<2 x i32>',
  '<4 x float>',
  '<2 x i64>',
  '<4 x i8>',
  '<8 x i16>',
  '<2 x double>',
];

const base = (kind: BaseKind, index = 0): Base => ({ kind, index });

const BASE_SETS: readonly (readonly Base[])[] = [
  [base('parameter'), base('parameter', 1)],
  [base('parameter'), base('parameter', 1)],
  [base('parameter'), base('parameter', 1), base('parameter', 2)],
  [base('parameter')],
  [base('parameter'), base('global')],
  [base('parameter'), base('scalar')],
  [base('global'), base('global', 1)],
  [base('scalar'), base('scalar', 1)],
  [base('scalar', 2)],
  [base('slot'), base('slot', 1)],
  [base('slot')],
  [base('array')],
  [base('array'), base('array', 1), base('parameter')],
  [base('internal'), base('constant'), base('constant', 1)],
];

export function drawStyle(dice: Dice): Style {
  const first = drawType(dice);
  const others = dice.times(0, dice.pick([0, 1, 2]), () => (dice.chance(0.3) ? elementOf(first) : drawType(dice)));
  return {
    types: [first, first, ...others],
    bases: dice.times(1, dice.pick([1, 1, 2]), () => dice.pick(BASE_SETS)).flat(),
    align: dice.pick([4, 4, 4, 8, 16, 1]),
    addressForms: dice.times(1, 2, () => (dice.chance(0.4) ? 'element' : dice.pick(ADDRESS_FORMS))),
    flagRate: dice.pick([0, 0.2, 0.5, 0.5]),
    fastMathRate: dice.pick([0, 0, 0.3]),
    promiseRate: dice.pick([0, 0, 0.15, 0.4]),
    volatileRate: dice.pick([0, 0, 0, 0, 0.3]),
  };
}

function drawType(dice: Dice): string {
  return dice.chance(0.18)
    ? dice.pick(VECTORS)
    : dice.word('i32 i32 i32 i32 i32 i32 i8 i8 i64 i64 i16 float float double');
}
