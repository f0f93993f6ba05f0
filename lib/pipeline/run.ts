import type { Checkpoint } from '../tracker/checkpoint.js';
import { Tracker } from '../tracker/tracker.js';
import {
  Tally,
  type Attempt,
  type Mutable,
  type PassFailure,
  type PipelineObserver,
  type PipelineResult,
} from './attempt.js';
import { PipelineError } from './pass.js';
import type { Program } from './program.js';
import { costOf, problemsOf } from './questions.js';
import { awaited, type Work } from './work.js';

/** Options of `runPipeline`. */
export interface PipelineOptions<Subject> {
  /** A pass that makes more changes than this to one subject is stopped and rolled back: five million by default. */
  readonly changeBudget?: number;
  /** Measures the cost around every attempt, for statistics and observers. */
  readonly measureCost?: boolean;
  readonly observers?: readonly PipelineObserver<Subject>[];
}

/** @internal Whether to keep an attempt, and why. */
export interface Verdict {
  readonly keep: boolean;
  readonly reason?: string;
}

/** @internal */
export const KEEP: Verdict = { keep: true };

class OverBudget extends Error {}

/** @internal Anything can be thrown, even what has no text. */
export function showThrown(error: unknown): string {
  try {
    return String(error);
  } catch {
    return Object.prototype.toString.call(error);
  }
}

/** @internal One run of a pipeline. */
export class Run<Root, Unit> {
  readonly tracker: Tracker;
  /** The edit that the running passes clean up after, if they do. */
  focus: Checkpoint | undefined;
  private readonly failures: PassFailure[] = [];
  private readonly skipped = new Map<Unit, string>();
  private readonly tally = new Tally();
  private readonly changeBudget: number;
  private current: Mutable<Attempt<Root | Unit>> | undefined;
  /** How many more changes the running pass may make. */
  private allowance = Infinity;

  constructor(
    readonly program: Program<Root, Unit>,
    private readonly options: PipelineOptions<Root | Unit>,
  ) {
    this.changeBudget = options.changeBudget ?? 5_000_000;
    if (!(this.changeBudget >= 0)) throw new RangeError(`changeBudget must be 0 or more, not ${this.changeBudget}`);
    this.tracker = Tracker.of(program.context);
  }

  *complete(work: Work<boolean>): Work<PipelineResult> {
    // Refusing its edits is what stops a pass that would edit for ever. A pipeline around this one keeps its own count.
    const { context } = this.program;
    const outerGuard = context.editGuard;
    context.editGuard = () => {
      outerGuard?.();
      if (this.allowance < 0) throw new OverBudget();
      this.allowance--;
    };
    try {
      const changed = yield* work;
      const skipped = [...this.skipped].map(([unit, reason]) => ({ unit: this.nameOf(unit)!, reason }));
      return { changed, failures: this.failures, skipped, statistics: this.tally.statistics };
    } finally {
      context.editGuard = outerGuard;
    }
  }

  /** Whether passes may touch the unit. If not, the result says so. */
  admits(unit: Unit): boolean {
    const reason = this.program.whySkipped?.(unit);
    if (reason !== undefined) this.skipped.set(unit, reason);
    return reason === undefined;
  }

  cost(subject: Root | Unit): Work<number> {
    return costOf(this.program, subject);
  }

  /** Runs `body` under a checkpoint, keeps or reverts that as the verdict says, and says whether a change was kept. */
  *attempt(
    pass: string,
    subject: Root | Unit,
    body: (checkpoint: Checkpoint) => Work<Verdict>,
    { withinPass, spelling = pass }: { readonly withinPass?: true; readonly spelling?: string } = {},
  ): Work<boolean> {
    const { observers = [] } = this.options;
    const unit = this.nameOf(subject);
    // In the middle of a pass the IR need not be valid, so it is not measured.
    const costBefore = !withinPass && this.options.measureCost ? yield* this.cost(subject) : undefined;
    const attempt: Mutable<Attempt<Root | Unit>> = {
      pass,
      spelling,
      subject,
      unit,
      parent: this.current,
      outcome: 'running',
      reason: undefined,
      error: undefined,
      changeCount: 0,
      cost: undefined,
      milliseconds: 0,
    };
    const mark = this.tally.start(attempt);
    for (const observer of observers) observer.started?.(attempt);
    const startTime = performance.now();
    const checkpoint = this.tracker.checkpoint(pass, { pass, unit, withinPass });
    this.current = attempt;
    try {
      const { keep, reason } = yield* body(checkpoint);
      attempt.changeCount = checkpoint.changeCount;
      attempt.reason = reason;
      if (attempt.outcome === 'running')
        attempt.outcome = attempt.changeCount === 0 ? 'unchanged' : keep ? 'kept' : 'reverted';
      const isMeasurable = attempt.outcome === 'kept' || attempt.outcome === 'reverted';
      if (costBefore !== undefined) attempt.cost = [costBefore, isMeasurable ? yield* this.cost(subject) : costBefore];
      attempt.milliseconds = performance.now() - startTime;
      for (const observer of observers) observer.decided?.(attempt, checkpoint.changes);
      if (keep && reason !== undefined) checkpoint.explain(reason);
      if (keep) checkpoint.accept();
    } finally {
      this.current = attempt.parent;
      checkpoint[Symbol.dispose]();
    }
    this.tally.end(attempt, mark);
    for (const observer of observers) observer.settled?.(attempt);
    return attempt.outcome === 'kept';
  }

  /** An attempt that fails, and is rolled back, if `edit` throws, breaks the IR or exceeds the budget. */
  guarded(pass: string, subject: Root | Unit, edit: () => unknown, verifies = true, spelling = pass): Work<boolean> {
    return this.attempt(pass, subject, (checkpoint) => this.guard(checkpoint, subject, edit, verifies), { spelling });
  }

  private *guard(checkpoint: Checkpoint, subject: Root | Unit, edit: () => unknown, verifies: boolean): Work<Verdict> {
    let thrown: { error: unknown } | undefined;
    this.allowance = this.changeBudget;
    try {
      yield* awaited(edit());
    } catch (error) {
      thrown = { error };
    }
    const isOverBudget = this.allowance < 0;
    this.allowance = Infinity;
    if (thrown?.error instanceof PipelineError) throw thrown.error;
    if (isOverBudget) return this.fail(checkpoint, 'over-budget', `it made more than ${this.changeBudget} changes`);
    if (thrown) return this.fail(checkpoint, 'threw', showThrown(thrown.error), thrown.error);
    return verifies ? this.verified(checkpoint, subject, KEEP) : KEEP;
  }

  /** The verdict for the running attempt, unless its changes have broken the IR. */
  verified(checkpoint: Checkpoint, subject: Root | Unit, verdict: Verdict): Verdict {
    const [problem, ...more] = checkpoint.changeCount > 0 ? problemsOf(this.program, subject, checkpoint.changes) : [];
    if (problem === undefined) return verdict;
    const rest = more.length > 0 ? ` (and ${more.length} more)` : '';
    return this.fail(checkpoint, 'invalid', `it left invalid IR: ${problem}${rest}`);
  }

  private fail(checkpoint: Checkpoint, kind: PassFailure['kind'], cause: string, error?: unknown): Verdict {
    const attempt = this.current!;
    attempt.outcome = 'failed';
    attempt.error = error;
    this.failures.push({ pass: attempt.pass, unit: attempt.unit, kind, cause, error, changes: checkpoint.changes });
    return { keep: false, reason: cause };
  }

  private nameOf(subject: Root | Unit): string | undefined {
    return subject === this.program.root ? undefined : (this.program.nameOf?.(subject as Unit) ?? 'a unit');
  }
}
