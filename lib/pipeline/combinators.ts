/*
 * The combinators that work on any program. They use nothing that a user's own cannot. Over passes on units, each decides
 * unit by unit; with a pass on the root inside, it decides once.
 */
import { checkOptions } from '../core/options.js';
import type { Change } from '../core/stream/change.js';
import { checkedCombinator } from './checked.js';
import { defineStage } from './define-stage.js';
import { PipelineError, type Combinator, type Pipeline, type Stage } from './pass.js';
import { keepIfCheaper } from './questions.js';
import { searchCombinator } from './search.js';
import { toStage } from './stage.js';

const DEFAULT_ROUNDS = 16;

/** `try(P)`: keeps what the pipeline did only if the cost fell. */
export function ifCheaper<Root, Unit>(pipeline: Pipeline<Root, Unit>): Stage<Root, Unit> {
  const inner = toStage(pipeline);
  return defineStage({
    name: 'try',
    pipelines: [inner],
    comparesCosts: true,
    *run(subject, tools) {
      yield* tools.attempt('try', subject, function* () {
        const before = yield* tools.cost(subject);
        const changed = yield* tools.execute(inner, subject);
        return changed ? keepIfCheaper(before, yield* tools.cost(subject)) : { keep: true };
      });
    },
  });
}

/** `best(P|Q)`: keeps the cheapest, the first among equals, by making its recorded changes again. */
export function best<Root, Unit>(...pipelines: Pipeline<Root, Unit>[]): Stage<Root, Unit> {
  if (pipelines.length === 0) throw new PipelineError('best() needs at least one pipeline');
  const stages = pipelines.map(toStage);
  return defineStage({
    name: 'best',
    pipelines: stages,
    comparesCosts: true,
    *run(subject, tools) {
      yield* tools.attempt('best', subject, function* () {
        const candidates: { name: string; cost: number; changes: readonly Change[] }[] = [];
        for (const stage of stages) {
          yield* tools.attempt('candidate', subject, function* (attempt) {
            yield* tools.execute(stage, subject);
            const cost = yield* tools.cost(subject);
            const name = stage.name === '' ? 'doing nothing' : stage.name;
            candidates.push({ name, cost, changes: attempt.changes });
            return { keep: false, reason: `${name} costs ${cost}` };
          });
        }
        const winner = candidates.reduce((cheapest, each) => (each.cost < cheapest.cost ? each : cheapest));
        tools.apply(winner.changes);
        return { keep: true, reason: `${winner.name} is the cheapest, at ${winner.cost}` };
      });
    },
  });
}

/** `fixpoint<max=N>(P)`: repeats the pipeline until it changes nothing, at most `max` times. */
export function fixpoint<Root, Unit>(
  pipeline: Pipeline<Root, Unit>,
  options: {
    /** The most rounds to run, a whole number from 1 up: 16 by default. What the last round leaves is kept. */
    readonly max?: number;
  } = {},
): Stage<Root, Unit> {
  checkOptions('fixpoint()', options, ['max']);
  const { max = DEFAULT_ROUNDS } = options;
  if (!Number.isInteger(max) || max < 1)
    throw new PipelineError(`the max of fixpoint must be a whole number from 1 up, not ${max}`);
  const inner = toStage(pipeline);
  return defineStage({
    name: 'fixpoint',
    pipelines: [inner],
    *run(subject, tools) {
      yield* tools.attempt('fixpoint', subject, function* () {
        for (let round = 0; round < max; round++) {
          const changed = yield* tools.execute(inner, subject);
          if (!changed) return { keep: true };
        }
        return { keep: true, reason: `still changing after ${max} rounds` };
      });
    },
    // Each round meets the units as the one before has left them, so the rounds are run ahead.
    prefetch: (units, tools) =>
      tools.preview(function* () {
        let changing = units;
        for (let round = 0; round < max && changing.length > 0; round++) {
          yield* tools.prefetch(inner, changing);
          const changed: Unit[] = [];
          for (const unit of changing) if (yield* tools.execute(inner, unit)) changed.push(unit);
          changing = changed;
        }
      }),
  });
}

/** `revert(P)`: runs the pipeline, so that observers and statistics see what it does, and takes it back. */
export function revert<Root, Unit>(pipeline: Pipeline<Root, Unit>): Stage<Root, Unit> {
  const inner = toStage(pipeline);
  return defineStage({
    name: 'revert',
    pipelines: [inner],
    *run(subject, tools) {
      yield* tools.attempt('revert', subject, function* () {
        yield* tools.execute(inner, subject);
        return { keep: false, reason: 'as asked' };
      });
    },
  });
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
    checkedCombinator(),
    searchCombinator(),
  ];
}
