import type { Change } from '../stream/change.js';
import type { Context } from '../stream/context.js';
import type { Combinator, Pass } from './pass.js';

/** What a unit, or the whole program, costs. Lower is better. A promise needs `runPipelineAsync`. */
export type Cost<Subject> = (subject: Subject) => number | PromiseLike<number>;

/** What a pipeline needs to know about some tracked IR. Each dialect has an `asProgram`; for your own IR, write one. */
export interface Program<Root, Unit> {
  readonly context: Context;
  readonly root: Root;
  /** The functions, or whatever else passes take one at a time. */
  units(): Iterable<Unit>;
  /** A unit's name, for reports. */
  nameOf?(unit: Unit): string;
  /** Why passes must leave a unit alone, if they must. */
  whySkipped?(unit: Unit): string | undefined;
  /** The problems that a pass's changes to `subject` have caused. If there are any, the pass is rolled back. */
  verify?(subject: Unit | Root, changes: readonly Change[]): readonly (string | { readonly message: string })[];
  print?(subject: Unit | Root): string;
  /** What `try` and `best` decide by. */
  readonly cost?: Cost<Unit | Root>;
  /** What a pipeline in text can name. */
  readonly passes?: readonly (Pass<Root, Unit> | Combinator<Root, Unit>)[];
}
