import { closeSync, openSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { JournalWriter } from '../journal/writer.js';
import { parsePipeline } from '../pipeline/parse-pipeline.js';
import { runPipelineAsync } from '../pipeline/run-pipeline.js';
import { changeAnnotator } from '../printer/change-annotator.js';
import { Tracker } from '../tracker/tracker.js';
import { EXIT, Failure } from './failure.js';
import { checkDistinct, onFile, writeResult } from './files.js';
import { readInput, type Input } from './input.js';
import { changePrinter, progress, reportResult, reportStatistics } from './observers.js';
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
  const records = { '--journal': flags.journal, '--report': flags.report };
  checkDistinct(records, { 'the input': path });
  checkDistinct({ ...records, '--output': flags.output }, { 'a plugin': flags.plugin });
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
  const journal = flags.journal === undefined ? undefined : await openJournal(flags.journal, input);

  let result;
  try {
    result = await runPipelineAsync(program, pipeline, {
      observers,
      measureCost: flags.stats,
      changeBudget: flags.changeBudget,
    });
  } finally {
    journal?.close();
    if (report) writeResult(flags.report, report.html());
  }
  reportResult(result, flags.strict === true);
  if (flags.stats) reportStatistics(result);
  if (flags.strict && result.failures.length > 0)
    throw new Failure(EXIT.failed, 'error: a pass failed under --strict, so no IR was written');
  writeResult(
    flags.output,
    dialect.print(module, { annotators: flags.annotate ? [changeAnnotator(tracker.steps)] : [] }),
  );
}

/** Each line is written at once, so that a crash loses at most the last. */
async function openJournal(path: string, { module, dialect }: Input): Promise<Pick<JournalWriter, 'close'>> {
  const { JournalWriter } = await import('../journal/writer.js');
  const file = onFile('write', path, () => openSync(path, 'w'));
  const writer = new JournalWriter(module, dialect.journalCodec, (line) =>
    onFile('write', path, () => writeFileSync(file, line)),
  );
  return {
    close() {
      writer.close();
      closeSync(file);
    },
  };
}
