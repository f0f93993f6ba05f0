import { resolve } from 'node:path';
import { Tracker } from '../core/tracker/tracker.js';
import { changeAnnotator } from '../ir/text/change-annotator.js';
import type { PipelineObserver } from '../pipeline/attempt.js';
import { parsePipeline } from '../pipeline/parse-pipeline.js';
import { runPipelineAsync } from '../pipeline/run-pipeline.js';
import { showThrown } from '../pipeline/show-thrown.js';
import { EXIT, Failure } from './failure.js';
import { filesNamedIn } from './files.js';
import { readInput, type AnyProgram, type Input } from './input.js';
import { SHIPPED_NAMES } from './languages.js';
import {
  changePrinter,
  describeComparisons,
  historyReport,
  measureInput,
  progress,
  reportResult,
  reportStatistics,
} from './observers.js';
import { checkFolder, checkOutputs, makeFolder, writeResult } from './output.js';
import { loadPlugins, type PipelineFlags } from './plugins.js';
import { filesOfTools, optionsOf, repeatToolFlags, type ToolFlags } from './tool-flags.js';

const MACHINE_CODE = 'machine-code';

export interface OptFlags extends PipelineFlags, ToolFlags {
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
  const input = await readInput(path, await loadPlugins(flags.plugin), flags);
  const encode = await input.encoderFor(flags.output, flags);
  if (flags.annotate && input.language.dialect === undefined) throw input.lacks('--annotate', SHIPPED_NAMES);
  const program = await withCost(input, flags);
  const pipeline = parsePipeline(flags.passes ?? '', program.passes ?? []);
  const tracker = Tracker.of(program.context, { historyLimit: flags.annotate ? Infinity : 0 });

  const observers = await observersFor(input, flags);
  const report =
    flags.report === undefined
      ? undefined
      : await historyReport(program, `${path}: ${flags.passes ?? ''}`, flags.cost !== undefined);
  if (report) observers.push(report);
  const journal =
    flags.journal === undefined
      ? undefined
      : new (await import('./journal-file.js')).JournalFile(flags.journal, await input.forJournal());

  const measureOutput = report && flags.cost !== undefined ? await measureInput(report, program) : undefined;

  async function runAndWrite(): Promise<void> {
    const measureCost = flags.stats && program.cost !== undefined;
    const options = { observers, measureCost, changeBudget: flags.changeBudget };
    const result = await runPipelineAsync(program, pipeline, options).finally(() => journal?.end());
    reportResult(result, flags.strict === true);
    if (flags.stats) reportStatistics(result);
    if (result.comparisons) report?.remarks.push(`${describeComparisons(result.comparisons)}.`);
    if (flags.strict && result.failures.length > 0)
      throw new Failure(EXIT.failed, 'error: a pass failed under --strict, so no IR was written');
    const annotators = flags.annotate ? [changeAnnotator(tracker.steps)] : [];
    await writeResult(flags.output, await encode(input.language.print(program.root, { annotators })));
  }

  try {
    await runAndWrite().catch((error: unknown) => {
      if (report) report.stop = `Nothing was written. ${error instanceof Error ? error.message : showThrown(error)}`;
      throw error;
    });
    journal?.keep();
    await measureOutput?.();
  } finally {
    if (report) await writeResult(flags.report, report.html());
  }
}

/** The input's program, with the cost that `--cost` names in place of its own. */
async function withCost(input: Input, flags: OptFlags): Promise<AnyProgram> {
  if (flags.cost === undefined) return input.program;
  if (flags.cost === MACHINE_CODE) return withMachineCode(input, flags);
  const { commandCosts } = await import('./command-cost.js');
  return { ...input.program, ...commandCosts(flags.cost, input, flags.timeout) };
}

async function withMachineCode(input: Input, flags: OptFlags): Promise<AnyProgram> {
  const { machineCode } = await import('../external/machine-code/cost.js');
  const costs = machineCode(input.llvmModuleFor(`--cost ${MACHINE_CODE}`), optionsOf('llc', flags));
  return { ...input.program, ...costs } as AnyProgram;
}

async function observersFor(input: Input, flags: OptFlags): Promise<PipelineObserver<unknown>[]> {
  const observers = [progress()];
  if (flags.printChanged) observers.push(await changePrinter(input.program));
  if (flags.onFailure !== undefined) {
    const repeated = (flags.plugin ?? []).flatMap((plugin) => ['--plugin', resolve(plugin)]);
    if (flags.changeBudget !== undefined) repeated.push('--change-budget', String(flags.changeBudget));
    repeated.push(...repeatToolFlags(flags));
    observers.push((await import('./evidence.js')).evidenceKeeper(resolve(flags.onFailure), input, repeated));
  }
  return observers;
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
    { 'a plugin': flags.plugin, 'the cost command': filesNamedIn(flags.cost), 'a tool': filesOfTools(flags) },
  );
}
