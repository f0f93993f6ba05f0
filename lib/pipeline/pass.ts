import type { Change } from '../stream/change.js';
import type { Context } from '../stream/context.js';
import type { Run } from './run.js';
import type { Work } from './work.js';

/** The options of a pass, as in `name<budget=4>`. */
export type PassOptions = Readonly<Record<string, string | number | boolean>>;

/** What a running pass is handed. */
export interface PassTools<Root, Options = PassOptions> {
  readonly context: Context;
  readonly root: Root;
  /** The pass's defaults, and what the pipeline says instead. */
  readonly options: Options;
  /**
   * Set when the pass runs to clean up after one edit, as inside `inline(...)`: what has changed in the unit since. A
   * pass may then look at those places alone.
   */
  readonly recent: readonly Change[] | undefined;
  /** Runs `body` under a checkpoint, and keeps its edits if it returns true, and not if false. Statistics and reports show it as `name`. */
  speculate(name: string, body: () => boolean): boolean;
}

interface Named<Options = PassOptions> {
  readonly name: string;
  /** One line, for `--list-passes`. */
  readonly description?: string;
  /** The options that it takes, with their defaults. */
  readonly options?: Options;
}

/** A pass that runs on each unit, such as each function. It just edits: the pipeline sees what changed. */
export interface UnitPass<Root, Unit, Options = PassOptions> extends Named<Options> {
  readonly scope?: 'unit';
  /** @internal In a clean-up that will most likely be reverted, verifying it can wait until that is kept. */
  readonly isTrusted?: boolean;
  run(unit: Unit, tools: PassTools<Root, Options>): unknown;
}

/** A pass that runs once, on the whole program. */
export interface RootPass<Root, Options = PassOptions> extends Named<Options> {
  readonly scope: 'root';
  run(root: Root, tools: PassTools<Root, Options>): unknown;
}

/** A pass is a plain object. Its `run` may return a promise under `runPipelineAsync`. */
export type Pass<Root, Unit, Options = PassOptions> = UnitPass<Root, Unit, Options> | RootPass<Root, Options>;

/** Pipelines that a combinator has joined into one. */
export interface Stage<Root, Unit> {
  readonly name: string;
  readonly scope: 'unit' | 'root';
  /** @internal Says whether it changed anything. */
  execute(subject: Unit | Root, run: Run<Root, Unit>): Work<boolean>;
}

/** A pass, the result of a combinator, or a list of those to run in turn. */
export type Pipeline<Root, Unit> = Pass<Root, Unit> | Stage<Root, Unit> | readonly Pipeline<Root, Unit>[];

/** A name in pipeline text that takes pipelines, such as `inline(...)`. */
export interface Combinator<Root, Unit> extends Named {
  /** Whether it takes several pipelines, with `|` between them. */
  readonly takesAlternatives?: boolean;
  combine(pipelines: readonly Pipeline<Root, Unit>[], options: PassOptions): Pipeline<Root, Unit>;
}

/** A pipeline that cannot run as it is written. For one in text, the message shows the place with a caret. */
export class PipelineError extends Error {
  override readonly name = 'PipelineError';
}
