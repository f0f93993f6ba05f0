import type { Change } from '../core/stream/change.js';
import type { PassFailure } from './attempt.js';
import type { Pipeline } from './pass.js';
import type { Program } from './program.js';
import type { Work } from './work.js';

/** Whether to keep an attempt, and why. */
export interface Verdict {
  /** An attempt that is not kept is taken back exactly. */
  readonly keep: boolean;
  /** For history, statistics and reports. */
  readonly reason?: string;
  /** The costs that decided, if they are not the subject's alone. Statistics and reports then show these. */
  readonly cost?: readonly [before: number, after: number];
}

/** An attempt, as its body sees it. A `Checkpoint` has these members too. */
export interface OpenAttempt {
  /** The edits made in it so far, without those that were reverted. They outlive a revert, for `apply`. */
  readonly changes: Change[];
  /** The length of `changes`, in constant time. */
  readonly changeCount: number;
}

/** Options of `StageTools.execute`. */
export interface ExecuteOptions {
  /**
   * Says that the pipeline is one edit and the clean-up after it. Its passes get all that it has changed as `recent`, and
   * the package's own passes are verified only when the attempt around them is kept.
   */
  readonly focus?: boolean;
  /** Seeds the `random` of its passes, so that they draw the same numbers on the same subject whenever it is the same. */
  readonly seed?: number;
  /** Is told of each pass that fails, in a preview too. */
  onFailure?(failure: PassFailure): void;
}

/** What a running stage is handed. Call each member that returns `Work` with `yield*`. */
export interface StageTools<Root, Unit> {
  /** The program that the pipeline runs on. */
  readonly program: Program<Root, Unit>;
  /**
   * Runs `body` under a checkpoint, keeps or reverts that as its verdict says, and says whether a change was kept.
   * Observers and statistics know it as `name`. If `body` leaves invalid IR, the attempt fails and is reverted.
   */
  attempt(name: string, subject: Root | Unit, body: (attempt: OpenAttempt) => Work<Verdict>): Work<boolean>;
  /** Runs a pipeline on a unit or on the root, and says whether it changed anything. A pass that fails is rolled back. */
  execute(pipeline: Pipeline<Root, Unit>, subject: Root | Unit, options?: ExecuteOptions): Work<boolean>;
  /** What a unit, or the root, costs now. */
  cost(subject: Root | Unit): Work<number>;
  /** What each unit costs now. They are measured together if the program can do that. */
  costs(units: readonly Unit[]): Work<number[]>;
  /** @internal Tells observers why something was not tried on a unit. They may call `describe` at once. */
  remark(unit: Unit, describe: () => string): void;
  /** Makes the changes of a reverted attempt again, as `Tracker.apply` does. If that ran inside the present one, it counts as kept. */
  apply(changes: readonly Change[]): void;
  /** Whether passes may touch the unit. If they may not, the pipeline's result lists it as skipped. */
  admits(unit: Unit): boolean;
  /** Waits for a promise, which needs `runPipelineAsync`. Any other value is returned at once. */
  wait<T>(value: T | PromiseLike<T>): Work<T>;
  /** Runs `body`, and takes back all that it did. Observers, statistics and the list of failures hear nothing of it. */
  preview<T>(body: () => Work<T>): Work<T>;
  /** Lets the passes of a pipeline that work on many units at once get ready for these, as they are now. */
  prefetch(pipeline: Pipeline<Root, Unit>, units: readonly Unit[], options?: Pick<ExecuteOptions, 'seed'>): Work<void>;
}
