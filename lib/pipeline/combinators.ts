/* Over passes on units, each combinator decides unit by unit; with a pass on the root inside, it decides once. */
import type { Change } from '../stream/change.js';
import { PipelineError, type Combinator, type Pipeline, type Stage } from './pass.js';
import { KEEP, type Run, type Verdict } from './run.js';
import { onRoot, toStage } from './stage.js';
import type { Work } from './work.js';

const DEFAULT_ROUNDS = 16;

/** `try(P)`: keeps what the pipeline did only if the cost fell. */
export function ifCheaper<Root, Unit>(pipeline: Pipeline<Root, Unit>): Stage<Root, Unit> {
  const inner = toStage(pipeline);
  return wrap('try', inner.scope, function* (subject, run) {
    const before = yield* run.cost(subject);
    return (yield* inner.execute(subject, run)) ? byCost(before, yield* run.cost(subject)) : KEEP;
  });
}

/** `best(P|Q)`: keeps the cheapest, the first among equals, by making its recorded changes again. */
export function best<Root, Unit>(...pipelines: Pipeline<Root, Unit>[]): Stage<Root, Unit> {
  if (pipelines.length === 0) throw new PipelineError('best() needs at least one pipeline');
  const stages = pipelines.map(toStage);
  const scope = stages.every((stage) => stage.scope === 'unit') ? 'unit' : 'root';
  return wrap('best', scope, function* (subject, run) {
    let winner: { name: string; cost: number; changes: readonly Change[] } | undefined;
    for (const stage of scope === 'root' ? stages.map(onRoot) : stages) {
      yield* run.attempt('candidate', subject, function* (checkpoint) {
        yield* stage.execute(subject, run);
        const cost = yield* run.cost(subject);
        if (winner === undefined || cost < winner.cost)
          winner = { name: stage.name, cost, changes: checkpoint.changes };
        return { keep: false, reason: `${stage.name} costs ${cost}` };
      });
    }
    run.tracker.apply(winner!.changes);
    return { keep: true, reason: `${winner!.name} is the cheapest, at ${winner!.cost}` };
  });
}

/** `fixpoint<max=N>(P)`: repeats the pipeline until it changes nothing, at most `max` times. */
export function fixpoint<Root, Unit>(
  pipeline: Pipeline<Root, Unit>,
  { max = DEFAULT_ROUNDS }: { readonly max?: number } = {},
): Stage<Root, Unit> {
  if (!Number.isInteger(max) || max < 1)
    throw new PipelineError(`the max of fixpoint must be a whole number from 1 up, not ${max}`);
  const inner = toStage(pipeline);
  return wrap('fixpoint', inner.scope, function* (subject, run) {
    for (let round = 0; round < max; round++) if (!(yield* inner.execute(subject, run))) return KEEP;
    return { keep: true, reason: `still changing after ${max} rounds` };
  });
}

/** `revert(P)`: runs the pipeline, so that observers and statistics see what it does, and takes it back. */
export function revert<Root, Unit>(pipeline: Pipeline<Root, Unit>): Stage<Root, Unit> {
  const inner = toStage(pipeline);
  return wrap('revert', inner.scope, function* (subject, run) {
    yield* inner.execute(subject, run);
    return { keep: false, reason: 'as asked' };
  });
}

/** @internal */
export function byCost(before: number, after: number): Verdict {
  return {
    keep: after < before,
    reason: `the cost ${after < before ? 'fell' : 'did not fall'}: ${before} to ${after}`,
  };
}

function wrap<Root, Unit>(
  name: string,
  scope: 'unit' | 'root',
  decide: (subject: Root | Unit, run: Run<Root, Unit>) => Work<Verdict>,
): Stage<Root, Unit> {
  return { name, scope, execute: (subject, run) => run.attempt(name, subject, () => decide(subject, run)) };
}

/** The combinators that every pipeline text can name. */
export function builtInCombinators<Root, Unit>(): Combinator<Root, Unit>[] {
  return [
    { name: 'try', description: 'keep P only if the cost fell', combine: ifCheaper },
    {
      name: 'best',
      description: 'keep the cheapest',
      takesAlternatives: true,
      combine: (pipelines) => best(...pipelines),
    },
    {
      name: 'fixpoint',
      description: 'repeat P until it changes nothing',
      options: { max: DEFAULT_ROUNDS },
      combine: fixpoint,
    },
    { name: 'revert', description: 'run P, report what it did, and take it back', combine: revert },
  ];
}
