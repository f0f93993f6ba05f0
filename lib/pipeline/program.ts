import type { Change } from '../core/stream/change.js';
import type { Context } from '../core/stream/context.js';
import type { Compare } from './comparison.js';
import type { AnyPass, Combinator } from './pass.js';
import type { Reduction } from './reduction.js';

/** What a unit, or the whole program, costs. Lower is better. A promise needs `runPipelineAsync`. */
export interface Cost<Subject> {
  /** Measures the subject as it is now. It must not edit it. */
  (subject: Subject): number | PromiseLike<number>;
  /** What it counts, such as `bytes`. The history page puts this beside each figure. */
  readonly unit?: string;
}

/** The problems that a pass's changes to `subject` have caused. If there are any, the pass is rolled back. */
export type Verify<Subject> = (
  subject: Subject,
  changes: readonly Change[],
) => readonly (
  | string
  | {
      /** What is wrong, in words for a user. */
      readonly message: string;
    }
)[];

/** What a pipeline needs to know about some tracked IR. Each dialect has an `asProgram`; for your own IR, write one. */
export interface Program<Root, Unit> {
  /** The context that holds its changes. */
  readonly context: Context;
  /** The whole of it, such as the module. */
  readonly root: Root;
  /** The functions, or whatever else passes take one at a time. */
  units(): Iterable<Unit>;
  /** Whether something that `units` gave is still a unit, now that passes have run. By default it is. */
  isLive?(unit: Unit): boolean;
  /** A unit's name, for reports. */
  nameOf?(unit: Unit): string;
  /** Why passes must leave a unit alone, if they must. */
  whySkipped?(unit: Unit): string | undefined;
  /** A unit's text, for the diffs of the history page, of `bisect` and of failed properties. */
  print?(unit: Unit): string;
  /**
   * Is called around each run of a pass, and returns what `body` does, which may be a promise. A program whose passes
   * work on raw objects turns their writes into changes here.
   */
  edit?<Result>(subject: Root | Unit, body: () => Result): Result;
  /** @internal Is called when a pipeline has run to its end. What it throws ends the run. */
  checkAfterRun?(): void;
  /** Checks a unit after a pass has changed it. */
  readonly verify?: Verify<Unit>;
  /** For a pass on the root. By default, each unit is verified. */
  readonly verifyRoot?: Verify<Root>;
  /** What `checked` decides by. It runs a unit as it was and as it is, on the same inputs. */
  readonly compare?: Compare<Unit>;
  /** For a pipeline on the root. By default, each unit that was there before is compared. */
  readonly compareRoot?: Compare<Root>;
  /** What `try` and `best` decide by. */
  readonly cost?: Cost<Unit>;
  /**
   * The `cost` of many units, in their order, for a cost that is cheaper in bulk. A pipeline then runs its passes ahead
   * to ask for each state that it will need, so this and `cost` should remember their answers.
   */
  costs?(units: readonly Unit[]): readonly number[] | PromiseLike<readonly number[]>;
  /** @internal What some units cost together, if a part of each one's `cost` is shared, as the headers of a file are. */
  jointCost?(units: readonly Unit[]): number | PromiseLike<number>;
  /** For a pass on the root. By default, the sum over the units. */
  readonly rootCost?: Cost<Root>;
  /** What a pipeline in text can name. */
  readonly passes?: readonly (AnyPass<Root, Unit> | Combinator<Root, Unit>)[];
  /** What `reduce` tries, in this order, in place of its own ways. Put first what frees the most. */
  readonly reductions?: readonly Reduction<Root>[];
}
