import { Tracker } from '../core/tracker/tracker.js';
import { despiteInterruption, withFirstInterruptCaught } from '../external/interrupt.js';
import { JournalWriter } from '../ir/journal/writer.js';
import type { Operation } from '../ir/operation.js';
import type { PipelineObserver } from '../pipeline/attempt.js';
import { showDifference } from '../pipeline/comparison.js';
import type { Culprit } from '../reduce/culprit.js';
import type { HistoryReport } from '../report/index.js';
import { bitcodeWriterFor } from '../tune/toolset.js';
import { Tuner } from '../tune/tuner.js';
import { secondsFor, Tuning, type Objection } from '../tune/tuning.js';
import { ExternalCommand } from './external.js';
import { Setbacks } from './failure.js';
import { filesNamedIn } from './files.js';
import { readInput, type Input } from './input.js';
import { historyReport, reportResult } from './observers.js';
import { checkOutputs, writeResult } from './output.js';
import { loadPlugins } from './plugins.js';
import { say, sayDiff } from './terminal.js';
import { filesOfTools, optionsOf, type ToolFlags } from './tool-flags.js';
import { reportSavings, tuneProgress } from './tune-summary.js';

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

export async function tune(path: string, flags: TuneFlags): Promise<void> {
  checkPaths(path, flags);
  const input = await readInput(path, await loadPlugins(), flags);
  const tuner = new Tuner(input.llvmModuleFor('tune'), { opt: optionsOf('opt', flags), llc: optionsOf('llc', flags) });
  Tracker.of(input.program.context, { historyLimit: 0 });
  await withFirstInterruptCaught((signal) => new TuneCommand(input, tuner, flags).run(signal));
}

class TuneCommand {
  private readonly setbacks = new Setbacks();
  private report: HistoryReport<Operation> | undefined;

  constructor(
    private readonly input: Input,
    private readonly tuner: Tuner,
    private readonly flags: TuneFlags,
  ) {}

  /** Once the search has started, the result is written whatever fails, and before anything else. */
  async run(signal: AbortSignal): Promise<void> {
    const { input, tuner, flags, setbacks } = this;
    signal.addEventListener('abort', () =>
      say('Interrupted: checking and writing the best so far. Press Ctrl-C again to give that up.'),
    );
    const optPath = isBitcode(flags.output) ? bitcodeWriterFor(tuner.toolset, optionsOf('opt', flags)) : undefined;
    const encode = await input.encoderFor(flags.output, { ...flags, optPath });
    const tuning = await this.prepare(signal);
    say(tuner.toolset.summary);
    const finishJournal = flags.journal === undefined ? undefined : holdJournal(input);

    await setbacks.survive(() => tuning.run());
    await setbacks.survive(async () => {
      await writeResult(flags.output, await despiteInterruption(() => encode(input.print())));
      reportSavings(tuning);
    });
    if (finishJournal) await setbacks.survive(() => writeResult(flags.journal, finishJournal()));
    await setbacks.survive(() => this.writeReport(tuning));
    setbacks.throwIfAny();
  }

  private async prepare(signal: AbortSignal): Promise<Tuning> {
    const { input, tuner, flags } = this;
    if (flags.report !== undefined) this.report = await historyReport(tuner.program, `${input.path}: tune`, true);
    const seconds = secondsFor({ seconds: flags.time, rounds: flags.rounds });
    return Tuning.prepare(tuner, {
      // The time that it took to read the input counts too.
      seconds: seconds - process.uptime(),
      rounds: flags.rounds,
      seed: flags.seed,
      signal,
      test:
        flags.test === undefined
          ? undefined
          : testBy(new ExternalCommand(flags.test, input.extension, flags.timeout), input),
      observers: [this.recorder()],
      onProgress: tuneProgress(),
      onSearched: (result) => reportResult(result, false),
      onCulprit: reportCulprit,
      onRemark: (text) => {
        say(text);
        this.report?.remarks.push(text);
      },
    });
  }

  /** Passes the trials on to the page. If that fails, the page is given up, and the search goes on. */
  private recorder(): PipelineObserver<Operation> {
    const record = (note: (report: HistoryReport<Operation>) => void): void => {
      try {
        if (this.report) note(this.report);
      } catch (error) {
        this.report = undefined;
        this.setbacks.add(error);
      }
    };
    return {
      started: (attempt) => record((report) => report.started(attempt)),
      decided: (attempt, changes) => record((report) => report.decided(attempt, changes)),
    };
  }

  private async writeReport({ totals }: Tuning): Promise<void> {
    if (this.report === undefined) return;
    this.report.totalCost = totals;
    await writeResult(this.flags.report, this.report.html());
  }
}

function isBitcode(path = ''): boolean {
  return path.toLowerCase().endsWith('.bc');
}

/** Starts a journal in memory, and returns the function that ends it and gives its text. */
function holdJournal(input: Input): () => string {
  const { module, codec } = input.forJournal('--journal');
  const lines: string[] = [];
  const writer = new JournalWriter(module, codec, (line) => lines.push(line));
  return () => {
    writer.close();
    return lines.join('');
  };
}

/** The first run is on the input, where a failure is the user's to mend. */
function testBy(command: ExternalCommand, input: Input): () => Promise<boolean> {
  let hasPassed = false;
  return async () => {
    if (hasPassed) return (await command.run(input.print())).status === 0;
    await command.checkInput(input.print(), 'the input already fails the test:');
    hasPassed = true;
    return true;
  };
}

function reportCulprit({ pass, unit = 'the module', diff }: Culprit, objection: Objection): void {
  const move = `the move ${pass} on ${unit}`;
  if (objection.judge === 'the interpreter') say(`warning: ${move} is taken back, since ${showDifference(objection)}`);
  else say(`warning: ${objection.judge} first fails after ${move}, which is taken back:`);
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
