import type { Change } from '../stream/change.js';
import type { Context } from '../stream/context.js';
import type { Combinator, Pass } from './pass.js';

/** What a unit, or the whole program, costs. Lower is better. A promise needs `runPipelineAsync`. */
export type Cost<Subject> = (subject: Subject) => number | PromiseLike<number>;

/** The problems that a pass's changes to `subject` have caused. If there are any, the pass is rolled back. */
export type Verify<Subject> = (
  subject: Subject,
  changes: readonly Change[],
) => readonly (string | { readonly message: string })[];

/** What a pipeline needs to know about some tracked IR. Each dialect has an `asProgram`; for your own IR, write one. */
export interface Program<Root, Unit> {
  readonly context: Context;
  readonly root: Root;
  /** The functions, or whatever else passes take one at a time. */
  units(): Iterable<Unit>;
  /** Whether something that `units` gave is still a unit, now that passes have run. By default it is. */
  isLive?(unit: Unit): boolean;
  /** A unit's name, for reports. */
  nameOf?(unit: Unit): string;
  /** Why passes must leave a unit alone, if they must. */
  whySkipped?(unit: Unit): string | undefined;
  /** A unit's text, for the diffs of failed properties. */
  print?(unit: Unit): string;
  readonly verify?: Verify<Unit>;
  /** For a pass on the root. By default, each unit is verified. */
  readonly verifyRoot?: Verify<Root>;
  /** What `try` and `best` decide by. */
  readonly cost?: Cost<Unit>;
  /** For a pass on the root. By default, the sum over the units. */
  readonly rootCost?: Cost<Root>;
  /** What a pipeline in text can name. */
  readonly passes?: readonly (Pass<Root, Unit> | Combinator<Root, Unit>)[];
}
