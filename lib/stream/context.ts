/// <reference lib="esnext.disposable" preserve="true" />
import type { Observable, Subscription } from 'rxjs';
import type { Change } from './change.js';
import { Channel } from './channel.js';
import { EditError } from './edit-error.js';
import { markLeaf } from './leaf.js';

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

  private readonly before = new Channel<Change>();
  private readonly after = new Channel<Change>();
  private readonly stores = new Map<unknown, unknown>();
  private locked = false;
  private openEdits = 0;
  private held: { error: unknown } | null = null;
  private lastId = 0;
  /** @internal Set while changes are applied that nobody may observe. */
  silent = false;

  /** Each change, just after it is made. Subscribers may read the state, and may not edit it. */
  readonly changes$: Observable<Change> = this.after.observable;

  /** Each change, just before it is made. It costs nothing while nobody listens. */
  readonly before$: Observable<Change> = this.before.observable;

  /**
   * Calls `hook` for each change of one kind. If it throws, the edit still completes and everyone else still hears of
   * it; the first such error is then thrown to whoever made the edit.
   */
  on<Kind extends Change['kind']>(
    kind: Kind,
    hook: (change: Extract<Change, { kind: Kind }>) => void,
    options: { readonly before?: boolean } = {},
  ): Subscription {
    if (typeof hook !== 'function') throw new TypeError('on() needs a kind of change and a function');
    return (options.before ? this.before : this.after)
      .hook((change) => {
        if (change.kind === kind) hook(change as Extract<Change, { kind: Kind }>);
      })
      .subscribe();
  }

  /** @internal Hears of every change ahead of all subscribers, so that none of them can read a stale cache. */
  watch(hook: (change: Change) => void): Subscription {
    return this.after.hook(hook, true).subscribe();
  }

  /** Untracked storage, such as an interning table. `create` is the key, and runs once for each context. */
  store<T>(create: (context: Context) => T): T {
    let value = this.stores.get(create) as T | undefined;
    if (value === undefined) this.stores.set(create, (value = create(this)));
    return value;
  }

  /** Runs several edits as one, so that a hook's error is thrown only after the last. It rolls nothing back. */
  batch<T>(edits: () => T): T {
    this.assertEditable();
    this.openEdits++;
    let result: T;
    try {
      result = edits();
    } catch (error) {
      if (--this.openEdits === 0) this.held = null;
      throw error;
    }
    this.openEdits--;
    this.release();
    return result;
  }

  /** @internal The one way that state changes. */
  commit(change: Change): void {
    this.assertEditable();
    if (this.silent) return change.apply();
    if (this.before.isHeard) this.deliver(this.before, change);
    change.apply();
    this.deliver(this.after, change);
    this.release();
  }

  /** @internal */
  deliver<Event>(channel: Channel<Event>, event: Event): void {
    this.locked = true;
    channel.send(event, this);
    this.locked = false;
  }

  /** @internal Keeps the first error until the outermost edit has finished. */
  hold(error: unknown): void {
    this.held ??= { error };
  }

  /** @internal */
  assertEditable(): void {
    if (this.locked) {
      throw new EditError(
        'during-delivery',
        'cannot edit or move the tracker from a listener or a predicate: note what to do, and do it afterwards',
      );
    }
  }

  /** @internal Runs a user's callback in the middle of an edit, where it may only read. */
  reading<T>(callback: () => T): T {
    const { locked } = this;
    this.locked = true;
    try {
      return callback();
    } finally {
      this.locked = locked;
    }
  }

  /** @internal For building state that nobody has seen yet, and for rehearsals that end where they began. */
  silently<T>(work: () => T): T {
    const { silent, locked } = this;
    this.silent = true;
    this.locked = false;
    try {
      return work();
    } finally {
      this.silent = silent;
      this.locked = locked;
    }
  }

  /** @internal Ids are never reused, and never affect output or order. */
  nextId(): number {
    return ++this.lastId;
  }

  private release(): void {
    if (this.held === null || this.openEdits > 0) return;
    const { error } = this.held;
    this.held = null;
    throw error;
  }
}

/** @internal A module in place of its context is an easy mistake. */
export function assertContext(context: Context, taker: string): void {
  if (!(context instanceof Context)) throw new TypeError(`${taker} needs a Context, such as module.context`);
}
