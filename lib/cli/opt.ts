import { resolve } from 'node:path';
import { parsePipeline } from '../pipeline/parse-pipeline.js';
import { runPipelineAsync } from '../pipeline/run-pipeline.js';
import { changeAnnotator } from '../printer/change-annotator.js';
import { Tracker } from '../tracker/tracker.js';
import { EXIT, Failure } from './failure.js';
import { filesNamedIn } from './files.js';
import { readInput } from './input.js';
import { superviseIfAtRisk } from './memory.js';
import { changePrinter, progress, reportResult, reportStatistics } from './observers.js';
import { checkFolder, checkOutputs, makeFolder, writeResult } from './output.js';
import { loadPlugins, type PipelineFlags } from './plugins.js';

export interface OptFlags extends PipelineFlags {
  readonly output?: string;
  readonly strict?: boolean;
  readonly annotate?: boolean;
  readonly journal?: string;
  readonly report?: string;
  readonly stats?: boolean;
  readonly printChanged?: boolean;
  readonly onFailure?: string;
  readonly cost?: string;
  readonly timeout: number;
  readonly changeBudget?: number;
}

export async function opt(path: string, flags: OptFlags): Promise<void> {
  checkPaths(path, flags);
  await superviseIfAtRisk([path], flags);
  const plugins = await loadPlugins(flags.plugin);
  const input = await readInput(path);
  const { dialect, module } = input;
  const cost =
    flags.cost === undefined
      ? undefined
      : (await import('./external.js')).commandCost(flags.cost, input, flags.timeout);
  const program = plugins.asProgram(dialect, module, { cost });
  const pipeline = parsePipeline(flags.passes ?? '', program.passes);
  const tracker = new Tracker(module.context, { historyLimit: flags.annotate ? Infinity : 0 });

  const observers = [progress()];
  if (flags.printChanged) observers.push(await changePrinter(module));
  if (flags.onFailure !== undefined) {
    const repeated = (flags.plugin ?? []).flatMap((plugin) => ['--plugin', resolve(plugin)]);
    if (flags.changeBudget !== undefined) repeated.push('--change-budget', String(flags.changeBudget));
    observers.push((await import('./evidence.js')).evidenceKeeper(resolve(flags.onFailure), input, repeated));
  }
  const estimate = dialect.asProgram(module).cost as (subject: typeof module) => number;
  const report =
    flags.report === undefined
      ? undefined
      : new (await import('../report/index.js')).HistoryReport(module, {
          title: `${path}: ${flags.passes ?? ''}`,
          cost: estimate,
        });
  if (report) observers.push(report);
  const journal =
    flags.journal === undefined ? undefined : new (await import('./journal-file.js')).JournalFile(flags.journal, input);

  let result;
  try {
    result = await runPipelineAsync(program, pipeline, {
      observers,
      measureCost: flags.stats,
      changeBudget: flags.changeBudget,
    });
  } finally {
    journal?.end();
    if (report) await writeResult(flags.report, report.html());
  }
  reportResult(result, flags.strict === true);
  if (flags.stats) reportStatistics(result);
  if (flags.strict && result.failures.length > 0)
    throw new Failure(EXIT.failed, 'error: a pass failed under --strict, so no IR was written');
  await writeResult(
    flags.output,
    dialect.print(module, { annotators: flags.annotate ? [changeAnnotator(tracker.steps)] : [] }),
  );
  journal?.keep();
}

function checkPaths(input: string, flags: OptFlags): void {
  if (flags.onFailure !== undefined) {
    // It is made first, since the other outputs may be in it.
    makeFolder(resolve(flags.onFailure));
    checkFolder(flags.onFailure);
  }
  const records = { '--journal': flags.journal, '--report': flags.report };
  // Only the result may replace the input.
  checkOutputs(records, { 'the input': input });
  checkOutputs(
    { ...records, '--output': flags.output ?? '-' },
    { 'a plugin': flags.plugin, 'the cost command': filesNamedIn(flags.cost) },
  );
}
