import type { Change } from '../stream/change.js';

/** One run of a pass or combinator on one subject, under a checkpoint. */
export interface Attempt<Subject> {
  readonly pass: string;
  /** The pass with its options, as pipeline text has it. */
  readonly spelling: string;
  readonly subject: Subject;
  /** The unit's name; undefined when the subject is the whole program. */
  readonly unit: string | undefined;
  /** The attempt that this one is part of. */
  readonly parent: Attempt<Subject> | undefined;
  /** A kept attempt is still taken back if one around it is. */
  readonly outcome: 'running' | 'unchanged' | 'kept' | 'reverted' | 'failed';
  /** Why it was kept, reverted or failed. */
  readonly reason: string | undefined;
  /** What it threw, if it failed that way. */
  readonly error: unknown;
  readonly changeCount: number;
  /** The subject's cost before and after, under the option `measureCost`. */
  readonly cost: readonly [before: number, after: number] | undefined;
  readonly milliseconds: number;
}

/** Follows a pipeline as it runs. It may read the IR, and must not edit it. */
export interface PipelineObserver<Subject> {
  started?(attempt: Attempt<Subject>): void;
  /** The outcome is decided, and the changes are still in place. */
  decided?(attempt: Attempt<Subject>, changes: readonly Change[]): void;
  /** The changes have been kept or taken back. */
  settled?(attempt: Attempt<Subject>): void;
}

/** A pass that was rolled back. */
export interface PassFailure {
  readonly pass: string;
  readonly unit: string | undefined;
  readonly kind: 'threw' | 'invalid' | 'over-budget';
  readonly cause: string;
  /** What it threw, if it did. */
  readonly error: unknown;
  /** What it had done. `tracker.apply` makes these again. */
  readonly changes: readonly Change[];
}

/** Totals for one pass. What an enclosing attempt took back counts as reverted. */
export interface PassStatistics {
  readonly pass: string;
  readonly attempts: number;
  readonly kept: number;
  readonly reverted: number;
  /** In kept and reverted attempts alike. */
  readonly changes: number;
  /** By how much its kept attempts changed the cost, under the option `measureCost`. */
  readonly cost: number | undefined;
  /** With the time of the passes inside it. */
  readonly milliseconds: number;
}

/** What a pipeline did. */
export interface PipelineResult {
  readonly changed: boolean;
  readonly failures: readonly PassFailure[];
  readonly skipped: readonly { readonly unit: string; readonly reason: string }[];
  readonly statistics: readonly PassStatistics[];
}

/** @internal */
export type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

/** @internal */
export class Tally {
  private readonly rows = new Map<string, Mutable<PassStatistics>>();
  /** The kept attempts that a running one may still take back, in order. */
  private readonly provisional: Attempt<unknown>[] = [];

  get statistics(): PassStatistics[] {
    return [...this.rows.values()];
  }

  /** Returns a mark to pass to `end`. */
  start({ pass }: Attempt<unknown>): number {
    if (!this.rows.has(pass))
      this.rows.set(pass, { pass, attempts: 0, kept: 0, reverted: 0, changes: 0, cost: undefined, milliseconds: 0 });
    return this.provisional.length;
  }

  end(attempt: Attempt<unknown>, mark: number): void {
    const row = this.rows.get(attempt.pass)!;
    row.attempts++;
    if (attempt.cost) row.cost ??= 0;
    row.changes += attempt.changeCount;
    row.milliseconds += attempt.milliseconds;
    if (attempt.outcome === 'unchanged') return;
    this.provisional.push(attempt);
    const isKept = attempt.outcome === 'kept';
    if (isKept && attempt.parent !== undefined) return;
    for (const { pass, cost } of this.provisional.splice(mark)) {
      const each = this.rows.get(pass)!;
      each[isKept ? 'kept' : 'reverted']++;
      if (isKept && cost) each.cost! += cost[1] - cost[0];
    }
  }
}
