/* What the command tells of a pipeline, while it runs and afterwards. */
import { markdownTable } from 'markdown-table';
import type { Attempt, PassFailure, PipelineObserver, PipelineResult } from '../pipeline/attempt.js';
import type { ComparisonCounts } from '../pipeline/comparison.js';
import type { Program } from '../pipeline/program.js';
import { costOf, costsOf } from '../pipeline/questions.js';
import { finishLater } from '../pipeline/work.js';
import type { HistoryReport } from '../report/index.js';
import type { AnyProgram } from './input.js';
import { count, say, sayDiff, showProgress } from './terminal.js';

const MAX_FAILURES_SHOWN = 20;

export function progress(): PipelineObserver<unknown> {
  let attempts = 0;
  return {
    started({ pass, unit = 'the module' }) {
      attempts++;
      showProgress(() => `${count(attempts, 'attempt')}: ${pass} on ${unit}`);
    },
  };
}

/** Shows the diff of each pass, and says when an attempt around passes takes them back. */
export async function changePrinter(program: AnyProgram): Promise<PipelineObserver<unknown>> {
  const diff = (await import('../ir/anatomy/anatomy.js')).differFor(program);
  const parents = new WeakSet<Attempt<unknown>>();
  return {
    decided(attempt, changes) {
      const { pass, unit = 'the module', outcome, reason, parent } = attempt;
      if (outcome === 'unchanged' || (outcome === 'kept' && reason === undefined && parents.has(attempt))) return;
      for (let outer = parent; outer !== undefined; outer = outer.parent) parents.add(outer);
      say(`*** ${pass} on ${unit}: ${outcome}${reason ? `, ${reason}` : ''}`);
      if (!parents.has(attempt)) sayDiff(diff(changes));
    },
  };
}

/** The recorder for `--report`. It leaves a cost that runs a tool to the pipeline. */
export async function historyReport<Root, Unit>(
  program: Program<Root, Unit>,
  title: string,
  hasOutsideCost: boolean,
): Promise<HistoryReport<Root, Unit>> {
  const [{ HistoryReport }, { demangle }] = await Promise.all([
    import('../report/index.js'),
    import('../external/demangle.js'),
  ]);
  return new HistoryReport(program, { title, askCost: !hasOutsideCost, demangle });
}

/** What each unit costs now, for a page that may not ask. If that fails, the page does without. */
export async function measureUnits<Root, Unit>(
  program: Program<Root, Unit>,
): Promise<Map<unknown, number> | undefined> {
  const units = [...program.units()];
  const costs = await finishLater(costsOf(program, units)).catch(() => undefined);
  return costs && new Map(units.map((unit, index) => [unit, costs[index]]));
}

/** Gives such a page the costs of the input, and returns a function that gives it those of the output. */
export async function measureInput<Root, Unit>(
  report: HistoryReport<Root, Unit>,
  program: Program<Root, Unit>,
): Promise<(() => Promise<void>) | undefined> {
  const measureRoot = (): Promise<number> => finishLater(costOf(program, program.root)).catch(() => NaN);
  const before = await measureRoot();
  if (Number.isNaN(before)) return undefined;
  report.unitCosts.before = await measureUnits(program);
  return async () => {
    report.totalCost = [before, await measureRoot()];
    report.unitCosts.after = await measureUnits(program);
  };
}

export function reportResult({ failures, skipped, statistics }: PipelineResult, isStrict: boolean): void {
  const [first] = skipped;
  if (first)
    say(
      `note: skipped ${skipped.length === 1 ? first.unit : `${count(skipped.length, 'function')}, such as ${first.unit}`}, ${first.reason}`,
    );
  for (const { pass, changes } of statistics)
    if (pass === 'revert') say(`revert: took back ${count(changes, 'change')}`);
  const groups = byCause(failures);
  for (const group of groups.slice(0, MAX_FAILURES_SHOWN)) say(`${isStrict ? 'error' : 'warning'}: ${describe(group)}`);
  const hidden = groups.slice(MAX_FAILURES_SHOWN).flat();
  if (hidden.length > 0) say(`and ${count(hidden.length, 'more failure')}`);
}

/** The failures of one pass that have one cause go together. */
function byCause(failures: readonly PassFailure[]): PassFailure[][] {
  const groups = new Map<string, PassFailure[]>();
  for (const failure of failures) {
    const key = `${failure.pass}\n${failure.cause}`;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(failure);
  }
  return [...groups.values()];
}

function describe(group: readonly PassFailure[]): string {
  const [{ pass, unit = 'the module', cause }] = group;
  const unitCount = new Set(group.map((failure) => failure.unit)).size;
  const place = unitCount === 1 ? unit : `${count(unitCount, 'function')}, such as ${unit}`;
  const changeCount = group.reduce((sum, { changes }) => sum + changes.length, 0);
  return `${pass} failed on ${place}, and its ${count(changeCount, 'change')} were rolled back: ${cause}`;
}

export function reportStatistics({ statistics, comparisons }: PipelineResult): void {
  const rows = statistics.map((row) => [
    row.pass,
    ...[row.attempts, row.kept, row.reverted, row.changes, row.cost, row.milliseconds].map((each) =>
      each === undefined ? '' : String(Math.round(each)),
    ),
  ]);
  say(
    markdownTable([['pass', 'attempts', 'kept', 'reverted', 'changes', 'cost', 'ms'], ...rows], {
      align: [...'lrrrrrr'],
    }),
  );
  const total = (column: 'attempts' | 'kept' | 'reverted'): number =>
    statistics.reduce((sum, row) => sum + row[column], 0);
  say(`in all: ${count(total('attempts'), 'attempt')}, ${total('kept')} kept, ${total('reverted')} reverted`);
  if (comparisons !== undefined) reportComparisons(comparisons);
}

export function describeComparisons({ same, different, unknown }: ComparisonCounts): string {
  const unknownCount = [...unknown.values()].reduce((sum, each) => sum + each, 0);
  return `checked: ${count(same + different, 'change')} compared, ${different} wrong, ${unknownCount} not compared`;
}

function reportComparisons(comparisons: ComparisonCounts): void {
  const { unknown } = comparisons;
  say(describeComparisons(comparisons));
  for (const [reason, changes] of [...unknown].sort(([, left], [, right]) => right - left))
    say(`  ${changes}: ${reason}`);
}
