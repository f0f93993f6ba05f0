/* What a run asks of a program. An answer about the root is put together from its units, unless the program has its own. */
import type { Change } from '../core/stream/change.js';
import { Tracker } from '../core/tracker/tracker.js';
import type { CompareTools, CompareResult } from './comparison.js';
import { PipelineError } from './pass.js';
import type { Program, Verify } from './program.js';
import type { Verdict } from './stage-tools.js';
import { awaited, type Work } from './work.js';

export function* costOf<Root, Unit>(program: Program<Root, Unit>, subject: Root | Unit): Work<number> {
  if (subject !== program.root) return yield* costOfUnit(program, subject as Unit);
  if (program.rootCost !== undefined) return checkCost(yield* awaited(program.rootCost(program.root)));
  const costs = yield* costsOf(program, [...program.units()]);
  return costs.reduce((sum, cost) => sum + cost, 0);
}

export function* costsOf<Root, Unit>(program: Program<Root, Unit>, units: readonly Unit[]): Work<number[]> {
  if (program.costs !== undefined) {
    const costs = yield* awaited(program.costs(units));
    if (costs?.length !== units.length) throw new PipelineError('costs() must give one number for each unit');
    return costs.map(checkCost);
  }
  const costs: number[] = [];
  for (const unit of units) costs.push(yield* costOfUnit(program, unit));
  return costs;
}

export function* jointCostOf<Root, Unit>(program: Program<Root, Unit>, units: readonly Unit[]): Work<number> {
  if (program.jointCost !== undefined) return checkCost(yield* awaited(program.jointCost(units)));
  let sum = 0;
  for (const unit of units) sum += yield* costOfUnit(program, unit);
  return sum;
}

function* costOfUnit<Root, Unit>(program: Program<Root, Unit>, unit: Unit): Work<number> {
  if (program.cost === undefined) throw new PipelineError('this pipeline decides by cost, and the program has no cost');
  return checkCost(yield* awaited(program.cost(unit)));
}

export function checkCost(answer: unknown): number {
  if (typeof answer === 'number' && !Number.isNaN(answer)) return answer;
  throw new PipelineError(`a cost must be a number, not ${answer}`);
}

export function problemsOf<Root, Unit>(
  program: Program<Root, Unit>,
  subject: Root | Unit,
  changes: readonly Change[],
): string[] {
  const inUnit = (unit: Unit): ReturnType<Verify<Unit>> => program.verify?.(unit, changes) ?? [];
  const inRoot = (): ReturnType<Verify<Root>> =>
    program.verifyRoot?.(program.root, changes) ?? [...program.units()].flatMap(inUnit);
  const problems = subject === program.root ? inRoot() : inUnit(subject as Unit);
  return problems.map((problem) => (typeof problem === 'string' ? problem : problem.message));
}

/** The changes must be the latest. */
export function* comparisonsOf<Root, Unit>(
  program: Program<Root, Unit>,
  subject: Root | Unit,
  known: Omit<CompareTools, 'before'>,
): Work<CompareResult[]> {
  const { root, compare, compareRoot } = program;
  const tools: CompareTools = { ...known, before: (read) => Tracker.of(program.context).lookBack(known.changes, read) };
  if (subject === root && compareRoot) return checkComparisons(yield* awaited(compareRoot.call(program, root, tools)));
  if (compare === undefined) throw new PipelineError(NO_COMPARE);
  const oldUnits = subject === root ? tools.before(() => new Set(program.units())) : new Set([subject as Unit]);
  const units = subject === root ? [...program.units()].filter((unit) => oldUnits.has(unit)) : [...oldUnits];
  const comparisons: CompareResult[] = [];
  for (const unit of units) comparisons.push(...checkComparisons(yield* awaited(compare.call(program, unit, tools))));
  return comparisons;
}

export const NO_COMPARE = 'checked runs the old and the new code, and the program has no function compare to do that';

function checkComparisons(answer: CompareResult | readonly CompareResult[]): CompareResult[] {
  const comparisons = [answer].flat();
  if (comparisons.every((each) => ['same', 'different', 'unknown'].includes(each?.kind))) return comparisons;
  throw new PipelineError("compare must give an object whose kind is 'same', 'different' or 'unknown'");
}

export function keepIfCheaper(before: number, after: number): Verdict {
  const keep = after < before;
  return { keep, reason: `the cost ${keep ? 'fell' : 'did not fall'}: ${before} to ${after}`, cost: [before, after] };
}
