import { setTimeout } from 'node:timers/promises';
import type { Operation } from '../ir/operation.js';
import type { PipelineObserver, PipelineResult } from '../pipeline/attempt.js';
import { runPipelineAsync } from '../pipeline/run-pipeline.js';
import type { Culprit } from '../reduce/culprit.js';
import type { HistoryReport } from '../report/index.js';
import { Interrupted } from '../tools/interrupt.js';
import { bytesOf } from '../tools/machine-code.js';
import { salvage, TrialLog, type Trial } from '../tools/tune/salvage.js';
import type { Tuner } from '../tools/tune/tuner.js';
import { Tracker } from '../tracker/tracker.js';
import { ExternalCommand } from './external.js';
import { EXIT, Failure } from './failure.js';
import { filesNamedIn } from './files.js';
import { readInput, type Input } from './input.js';
import { JournalFile } from './journal-file.js';
import { superviseIfAtRisk } from './memory.js';
import { historyReport, reportResult } from './observers.js';
import { checkOutputs, writeResult } from './output.js';
import { loadPlugins } from './plugins.js';
import { count, say, sayDiff } from './terminal.js';
import { filesOfTools, optionsOf, type ToolFlags } from './tool-flags.js';
import { reportSavings, Savings, tuneProgress } from './tune-summary.js';

export interface TuneFlags extends ToolFlags {
  readonly time?: number;
  readonly rounds?: number;
  readonly seed: number;
  readonly output?: string;
  readonly journal?: string;
  readonly report?: string;
  readonly test?: string;
  readonly timeout: number;
}

const DEFAULT_SECONDS = 60;
/** One Ctrl-C can arrive twice: from the terminal, and from a parent process that passes it on. */
const ECHO_MS = 200;

export async function tune(path: string, flags: TuneFlags): Promise<void> {
  checkPaths(path, flags);
  await superviseIfAtRisk([path], flags);
  const input = await readInput(path, await loadPlugins(), flags);
  const TunerOfLanguage = await input.shipped?.loadTuner?.();
  if (TunerOfLanguage === undefined) throw input.lacks('tune', 'LLVM IR');
  const tools = { opt: optionsOf('opt', flags), llc: optionsOf('llc', flags) };
  const tuner = new TunerOfLanguage(input.program.root as Operation, tools);
  const encode = await input.encoderFor(flags.output, flags);
  const run = new TuneRun(input, tuner, flags);
  await run.complete();
  await writeResult(flags.output, await encode(input.print()));
  run.journal?.keep();
}

class TuneRun {
  journal: JournalFile | undefined;
  private report: HistoryReport<Operation> | undefined;
  private readonly tracker: Tracker;
  private readonly savings = new Savings();
  /** When the search must end, in seconds since the process started. */
  private deadline: number;

  constructor(
    private readonly input: Input,
    private readonly tuner: Tuner,
    private readonly flags: TuneFlags,
  ) {
    this.tracker = Tracker.of(input.program.context, { historyLimit: 0 });
    this.deadline = flags.time ?? (flags.rounds === undefined ? DEFAULT_SECONDS : Infinity);
  }

  async complete(): Promise<void> {
    const { input, tuner, flags } = this;
    const original = input.print();
    const test = flags.test === undefined ? undefined : new ExternalCommand(flags.test, input.extension, flags.timeout);
    // The checks at the end take about as long as those at the start, so that much time is set aside for them.
    const start = process.uptime();
    const before = await tuner.size();
    if (test) await checkInput(test, original);
    this.deadline -= process.uptime() - start;
    if (flags.report !== undefined) this.report = await historyReport(tuner.program, `${input.path}: tune`, true);

    try {
      if (test) await this.searchAndTest(test);
      else await this.searchAndKeep();
      const after = await tuner.size();
      const hasGrown = tuner.hasGrown(before, after);
      if (this.report) this.report.totalCost = [bytesOf(before), bytesOf(hasGrown ? before : after)];
      if (hasGrown) {
        this.tracker.transact(() => tuner.restore(original), { label: 'restore' });
        this.remark('The whole module came out no smaller, so the result is the input.');
      } else {
        reportSavings(this.savings, before, after);
      }
    } finally {
      this.journal?.end();
      if (this.report) await writeResult(flags.report, this.report.html());
    }
  }

  private async searchAndKeep(): Promise<void> {
    this.startJournal();
    await this.search({
      settled: ({ pass, parent, outcome, cost }) => {
        if (parent === undefined && outcome === 'kept') this.savings.add(pass, cost![0] - cost![1]);
      },
    });
  }

  /** The trials are held back until they have passed the test, so that the journal holds no guilty one. */
  private async searchAndTest(test: ExternalCommand): Promise<void> {
    const { input, tuner, tracker } = this;
    const log = new TrialLog(tuner.moves);
    await tracker.transactAsync(() => this.search(log), { keepIf: () => false });
    const isGood = async (): Promise<boolean> => (await test.run(input.print())).status === 0;
    const trials = await salvage(tuner.program, log.trials, isGood, reportCulprit);
    const lost = log.trials.length - trials.length;
    if (lost > 0) this.remark(`The result passes the test without ${count(lost, 'trial')} of ${log.trials.length}.`);
    this.startJournal();
    for (const trial of trials) this.keep(trial);
  }

  private keep({ pass, unit, changes, saving }: Trial): void {
    this.tracker.transact(() => this.tracker.apply(changes), { label: pass, metadata: { pass, unit } });
    this.savings.add(pass, saving);
  }

  /** Says, on the page too, that the result is not what the search arrived at. */
  private remark(text: string): void {
    say(text);
    this.report?.remarks.push(text);
  }

  private startJournal(): void {
    if (this.flags.journal !== undefined) this.journal = new JournalFile(this.flags.journal, this.input);
  }

  /** Searches until the budget is spent or Ctrl-C is pressed. Either way, the module is then in its best state. */
  private async search(observer: PipelineObserver<Operation>): Promise<void> {
    const { tuner, flags, report } = this;
    const interruption = new AbortController();
    const stage = tuner.search({
      seconds: Math.max(this.deadline - process.uptime(), 0),
      rounds: flags.rounds ?? Infinity,
      seed: flags.seed,
      signal: interruption.signal,
      onProgress: tuneProgress(),
    });
    const observers = report ? [observer, report] : [observer];
    const result = await untilInterrupted(interruption, () => runPipelineAsync(tuner.program, stage, { observers }));
    if (result) reportResult(result, false);
  }
}

/** Lets the first Ctrl-C end only the search. It gives undefined then, and a later one ends the command as usual. */
async function untilInterrupted(
  interruption: AbortController,
  search: () => Promise<PipelineResult>,
): Promise<PipelineResult | undefined> {
  const interrupt = (): void => interruption.abort();
  process.on('SIGINT', interrupt);
  try {
    const result = await search().catch((error: unknown) => {
      if (!(error instanceof Interrupted)) throw error;
      return undefined;
    });
    if (!interruption.signal.aborted) return result;
    say('Interrupted: checking and writing the best so far. Press Ctrl-C again to give that up.');
    await setTimeout(ECHO_MS);
    return undefined;
  } finally {
    process.off('SIGINT', interrupt);
  }
}

async function checkInput(test: ExternalCommand, text: string): Promise<void> {
  const outcome = await test.runFirst(text);
  if (outcome.status !== 0)
    throw new Failure(EXIT.badInput, `error: the input already fails the test: ${test.describe(outcome)}`);
}

function reportCulprit({ pass, unit = 'the module', diff }: Culprit): void {
  say(`warning: the test first fails after the move ${pass} on ${unit}, which is taken back:`);
  sayDiff(diff);
}

function checkPaths(input: string, flags: TuneFlags): void {
  const records = { '--journal': flags.journal, '--report': flags.report };
  // Only the result may replace the input.
  checkOutputs(records, { 'the input': input });
  checkOutputs(
    { ...records, '--output': flags.output ?? '-' },
    { 'the test': filesNamedIn(flags.test), 'a tool': filesOfTools(flags) },
  );
}
