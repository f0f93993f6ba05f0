import { PipelineError, type Pipeline, type Stage } from './pass.js';
import { prefetchCosts, toStage } from './stage.js';
import type { StageTools } from './stage-tools.js';
import { checkWork, type Work } from './work.js';

/** What `defineStage` takes. */
export interface StageDefinition<Root, Unit> {
  /** What reports call it. */
  readonly name: string;
  /** The pipelines that it runs. */
  readonly pipelines: readonly Pipeline<Root, Unit>[];
  /** By default it runs on each unit, unless one of its pipelines has a pass on the root. */
  readonly scope?: 'root';
  /** Says that it asks for the cost before and after its pipelines, so that many units can be measured together. */
  readonly comparesCosts?: boolean;
  /** Does its work on one unit, or on the root. It changes the program only inside attempts, or by running pipelines. */
  run(subject: Root | Unit, tools: StageTools<Root, Unit>): Work<void>;
  /**
   * Is called before it runs on these units, if a pass or the cost is cheaper in bulk. By default, each pipeline gets
   * ready for the units as they are. A stage that runs a pipeline in other states can get it ready for those too.
   */
  prefetch?(units: readonly Unit[], tools: StageTools<Root, Unit>): Work<void>;
}

/** Makes a part of a pipeline that decides how other pipelines run, as `try`, `best` and `inline` do. */
export function defineStage<Root, Unit>(definition: StageDefinition<Root, Unit>): Stage<Root, Unit> {
  const { name, pipelines, comparesCosts = false } = definition;
  if (typeof name !== 'string' || !Array.isArray(pipelines) || typeof definition.run !== 'function') {
    throw new PipelineError('a stage needs a name, a list of pipelines, and a generator function run');
  }
  const inner = (pipelines as readonly Pipeline<Root, Unit>[]).map(toStage);
  return {
    name,
    scope: definition.scope ?? (inner.every((stage) => stage.scope === 'unit') ? 'unit' : 'root'),
    hasPrefetch: inner.some((stage) => stage.hasPrefetch),
    comparesCosts: comparesCosts || inner.some((stage) => stage.comparesCosts),
    execute: (subject, run) => checkWork(definition.run(subject, run), `the run of ${name}`),
    *prefetch(units, run) {
      if (definition.prefetch) return yield* checkWork(definition.prefetch(units, run), `the prefetch of ${name}`);
      for (const stage of inner) {
        yield* run.prefetch(stage, units);
        if (comparesCosts) yield* prefetchCosts(stage, units, run);
      }
    },
  };
}
