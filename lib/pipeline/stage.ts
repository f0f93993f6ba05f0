/* Passes, lists and the results of combinators all run in one shape, the stage. */
import { PipelineError, type Pass, type Pipeline, type Stage } from './pass.js';
import type { Run } from './run.js';
import { awaited, type Work } from './work.js';

/**
 * A pipeline as one stage, whose `name` and `scope` say what it is. Passes on units that follow each other finish one
 * unit before the next.
 */
export function toStage<Root, Unit>(pipeline: Pipeline<Root, Unit>): Stage<Root, Unit> {
  if (isStage(pipeline)) return pipeline;
  if (!isList(pipeline)) return passStage(pipeline as Pass<Root, Unit>);
  const stages = pipeline.map(toStage);
  return stages.length === 1 ? stages[0] : new Sequence(stages);
}

/** @internal */
export function checkPass(pass: unknown): void {
  const { name, run, scope = 'unit' } = Object(pass) as Partial<Pass<unknown, unknown>>;
  if (typeof name === 'string' && typeof run === 'function' && (scope === 'unit' || scope === 'root')) return;
  if (typeof pass === 'string')
    throw new PipelineError(`'${pass}' is text, which must be the whole pipeline: here, give the pass itself`);
  const which = typeof name === 'string' ? `'${name}'` : 'this';
  throw new PipelineError(
    `${which} is not a pass, which is an object with a name, a function run, and optionally scope: 'root'`,
  );
}

/** @internal Runs a stage of either scope on the whole program. */
export function* executeOnRoot<Root, Unit>(stage: Stage<Root, Unit>, run: Run<Root, Unit>): Work<void> {
  if (stage instanceof Sequence) {
    for (const group of stage.groups()) yield* executeAsOne(group, run);
  } else {
    yield* executeAsOne(stage, run);
  }
}

/** @internal Has the units measured together, before and after the stage, if the program can do that. */
export function* prefetchCosts<Root, Unit>(
  stage: Stage<Root, Unit>,
  units: readonly Unit[],
  run: Run<Root, Unit>,
): Work<void> {
  if (run.program.costs === undefined) return;
  yield* run.costs(units);
  yield* run.preview(function* () {
    for (const unit of units) yield* stage.execute(unit, run);
    yield* run.costs(units.filter((unit) => run.isLive(unit)));
  });
}

function executeAsOne<Root, Unit>(stage: Stage<Root, Unit>, run: Run<Root, Unit>): Work<void> {
  return stage.scope === 'root' ? stage.execute(run.program.root, run) : run.executeOnUnits(stage);
}

function isStage<Root, Unit>(pipeline: Pipeline<Root, Unit>): pipeline is Stage<Root, Unit> {
  return 'execute' in Object(pipeline) && 'hasPrefetch' in pipeline;
}

function isList<Root, Unit>(pipeline: Pipeline<Root, Unit>): pipeline is readonly Pipeline<Root, Unit>[] {
  return Array.isArray(pipeline);
}

class Sequence<Root, Unit> implements Stage<Root, Unit> {
  readonly name: string;
  readonly scope: 'unit' | 'root';
  readonly hasPrefetch: boolean;
  readonly comparesCosts: boolean;

  constructor(private readonly stages: readonly Stage<Root, Unit>[]) {
    this.name = stages.map((stage) => stage.name).join();
    this.scope = stages.every((stage) => stage.scope === 'unit') ? 'unit' : 'root';
    this.hasPrefetch = stages.some((stage) => stage.hasPrefetch);
    this.comparesCosts = stages.some((stage) => stage.comparesCosts);
  }

  *execute(subject: Root | Unit, run: Run<Root, Unit>): Work<void> {
    if (this.scope === 'root') return yield* executeOnRoot(this, run);
    for (const stage of this.stages) yield* stage.execute(subject, run);
  }

  /** A later stage will meet the units as the earlier ones leave them, so those are run ahead. */
  *prefetch(units: readonly Unit[], run: Run<Root, Unit>): Work<void> {
    const { stages } = this;
    const last = stages.findLastIndex((stage) => run.gainsFromPrefetch(stage));
    if (last < 0) return;
    yield* run.preview(function* () {
      for (const stage of stages.slice(0, last)) {
        yield* run.prefetch(stage, units);
        for (const unit of units) yield* stage.execute(unit, run);
      }
      yield* run.prefetch(stages[last], units);
    });
  }

  /**
   * The parts that each finish the whole program before the next starts. Stages on units stay together, except that one
   * which works on many units at once starts a new part, so that nothing has to be run ahead for it.
   */
  groups(): Stage<Root, Unit>[] {
    const groups: Stage<Root, Unit>[][] = [];
    for (const stage of this.stages) {
      const group = groups.at(-1);
      if (group?.[0].scope === 'unit' && stage.scope === 'unit' && !stage.hasPrefetch) group.push(stage);
      else groups.push([stage]);
    }
    return groups.map(toStage);
  }
}

function passStage<Root, Unit>(pass: Pass<Root, Unit>): Stage<Root, Unit> {
  checkPass(pass);
  const options = pass.options ?? {};
  const settings = Object.entries(options).map(([name, value]) => `${name}=${value}`);
  const spelling = settings.length === 0 ? pass.name : `${pass.name}<${settings.join(';')}>`;
  const stage: Stage<Root, Unit> = {
    name: pass.name,
    scope: pass.scope ?? 'unit',
    hasPrefetch: pass.scope !== 'root' && typeof pass.prefetch === 'function',
    comparesCosts: false,
    execute: (subject, run) => run.runPass(pass, spelling, subject),
    *prefetch(units, run) {
      const { context, root } = run.program;
      if (pass.scope !== 'root') yield* awaited(pass.prefetch?.(units, { context, root, options }));
      if (run.willMeasureCost) yield* prefetchCosts(stage, units, run);
    },
  };
  return stage;
}
