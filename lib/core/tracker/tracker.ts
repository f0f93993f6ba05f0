/*
 * The tracker subscribes to a context's changes, and appends each edit to a log.
 *
 * A checkpoint is an index into that log. Reverting it commits the inverse of each later entry, last first, and cuts
 * the log there. Accepting the outermost one moves the log into a step of history, where undo and redo play it
 * backward and forward in the same way. An edit outside any checkpoint goes straight into a step.
 *
 * The tracker keeps its place by the same events: each change of a revert, undo or redo moves it by one. So the log
 * agrees with the state wherever a throw cuts in, and the move is finished when the context is next used.
 */
import type { Observable, Subscription } from 'rxjs';
import { checkOptions } from '../options.js';
import type { Change } from '../stream/change.js';
import { Channel } from '../stream/channel.js';
import { assertContext, type Context } from '../stream/context.js';
import { EditError } from '../stream/edit-error.js';
import { isStackOverflow } from '../stream/held-error.js';
import { markLeaf } from '../stream/leaf.js';
import { textDiff } from '../text-diff.js';
import { Checkpoint } from './checkpoint.js';
import { CheckpointStack } from './checkpoint-stack.js';
import { RevertMismatchError, TrackerError } from './errors.js';
import type { TrackerEvent } from './events.js';
import { History, type Move } from './history.js';
import { Merging } from './merging.js';
import { checkTrackerOptions, DEFAULT_HISTORY_LIMIT, type TrackerOptions } from './options.js';
import { lookBack, playAgain } from './playback.js';
import { statusOf, type HistoryStatus } from './status.js';
import { Position, Step, type Span, type StepMetadata } from './step.js';
import { AsyncTransactions, refusePromise, runTransaction, type TransactOptions } from './transaction.js';

/** An undo, a redo or a jump that is under way. */
interface Journey {
  readonly target: Step | Position;
  /** The way that it has come so far. Listeners hear of it at the end. */
  readonly moves: Move[];
}

const TRANSACT_OPTIONS = ['label', 'keepIf', 'metadata'] as const;

/** For `Context.store`: the place where a context's tracker is kept. */
const liveTracker = (): { tracker?: Tracker } => ({});

/** Checkpoints, reverts, undoes and redoes the changes of one context. */
export class Tracker implements Disposable {
  static {
    markLeaf(this);
  }

  /** @internal */
  readonly _stack: CheckpointStack;
  private readonly history: History;
  private readonly merging: Merging;
  private journey: Journey | null = null;
  private readonly events = new Channel<TrackerEvent>();
  private readonly asyncTransactions = new AsyncTransactions();
  private readonly subscription: Subscription;
  private snapshot: (() => string) | undefined;

  /** Checkpoints, accepts, reverts, undos, redos and what history forgets, each after its changes. Subscribers may only read. */
  readonly events$: Observable<TrackerEvent> = this.events.observable;

  /**
   * `canUndo` and `canRedo`: at once, and again whenever one of them changes. It passes over the time inside a checkpoint, unless
   * that is of `transactAsync`. Subscribers may only read.
   */
  readonly status$: Observable<HistoryStatus> = statusOf(this, () => this.asyncTransactions.isRunning);

  /** A context has one live tracker, so a second is refused. Tools use `Tracker.of`. */
  constructor(
    /** The context whose changes it tracks. */
    readonly context: Context,
    options: TrackerOptions = {},
  ) {
    assertContext(context, 'a tracker');
    checkTrackerOptions(options);
    context.assertEditable();
    const live = context.store(liveTracker);
    if (live.tracker) throw new TrackerError('second-tracker', 'this context has a tracker: use Tracker.of(context)');
    this.history = new History(context, DEFAULT_HISTORY_LIMIT);
    this.merging = new Merging(this.history);
    this._stack = new CheckpointStack(context, this.history, (kind, checkpoint) => this.announce(kind, checkpoint));
    this.configure(options);
    this.subscription = context.watch((change) => this.hear(change));
    context.resumeTracker = () => this.resume();
    live.tracker = this;
  }

  /** The context's live tracker, which is made if there is none. The options that are given hold from now on. */
  static of(context: Context, options?: TrackerOptions): Tracker {
    assertContext(context, 'a tracker');
    const tracker = Tracker.find(context);
    if (tracker === undefined) return new Tracker(context, options);
    if (options === undefined) return tracker;
    checkTrackerOptions(options);
    tracker.assertUsable();
    const { historyLimit } = tracker;
    tracker.configure(options);
    if (tracker.historyLimit !== historyLimit) tracker.announceLoss('limit');
    return tracker;
  }

  /** @internal The context's live tracker, if it has one. */
  static find(context: Context): Tracker | undefined {
    return context.store(liveTracker).tracker;
  }

  /** @internal How many changes the open checkpoints hold. */
  get unsettledCount(): number {
    return this._stack.log.changes.length;
  }

  /** @internal */
  get hasJustBegunLooseStep(): boolean {
    return this.history.hasJustBegunGathering;
  }

  /** @internal */
  get isAtEndOfStep(): boolean {
    return !this.history.isInsideStep;
  }

  /** How many steps history holds at most. */
  get historyLimit(): number {
    return this.history.limit;
  }

  /** How many checkpoints are open. */
  get depth(): number {
    this.context.resume();
    return this._stack.open.length;
  }

  /** Opens a checkpoint, in constant time. It may stay open across an `await`. */
  checkpoint(label?: string, metadata?: StepMetadata): Checkpoint {
    this.assertUsable();
    const snapshot = this.snapshot?.();
    this.history.stopGathering();
    const { log, open, holder } = this._stack;
    const { changes, positions } = log;
    const checkpoint = new Checkpoint(this, holder, changes.length, positions.length, open.length, label, metadata);
    checkpoint._snapshot = snapshot;
    open.push(checkpoint);
    try {
      this.announce('checkpoint', checkpoint);
    } catch (error) {
      // The caller will never hold it, so it must not stay open.
      open.pop();
      throw error;
    }
    return checkpoint;
  }

  /** Runs `body` under a checkpoint, and returns its result. Reverts if it throws, or if `keepIf` says no. */
  transact<Result>(body: (checkpoint: Checkpoint) => Result, options: TransactOptions<Result> = {}): Result {
    checkOptions('transact()', options, [...TRANSACT_OPTIONS, 'mergeWithin']);
    if (options.mergeWithin === undefined) return runTransaction(this, body, options);
    return this.merging.run(options, (mark) => runTransaction(this, (checkpoint) => body(mark(checkpoint)), options));
  }

  /** `transact` for a body or predicate that awaits. Calls may nest; calls that overlap otherwise are refused. */
  async transactAsync<Result>(
    body: (checkpoint: Checkpoint) => Result | PromiseLike<Result>,
    options: Omit<TransactOptions<Result, boolean | PromiseLike<boolean>>, 'mergeWithin'> = {},
  ): Promise<Result> {
    checkOptions('transactAsync()', options, TRANSACT_OPTIONS);
    return this.asyncTransactions.run(() => this.checkpoint(options.label, options.metadata), body, options);
  }

  /**
   * Makes the changes of a reverted checkpoint again, with the same objects, as new edits. They fit as long as what they
   * touch is unchanged; otherwise they are refused whole.
   */
  apply(changes: readonly Change[]): void {
    this.assertUsable();
    if (!Array.isArray(changes)) throw new TypeError('apply() takes a list of changes, such as checkpoint.changes');
    this.context.batch(() => playAgain(this.context, changes));
  }

  /**
   * Runs `read` in the state before `changes`, comes back to the present whatever it throws, and returns its result. The
   * changes must be the latest that are in place, such as those of an open checkpoint or of the current step. `read` may
   * not edit or wait, and each call of `stepForward` puts one more change in place. No subscriber hears of any of this.
   */
  lookBack<Result>(changes: readonly Change[], read: (stepForward: () => void) => Result): Result {
    if (!Array.isArray(changes) || typeof read !== 'function') {
      throw new TypeError('lookBack() takes a list of changes, such as checkpoint.changes, and a function');
    }
    this.context.resume();
    this.context.recordRawWrites?.();
    if (!this.areLatest(changes)) {
      throw new EditError('conflict', 'cannot look back: these are not the latest changes that the tracker holds');
    }
    return refusePromise(lookBack(this.context, changes, read), 'lookBack() cannot wait for a promise');
  }

  /** Whether `undo` would take something back. */
  get canUndo(): boolean {
    return this.depth === 0 && this.history.undoTarget !== null;
  }

  /** Whether `redo` would make something again. */
  get canRedo(): boolean {
    return this.depth === 0 && this.history.redoTarget !== null;
  }

  /** Takes back the latest step, and says whether there was one. */
  undo(): boolean {
    return this.travel('undo', () => this.history.undoTarget);
  }

  /** Makes the step that was last undone here again, and says whether there was one. */
  redo(): boolean {
    return this.travel('redo', () => this.history.redoTarget);
  }

  /** Goes to the state after any step, or to a position inside one, in time proportional to the way there. */
  goTo(target: Step | Position): void {
    if (!(target instanceof Step || target instanceof Position))
      throw new TypeError("goTo() takes one of tracker.steps, or one of a step's positions");
    this.travel('go to a step', () => target);
  }

  /** The step that the state is at or in. Going to it later comes back to this state, even if more loose edits follow. */
  get currentStep(): Step {
    this.context.resume();
    this.history.handOutCurrent();
    return this.history.current;
  }

  /** Every step on every branch: first the root, which is the oldest state in reach, then the rest as they were made. */
  get steps(): Step[] {
    this.context.resume();
    this.history.handOutCurrent();
    return [this.history.root, ...this.history.steps];
  }

  /** Forgets every step. The state stays as it is. */
  clearHistory(): void {
    this.assertNoCheckpoint('clear history');
    this.history.stopGathering();
    this.history.clear();
    this.announceLoss('clear');
  }

  /** @internal The next edit outside a checkpoint starts a new step. */
  endLooseStep(): void {
    this.context.assertEditable();
    this.context.recordRawWrites?.();
    this.history.stopGathering();
  }

  /** @internal Gives the innermost checkpoint the positions of a step that is being read, and says whether it joins the one before. */
  shape(checkpoint: Checkpoint, { spans, merges }: { spans: readonly Span[]; merges: boolean }): void {
    const base = checkpoint._start;
    for (const { label, metadata, start, end } of spans)
      this._stack.log.positions.push(new Position(label, metadata, base + start, base + end));
    checkpoint.isMerged = merges;
  }

  /** @internal It throws unless the step lies between the root and the present. */
  stepsSince(step: Step): { step: Step; changes: Change[] }[] {
    this.assertNoCheckpoint('undo a step');
    this.history.stopGathering();
    const steps = this.history.since(step);
    if (steps === undefined)
      throw new TrackerError('unknown-step', 'that step is not in place: it was undone, was dropped, or is the root');
    return steps;
  }

  /** Reverts open checkpoints, forgets history and unsubscribes. The context can then have another tracker. */
  dispose(): void {
    if (this.subscription.closed) return;
    this.context.assertEditable();
    try {
      this._stack.open[0]?.revert();
    } finally {
      this.clearHistory();
      this.subscription.unsubscribe();
      this.context.resumeTracker = null;
      this.context.store(liveTracker).tracker = undefined;
    }
  }

  /** The same as `dispose`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  _accept(checkpoint: Checkpoint): void {
    this.assertOpen(checkpoint);
    this.context.recordRawWrites?.();
    this._stack.accept(checkpoint);
  }

  /** @internal */
  _revert(checkpoint: Checkpoint): void {
    // Trying again after a revert was cut short is no mistake.
    if (this._stack.reverting === checkpoint) return this.context.assertEditable();
    this.assertOpen(checkpoint);
    this.seeThrough(() => {
      this.recordBeforeRevert();
      this._stack.startRevert(checkpoint);
      this._stack.finishRevert();
      if (checkpoint._snapshot !== undefined) this.checkRevert(checkpoint.label, checkpoint._snapshot);
    });
  }

  private announceLoss(kind: 'clear' | 'limit'): void {
    if (this.events.isHeard)
      this.context.batch(() => this.context.deliver(this.events, { kind, step: this.history.root }));
  }

  private configure({ historyLimit, checkReverts }: TrackerOptions): void {
    if (historyLimit !== undefined) this.history.setLimit(historyLimit);
    if (checkReverts !== undefined) this.snapshot = () => this.context.withoutCaches(checkReverts);
  }

  /** A revert is what follows a failure, so an error in recording a capture's writes waits until it is done. */
  private recordBeforeRevert(): void {
    try {
      this.context.recordRawWrites?.();
    } catch (error) {
      if (isStackOverflow(error)) throw error;
      this.context.hold(error);
    }
  }

  /** Logs an edit. Any other change is the tracker's own doing, and moves its place by one. */
  private hear(change: Change): void {
    if (!this.context.isObserved) return;
    const { origin } = change;
    const stack = this._stack;
    if (origin === 'revert') stack.followRevert();
    else if (origin !== 'edit') this.history.follow(origin);
    else if (stack.open.length > 0) stack.log.changes.push(change);
    else this.history.gather(change);
  }

  private checkRevert(label: string | undefined, expected: string): void {
    const actual = this.snapshot!();
    if (actual !== expected) throw new RevertMismatchError(label, textDiff(expected, actual));
  }

  /** Goes to a target in history, and says whether there was one. It is looked for only once loose edits are closed. */
  private travel(action: string, findTarget: () => Step | Position | null): boolean {
    this.assertNoCheckpoint(action);
    this.history.stopGathering();
    const target = findTarget();
    if (target === null) return false;
    this.history.assertReachable(target);
    this.seeThrough(() => {
      this.journey = { target, moves: [] };
      this.finishJourney(this.journey);
    });
    return true;
  }

  private finishJourney({ target, moves }: Journey): void {
    this.history.goTo(target, moves);
    this.context.writer.runDeferred();
    this.journey = null;
    for (const move of moves) this.context.deliver(this.events, move);
  }

  /** Runs a revert or a journey. If a throw cuts it short, it is finished at once or, with no room for that, later. */
  private seeThrough(work: () => void): void {
    try {
      this.context.batch(work);
    } catch (error) {
      this.context.writer.isInterrupted = true;
      this.context.resume();
      throw error;
    }
  }

  /** Finishes the revert or journey that was cut short, and reverts what has been abandoned. Says whether there was any. */
  private resume(): boolean {
    const stack = this._stack;
    const wasMoving = this.journey !== null || stack.reverting !== null;
    if (this.journey !== null) this.finishJourney(this.journey);
    if (stack.reverting !== null) stack.finishRevert();
    const abandoned = stack.open.find((checkpoint) => checkpoint._isAbandoned);
    if (abandoned === undefined) return wasMoving;
    this.recordBeforeRevert();
    stack.startRevert(abandoned);
    stack.finishRevert();
    return true;
  }

  /** Whether the present state is the one just after these changes. */
  private areLatest(changes: readonly Change[]): boolean {
    if (this._stack.reverting !== null || !this.context.isObserved) return false;
    const held = this.latestFirst();
    for (const change of changes.toReversed()) {
      const { done, value } = held.next();
      if (done || value !== change) return false;
    }
    return true;
  }

  /** @internal The changes that are in place and that the tracker holds, latest first. */
  *latestFirst(): Generator<Change> {
    yield* this._stack.latestFirst();
    yield* this.history.latestFirst();
  }

  private announce(kind: 'checkpoint' | 'accept' | 'revert', checkpoint: Checkpoint): void {
    if (this.events.isHeard) this.context.deliver(this.events, { kind, checkpoint });
  }

  private assertUsable(): void {
    this.context.assertEditable();
    if (this.subscription.closed) throw new TrackerError('disposed', 'this tracker has been disposed');
    this.context.recordRawWrites?.();
  }

  private assertOpen(checkpoint: Checkpoint): void {
    this.context.assertEditable();
    if (checkpoint._state !== 'open')
      throw new TrackerError('settled', `this checkpoint is already ${checkpoint._state}`);
  }

  private assertNoCheckpoint(action: string): void {
    this.assertUsable();
    if (this._stack.open.length > 0) {
      throw new TrackerError(
        'checkpoint-open',
        `cannot ${action} while a checkpoint is open: accept or revert it first`,
      );
    }
  }
}
