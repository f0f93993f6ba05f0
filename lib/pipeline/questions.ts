/* What a run asks of a program. An answer about the root is put together from its units, unless the program has its own. */
import type { Change } from '../stream/change.js';
import { PipelineError } from './pass.js';
import type { Cost, Program } from './program.js';
import { awaited, type Work } from './work.js';

export function* costOf<Root, Unit>(program: Program<Root, Unit>, subject: Root | Unit): Work<number> {
  const { root, cost, rootCost } = program;
  const ask = function* <Subject>(measure: Cost<Subject> | undefined, each: Subject): Work<number> {
    if (measure === undefined) throw new PipelineError('this pipeline decides by cost, and the program has no cost');
    const answer = yield* awaited(measure.call(program, each));
    if (typeof answer === 'number' && !Number.isNaN(answer)) return answer;
    throw new PipelineError(`a cost must be a number, not ${answer}`);
  };
  if (subject !== root) return yield* ask(cost, subject as Unit);
  if (rootCost !== undefined) return yield* ask(rootCost, root);
  let sum = 0;
  for (const unit of program.units()) sum += yield* ask(cost, unit);
  return sum;
}

export function problemsOf<Root, Unit>(
  program: Program<Root, Unit>,
  subject: Root | Unit,
  changes: readonly Change[],
): string[] {
  const inUnit = (unit: Unit): readonly (string | { readonly message: string })[] =>
    program.verify?.(unit, changes) ?? [];
  const problems =
    subject === program.root
      ? (program.verifyRoot?.(program.root, changes) ?? [...program.units()].flatMap(inUnit))
      : inUnit(subject as Unit);
  return problems.map((problem) => (typeof problem === 'string' ? problem : problem.message));
}
