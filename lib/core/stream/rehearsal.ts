import type { Change } from './change.js';

/**
 * @internal Changes that are made for a moment and then taken back. Caches follow them, so that every answer is true of
 * the state at hand, but no subscriber hears of them and no log holds them. `Context.rehearse` makes one.
 */
export class Rehearsal {
  /** Set once its owner is done with it. All that is left then is to take its changes back. */
  isOver = false;
  /** Its changes that are in place, oldest first. */
  private readonly made: Change[] = [];
  /** Whether the change that is being written takes back the last of `made`. */
  private isTakingBack = false;

  constructor(
    /** The rehearsal that this one runs inside, if any. */
    readonly outer: Rehearsal | null,
    private readonly write: (change: Change) => void,
  ) {}

  /** How many of its changes are in place. */
  get size(): number {
    return this.made.length;
  }

  /** Makes a change, which will be taken back when the rehearsal is over. */
  make(change: Change): void {
    this.isTakingBack = false;
    this.write(change);
  }

  /** Takes back the latest of its changes. */
  takeBackOne(): void {
    const inverse = this.made[this.made.length - 1].inverse('revert');
    this.isTakingBack = true;
    this.write(inverse);
  }

  /** The writer calls this once for each change that it has written, so `made` always agrees with the state. */
  note(change: Change): void {
    if (this.isTakingBack) this.made.pop();
    else this.made.push(change);
  }
}
