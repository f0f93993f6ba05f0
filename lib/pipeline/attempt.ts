import type { Change } from '../core/stream/change.js';
import type { ComparisonCounts } from './comparison.js';

/** One run of a pass or combinator on one subject, under a checkpoint. */
export interface Attempt<Subject> {
  /** The name of the pass or combinator, or that given to `speculate`. Statistics are summed by it. */
  readonly pass: string;
  /** The pass with its options, as pipeline text has it. */
  readonly spelling: string;
  /** The unit that it runs on, or the program's root. */
  readonly subject: Subject;
  /** The unit's name; undefined when the subject is the whole program. */
  readonly unit: string | undefined;
  /** The attempt that this one is part of. */
  readonly parent: Attempt<Subject> | undefined;
  /** A kept attempt is still taken back if one around it is. A reverted one becomes kept if `best` chooses it. */
  readonly outcome: 'running' | 'unchanged' | 'kept' | 'reverted' | 'failed';
  /** Why it was kept, reverted or failed. */
  readonly reason: string | undefined;
  /** What it threw, if it failed that way. */
  readonly error: unknown;
  /** How many changes it had in place when its outcome was decided; 0 while it runs. */
  readonly changeCount: number;
  /** The subject's cost before and after, under the option `measureCost`; or else the costs that its verdict gave. */
  readonly cost: readonly [before: number, after: number] | undefined;
  /** The time from its start to its outcome, with that of the attempts inside it; 0 while it runs. */
  readonly milliseconds: number;
}

/** Follows a pipeline as it runs. It may read the IR, and must not edit it. */
export interface PipelineObserver<Subject> {
  /** An attempt is about to run. Its subject is still as it was, and the same object is passed to the other two. */
  started?(attempt: Attempt<Subject>): void;
  /** The outcome is decided, and the changes are still in place. */
  decided?(attempt: Attempt<Subject>, changes: readonly Change[]): void;
  /** The changes have been kept or taken back. */
  settled?(attempt: Attempt<Subject>): void;
  /** @internal Something was not tried on a unit. `describe` gives a sentence on why. */
  remarked?(unit: Subject, describe: () => string): void;
}

/** A pass that was rolled back. */
export interface PassFailure {
  /** The name of the pass or combinator that failed, without its options. */
  readonly pass: string;
  /** The name of the unit that it ran on; undefined if it ran on the whole program. */
  readonly unit: string | undefined;
  /** Whether it threw, left IR that does not verify, made more changes than `changeBudget` allows, or was found out by `checked`. */
  readonly kind: 'threw' | 'invalid' | 'over-budget' | 'wrong';
  /** What went wrong, in words for a user: the text of the error, the verifier's first problem, the budget, or the difference. */
  readonly cause: string;
  /** What it threw, if it did. */
  readonly error: unknown;
  /** What it had done. `tracker.apply` makes these again. */
  readonly changes: readonly Change[];
}

/** Totals for one pass. What an enclosing attempt took back counts as reverted. */
export interface PassStatistics {
  /** The name that its attempts share, whatever their options. */
  readonly pass: string;
  /** How often it ran, also where it changed nothing or failed. */
  readonly attempts: number;
  /** How many of its attempts made changes that were still in place when the pipeline ended. */
  readonly kept: number;
  /** How many of its attempts failed or were taken back, by their own verdict or by one around them. */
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
  /** Whether any change was kept. If not, the program is exactly as it was. */
  readonly changed: boolean;
  /** The attempts that failed, in order. Each was rolled back, and the pipeline went on. */
  readonly failures: readonly PassFailure[];
  /** The units that the program's `whySkipped` kept from the passes, each once. */
  readonly skipped: readonly {
    /** The unit's name. */
    readonly unit: string;
    /** What `whySkipped` said of it. */
    readonly reason: string;
  }[];
  /** One row for each name that an attempt had, in order of first appearance. */
  readonly statistics: readonly PassStatistics[];
  /** What `checked` has found, if it has asked for any comparison. */
  readonly comparisons?: ComparisonCounts;
}

/** @internal */
export type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

/** @internal */
export function startAttempt<Subject>(
  pass: string,
  spelling: string,
  subject: Subject,
  unit: string | undefined,
  parent: Attempt<Subject> | undefined,
): Mutable<Attempt<Subject>> {
  return {
    pass,
    spelling,
    subject,
    unit,
    parent,
    outcome: 'running',
    reason: undefined,
    error: undefined,
    changeCount: 0,
    cost: undefined,
    milliseconds: 0,
  };
}
