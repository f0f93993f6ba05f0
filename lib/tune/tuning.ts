/*
 * One run of `tune`. The search goes in legs. The trials of a leg are held back until the module has passed a check with
 * them, so whatever goes wrong, the module is left in the last state that passed.
 */
import { Tracker } from '../core/tracker/tracker.js';
import { despiteInterruption, Interrupted } from '../external/interrupt.js';
import { bytesOf, type Size } from '../external/machine-code/sizes.js';
import { ToolError } from '../external/run-tool.js';
import type { Operation } from '../ir/operation.js';
import type { PipelineObserver, PipelineResult } from '../pipeline/attempt.js';
import { runPipelineAsync } from '../pipeline/run-pipeline.js';
import type { SearchProgress } from '../pipeline/search.js';
import type { Culprit } from '../reduce/culprit.js';
import { salvage, TrialLog, type Trial } from './salvage.js';
import { hasGrown, type Tuner } from './tuner.js';

export interface TuningOptions {
  /** When the search must end, in seconds since the process started. */
  readonly deadline: number;
  readonly rounds: number;
  readonly seed: number;
  /** Once it is aborted, the search ends, and what it has found is checked and kept. */
  readonly signal: AbortSignal;
  /** Whether the module is good as it is now. */
  test?(): Promise<boolean>;
  readonly observers: readonly PipelineObserver<Operation>[];
  onProgress(progress: SearchProgress): void;
  /** Is told what the pipeline of a leg has skipped, and which of its passes have failed. */
  onSearched(result: PipelineResult): void;
  /** Is told of a trial that is taken back, because the test or `llc` first fails after it. */
  onCulprit(culprit: Culprit, judge: 'the test' | 'llc'): void;
  /** Is told, in a sentence, when the result is not what the search arrived at. */
  onRemark(text: string): void;
}

/** A leg ends once its trials hold this many changes, so that a search of hours does not fill the memory. */
const MAX_HELD_CHANGES = 500_000;

export class Tuning {
  /** The size of the module in its last state that passed. */
  size: Size;
  /** For each move, the trials in that state that have saved anything. */
  readonly savings = new Map<string, { trials: number; bytes: number }>();
  private readonly tracker: Tracker;
  private roundsPlayed = 0;
  private initialCost: number | undefined;

  /** The module has the size `before`, and passes the test. */
  constructor(
    private readonly tuner: Tuner,
    readonly before: Size,
    private readonly options: TuningOptions,
  ) {
    this.tracker = Tracker.of(tuner.program.context);
    this.size = before;
  }

  /** If it throws, the module is still in the best state that is known to be good. */
  async run(): Promise<void> {
    for (let leg = 0; ; leg++) {
      const log = new TrialLog(this.tuner.moves);
      try {
        await this.tracker.transactAsync(() => this.search(log, leg), { keepIf: () => false });
      } catch (error) {
        if (!(error instanceof Interrupted)) throw error;
      } finally {
        await this.keepWhatPasses(log.trials);
      }
      if (log.changeCount < MAX_HELD_CHANGES || this.options.signal.aborted) return;
    }
  }

  private async search(log: TrialLog, leg: number): Promise<void> {
    const { tuner, options, roundsPlayed } = this;
    if (options.signal.aborted) return;
    const limits = {
      seconds: Math.max(options.deadline - process.uptime(), 0),
      rounds: options.rounds - roundsPlayed,
      seed: options.seed + leg,
      signal: {
        get aborted(): boolean {
          return options.signal.aborted || log.changeCount >= MAX_HELD_CHANGES;
        },
      },
    };
    const onProgress = ({ rounds, initialCost, cost }: SearchProgress): void => {
      this.roundsPlayed = roundsPlayed + rounds;
      this.initialCost ??= initialCost;
      options.onProgress({ rounds: this.roundsPlayed, initialCost: this.initialCost, cost });
    };
    const stage = tuner.search({ ...limits, onProgress }, this.size);
    options.onSearched(await runPipelineAsync(tuner.program, stage, { observers: [log, ...options.observers] }));
  }

  private async keepWhatPasses(found: readonly Trial[]): Promise<void> {
    const { tuner, tracker, options } = this;
    if (found.length === 0) return;
    let judge: Parameters<TuningOptions['onCulprit']>[1] = 'llc';
    const isGood = async (): Promise<boolean> => {
      const failed = await despiteInterruption(() => this.whoObjects());
      judge = failed ?? judge;
      return failed === undefined;
    };
    const trials = await salvage(tuner.program, found, isGood, (culprit) => options.onCulprit(culprit, judge));
    const size = await this.sizeWith(trials);
    if (hasGrown(this.size, size)) {
      const state = this.savings.size === 0 ? 'the input' : 'its last state that was';
      return options.onRemark(`The whole module came out no smaller, so the result is ${state}.`);
    }
    const lost = found.length - trials.length;
    if (lost > 0) options.onRemark(`The result passes its checks without ${lost} of ${found.length} trials.`);
    for (const { pass, unit, changes, saving } of trials) {
      tracker.transact(() => tracker.apply(changes), { label: pass, metadata: { pass, unit } });
      this.noteSaving(pass, saving);
    }
    this.size = size;
  }

  private async whoObjects(): Promise<'the test' | 'llc' | undefined> {
    try {
      await this.tuner.size();
    } catch (error) {
      if (error instanceof ToolError) return 'llc';
      throw error;
    }
    return (await this.options.test?.()) === false ? 'the test' : undefined;
  }

  private sizeWith(trials: readonly Trial[]): Promise<Size> {
    const { tracker, tuner } = this;
    const measure = (): Promise<Size> => {
      tracker.apply(trials.flatMap(({ changes }) => changes));
      return despiteInterruption(() => tuner.size());
    };
    return tracker.transactAsync(measure, { keepIf: () => false });
  }

  private noteSaving(move: string, bytes: number): void {
    if (bytes <= 0) return;
    const { trials = 0, bytes: earlier = 0 } = this.savings.get(move) ?? {};
    this.savings.set(move, { trials: trials + 1, bytes: earlier + bytes });
  }

  /** The bytes of the module before and after. */
  get totals(): [before: number, after: number] {
    return [bytesOf(this.before), bytesOf(this.size)];
  }
}
