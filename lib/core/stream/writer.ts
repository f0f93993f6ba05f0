/*
 * Making a change has stages: the record writes the state, each watcher hears of it, and then the subscribers do.
 *
 * The stack can run out at any call, and then there is no room to finish the change, or to take it back. So the writer
 * only notes how far it got, by plain assignments, which cannot fail. Whoever next uses the context has more room, and
 * the writer goes on from that stage.
 */
import { Subscription } from 'rxjs/internal/Subscription';
import type { Change } from './change.js';
import { Channel } from './channel.js';
import { HeldError, isStackOverflow } from './held-error.js';
import type { Rehearsal } from './rehearsal.js';

/** @internal Hears of each change ahead of all subscribers. If it throws, it is called again with the same change. */
export type Watcher = (change: Change) => void;

/** In stage 0 the record writes the state. In stage n, the nth watcher hears of it. */
const APPLY = 0;

/** @internal Sees each change of one context through its stages. */
export class Writer {
  readonly subscribers = new Channel<Change>();
  /** The first error that a hook has thrown during the present edit. */
  held = new HeldError();
  /** Set while listeners and other callbacks run, which may only read. */
  isLocked = false;
  /** Set when a throw has left work unfinished, here or in the tracker. */
  isInterrupted = false;
  /** The innermost rehearsal. While there is one, it hears of changes in place of the subscribers. */
  rehearsal: Rehearsal | null = null;
  private watchers: readonly Watcher[] = [];
  /** The change that a throw has cut short, and the stage that it has to go on from. */
  private unfinished: Change | null = null;
  private unfinishedStage = APPLY;
  private readonly deferred: (() => void)[] = [];

  /** Adds a watcher, which hears of each change after those that were added before it. */
  watch(watcher: Watcher): Subscription {
    const subscription = new Subscription(() => {
      this.watchers = this.watchers.filter((other) => other !== watcher);
    });
    this.watchers = [...this.watchers, watcher];
    return subscription;
  }

  /** Makes the change. If this throws, the change has either been refused whole, or will be made by `finish`. */
  write(change: Change): void {
    try {
      this.runStages(change, APPLY);
    } catch (error) {
      const isRefused = this.unfinished === null;
      if (isRefused) throw error;
      // There may be room to go on at once. If not, this throws too, and the change stays unfinished.
      this.finishChange();
      this.held.keep(error);
    }
  }

  /** Finishes a change that a throw cut short, and takes back rehearsals that are over. Says whether there were any. */
  finish(): boolean {
    const hasWork = this.unfinished !== null || this.rehearsal?.isOver === true;
    this.finishChange();
    while (this.rehearsal?.isOver) {
      while (this.rehearsal.size > 0) this.rehearsal.takeBackOne();
      this.runDeferred();
      this.rehearsal = this.rehearsal.outer;
    }
    return hasWork;
  }

  /** Keeps a task for `runDeferred`. */
  defer(task: () => void): void {
    this.deferred.push(task);
  }

  /** Runs the tasks that records have put off, latest first. */
  runDeferred(): void {
    const { deferred } = this;
    while (deferred.length > 0) {
      // A task leaves the list only once it has run, so that one which is cut short runs again.
      deferred[deferred.length - 1]();
      deferred.pop();
    }
  }

  /** Runs the stages from `firstStage` on. If one throws, it is noted as unfinished and the error is passed on. */
  private runStages(change: Change, firstStage: number): void {
    const { watchers, isLocked } = this;
    let stage = firstStage;
    this.isLocked = true;
    try {
      if (stage === APPLY) {
        change.apply();
        stage++;
      }
      for (; stage <= watchers.length; stage++) watchers[stage - 1](change);
      if (this.rehearsal !== null) this.rehearsal.note(change);
      else this.subscribers.send(change, this.held);
    } catch (error) {
      const isRefused = stage === APPLY && change.origin === 'edit' && change.isAtomic === true;
      if (!isRefused) {
        this.unfinished = change;
        this.unfinishedStage = stage;
        this.isInterrupted = true;
      }
      throw error;
    } finally {
      this.isLocked = isLocked;
    }
  }

  /** Tries the unfinished change until it is through. It throws if the stack is still full, or if it refuses the edit. */
  private finishChange(): void {
    while (this.unfinished !== null) {
      const { unfinished: change, unfinishedStage: stage } = this;
      try {
        this.runStages(change, stage);
        this.unfinished = null;
      } catch (error) {
        if (isStackOverflow(error)) throw error;
        const hasFailedTwice = this.unfinishedStage === stage;
        if (hasFailedTwice) this.giveUpStage(change, error);
        else this.held.keep(error);
      }
    }
  }

  /**
   * A stage that fails twice, with room on the stack, will not get better: a tracked object has been frozen, say. An edit
   * that cannot be written is refused. All else goes on, and reports the error when it is done.
   */
  private giveUpStage(change: Change, error: unknown): void {
    if (this.unfinishedStage === APPLY && change.origin === 'edit') {
      this.unfinished = null;
      throw error;
    }
    this.held.keep(error);
    this.unfinishedStage++;
  }
}
