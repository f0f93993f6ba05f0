import type { Change } from '../core/stream/change.js';
import type { Context } from '../core/stream/context.js';
import type { Run } from './run.js';
import type { Work } from './work.js';

/** The options of a pass, as in `name<budget=4>`. */
export type PassOptions = Readonly<Record<string, string | number | boolean>>;

/** What a running pass is handed. */
export interface PassTools<Root, Options = PassOptions> {
  /** The program's context. */
  readonly context: Context;
  /** The whole program, such as the module. */
  readonly root: Root;
  /** The pass's defaults, and what the pipeline says instead. */
  readonly options: Readonly<Options>;
  /**
   * Set when the pass runs to clean up after one edit, as inside `inline(...)`: what has changed in the unit since. A
   * pass may then look at those places alone.
   */
  readonly recent: readonly Change[] | undefined;
  /** Like `Math.random`, but seeded, so that a run can be repeated. Each trial of a `search` has another seed. */
  readonly random: () => number;
  /** Runs `body`, which must return a boolean, and keeps its edits only if that is true. Reports call it `name`. */
  speculate(name: string, body: () => boolean): boolean;
  /** Runs `body`, and keeps its edits only if they lower the program's cost of what the pass runs on. Says whether they did. */
  keepIfCheaper(name: string, body: () => unknown): boolean;
}

/** What passes and combinators have in common: how pipeline text names them, and the options that it may give. */
export interface PassInfo<Options = PassOptions> {
  /** What pipeline text and reports call it. */
  readonly name: string;
  /** One line, for `--list-passes`. */
  readonly description?: string;
  /** The options that it takes, with their defaults. */
  readonly options?: Readonly<Options>;
}

/** A pass that runs on each unit, such as each function. It just edits: the pipeline sees what changed. */
export interface UnitPass<Root, Unit, Options = PassOptions> extends PassInfo<Options> {
  /** A pass runs on units unless it says otherwise. */
  readonly scope?: 'unit';
  /**
   * @internal Lets a pass that is known to keep the IR valid save time. When it cleans up after one edit, which is most
   * often reverted, its changes are verified only once that edit is kept.
   */
  readonly isTrusted?: boolean;
  /** @internal It draws no numbers, and keeps to the body of its unit. So it is not run again where it has just found nothing. */
  readonly isRepeatable?: boolean;
  /**
   * For a pass that is cheaper on many units at once, such as one that starts a process. It is called with the units in
   * the state that `run` will meet them in, so that it can work out their results together. It must not edit. It is
   * only a hint: `run` can still be given a unit in a state that this has not seen.
   */
  prefetch?(units: readonly Unit[], tools: Pick<PassTools<Root, Options>, 'context' | 'root' | 'options'>): unknown;
  /** Edits one unit. What it returns is ignored, unless that is a promise. */
  run(unit: Unit, tools: PassTools<Root, Options>): unknown;
}

/** A pass that runs once, on the whole program. */
export interface RootPass<Root, Options = PassOptions> extends PassInfo<Options> {
  /** This is what tells it from a pass on units. */
  readonly scope: 'root';
  /** Edits the program. What it returns is ignored, unless that is a promise. */
  run(root: Root, tools: PassTools<Root, Options>): unknown;
}

/** A pass is a plain object. Its `run` may return a promise under `runPipelineAsync`. */
export type Pass<Root, Unit, Options = PassOptions> = UnitPass<Root, Unit, Options> | RootPass<Root, Options>;

/** A pass whose options have any type, as an interface is. */
export type AnyPass<Root, Unit> = (Omit<UnitPass<Root, Unit>, 'options'> | Omit<RootPass<Root>, 'options'>) & {
  /** The options that it takes, with their defaults. */
  readonly options?: object;
};

/** What can stand in place of a pass has this type too. TypeScript can then tell by `scope` what a `run` is given. */
export interface Unscoped {
  /** Only passes and stages have a scope. */
  readonly scope?: undefined;
}

/** Pipelines that a combinator has joined into one. `defineStage` makes one. */
export interface Stage<Root, Unit> {
  /** What reports call it. */
  readonly name: string;
  /** Whether it runs on each unit, or once on the whole program. */
  readonly scope: 'unit' | 'root';
  /** @internal Whether it holds a pass that has `prefetch`. */
  readonly hasPrefetch: boolean;
  /** @internal Whether it asks what units cost. */
  readonly comparesCosts: boolean;
  /** @internal */
  execute(subject: Unit | Root, run: Run<Root, Unit>): Work<void>;
  /** @internal Gets the passes and the cost inside it ready for these units. It leaves no change. */
  prefetch(units: readonly Unit[], run: Run<Root, Unit>): Work<void>;
}

/** A pass, the result of a combinator, or a list of those to run in turn. */
export type Pipeline<Root, Unit> =
  AnyPass<Root, Unit> | Stage<Root, Unit> | (readonly Pipeline<Root, Unit>[] & Unscoped);

/** Any string. Its characters are `Unscoped` too, since TypeScript also looks at them to type the items of a list. */
export type PipelineText = string & Unscoped & Readonly<Record<number, Unscoped>>;

/** A name in pipeline text that takes pipelines, such as `inline(...)`. */
export interface Combinator<Root, Unit> extends PassInfo {
  /** Whether it takes several pipelines, with `|` between them. */
  readonly takesAlternatives?: boolean;
  /** Whether its brackets hold text for another tool, as in `llvm(gvn)`. That may have brackets of its own, in pairs. */
  readonly takesText?: boolean;
  /**
   * Makes the pipeline that the name stands for. It gets `text`, and no pipelines, if it takes text. `source` is the whole
   * item as it was written, from its name to its closing bracket.
   */
  combine(
    pipelines: readonly Pipeline<Root, Unit>[],
    options: PassOptions,
    text?: string,
    source?: string,
  ): Pipeline<Root, Unit>;
}

/** A pipeline that cannot run as it is written. For one in text, the message shows the place with a caret. */
export class PipelineError extends Error {
  /** Always `PipelineError`. */
  override readonly name = 'PipelineError';
}
