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
  /** The subject's cost before and after, under the option `measureCost`; or else the costs that its verdict gave. */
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
