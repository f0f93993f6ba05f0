/*
 * The page shows one cost throughout. It measures each attempt itself where that is free, and agrees with the figures that
 * the run decided by. Otherwise it asks for nothing, and shows only what the run measured.
 */
import type { Change } from '../core/stream/change.js';
import { lookBack } from '../core/tracker/playback.js';
import { cachedForState } from '../ir/analysis/cache.js';
import { anatomyOf } from '../ir/anatomy/anatomy.js';
import type { Attempt } from '../pipeline/attempt.js';
import type { Cost, Program } from '../pipeline/program.js';
import { costOf } from '../pipeline/questions.js';
import { finishNow } from '../pipeline/work.js';
import type { CostPair } from './report-data.js';

const UNKNOWN_UNIT = 'cost units';
/** Sums of fractions may differ by this much, and still agree. */
const TOLERANCE = 1e-6;

export class Meter {
  /** Whether the page measures. Once it has stopped, none of its own figures are shown. */
  isOn: boolean;
  /** The cost of the whole program when the page began. */
  readonly initial: number | undefined;
  /** Whether the run has turned out to decide by a cost that is not the program's, as a search can. */
  private isContradicted = false;
  private readonly ask: (subject: unknown) => number | undefined;

  /** `chosen` is a cost of the root that the user wants to see, whatever the run decides by. */
  constructor(
    private readonly program: Program<unknown, unknown>,
    private readonly chosen: Cost<unknown> | undefined,
    mayAsk: boolean,
  ) {
    this.isOn = chosen !== undefined || (mayAsk && !isOutside(program));
    this.ask = cachedForState(program.context, (subject) => guarded(() => this.measure(subject)));
    this.initial = this.now(program.root);
    this.isOn &&= this.initial !== undefined;
  }

  get unit(): string {
    if (this.isContradicted) return UNKNOWN_UNIT;
    const cost = this.chosen ?? this.program.cost;
    if (cost === undefined && this.isOn) return sizeUnitOf(this.program);
    return cost?.unit ?? UNKNOWN_UNIT;
  }

  /** It is undefined if the page does not measure, or the IR is too broken. */
  now(subject: unknown): number | undefined {
    if (!this.isOn) return undefined;
    return this.ask(this.chosen === undefined ? subject : this.program.root);
  }

  /** What each unit costs now. It is undefined if the page does not measure, or measures only the whole program. */
  ofUnits(): Map<unknown, number> | undefined {
    if (!this.isOn || this.chosen !== undefined) return undefined;
    return guarded(() => new Map(Array.from(this.program.units(), (unit) => [unit, this.now(unit) ?? NaN])));
  }

  /** The figures of a decided attempt, whose subject cost `before` at its start. */
  costOf(attempt: Attempt<unknown>, before: number | undefined, changes: readonly Change[]): CostPair | undefined {
    if (before === undefined || attempt.outcome === 'failed') return undefined;
    const after = this.now(attempt.subject);
    if (after === undefined) return undefined;
    if (attempt.cost === undefined || this.chosen !== undefined) return [before, after];
    const saving = attempt.cost[0] - attempt.cost[1];
    const agrees = (own: number): boolean => Object.is(own, saving) || Math.abs(own - saving) < TOLERANCE;
    // A verdict may count more than its subject, such as an erased callee. Then the whole program must bear it out.
    if (!agrees(before - after) && !agrees(this.savingOfRoot(changes))) {
      this.isOn = false;
      this.isContradicted = true;
    }
    return attempt.cost;
  }

  private savingOfRoot(changes: readonly Change[]): number {
    const { context, root } = this.program;
    const before = guarded(() => lookBack(context, changes, () => this.now(root)));
    return (before ?? NaN) - (this.now(root) ?? NaN);
  }

  private measure(subject: unknown): number {
    const { program, chosen } = this;
    if (chosen !== undefined) return chosen(subject) as number;
    if (program.cost === undefined) return sizeOf(program, subject);
    return finishNow(costOf(program, subject), 'the page cannot wait for a cost');
  }
}

/** The number of instructions or, in a tree, of the items in its arrays, Maps and Sets. */
export function sizeOf(program: Program<unknown, unknown>, subject: unknown): number {
  return anatomyOf(program).sizeOf(subject);
}

export function sizeUnitOf(program: Program<unknown, unknown>): string {
  return `${anatomyOf(program).itemName}s`;
}

/** Asking for the page must not change how a run ends, so what the user's code throws here is dropped. */
export function guarded<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Whether the cost can be seen to be slow without calling it. */
function isOutside({ cost, costs, rootCost }: Program<unknown, unknown>): boolean {
  return costs !== undefined || [cost, rootCost].some((each) => each?.constructor.name === 'AsyncFunction');
}
