/// <reference lib="esnext.disposable" preserve="true" />
import type { Observable, Subscription } from 'rxjs';
import { checkOptions } from '../options.js';
import type { Change } from './change.js';
import { Channel } from './channel.js';
import { EditError } from './edit-error.js';
import { HeldError } from './held-error.js';
import { markLeaf } from './leaf.js';
import { Rehearsal } from './rehearsal.js';
import { Writer, type Watcher } from './writer.js';

/**
 * Owns a body of tracked state and the stream of its changes. Two contexts never meet.
 *
 * State changes in one way only: an edit checks its arguments and builds a record, and `commit` announces the record
 * on `before$`, applies it and emits it on `changes$`. Revert, undo, redo and replay commit records too.
 */
export class Context {
  static {
    markLeaf(this);
  }

  /** @internal */
  readonly writer = new Writer();
  /** @internal The tracker's part of `resume`. It says whether it had anything to finish. */
  resumeTracker: (() => boolean) | null = null;
  /** @internal Called before each new edit, which it may refuse by throwing. A pipeline's budget works this way. */
  editGuard: (() => void) | null = null;
  /** @internal Set during a capture. The tracker calls it before it marks a place in its log, or moves the state. */
  recordRawWrites: (() => void) | null = null;
  private readonly before = new Channel<Change>();
  private readonly stores = new Map<unknown, unknown>();
  /** While a batch is open, an error from a hook is held, and not thrown at the end of each change. */
  private openBatches = 0;
  /** Set inside `silently`. */
  private isSilent = false;
  /** Set inside `withoutCaches`. */
  private isInDoubt = false;
  private lastId = 0;

  /** Each change, just after it is made. Subscribers may read the state, and may not edit it. */
  readonly changes$: Observable<Change> = this.writer.subscribers.observable;

  /** Each change, just before it is made. It costs nothing while nobody listens. */
  readonly before$: Observable<Change> = this.before.observable;

  /**
   * Calls `hook` for each change of one kind. If it throws, the edit still completes and everyone else still hears of
   * it; the first such error is then thrown to whoever made the edit. With `before`, the hook is called just before the
   * change is made. Unsubscribe from the result to stop.
   */
  on<Kind extends Change['kind']>(
    kind: Kind,
    hook: (change: Extract<Change, { kind: Kind }>) => void,
    options: {
      /** Calls the hook just before each change is made, in place of just after. */
      readonly before?: boolean;
    } = {},
  ): Subscription {
    if (typeof hook !== 'function') throw new TypeError('on() needs a kind of change and a function');
    checkOptions('on()', options, ['before']);
    const channel = options.before ? this.before : this.writer.subscribers;
    const hear = (change: Change): void => {
      if (change.kind === kind) hook(change as Extract<Change, { kind: Kind }>);
    };
    return channel.hook(hear).subscribe();
  }

  /**
   * What `create` made for this context; the first call runs it. This is for state that a revert must leave alone, such
   * as an interning table. The function itself is the key, so pass the same one each time.
   */
  store<T>(create: (context: Context) => T): T {
    let value = this.stores.get(create) as T | undefined;
    if (value === undefined) {
      value = create(this);
      this.stores.set(create, value);
    }
    return value;
  }

  /** Runs several edits as one, so that a hook's error is thrown only after the last. It rolls nothing back. */
  batch<T>(edits: () => T): T {
    this.assertEditable();
    const isOutermost = this.openBatches === 0;
    if (isOutermost) this.writer.held.clear();
    let result: T;
    this.openBatches++;
    try {
      result = edits();
    } finally {
      this.openBatches--;
    }
    if (isOutermost) this.writer.held.release();
    return result;
  }

  /** @internal The one way that state changes: announces the record, applies it and emits it. */
  commit(record: Change): void {
    const { writer } = this;
    const isReady = !writer.isLocked && !writer.isInterrupted;
    const change = isReady ? record : this.admit(record);
    if (this.isSilent) return change.apply();
    if (this.editGuard !== null && change.origin === 'edit') this.editGuard();

    // Outside a batch, a change is a batch of one. An error that is still held belongs to an edit that has ended.
    const isOutermost = this.openBatches === 0;
    if (isOutermost) writer.held.clear();
    if (this.before.isHeard) this.deliver(this.before, change);
    writer.write(change);
    if (isOutermost) writer.held.release();
  }

  /**
   * @internal For caches and logs. The watcher hears of every change ahead of all subscribers, so none of them can read a
   * stale answer, and it misses none, even when the stack runs out. It hears of rehearsals too.
   */
  watch(watcher: Watcher): Subscription {
    this.resume();
    return this.writer.watch(watcher);
  }

  /** @internal As `store`, for what follows the stream. That has heard of every change by the time that this returns. */
  follower<T>(create: (context: Context) => T): T {
    this.resume();
    return this.store(create);
  }

  /** @internal Whether the changes being made are real: they neither build new state nor belong to a rehearsal. */
  get isObserved(): boolean {
    return !this.isSilent && this.writer.rehearsal === null;
  }

  /** @internal Whether an answer may be taken from a cache that follows the stream, and put into one. */
  get trustsCaches(): boolean {
    return this.isObserved && !this.isInDoubt;
  }

  /** @internal For a check that looks for writes which made no event. No cache would have heard of those. */
  withoutCaches<T>(read: () => T): T {
    const { isInDoubt } = this;
    this.isInDoubt = true;
    try {
      return read();
    } finally {
      this.isInDoubt = isInDoubt;
    }
  }

  /** @internal Sends an event to listeners, who may only read. */
  deliver<Event>(channel: Channel<Event>, event: Event): void {
    const { writer } = this;
    writer.isLocked = true;
    try {
      channel.send(event, writer.held);
    } finally {
      writer.isLocked = false;
    }
  }

  /** @internal Keeps the first error until the outermost edit has finished. */
  hold(error: unknown): void {
    this.writer.held.keep(error);
  }

  /**
   * @internal Lets a record put off work that many records share, such as restoring the order of a Map. The task runs
   * when the revert, undo, redo or rehearsal has made its last change, and again if it is cut short.
   */
  defer(task: () => void): void {
    this.writer.defer(task);
  }

  /** @internal Refuses a listener or a predicate. For anyone else, it first finishes what a throw has cut short. */
  assertEditable(): void {
    if (this.writer.isLocked) {
      throw new EditError(
        'during-delivery',
        'cannot edit or move the tracker from a listener or a predicate: note what to do, and do it afterwards',
      );
    }
    this.resume();
  }

  /** @internal Runs a user's callback in the middle of an edit, where it may only read. */
  reading<T>(callback: () => T): T {
    const { writer } = this;
    const { isLocked } = writer;
    writer.isLocked = true;
    try {
      return callback();
    } finally {
      writer.isLocked = isLocked;
    }
  }

  /** @internal For building state that nobody has seen yet. No listener hears of it, and a listener may do it. */
  silently<T>(work: () => T): T {
    this.resume();
    const { isSilent, writer } = this;
    const { isLocked } = writer;
    this.isSilent = true;
    writer.isLocked = false;
    this.openBatches++;
    try {
      return work();
    } finally {
      this.openBatches--;
      writer.isLocked = isLocked;
      this.isSilent = isSilent;
    }
  }

  /** @internal Runs `work`, which may change state through the rehearsal alone, and then takes all of that back. */
  rehearse<T>(work: (rehearsal: Rehearsal) => T): T {
    this.resume();
    const { writer } = this;
    const { isInterrupted, held: outerHeld } = writer;
    const held = new HeldError();
    const rehearsal = new Rehearsal(writer.rehearsal, (change) => writer.write(change));
    let result: T;
    writer.rehearsal = rehearsal;
    writer.held = held;
    try {
      result = this.reading(() => work(rehearsal));
    } finally {
      // Taking it back can be cut short too. The writer counts as interrupted meanwhile, so `resume` would finish that.
      rehearsal.isOver = true;
      writer.isInterrupted = true;
      writer.held = outerHeld;
      writer.finish();
      writer.isInterrupted = isInterrupted;
    }
    held.release();
    return result;
  }

  /**
   * @internal Finishes the change, revert, undo or redo that a throw has cut short, and says whether there was one. Edits,
   * the tracker and caches come through here first, and so does whatever reads a whole module.
   */
  resume(): boolean {
    const { writer } = this;
    if (!writer.isInterrupted || writer.isLocked || this.isSilent) return false;
    // Whoever made that edit has had an error already, so what hooks throw now goes to nobody.
    const { held } = writer;
    writer.held = new HeldError();
    writer.isInterrupted = false;
    this.openBatches++;
    try {
      const hadWrites = writer.finish();
      const hadMoves = this.resumeTracker?.() ?? false;
      return hadWrites || hadMoves;
    } catch (error) {
      writer.isInterrupted = true;
      throw error;
    } finally {
      this.openBatches--;
      writer.held = held;
    }
  }

  /** @internal Ids are never reused, and never affect output or order. */
  nextId(): number {
    return ++this.lastId;
  }

  /**
   * Prepares a commit when the writer is not ready for one. It refuses a listener's edit, finishes what a throw has cut
   * short, and returns the record to make in the state that results.
   */
  private admit(change: Change): Change {
    if (this.writer.isLocked) this.assertEditable();
    if (change.origin !== 'edit') {
      // This is part of a revert, an undo or a redo, so the tracker is at work already. Only the writer can be behind.
      this.writer.finish();
      return change;
    }
    if (!this.resume()) return change;
    // The record was built for the state before that work was finished.
    const rebuilt = change.again();
    if (rebuilt !== null) return rebuilt;
    throw new EditError('conflict', 'cannot make the edit: it touches what an interrupted edit has since changed');
  }
}

/** @internal Refuses anything but a context. Passing a module in its place is an easy mistake. */
export function assertContext(context: Context, taker: string): void {
  if (!(context instanceof Context)) throw new TypeError(`${taker} needs a Context, such as module.context`);
}
