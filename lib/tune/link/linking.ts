/* One run of `link`: it tries flags, then changes to the whole program, then `tune`'s search, and then flags again. */
import { Tracker } from '../../core/tracker/tracker.js';
import { despiteInterruption, Interrupted } from '../../external/interrupt.js';
import { runOnLlvmIr, ToolError } from '../../external/run-tool.js';
import type { Operation } from '../../ir/operation.js';
import { LlvmFunction } from '../../llvm/ir/globals.js';
import { printerFor } from '../../llvm/syntax/print.js';
import { Tuner } from '../tuner.js';
import { now, Tuning, type TuneOptions } from '../tuning.js';
import type { Findings } from './cache.js';
import { choicesFor, improveFlags, type Choice } from './flags.js';
import { Judge, type Footprint } from './judge.js';
import type { Draft } from './linker.js';
import { recipesFor } from './recipes.js';
import type { Candidate, WholeProgram } from './whole-program.js';

export interface LinkOptions extends Omit<TuneOptions, 'seconds' | 'test' | 'opt' | 'llc'> {
  /** When it is to be done, on the clock of `now`. */
  readonly deadline: number;
  readonly keepsStack: boolean;
  /** Whether a linked program is good. */
  readonly test: ((program: Buffer) => Promise<boolean>) | undefined;
  readonly earlier: Findings | undefined;
  /** Is told of the program that the trials are made on, before the first of them. */
  onTuner(tuner: Tuner): Promise<void>;
}

/** A version of the program that has been linked, and will do. */
interface Linked extends Footprint {
  readonly program: Buffer;
}

/** The shares of the time by which the first search of flags, and then that of recipes, must be over. */
const FLAGS_END = 0.3;
const RECIPES_END = 0.5;
/** At most this share is left for the second search of flags. */
const LAST_FLAGS_SHARE = 0.1;
/** Each leg of a search takes the next seed, so the next search starts well beyond. */
const SEEDS_PER_SEARCH = 1000;

export class Linking {
  flags: readonly string[] = [];
  /** The bytes that the flags have saved. */
  flagSaving = 0;
  tuning: Tuning | undefined;
  /** Whether all that the earlier search found has been tried again. Until then, that is worth more than `findings`. */
  hasCaughtUp: boolean;
  private readonly judge: Judge;
  private readonly choices: readonly Choice[];
  private readonly printModule: () => string;
  private readonly start = now();
  private linkSeconds = 0;
  /** The latest text of the module, with its links by their flags. */
  private latest: { text: string; bitcode: Buffer; links: Map<string, Linked | ToolError> } | undefined;

  constructor(
    private readonly whole: WholeProgram,
    private readonly module: Operation,
    plain: Buffer,
    private readonly options: LinkOptions,
  ) {
    this.judge = new Judge(module, plain, whole.original, options.keepsStack);
    this.choices = choicesFor(module, whole.tools.version, whole.args);
    this.printModule = printerFor(module);
    this.hasCaughtUp = options.earlier === undefined;
  }

  get before(): Footprint {
    return this.judge.before;
  }

  get findings(): Findings {
    const { flags, tuning, options } = this;
    return {
      searches: (options.earlier?.searches ?? 0) + 1,
      flags,
      recipes: tuning?.recipes ?? [],
      trials: tuning?.notes ?? [],
    };
  }

  /** However it ends, the module and the flags are the best that have passed their checks. */
  async run(): Promise<void> {
    const { earlier, signal } = this.options;
    const known = this.choices.flatMap((choice) => choice.find((flag) => earlier?.flags.includes(flag)) ?? []);
    try {
      const isResumed = earlier !== undefined && (await this.takeFlags(known));
      if (!isResumed) await this.searchFlags(this.timeAt(FLAGS_END));
      if (signal?.aborted) return;
      await this.searchIr(isResumed ? earlier : undefined);
      await this.searchFlags(this.options.deadline - 2 * this.linkSeconds);
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
    }
  }

  /** The program as it is now; undefined if that will not do. */
  async result(): Promise<(Footprint & Candidate) | undefined> {
    const linked = await despiteInterruption(() => this.link(this.flags));
    return linked instanceof ToolError ? undefined : { ...linked, bitcode: this.latest!.bitcode, flags: this.flags };
  }

  /** Links the program as it came. That must be done first, and throws if it cannot be. */
  async calibrate(): Promise<void> {
    const start = now();
    const { bitcode, links } = await this.encode();
    const draft = await this.whole.firstDraft(bitcode);
    this.linkSeconds = now() - start;
    this.judge.calibrate(draft);
    links.set('', this.weigh(draft));
  }

  private async searchIr(earlier: Findings | undefined): Promise<void> {
    const { whole, options, judge } = this;
    const { opt, llc } = whole.tools;
    const { deadline, test, keepsStack, seed = 1 } = options;
    const tools = { opt, llc: { ...llc, args: [...llc.args, ...this.flags] } };
    const goal = { size: () => this.size(), spared: judge.spared, keepsStack, isRelaxed: whole.isRelaxed };
    const tuner = new Tuner(this.module, tools, goal);
    await options.onTuner(tuner);
    const lastFlags = Math.min(
      (this.choices.flat().length * this.linkSeconds) / opt.jobs,
      LAST_FLAGS_SHARE * (deadline - this.start),
    );
    this.tuning = await Tuning.prepare(tuner, {
      ...options,
      seconds: deadline - now() - lastFlags - 3 * this.linkSeconds,
      seed: seed + SEEDS_PER_SEARCH * (options.earlier?.searches ?? 0),
      test: test && (() => this.passesTest(this.flags)),
    });
    for (const recipe of recipesFor(tuner, opt)) {
      const isWanted = earlier ? earlier.recipes.includes(recipe.name) : now() < this.timeAt(RECIPES_END);
      if (isWanted) await this.tuning.tryRecipe(recipe, { mustPay: earlier === undefined });
    }
    if (earlier) await this.tuning.replay(earlier.trials);
    this.hasCaughtUp ||= options.signal?.aborted !== true;
    await this.tuning.run();
  }

  private async searchFlags(deadline: number): Promise<void> {
    const { choices, options, whole } = this;
    await this.encode();
    const mustStop = (): boolean => options.signal?.aborted === true || now() + this.linkSeconds > deadline;
    const sizeWith = (flags: readonly string[]): Promise<number> => despiteInterruption(() => this.storedWith(flags));
    const found = await improveFlags(this.flags, { choices, sizeWith, jobs: whole.tools.opt.jobs, mustStop });
    if (found === this.flags || (await this.takeFlags(found))) return;
    for (const flag of found.filter((each) => !this.flags.includes(each))) {
      const rivals = choices.find((choice) => choice.includes(flag))!;
      const flags = choices
        .flat()
        .filter((each) => each === flag || (this.flags.includes(each) && !rivals.includes(each)));
      const pays = (await sizeWith(flags)) < (await sizeWith(this.flags));
      if (pays && !(await this.takeFlags(flags)))
        options.onRemark?.(`The test fails with the flag ${flag}, which is left out.`);
    }
  }

  /** Says whether the program links with them, and passes the test. */
  private async takeFlags(flags: readonly string[]): Promise<boolean> {
    const [before, after] = [await this.storedWith(this.flags), await this.storedWith(flags)];
    if (after === Infinity || !(await this.passesTest(flags))) return false;
    this.flags = flags;
    if (before !== Infinity) this.flagSaving += before - after;
    return true;
  }

  private async passesTest(flags: readonly string[]): Promise<boolean> {
    const linked = await this.link(flags);
    return !(linked instanceof ToolError) && (this.options.test === undefined || this.options.test(linked.program));
  }

  private async storedWith(flags: readonly string[]): Promise<number> {
    const linked = await this.link(flags);
    return linked instanceof ToolError ? Infinity : linked.stored;
  }

  private async size(): Promise<number> {
    const linked = await this.link(this.flags);
    if (linked instanceof ToolError) throw linked;
    return linked.stored;
  }

  private async link(flags: readonly string[]): Promise<Linked | ToolError> {
    const key = flags.join(' ');
    try {
      const { bitcode, links } = await this.encode();
      if (!links.has(key)) links.set(key, this.weigh(await this.whole.draft({ bitcode, flags })));
      return links.get(key)!;
    } catch (error) {
      if (error instanceof ToolError) return error;
      throw error;
    }
  }

  private weigh(draft: Draft): Linked | ToolError {
    const footprint = this.judge.weigh(draft);
    return typeof footprint === 'string' ? new ToolError(footprint) : { ...footprint, program: draft.program };
  }

  private async encode(): Promise<NonNullable<Linking['latest']>> {
    const text = this.print();
    if (this.latest?.text !== text) {
      const bitcode = await runOnLlvmIr(this.whole.tools.opt, 'opt', ['-f', '-o', '-'], text);
      this.latest = { text, bitcode, links: new Map() };
    }
    return this.latest;
  }

  /** What the outliner takes out of a function depends on all the others, so it must keep away from the spared ones. */
  private print(): string {
    const print = (): string => {
      for (const fn of this.judge.spared.keys()) if (!fn.erased) LlvmFunction.of(fn)!.addAttribute('"nooutline"');
      return this.printModule();
    };
    return Tracker.of(this.module.context).transact(print, { keepIf: () => false });
  }

  private timeAt(share: number): number {
    return this.start + share * Math.max(this.options.deadline - this.start, 0);
  }
}
