/*
 * The tracker subscribes to a context's changes, and appends each edit to a log.
 *
 * A checkpoint is an index into that log. Reverting it commits the inverse of each later entry, last first, and cuts
 * the log there. Accepting the outermost one moves the log into a step of history, where undo and redo play it
 * backward and forward in the same way.
 */
import type { Observable, Subscription } from 'rxjs';
import type { Change } from '../stream/change.js';
import { Channel } from '../stream/channel.js';
import { assertContext, type Context } from '../stream/context.js';
import { textDiff } from '../stream/text-diff.js';
import { markLeaf } from '../stream/leaf.js';
import { Checkpoint } from './checkpoint.js';
import { RevertMismatchError, TrackerError } from './errors.js';
import { StepTree } from './history.js';
import { playAgain, playBackward, playForward } from './playback.js';
import { Position, Step, type StepMetadata } from './step.js';
import { AsyncTransactions, runTransaction, type TransactOptions } from './transaction.js';

/** Options of a `Tracker`. */
export interface TrackerOptions {
  /** How many steps history holds, over all branches: 100 by default. 0 holds nothing outside a checkpoint. */
  readonly historyLimit?: number;
  /** Takes a snapshot at each checkpoint, such as `() => print(module)`. A revert that does not restore it throws. */
  readonly checkReverts?: () => string;
}

/** What the tracker has just done. A jump through history is an undo or a redo for each step on its way. */
export type TrackerEvent =
  | { readonly kind: 'checkpoint' | 'accept' | 'revert'; readonly checkpoint: Checkpoint }
  | { readonly kind: 'undo' | 'redo'; readonly step: Step };

const liveTracker = (): { tracker?: Tracker } => ({});

/** Checkpoints, reverts, undoes and redoes the changes of one context. */
export class Tracker implements Disposable {
  static {
    markLeaf(this);
  }

  /** @internal The edits under the open checkpoints or, with none open, those since the last step. */
  _log: Change[] = [];
  private readonly open: Checkpoint[] = [];
  private readonly tree: StepTree;
  private readonly events = new Channel<TrackerEvent>();
  private readonly asyncTransactions = new AsyncTransactions();
  private readonly subscription: Subscription;
  private readonly snapshot: (() => string) | undefined;

  /** Checkpoints, accepts, reverts, undos and redos, each after its changes. Subscribers may only read. */
  readonly events$: Observable<TrackerEvent> = this.events.observable;

  /** A context has one live tracker, so a second is refused. Tools use `Tracker.of`. */
  constructor(
    readonly context: Context,
    { historyLimit = 100, checkReverts }: TrackerOptions = {},
  ) {
    assertContext(context, 'a tracker');
    if (!(historyLimit >= 0 && (Number.isInteger(historyLimit) || historyLimit === Infinity))) {
      throw new RangeError(`historyLimit must be a whole number from 0 up, or Infinity, not ${historyLimit}`);
    }
    if (checkReverts !== undefined && typeof checkReverts !== 'function') {
      throw new TypeError('checkReverts must be a function that takes a snapshot, such as () => print(module)');
    }
    context.assertEditable();
    const live = context.store(liveTracker);
    if (live.tracker) throw new TrackerError('second-tracker', 'this context has a tracker: use Tracker.of(context)');
    live.tracker = this;
    this.tree = new StepTree(historyLimit);
    this.snapshot = checkReverts;
    this.subscription = context.changes$.subscribe((change) => {
      if (change.origin === 'edit' && (this.open.length > 0 || historyLimit > 0)) this._log.push(change);
    });
  }

  /** The context's live tracker, made with `options` if there is none. */
  static of(context: Context, options?: TrackerOptions): Tracker {
    assertContext(context, 'a tracker');
    return context.store(liveTracker).tracker ?? new Tracker(context, options);
  }

  get historyLimit(): number {
    return this.tree.limit;
  }

  /** How many checkpoints are open. */
  get depth(): number {
    return this.open.length;
  }

  /** Opens a checkpoint, in constant time. It may stay open across an `await`. */
  checkpoint(label?: string, metadata?: StepMetadata): Checkpoint {
    this.assertUsable();
    const snapshot = this.snapshot?.();
    this.closeLooseEdits();
    const checkpoint = new Checkpoint(this, this._log.length, this.open.length, label, metadata);
    checkpoint._snapshot = snapshot;
    this.open.push(checkpoint);
    this.announce('checkpoint', checkpoint);
    return checkpoint;
  }

  /** Runs `body` under a checkpoint, and returns its result. Reverts if it throws, or if `keepIf` says no. */
  transact<Result>(body: (checkpoint: Checkpoint) => Result, options: TransactOptions<Result> = {}): Result {
    assertTransactOptions(options);
    return runTransaction(this.checkpoint(options.label, options.metadata), body, options);
  }

  /** `transact` for a body or predicate that awaits. Calls may nest; calls that overlap otherwise are refused. */
  async transactAsync<Result>(
    body: (checkpoint: Checkpoint) => Result | PromiseLike<Result>,
    options: TransactOptions<Result, boolean | PromiseLike<boolean>> = {},
  ): Promise<Result> {
    assertTransactOptions(options);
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

  get canUndo(): boolean {
    return this.open.length === 0 && (this._log.length > 0 || this.tree.undoTarget !== null);
  }

  get canRedo(): boolean {
    return this.open.length === 0 && this._log.length === 0 && this.tree.redoTarget !== null;
  }

  /** Takes back the latest step, and says whether there was one. */
  undo(): boolean {
    return this.travel('undo', () => this.tree.undoTarget);
  }

  /** Makes the step that was last undone here again, and says whether there was one. */
  redo(): boolean {
    return this.travel('redo', () => this.tree.redoTarget);
  }

  /** Goes to the state after any step, or to a position inside one, in time proportional to the way there. */
  goTo(target: Step | Position): void {
    if (!(target instanceof Step || target instanceof Position))
      throw new TypeError("goTo() takes one of tracker.steps, or one of a step's positions");
    this.travel('go to a step', () => target);
  }

  /** The step that the state is at or in. Reading it makes a step of the edits that no checkpoint holds. */
  get currentStep(): Step {
    this.closeLooseEdits();
    return this.tree.current;
  }

  /** Every step on every branch: first the root, which is the oldest state in reach, then the rest as they were made. */
  get steps(): Step[] {
    this.closeLooseEdits();
    return [this.tree.root, ...this.tree.steps];
  }

  /** Forgets every step. The state stays as it is. */
  clearHistory(): void {
    this.assertNoCheckpoint('clear history');
    this.closeLooseEdits();
    this.tree.clear();
  }

  /** Reverts open checkpoints, forgets history and unsubscribes. The context can then have another tracker. */
  dispose(): void {
    if (this.subscription.closed) return;
    this.context.assertEditable();
    try {
      this.open[0]?.revert();
    } finally {
      this.clearHistory();
      this.subscription.unsubscribe();
      this.context.store(liveTracker).tracker = undefined;
    }
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  _accept(checkpoint: Checkpoint): void {
    this.assertOpen(checkpoint);
    while (checkpoint._state === 'open') {
      const innermost = this.open.pop()!;
      const { label, metadata, _start: start, _positions: positions } = innermost;
      const end = this._log.length;
      innermost._state = 'accepted';
      innermost._isOvertaken = innermost !== checkpoint;
      innermost._changes = innermost.depth === 0 ? this.cutLog(0) : this._log.slice(start);
      if (end > start && innermost.depth === 0) {
        this.tree.add(innermost._changes, positions ?? [], label, metadata);
      } else if (end > start) {
        const outer = (this.open.at(-1)!._positions ??= []);
        for (const position of positions ?? []) outer.push(position);
        if (label !== undefined) outer.push(new Position(label, metadata, start, end));
      }
      this.announce('accept', innermost);
    }
  }

  /** @internal */
  _revert(checkpoint: Checkpoint): void {
    this.assertOpen(checkpoint);
    this.context.batch(() => {
      const changes = this.cutLog(checkpoint._start);
      for (let depth = checkpoint.depth; depth < this.open.length; depth++) {
        const each = this.open[depth];
        each._state = 'reverted';
        each._isOvertaken = each !== checkpoint;
        each._changes = each === checkpoint ? changes : changes.slice(each._start - checkpoint._start);
        each._positions = null;
      }
      playBackward(this.context, changes, 'revert');
      while (this.open.length > checkpoint.depth) this.announce('revert', this.open.pop()!);
      if (checkpoint._snapshot !== undefined) this.checkRevert(checkpoint.label, checkpoint._snapshot);
    });
  }

  private checkRevert(label: string | undefined, expected: string): void {
    const actual = this.snapshot!();
    if (actual !== expected) throw new RevertMismatchError(label, textDiff(expected, actual));
  }

  private travel(action: string, findTarget: () => Step | Position | null): boolean {
    this.assertNoCheckpoint(action);
    this.closeLooseEdits();
    const target = findTarget();
    if (target === null) return false;
    const { context } = this;
    context.batch(() => {
      const events: TrackerEvent[] = [];
      this.tree.goTo(target, (step, from, to) => {
        if (to < from) playBackward(context, step._changes, 'undo', to, from);
        else playForward(context, step._changes, from, to);
        events.push({ kind: to < from ? 'undo' : 'redo', step });
      });
      for (const event of events) context.deliver(this.events, event);
    });
    return true;
  }

  private closeLooseEdits(): void {
    if (this.open.length === 0 && this._log.length > 0) this.tree.add(this.cutLog(0), []);
  }

  /** Removes the end of the log, and returns it. */
  private cutLog(start: number): Change[] {
    const log = this._log;
    if (start > 0) return log.splice(start);
    this._log = [];
    return log;
  }

  private announce(kind: 'checkpoint' | 'accept' | 'revert', checkpoint: Checkpoint): void {
    if (this.events.isHeard) this.context.deliver(this.events, { kind, checkpoint });
  }

  private assertUsable(): void {
    this.context.assertEditable();
    if (this.subscription.closed) throw new TrackerError('disposed', 'this tracker has been disposed');
  }

  private assertOpen(checkpoint: Checkpoint): void {
    this.context.assertEditable();
    if (checkpoint._state !== 'open')
      throw new TrackerError('settled', `this checkpoint is already ${checkpoint._state}`);
  }

  private assertNoCheckpoint(action: string): void {
    this.assertUsable();
    if (this.open.length > 0) {
      throw new TrackerError(
        'checkpoint-open',
        `cannot ${action} while a checkpoint is open: accept or revert it first`,
      );
    }
  }
}

/** A predicate passed in place of the options would be ignored, and its edits kept. */
function assertTransactOptions(options: unknown): void {
  if (typeof options !== 'object')
    throw new TypeError('the second argument must be options, such as { label, keepIf }');
}
