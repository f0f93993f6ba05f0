/* The trials that no search chooses: a change to the whole module, and those of an earlier search, made again. */
import { ToolError } from '../external/run-tool.js';
import type { Operation } from '../ir/operation.js';
import { blocksOf, operationsIn } from '../ir/walk.js';
import { hash } from '../llvm/interpreter/noise.js';
import { findGlobal, isDeclaration } from '../llvm/ir/globals.js';
import { defineStage } from '../pipeline/define-stage.js';
import type { Stage } from '../pipeline/pass.js';
import { toStage } from '../pipeline/stage.js';
import type { StageTools, Verdict } from '../pipeline/stage-tools.js';
import type { Work } from '../pipeline/work.js';
import type { TuneMove } from './moves/all-moves.js';

/** All that it takes to make a trial again. */
export interface TrialNote {
  readonly move: string;
  /** The name of the function, or '' for the module. */
  readonly subject: string;
  readonly seed: number;
  /** What `shapeOf` gave before the trial. */
  readonly shape: number;
}

/** Undefined for a function that has no name. */
export function noteOf(move: string, subject: Operation, seed: number): TrialNote | undefined {
  if (subject.name === 'module') return { move, subject: '', seed, shape: 0 };
  const { name } = subject.result;
  return name === undefined ? undefined : { move, subject: name, seed, shape: shapeOf(subject) };
}

/** While this stays the same, a move makes the same choices. */
function shapeOf(fn: Operation): number {
  let shape = 0;
  for (const op of operationsIn(blocksOf(fn))) if (!op.traits.debug) shape = hash(shape, op.name, op.operandCount);
  return shape;
}

/** A trial that made choices is left out if its function has another shape now. `onSeed` is told the seed of each. */
export function replayStage(
  notes: readonly TrialNote[],
  moves: readonly TuneMove[],
  onSeed: (seed: number) => void,
): Stage<Operation, Operation> {
  return defineStage<Operation, Operation>({
    name: 'replay',
    pipelines: [],
    scope: 'root',
    *run(module, tools) {
      for (const round of roundsOf(notes)) {
        const { seed, move: name } = round[0];
        const move = moves.find((each) => each.name === name);
        if (move === undefined) continue;
        const subjectOf = ({ subject, shape }: TrialNote): Operation[] => {
          if (toStage(move.pipeline).scope === 'root') return [module];
          const fn = findGlobal(module, subject);
          const isThere = fn?.name === 'function' && !isDeclaration(fn) && tools.admits(fn);
          return isThere && (move.isGeneral || shapeOf(fn) === shape) ? [fn] : [];
        };
        const subjects = round.flatMap(subjectOf);
        onSeed(seed);
        yield* tools.prefetch(move.pipeline, subjects, { seed });
        for (const fn of subjects) {
          if (fn.erased) continue;
          yield* tools.attempt(name, fn, function* () {
            return { keep: yield* succeeds(move, fn, tools, seed), reason: 'an earlier search kept it' };
          });
        }
      }
    },
  });
}

/** One trial on the module, which comes to `before` bytes. `measure` throws a `ToolError` if the result will not do. */
export function recipeStage(
  recipe: TuneMove,
  before: number,
  mustPay: boolean,
  measure: () => Promise<number>,
): Stage<Operation, Operation> {
  const judge = async (): Promise<Verdict> => {
    try {
      const after = await measure();
      return {
        keep: after < before || !mustPay,
        reason: `the program goes from ${before} to ${after} bytes`,
        cost: [before, after],
      };
    } catch (error) {
      if (error instanceof ToolError) return { keep: false, reason: error.message };
      throw error;
    }
  };
  return defineStage<Operation, Operation>({
    name: recipe.name,
    pipelines: [],
    scope: 'root',
    *run(module, tools) {
      yield* tools.attempt(recipe.name, module, function* () {
        return (yield* succeeds(recipe, module, tools, 0)) ? yield* tools.wait(judge()) : { keep: false };
      });
    },
  });
}

/** Whether the move has changed anything, and none of its passes has failed. */
function* succeeds(
  move: TuneMove,
  subject: Operation,
  tools: StageTools<Operation, Operation>,
  seed: number,
): Work<boolean> {
  let hasFailed = false;
  const onFailure = (): void => {
    hasFailed = true;
  };
  return (yield* tools.execute(move.pipeline, subject, { seed, onFailure })) && !hasFailed;
}

function roundsOf(notes: readonly TrialNote[]): TrialNote[][] {
  const rounds: TrialNote[][] = [];
  for (const note of notes) {
    const last = rounds.at(-1);
    if (last?.[0].seed === note.seed && last[0].move === note.move) last.push(note);
    else rounds.push([note]);
  }
  return rounds;
}
