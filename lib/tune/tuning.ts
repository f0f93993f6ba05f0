/*
 * One run of `tune`. The search goes in legs. The trials of a leg are held back until the module has passed a check with
 * them, so whatever goes wrong, the module is left in the last state that passed.
 */
import { checkOptions } from '../core/options.js';
import type { Change } from '../core/stream/change.js';
import { Tracker } from '../core/tracker/tracker.js';
import { despiteInterruption, Interrupted } from '../external/interrupt.js';
import { bytesOf, type Size } from '../external/machine-code/sizes.js';
import { ToolError } from '../external/run-tool.js';
import type { Operation } from '../ir/operation.js';
import type { PipelineObserver, PipelineResult } from '../pipeline/attempt.js';
import type { Difference } from '../pipeline/comparison.js';
import type { Stage } from '../pipeline/pass.js';
import { runPipelineAsync } from '../pipeline/run-pipeline.js';
import type { SearchOptions, SearchProgress } from '../pipeline/search.js';
import { ask } from '../reduce/ask.js';
import type { Culprit } from '../reduce/culprit.js';
import { MeaningCheck, type ComparedCode } from './meaning.js';
import type { TuneMove } from './moves/all-moves.js';
import { recipeStage, replayStage, type TrialNote } from './replay.js';
import { salvage, TrialLog, type Trial } from './salvage.js';
import type { TuneTools } from './toolset.js';
import { hasGrown, Tuner } from './tuner.js';

/** Options of `tune`. It ends when either budget is spent. */
export interface TuneOptions extends TuneTools {
  /** It is done after about this long, with its last checks. The default is 60, or no limit if `rounds` is given. */
  readonly seconds?: number;
  /** It stops after this many rounds. With the same seed and the same LLVM, that always gives the same result. */
  readonly rounds?: number;
  /** It fixes the random choices, and is 1 by default. */
  readonly seed?: number;
  /** Once it is aborted, the search ends, and what it has found is checked and kept. */
  readonly signal?: SearchOptions<unknown>['signal'];
  /** Whether the module is good as it is now. That must hold of the input. The trials that break it are taken back. */
  test?(module: Operation): boolean | PromiseLike<boolean>;
  /** They hear of each trial. */
  readonly observers?: readonly PipelineObserver<Operation>[];
  /** @internal Is told the changes of each trial that the search kept, and that the checks then left out. */
  onDropped?(changes: readonly Change[]): void;
  /** Is told the sum of the functions' sizes at the start, and after each round. */
  onProgress?(progress: SearchProgress): void;
  /** @internal Is told what the pipeline of a leg has skipped, and which of its passes have failed. */
  onSearched?(result: PipelineResult): void;
  /** @internal Is told of a trial that is taken back, and of what first fails after it. */
  onCulprit?(culprit: Culprit, objection: Objection): void;
  /** @internal Is told, in a sentence, when the result is not what the search arrived at. */
  onRemark?(text: string): void;
}

/** What `tune` has done to a module. */
export interface TuneResult {
  /** The size of the input's object. */
  readonly before: Size;
  /** The size of the object that the module now gives. */
  readonly after: Size;
  /** How much of the changed code the interpreter has run, old and new, with the same outcome. */
  readonly compared: ComparedCode;
}

/** @internal Which check has found fault with a state of the module. */
export type Objection =
  | {
      /** The user's test fails, or `llc` does. */
      readonly judge: 'the test' | 'llc';
    }
  | {
      /** Under the command `link`, the linked program will not do. */
      readonly judge: 'the link';
      /** Why. */
      readonly reason: string;
    }
  | (Difference & {
      /** The old and the new code of a function do different things. */
      readonly judge: 'the interpreter';
    });

// prettier-ignore
const TUNE_OPTIONS = [
  'seconds', 'rounds', 'seed', 'signal', 'test', 'llc', 'opt', 'observers', 'onProgress', 'onSearched', 'onCulprit', 'onRemark',
] as const;
const DEFAULT_SECONDS = 60;

/**
 * Searches for changes that make the machine code of an optimised module smaller, and makes those as ordinary edits. If it
 * rejects, the module is in the last state that passed its checks. It needs the `llc` of the LLVM that wrote the module.
 */
export async function tune(module: Operation, options: TuneOptions = {}): Promise<TuneResult> {
  if (module?.name !== 'module') throw new TypeError('tune() takes a module of LLVM IR');
  checkOptions('tune()', options, TUNE_OPTIONS);
  checkValues(options);
  const tuning = await Tuning.prepare(new Tuner(module, options), options);
  await tuning.run();
  return { before: tuning.before, after: tuning.size, compared: tuning.compared };
}

function checkValues({ seconds = 0, rounds = 0, seed = 1, test }: TuneOptions): void {
  const isBudget = (value: unknown): boolean => typeof value === 'number' && value >= 0;
  if (!isBudget(seconds) || !isBudget(rounds))
    throw new RangeError('the seconds and rounds of tune() must be numbers, 0 or more');
  if (!Number.isInteger(seed)) throw new RangeError(`the seed of tune() must be a whole number, not ${seed}`);
  if (test !== undefined && typeof test !== 'function') throw new TypeError('the test of tune() must be a function');
}

/** A leg ends once its trials hold this many changes, so that a search of hours does not fill the memory. */
const MAX_HELD_CHANGES = 500_000;

/** The part of the time that goes to running the old and the new code. */
const INTERPRETERS_SHARE = 0.07;
const USUAL_LEG_SECONDS = 120;

/** @internal */
export interface Saving {
  readonly trials: number;
  readonly bytes: number;
}

/** Some trials that are checked together. */
interface Leg {
  readonly moves: readonly TuneMove[];
  stage(log: TrialLog): Stage<Operation, Operation>;
  /** Whether its trials may rely on all of the module. */
  readonly isOnRoot?: boolean;
  readonly mayGrow?: boolean;
}

/** @internal */
export class Tuning {
  /** The size of the module in its last state that passed. */
  size: Size;
  /** For each move, the trials in that state that have saved anything. */
  readonly savings = new Map<string, Saving>();
  /** For a link, the way to that state: the names of the recipes, and then the trials. */
  readonly recipes: string[] = [];
  readonly notes: TrialNote[] = [];
  private readonly tracker: Tracker;
  private readonly meaning: MeaningCheck;
  private roundsPlayed = 0;
  private initialCost: number | undefined;

  private constructor(
    private readonly tuner: Tuner,
    readonly before: Size,
    /** When the search must end, on the clock of `now`. */
    private readonly deadline: number,
    private readonly options: TuneOptions,
  ) {
    this.tracker = Tracker.of(tuner.program.context);
    this.meaning = new MeaningCheck(tuner.program.root, options.seed ?? 1);
    this.size = before;
  }

  /**
   * Measures and tests the input. The checks at the end take about as long, so that much time is set aside for them, besides
   * the interpreter's share.
   */
  static async prepare(tuner: Tuner, options: TuneOptions): Promise<Tuning> {
    const start = now();
    const before = await despiteInterruption(() => tuner.size());
    if (!(await despiteInterruption(() => passesTest(tuner, options))))
      throw new RangeError('cannot tune: the input already fails the test');
    return new Tuning(tuner, before, start + secondsFor(options) * (1 - INTERPRETERS_SHARE) - (now() - start), options);
  }

  /** If it throws, the module is still in the best state that is known to be good. */
  async run(): Promise<void> {
    for (let index = 0; ; index++) {
      const { log, kept } = await this.play({ moves: this.tuner.moves, stage: (each) => this.search(each, index) });
      for (const { pass, saving } of kept) if (saving > 0) this.noteSaving(pass, saving);
      this.noteTrials(kept);
      if (log.changeCount < MAX_HELD_CHANGES || this.options.signal?.aborted) return;
    }
  }

  /** Makes a change to the whole module. If it must pay, it is kept only if the module comes out smaller. */
  async tryRecipe(recipe: TuneMove, { mustPay }: { mustPay: boolean }): Promise<void> {
    const before = bytesOf(this.size);
    const stage = (): Stage<Operation, Operation> =>
      recipeStage(recipe, before, mustPay, async () => bytesOf(await this.tuner.size()));
    const { kept } = await this.play({ moves: [recipe], stage, isOnRoot: true, mayGrow: !mustPay });
    if (kept.length === 0) return;
    this.recipes.push(recipe.name);
    this.noteSaving(recipe.name, before - bytesOf(this.size));
  }

  /** Makes the trials of an earlier search again, however long that takes. */
  async replay(notes: readonly TrialNote[]): Promise<void> {
    const { moves } = this.tuner;
    const before = bytesOf(this.size);
    const { kept } = await this.play({ moves, stage: (log) => replayStage(notes, moves, (seed) => (log.seed = seed)) });
    this.noteTrials(kept);
    if (kept.length > 0)
      this.savings.set('(earlier searches)', { trials: kept.length, bytes: before - bytesOf(this.size) });
  }

  private async play(leg: Leg): Promise<{ log: TrialLog; kept: readonly Trial[] }> {
    const { tuner, options } = this;
    const log = new TrialLog(leg.moves, tuner.link !== undefined);
    const start = now();
    const run = async (): Promise<void> => {
      const result = await runPipelineAsync(tuner.program, leg.stage(log), {
        observers: [log, ...(options.observers ?? [])],
      });
      options.onSearched?.(result);
    };
    let kept: readonly Trial[];
    try {
      if (!options.signal?.aborted) await this.tracker.transactAsync(run, { keepIf: () => false });
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
    } finally {
      // A number of rounds gives one result, so the clock has no say in how hard the check then looks.
      kept = await this.keepWhatPasses(
        log.trials,
        leg,
        options.rounds === undefined ? now() - start : USUAL_LEG_SECONDS,
      );
      const staying = new Set(kept.map(({ changes }) => changes[0]));
      for (const { changes } of log.trials) if (!staying.has(changes[0])) options.onDropped?.(changes);
    }
    return { log, kept };
  }

  private search(log: TrialLog, index: number): Stage<Operation, Operation> {
    const { tuner, options, roundsPlayed } = this;
    const limits = {
      seconds: Math.max(this.deadline - now(), 0),
      rounds: (options.rounds ?? Infinity) - roundsPlayed,
      seed: (options.seed ?? 1) + index,
      signal: {
        get aborted(): boolean {
          return options.signal?.aborted === true || log.changeCount >= MAX_HELD_CHANGES;
        },
      },
    };
    const onProgress = ({ rounds, initialCost, cost }: SearchProgress): void => {
      this.roundsPlayed = roundsPlayed + rounds;
      this.initialCost ??= initialCost;
      options.onProgress?.({ rounds: this.roundsPlayed, initialCost: this.initialCost, cost });
    };
    return tuner.search({ ...limits, onProgress, onSeed: (seed) => (log.seed = seed) }, this.size);
  }

  private async keepWhatPasses(found: readonly Trial[], leg: Leg, searchSeconds: number): Promise<readonly Trial[]> {
    const { tracker, options } = this;
    if (found.length === 0) return [];
    const trials = await this.thoseThatPass(found, searchSeconds * INTERPRETERS_SHARE, leg.isOnRoot === true);
    const size = await this.sizeWith(trials);
    if (hasGrown(this.size, size) && !leg.mayGrow) {
      const state = this.savings.size === 0 && this.tuner.link === undefined ? 'the input' : 'its last state that was';
      options.onRemark?.(`The whole module came out no smaller, so the result is ${state}.`);
      return [];
    }
    const lost = found.length - trials.length;
    if (lost > 0) options.onRemark?.(`The result passes its checks without ${lost} of ${found.length} trials.`);
    for (const { pass, unit, changes } of trials)
      tracker.transact(() => tracker.apply(changes), { label: pass, metadata: { pass, unit } });
    if (trials.length > 0) this.meaning.countLatest();
    this.size = size;
    return trials;
  }

  /** The interpreter gets about so many seconds. */
  private async thoseThatPass(found: readonly Trial[], seconds: number, isOnRoot: boolean): Promise<readonly Trial[]> {
    const start = this.tracker.checkpoint();
    let latest: Objection | undefined;
    const isGood = async (isComplete: boolean): Promise<boolean> => {
      const difference = isComplete
        ? this.meaning.compareAll(start.changes, seconds, isOnRoot)
        : this.meaning.compareSuspect(start.changes);
      const objection = difference
        ? ({ judge: 'the interpreter', ...difference } as const)
        : await despiteInterruption(() => this.askTools());
      latest = objection ?? latest;
      return objection === undefined;
    };
    try {
      return await salvage(this.tuner.program, found, isGood, (culprit) => this.options.onCulprit?.(culprit, latest!));
    } finally {
      start[Symbol.dispose]();
    }
  }

  private async askTools(): Promise<Objection | undefined> {
    try {
      await this.tuner.size();
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      return this.tuner.link ? { judge: 'the link', reason: error.message } : { judge: 'llc' };
    }
    return (await passesTest(this.tuner, this.options)) ? undefined : { judge: 'the test' };
  }

  private sizeWith(trials: readonly Trial[]): Promise<Size> {
    const { tracker, tuner } = this;
    const measure = (): Promise<Size> => {
      tracker.apply(trials.flatMap(({ changes }) => changes));
      return despiteInterruption(() => tuner.size());
    };
    return tracker.transactAsync(measure, { keepIf: () => false });
  }

  private noteTrials(trials: readonly Trial[]): void {
    for (const { note } of trials) if (note !== undefined) this.notes.push(note);
  }

  private noteSaving(move: string, bytes: number): void {
    const { trials = 0, bytes: earlier = 0 } = this.savings.get(move) ?? {};
    this.savings.set(move, { trials: trials + 1, bytes: earlier + bytes });
  }

  get compared(): ComparedCode {
    return this.meaning.compared;
  }

  /** The bytes of the module before and after. */
  get totals(): [before: number, after: number] {
    return [bytesOf(this.before), bytesOf(this.size)];
  }
}

/** @internal */
export function secondsFor({ seconds, rounds }: TuneOptions): number {
  return seconds ?? (rounds === undefined ? DEFAULT_SECONDS : Infinity);
}

/** @internal In seconds. */
export function now(): number {
  return performance.now() / 1000;
}

async function passesTest({ program }: Tuner, { test }: TuneOptions): Promise<boolean> {
  return test === undefined || ask(program, test);
}
