/*
 * Runs the old and the new code of what a search has changed. Most trials are soon overwritten by others, so this looks at
 * the outcome of many at once, and only a difference leads back to a single one.
 */
import type { Change } from '../core/stream/change.js';
import { Tracker } from '../core/tracker/tracker.js';
import type { Operation } from '../ir/operation.js';
import { Comparer, type Scope } from '../llvm/comparison/comparer.js';
import type { CompareResult, Difference } from '../pipeline/comparison.js';

/** How much of the changed code the interpreter has compared. */
export interface ComparedCode {
  /** The functions whose code has changed. */
  readonly functions: readonly [compared: number, changed: number];
  /** The blocks and branches in them that a change has touched. */
  readonly places: readonly [compared: number, changed: number];
  /** How long that took. */
  readonly seconds: number;
}

/** About what the interpreter manages, with the work of preparing the functions. */
const STEPS_PER_SECOND = 1_200_000;
/** Even the shortest search is checked with this many. */
const LEAST_STEPS = 600_000;

export class MeaningCheck {
  private readonly comparer: Comparer;
  /** The function that differed in the latest comparison of all. */
  private suspect: string | undefined;
  private milliseconds = 0;
  private isOnRoot = false;
  private latest = new Map<string, CompareResult>();
  /** For each function, the comparisons of the states that have been kept. */
  private readonly counted = new Map<string, CompareResult[]>();

  constructor(
    private readonly module: Operation,
    private readonly seed: number,
  ) {
    this.comparer = new Comparer(module);
  }

  /** The changes must be the latest. It takes about so many seconds. `isOnRoot` says that a pass on the module has made them. */
  compareAll(changes: readonly Change[], seconds: number, isOnRoot: boolean): Difference | undefined {
    this.isOnRoot = isOnRoot;
    this.latest = new Map();
    this.suspect = undefined;
    for (const [name, comparison] of this.compare(changes, {
      steps: Math.max(seconds * STEPS_PER_SECOND, LEAST_STEPS),
    })) {
      this.latest.set(name, comparison);
      if (comparison.kind !== 'different') continue;
      this.suspect = name;
      return comparison;
    }
    return undefined;
  }

  /** Looks only for the difference that `compareAll` has found, if it has found one. */
  compareSuspect(changes: readonly Change[]): Difference | undefined {
    if (this.suspect === undefined) return undefined;
    const comparisons = [...this.compare(changes, { only: this.suspect })].map(([, comparison]) => comparison);
    return comparisons.find((each) => each.kind === 'different');
  }

  /** The state that was last given to `compareAll` has been kept. */
  countLatest(): void {
    for (const [name, comparison] of this.latest)
      this.counted.set(name, [...(this.counted.get(name) ?? []), comparison]);
  }

  get compared(): ComparedCode {
    const lists = [...this.counted.values()];
    const reaches = lists.flat().map((each) => (each.kind === 'different' ? undefined : each.reach) ?? [0, 0]);
    const total = (index: number): number => reaches.reduce((sum, reach) => sum + reach[index], 0);
    const wholly = lists.filter((list) => list.every(({ kind }) => kind === 'same'));
    return {
      functions: [wholly.length, lists.length],
      places: [total(0), total(1)],
      seconds: this.milliseconds / 1000,
    };
  }

  /** No move of the search knows more of a callee than its head, unless it touches the call, so none counts as a pass on the root. */
  private *compare(changes: readonly Change[], scope: Scope): Iterable<[string, CompareResult]> {
    const before = <Result>(read: () => Result): Result => Tracker.of(this.module.context).lookBack(changes, read);
    const start = performance.now();
    try {
      yield* this.comparer.compareEach(
        { changes, before, seed: this.seed, passes: this.isOnRoot ? undefined : [] },
        scope,
      );
    } finally {
      this.milliseconds += performance.now() - start;
    }
  }
}
