/* What `tune` and `link` tell of their search while it runs, and the page and the journal that they write of it. */
import { JournalWriter } from '../ir/journal/writer.js';
import type { IrProgram } from '../ir/language/ir-program.js';
import type { Operation } from '../ir/operation.js';
import { journalCodec } from '../llvm/journal-codec.js';
import type { PipelineObserver } from '../pipeline/attempt.js';
import { showDifference } from '../pipeline/comparison.js';
import type { Culprit } from '../reduce/culprit.js';
import type { HistoryReport } from '../report/index.js';
import type { Objection, TuneOptions } from '../tune/tuning.js';
import type { Setbacks } from './failure.js';
import { historyReport, measureUnits, reportResult } from './observers.js';
import { writeResult } from './output.js';
import { say, sayDiff } from './terminal.js';
import type { ToolFlags } from './tool-flags.js';
import { tuneProgress } from './tune-summary.js';

export interface SearchFlags extends ToolFlags {
  readonly time?: number;
  readonly rounds?: number;
  readonly seed: number;
  readonly journal?: string;
  readonly report?: string;
  readonly test?: string;
  readonly timeout: number;
}

export class SearchRecords {
  /** For the search. */
  readonly options: Omit<TuneOptions, 'seconds' | 'test' | 'opt' | 'llc'>;
  private report: HistoryReport<Operation> | undefined;
  private program: IrProgram | undefined;
  private journal: JournalWriter | undefined;
  private readonly lines: string[] = [];

  constructor(
    private readonly flags: SearchFlags,
    private readonly setbacks: Setbacks,
    signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () =>
      say('Interrupted: checking and writing the best so far. Press Ctrl-C again to give that up.'),
    );
    this.options = {
      rounds: flags.rounds,
      seed: flags.seed,
      signal,
      observers: [this.recorder()],
      onProgress: tuneProgress(),
      onSearched: (result) => reportResult(result, false),
      onDropped: (changes) =>
        this.report?.drop(changes, 'the search kept it, but the checks of the result left it out'),
      onCulprit: reportCulprit,
      onRemark: (text) => {
        say(text);
        this.remark(text);
      },
    };
  }

  /** The journal is held in memory, so that no failure to write it can cost the result. */
  async start(program: IrProgram, title: string): Promise<void> {
    const { flags } = this;
    this.program = program;
    if (flags.report !== undefined) {
      this.report = await historyReport(program, title, true);
      this.report.unitCosts.before = await measureUnits(program);
    }
    if (flags.journal !== undefined)
      this.journal = new JournalWriter(program.root, journalCodec, (line) => this.lines.push(line));
  }

  /** Says each line, and adds it to the page. */
  conclude(lines: readonly string[]): void {
    for (const line of lines) {
      say(line);
      this.remark(`${line}.`);
    }
  }

  /** Adds a sentence to the page. */
  remark(text: string): void {
    this.report?.remarks.push(text);
  }

  async finish(totals: readonly [before: number, after: number]): Promise<void> {
    const { flags, setbacks, journal, report } = this;
    if (journal !== undefined) {
      await setbacks.survive(async () => {
        journal.close();
        await writeResult(flags.journal, this.lines.join(''));
      });
    }
    if (report === undefined) return;
    report.totalCost = totals;
    report.unitCosts.after = await measureUnits(this.program!);
    await setbacks.survive(async () => writeResult(flags.report, report.html()));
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
}

function reportCulprit({ pass, unit = 'the module', diff }: Culprit, objection: Objection): void {
  const move = `the move ${pass} on ${unit}`;
  if (objection.judge === 'the interpreter') say(`warning: ${move} is taken back, since ${showDifference(objection)}`);
  else if (objection.judge === 'the link') return say(`note: ${move} is taken back, since ${objection.reason}`);
  else say(`warning: ${objection.judge} first fails after ${move}, which is taken back:`);
  sayDiff(diff);
}
