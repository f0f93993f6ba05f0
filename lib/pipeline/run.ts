import { checkOptions } from '../core/options.js';
import type { Change } from '../core/stream/change.js';
import type { Checkpoint } from '../core/tracker/checkpoint.js';
import { Tracker } from '../core/tracker/tracker.js';
import { startAttempt, type Attempt, type Mutable, type PassFailure, type PipelineResult } from './attempt.js';
import { Budget } from './budget.js';
import { ComparisonTally, showDifference, type PassEdit } from './comparison.js';
import { IdlePasses } from './idle-passes.js';
import { PipelineError, type Pass, type PassTools, type Pipeline, type Stage } from './pass.js';
import type { Program } from './program.js';
import { comparisonsOf, costOf, costsOf, keepIfCheaper, NO_COMPARE, problemsOf } from './questions.js';
import { RandomScope, seededRandom, type Random } from './random.js';
import type { PipelineOptions } from './run-options.js';
import { showThrown } from './show-thrown.js';
import { executeOnRoot, toStage } from './stage.js';
import type { ExecuteOptions, OpenAttempt, StageTools, Verdict } from './stage-tools.js';
import { Tally } from './tally.js';
import { awaited, checkWork, finishNow, type Work } from './work.js';

/** A prime that keeps the sequences of one seed apart from those of the next. */
const SEED_STRIDE = 7919;

const KEEP: Verdict = { keep: true };

/** An attempt that has not been settled. */
interface Frame<Subject> {
  readonly attempt: Mutable<Attempt<Subject>>;
  readonly checkpoint: Checkpoint;
  /** How many of its changes were verified by the attempts inside it. */
  verifiedCount: number;
}

/** What the options of the calls to `execute` around a pass have set for it. */
interface Setting<Subject> {
  /** The edit that it cleans up after. */
  readonly focus?: Checkpoint;
  readonly randomness?: RandomScope<Subject>;
  readonly onFailure?: ExecuteOptions['onFailure'];
}

/** How one kind of attempt differs from another. */
interface Manner {
  readonly spelling: string;
  /** Whether its changes are verified before they are kept. If not, that is left to an attempt around it. */
  readonly verifies: boolean;
  /** Set for a pass's own speculation. In the middle of a pass the IR need not be valid, so it is not measured. */
  readonly withinPass?: true;
}

/** @internal One run of a pipeline. It is what stages are handed as their tools. */
export class Run<Root, Unit> implements StageTools<Root, Unit> {
  private readonly tracker: Tracker;
  private readonly budget: Budget;
  private readonly idle: IdlePasses<Root | Unit>;
  private readonly failures: PassFailure[] = [];
  private readonly skipped = new Map<Unit, string>();
  private readonly tally = new Tally();
  /** Each inner attempt that was reverted, after those inside it, by its first change. `apply` may yet keep it. */
  private readonly reverted = new WeakMap<Change, readonly Attempt<unknown>[]>();
  private frame: Frame<Root | Unit> | undefined;
  private setting: Setting<Root | Unit> = {};
  /** Set while a stage runs on each unit. A program's one unit may be its root, which must then be taken as a unit. */
  private isAmongUnits = false;
  private isPreview = false;
  private isLookingAhead = false;
  /** Set while passes are run only so that they can get ready. Nothing is kept of that, so it is not compared. */
  private isPrefetching = false;
  private comparisons: ComparisonTally | undefined;
  /** What each pass has done since the innermost `checked` started. */
  private edits: PassEdit[] | undefined;
  /** Rises with each attempt that is kept, and falls back when one around it is reverted. */
  private keptCount = 0;

  constructor(
    readonly program: Program<Root, Unit>,
    private readonly options: PipelineOptions<Root | Unit>,
  ) {
    this.budget = new Budget(options.changeBudget);
    this.tracker = Tracker.of(program.context);
    this.idle = new IdlePasses(program.context);
  }

  /** Whether the attempts that are being prefetched for will be measured. Those in a combinator's preview are not. */
  get willMeasureCost(): boolean {
    return this.options.measureCost === true && this.isLookingAhead;
  }

  *complete(stage: Stage<Root, Unit>): Work<PipelineResult> {
    const stopCounting = this.budget.count(this.program.context);
    try {
      const changed = yield* this.execute(stage, this.program.root);
      this.program.checkAfterRun?.();
      const skipped = [...this.skipped].map(([unit, reason]) => ({ unit: this.nameOf(unit)!, reason }));
      const { failures, comparisons } = this;
      return { changed, failures, skipped, statistics: this.tally.statistics, ...(comparisons && { comparisons }) };
    } finally {
      stopCounting();
      this.idle.close();
    }
  }

  attempt(name: string, subject: Root | Unit, body: (attempt: OpenAttempt) => Work<Verdict>): Work<boolean> {
    const manner = { spelling: name, verifies: this.setting.focus === undefined };
    return this.runAttempt(name, subject, manner, ({ checkpoint }) =>
      checkWork(body(checkpoint), `the body of ${name}`),
    );
  }

  *execute(pipeline: Pipeline<Root, Unit>, subject: Root | Unit, options?: ExecuteOptions): Work<boolean> {
    if (options !== undefined) checkOptions('execute()', options, ['focus', 'seed', 'onFailure']);
    const stage = toStage(pipeline);
    const isRoot = subject === this.program.root;
    if (stage.scope === 'root' && !isRoot) throw new PipelineError(`${stage.name} runs on the root, not on a unit`);
    const { keptCount } = this;
    const isWhole = isRoot && (stage.scope === 'root' || !this.isAmongUnits);
    const work = isWhole ? executeOnRoot(stage, this) : stage.execute(subject, this);
    yield* options === undefined ? work : this.withOptions(work, options);
    return this.keptCount > keptCount;
  }

  cost(subject: Root | Unit): Work<number> {
    return costOf(this.program, subject);
  }

  costs(units: readonly Unit[]): Work<number[]> {
    return costsOf(this.program, units);
  }

  apply(changes: readonly Change[]): void {
    this.tracker.apply(changes);
    const settled = this.reverted.get(changes[0]);
    const attempt = settled?.at(-1) as Mutable<Attempt<unknown>> | undefined;
    if (attempt === undefined || attempt.parent !== this.frame?.attempt || attempt.changeCount !== changes.length)
      return;
    attempt.outcome = 'kept';
    this.reverted.delete(changes[0]);
    this.tally.revive(settled!);
  }

  remark(unit: Unit, describe: () => string): void {
    if (!this.isPreview) for (const observer of this.options.observers ?? []) observer.remarked?.(unit, describe);
  }

  admits(unit: Unit): boolean {
    const reason = this.program.whySkipped?.(unit);
    if (reason !== undefined && !this.isPreview) this.skipped.set(unit, reason);
    return reason === undefined;
  }

  wait<T>(value: T | PromiseLike<T>): Work<T> {
    return awaited(value);
  }

  *preview<T>(body: () => Work<T>): Work<T> {
    const { isPreview, frame, keptCount } = this;
    const checkpoint = this.tracker.checkpoint();
    this.isPreview = true;
    this.frame = undefined;
    try {
      return yield* checkWork(body(), 'the body of a preview');
    } finally {
      this.isPreview = isPreview;
      this.frame = frame;
      this.keptCount = keptCount;
      checkpoint[Symbol.dispose]();
    }
  }

  *prefetch(pipeline: Pipeline<Root, Unit>, units: readonly Unit[], { seed }: ExecuteOptions = {}): Work<void> {
    const stage = toStage(pipeline);
    if (stage.scope === 'root' || !this.gainsFromPrefetch(stage)) return;
    const live = units.filter((unit) => this.isLive(unit));
    yield* this.withOptions(this.getReady(stage, live), { seed });
  }

  private *getReady(stage: Stage<Root, Unit>, units: readonly Unit[]): Work<void> {
    const { isPrefetching } = this;
    this.isPrefetching = true;
    try {
      yield* stage.prefetch(units, this);
    } finally {
      this.isPrefetching = isPrefetching;
    }
  }

  /** Runs a stage on each unit in turn, after it has been offered all of them at once. */
  *executeOnUnits(stage: Stage<Root, Unit>): Work<void> {
    const units = [...this.program.units()];
    const { isAmongUnits, isLookingAhead } = this;
    this.isAmongUnits = true;
    this.isLookingAhead = !this.isPreview;
    try {
      if (this.gainsFromPrefetch(stage)) {
        const admitted = units.filter((unit) => this.admits(unit));
        yield* this.getReady(stage, admitted);
      }
      this.isLookingAhead = false;
      for (const unit of units) if (this.admits(unit)) yield* stage.execute(unit, this);
    } finally {
      this.isAmongUnits = isAmongUnits;
      this.isLookingAhead = isLookingAhead;
    }
  }

  gainsFromPrefetch(stage: Stage<Root, Unit>): boolean {
    return stage.hasPrefetch || (this.program.costs !== undefined && (stage.comparesCosts || this.willMeasureCost));
  }

  isLive(unit: Unit): boolean {
    return this.program.isLive?.(unit) !== false;
  }

  /** An attempt that fails, and is rolled back, if the pass throws, breaks the IR or exceeds the budget. */
  *runPass(pass: Pass<Root, Unit>, spelling: string, subject: Root | Unit): Work<void> {
    if (pass.scope !== 'root' && !this.isLive(subject as Unit)) return;
    const isTrusted = pass.scope !== 'root' && pass.isTrusted === true;
    const manner = { spelling, verifies: !(isTrusted && this.setting.focus !== undefined) };
    // Under a focus, a pass looks at only a part of its unit.
    const isRepeatable = pass.scope !== 'root' && pass.isRepeatable === true && this.setting.focus === undefined;
    if (isRepeatable && this.idle.has(spelling, subject)) return;
    const call = isRepeatable ? this.callRepeatable : this.callPass;
    yield* this.runAttempt(pass.name, subject, manner, (frame) => call.call(this, pass, frame));
  }

  /** An attempt that fails, and is rolled back, if the stage changes what the subject does. */
  *runChecked(
    stage: Stage<Root, Unit>,
    subject: Root | Unit,
    { only, spelling }: { only: boolean; spelling: string },
  ): Work<void> {
    const { program, edits: outer } = this;
    if (!program.compare && !(subject === program.root && program.compareRoot)) throw new PipelineError(NO_COMPARE);
    const edits: PassEdit[] = [];
    const check = function* (this: Run<Root, Unit>, frame: Frame<Root | Unit>): Work<Verdict> {
      const changed = yield* this.execute(stage, subject);
      if (!changed || this.isPrefetching) return KEEP;
      // A pass in focus may not have been verified yet, and only valid code can be run.
      const invalid = frame.verifiedCount < frame.checkpoint.changeCount ? this.verify(frame) : undefined;
      return invalid ?? (yield* this.compare(frame, edits, only));
    };
    this.edits = edits;
    try {
      yield* this.runAttempt('checked', subject, { spelling, verifies: false }, check.bind(this));
    } finally {
      this.edits = outer;
      for (const edit of edits) outer?.push(edit);
    }
  }

  private *compare(frame: Frame<Root | Unit>, passes: readonly PassEdit[], only: boolean): Work<Verdict> {
    const known = { changes: frame.checkpoint.changes, seed: this.options.seed ?? 1, passes };
    const found = yield* comparisonsOf(this.program, frame.attempt.subject, known);
    this.comparisons ??= new ComparisonTally();
    for (const comparison of found) this.comparisons.add(comparison);
    const difference = found.find((each) => each.kind === 'different');
    if (difference !== undefined) return this.fail(frame, 'wrong', showDifference(difference));
    const unknown = found.find((each) => each.kind === 'unknown');
    if (unknown !== undefined) return { keep: !only, reason: `it could not be compared: ${unknown.reason}` };
    return {
      keep: true,
      reason: found.length > 0 ? 'the old and the new code did the same' : 'no code that runs has changed',
    };
  }

  private *callRepeatable(pass: Pass<Root, Unit>, frame: Frame<Root | Unit>): Work<Verdict> {
    this.idle.start(frame.attempt.spelling, frame.attempt.subject);
    const verdict = yield* this.callPass(pass, frame);
    this.idle.end(!verdict.keep);
    return verdict;
  }

  private *callPass(pass: Pass<Root, Unit>, frame: Frame<Root | Unit>): Work<Verdict> {
    const { program, budget } = this;
    const { subject } = frame.attempt;
    const call = (): unknown => pass.run(subject as Root & Unit, this.toolsFor(pass, subject));
    let thrown: { error: unknown } | undefined;
    budget.start();
    try {
      yield* awaited(program.edit ? program.edit(subject, call) : call());
    } catch (error) {
      thrown = { error };
    }
    const wasExceeded = budget.stop();
    if (thrown?.error instanceof PipelineError) throw thrown.error;
    if (wasExceeded) return this.fail(frame, 'over-budget', `it made more than ${budget.limit} changes`);
    if (thrown) return this.fail(frame, 'threw', showThrown(thrown.error), thrown.error);
    if (frame.checkpoint.changeCount > 0)
      this.edits?.push({ changes: frame.checkpoint.changes, isOnRoot: pass.scope === 'root' });
    return KEEP;
  }

  private toolsFor(pass: Pass<Root, Unit>, subject: Root | Unit): PassTools<Root> {
    const { focus, randomness } = this.setting;
    // What has been reverted is not counted, so it has no effect on the numbers that later passes draw.
    const seed = (this.options.seed ?? 1) + SEED_STRIDE * this.keptCount;
    let own: Random | undefined;
    const tools: PassTools<Root> = {
      context: this.program.context,
      root: this.program.root,
      options: pass.options ?? {},
      recent: undefined,
      random() {
        if (randomness !== undefined) return randomness.draw(subject);
        own ??= seededRandom(seed);
        return own();
      },
      speculate: (name, body) => this.speculate('speculate', name, subject, () => askedOf(body)),
      keepIfCheaper: (name, body) =>
        this.speculate('keepIfCheaper', name, subject, () => this.cheaperAfter(subject, body)),
    };
    // An object with a getter of its own is slow to make, so only a pass under a focus gets one.
    if (focus === undefined) return tools;
    return {
      ...tools,
      get recent() {
        return focus.changes;
      },
    };
  }

  /** `tool` is what the pass has called. */
  private speculate(tool: string, name: string, subject: Root | Unit, decide: () => Work<Verdict>): boolean {
    let isKept = false;
    const body = function* (): Work<Verdict> {
      const verdict = yield* decide();
      isKept = verdict.keep;
      return verdict;
    };
    const work = this.runAttempt(name, subject, { spelling: name, verifies: false, withinPass: true }, body);
    finishNow(work, `${tool}() cannot wait: use transactAsync()`);
    return isKept;
  }

  private *cheaperAfter(subject: Root | Unit, body: () => unknown): Work<Verdict> {
    const before = yield* this.cost(subject);
    yield* awaited(body());
    return keepIfCheaper(before, yield* this.cost(subject));
  }

  private *withOptions(work: Work<void>, { focus, seed, onFailure }: ExecuteOptions): Work<void> {
    // With no attempt around it, nothing would verify the trusted passes later.
    if (focus && this.frame === undefined)
      throw new PipelineError('a pipeline can run with focus only inside an attempt');
    const outer = this.setting;
    const checkpoint = focus ? this.tracker.checkpoint() : undefined;
    this.setting = {
      focus: checkpoint ?? outer.focus,
      randomness: seed === undefined ? outer.randomness : new RandomScope(seed),
      onFailure: onFailure ?? outer.onFailure,
    };
    try {
      yield* work;
      checkpoint?.accept();
    } finally {
      this.setting = outer;
      checkpoint?.[Symbol.dispose]();
    }
  }

  /** The life of every attempt: it starts, its body gives a verdict, and it is kept or reverted. */
  private *runAttempt(
    pass: string,
    subject: Root | Unit,
    manner: Manner,
    body: (frame: Frame<Root | Unit>) => Work<Verdict>,
  ): Work<boolean> {
    const { frame: outer, keptCount, isPreview } = this;
    const { spelling, withinPass } = manner;
    const observers = isPreview ? [] : (this.options.observers ?? []);
    const costBefore = this.options.measureCost && !isPreview && !withinPass ? yield* this.cost(subject) : undefined;
    const unit = this.nameOf(subject);
    const attempt = startAttempt(pass, spelling, subject, unit, outer?.attempt);
    const mark = isPreview ? undefined : this.tally.start(attempt);
    for (const observer of observers) observer.started?.(attempt);
    const startTime = performance.now();
    const checkpoint = this.tracker.checkpoint(pass, { pass, unit, withinPass });
    const frame = { attempt, checkpoint, verifiedCount: 0 };
    this.frame = frame;
    try {
      const { keep, reason, cost } = this.decide(frame, manner, yield* body(frame));
      const isMeasurable = attempt.outcome === 'kept' || attempt.outcome === 'reverted';
      if (isMeasurable && cost !== undefined) attempt.cost = cost;
      else if (costBefore !== undefined)
        attempt.cost = [costBefore, isMeasurable ? yield* this.cost(subject) : costBefore];
      attempt.milliseconds = performance.now() - startTime;
      for (const observer of observers) observer.decided?.(attempt, checkpoint.changes);
      if (keep && reason !== undefined) checkpoint.explain(reason);
      if (keep) checkpoint.accept();
    } finally {
      this.frame = outer;
      checkpoint[Symbol.dispose]();
    }
    const isKept = attempt.outcome === 'kept';
    this.keptCount = keptCount + Number(isKept);
    if (isKept && outer !== undefined) outer.verifiedCount += frame.verifiedCount;
    const settled = mark === undefined ? undefined : this.tally.end(attempt, mark);
    if (settled && outer && attempt.outcome === 'reverted') this.reverted.set(checkpoint.changes[0], settled);
    for (const observer of observers) observer.settled?.(attempt);
    return isKept;
  }

  /** Writes the outcome into the attempt, and returns the verdict that stands: invalid IR is not kept. */
  private decide(frame: Frame<Root | Unit>, manner: Manner, proposed: Verdict): Verdict {
    const { attempt, checkpoint } = frame;
    if (typeof proposed?.keep !== 'boolean') {
      throw new PipelineError(`the body of ${attempt.pass} must return a verdict, such as { keep: true }`);
    }
    attempt.changeCount = checkpoint.changeCount;
    const needsVerifying = proposed.keep && manner.verifies && frame.verifiedCount < attempt.changeCount;
    const verdict = (needsVerifying ? this.verify(frame) : undefined) ?? proposed;
    attempt.reason = verdict.reason;
    if (attempt.outcome === 'failed') return verdict;
    if (attempt.changeCount === 0) attempt.outcome = 'unchanged';
    else attempt.outcome = verdict.keep ? 'kept' : 'reverted';
    return verdict;
  }

  /** Fails the attempt if its changes have broken the IR. */
  private verify(frame: Frame<Root | Unit>): Verdict | undefined {
    const { attempt, checkpoint } = frame;
    const problems = problemsOf(this.program, attempt.subject, checkpoint.changes);
    frame.verifiedCount = attempt.changeCount;
    if (problems.length === 0) return undefined;
    const rest = problems.length > 1 ? ` (and ${problems.length - 1} more)` : '';
    return this.fail(frame, 'invalid', `it left invalid IR: ${problems[0]}${rest}`);
  }

  private fail(frame: Frame<Root | Unit>, kind: PassFailure['kind'], cause: string, error?: unknown): Verdict {
    const { attempt, checkpoint } = frame;
    attempt.outcome = 'failed';
    attempt.error = error;
    const failure = { pass: attempt.pass, unit: attempt.unit, kind, cause, error, changes: checkpoint.changes };
    if (!this.isPreview) this.failures.push(failure);
    this.setting.onFailure?.(failure);
    return { keep: false, reason: cause };
  }

  private nameOf(subject: Root | Unit): string | undefined {
    return subject === this.program.root ? undefined : (this.program.nameOf?.(subject as Unit) ?? 'a unit');
  }
}

function* askedOf(body: () => boolean): Work<Verdict> {
  const keep = yield* awaited(body());
  if (typeof keep === 'boolean') return { keep };
  throw new TypeError(`the body of speculate() must return true or false, not ${keep}`);
}
