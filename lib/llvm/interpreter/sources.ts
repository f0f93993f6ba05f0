/* The inputs of a run, and how its values were computed from them. A search for other inputs follows these back. */
import type { Contract } from './contracts.js';
import type { Instruction } from './routine.js';
import type { Datum } from './values.js';

/** What a value of the input is read as. */
export interface Need {
  readonly kind: 'integer' | 'float' | 'pointer';
  readonly width: number;
  /** What the program says of it, if anything. */
  readonly contract?: Contract;
}

/** One value of the input: an argument, the result of a call, or what a load has found in untouched memory. */
export interface Choice {
  readonly kind: 'choice';
  readonly place: number;
  readonly need: Need;
  readonly value: bigint;
}

/** One run of an instruction, of which some operand depends on the input. */
export interface Computation {
  readonly kind: 'computation';
  readonly instruction: Instruction;
  readonly operands: readonly Datum[];
  readonly sources: readonly (Source | undefined)[];
}

/** A constant that the program has picked by way of a branch on this. */
export interface Selection {
  readonly kind: 'selection';
  readonly condition: Source;
  readonly value: Datum;
}

export type Source = Choice | Computation | Selection;

/** The memory that a run finds when it starts. Each value comes into being when it is first read, and then stays. */
export interface Unknowns {
  /** The choice that has made the byte at this place. If there is none yet, it is made now, as `hint` if that is given. */
  decide(place: number, need: Need, hint?: bigint): Choice;
  byteAt(place: number): number;
  /** A place of its own, with room on both sides, for what messages call `label`. It is the same in every run. */
  placeFor(label: string, turn?: number): number;
}
