/*
 * Where a search spends its effort. It learns which moves have been paying, and on which units. Nothing here reads a
 * clock, so that a seed and a number of rounds give one result on any machine.
 */
import type { Random } from './random.js';

/** How much of its record a move keeps with each round that it plays, so that one which has run dry soon gives way. */
const MEMORY = 0.7;
/** Every move counts as having gained this share of the mean gain, so that none is given up for good. */
const CURIOSITY = 0.1;
/** What starting a round costs, as a share of what measuring the whole program does. */
const ROUND_OVERHEAD = 0.1;

/** In its first turn, a move plays on while it saves this share of what it has measured, but not for ever. */
const GOOD_RATE = 0.01;
const MAX_OPENING_ROUNDS = 12;

/** What a trial can come to, and by how much that scales the chance that its move is tried on its unit again. */
const FACTORS = { lost: 0.8, repeated: 0.1, unchanged: 0.25, level: 0.9 };
/** A unit that has improved may have opened the way for every move. */
const FACTOR_AFTER_GAIN = 1.15;
const LEAST_CHANCE = 0.02;

/** @internal `repeated` is a trial that came to just what the one before it did, as that of a move with no choices does. */
export type Outcome = keyof typeof FACTORS | 'gained' | 'failed';

/** @internal Moves are known by their index. */
export class Odds<Subject> {
  private readonly records: { gain: number; effort: number }[];
  /** For each subject, the chance that each move is tried on it in a round of that move. */
  private readonly chances = new Map<Subject, number[]>();

  /** The move whose turn it is, until each has had one. */
  private opening = 0;
  private openingRounds = 0;

  constructor(
    moveCount: number,
    private readonly random: Random,
  ) {
    this.records = Array.from({ length: moveCount }, () => ({ gain: 0, effort: 0 }));
  }

  /**
   * The moves first play in order, each for as long as it pays well. After that, one is drawn in proportion to its
   * recent gain for its effort.
   */
  pickMove(): number {
    if (this.opening < this.records.length) return this.opening;
    const rates = this.records.map(({ gain, effort }) => gain / effort);
    const floor = (CURIOSITY * sum(rates)) / rates.length || 1;
    const weights = rates.map((rate) => rate + floor);
    let point = this.random() * sum(weights);
    for (const [move, weight] of weights.entries()) {
      point -= weight;
      if (point < 0) return move;
    }
    return weights.length - 1;
  }

  get isOpening(): boolean {
    return this.opening < this.records.length;
  }

  /** The subjects to try a move on, in random order. The most promising one is always among them. */
  pickSubjects(move: number, subjects: readonly Subject[]): Subject[] {
    const chances = subjects.map((subject) => this.chancesOf(subject)[move]);
    const highest = chances.reduce((most, chance) => Math.max(most, chance), 0);
    const draws = subjects.map((subject, index) => ({ subject, draw: (this.random() * highest) / chances[index] }));
    const picked = draws.filter(({ draw }) => draw < 1);
    return picked.sort((left, right) => left.draw - right.draw).map(({ subject }) => subject);
  }

  noteTrial(move: number, subject: Subject, outcome: Outcome): void {
    const chances = this.chancesOf(subject);
    if (outcome === 'gained') {
      for (const [other, chance] of chances.entries()) chances[other] = Math.min(chance * FACTOR_AFTER_GAIN, 1);
      chances[move] = 1;
    } else if (outcome === 'failed') {
      chances[move] = 0;
    } else {
      chances[move] = Math.max(chances[move] * FACTORS[outcome], LEAST_CHANCE);
    }
  }

  /** `gain` is the share of the cost that the round has saved, and `share` how much of the program it has measured. */
  noteRound(move: number, gain: number, share: number): void {
    const record = this.records[move];
    record.gain = record.gain * MEMORY + gain;
    record.effort = record.effort * MEMORY + share + ROUND_OVERHEAD;
    if (move !== this.opening) return;
    this.openingRounds++;
    const paysWell = gain / (share + ROUND_OVERHEAD) >= GOOD_RATE;
    if (paysWell && this.openingRounds < MAX_OPENING_ROUNDS) return;
    this.opening++;
    this.openingRounds = 0;
  }

  forget(subject: Subject): void {
    this.chances.delete(subject);
  }

  private chancesOf(subject: Subject): number[] {
    let chances = this.chances.get(subject);
    if (chances === undefined) {
      chances = this.records.map(() => 1);
      this.chances.set(subject, chances);
    }
    return chances;
  }
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
