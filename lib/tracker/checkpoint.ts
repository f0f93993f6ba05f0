import type { Change } from '../stream/change.js';
import { markLeaf } from '../stream/leaf.js';
import type { Position, StepMetadata } from './step.js';
import type { Tracker } from './tracker.js';

/**
 * A point to come back to. Checkpoints nest like SQL savepoints: an accepted one can still be reverted by the one around
 * it, and settling one settles those inside it. With `using`, one that is still open is reverted.
 */
export class Checkpoint implements Disposable {
  static {
    markLeaf(this);
  }

  /** @internal */
  _state: 'open' | 'accepted' | 'reverted' = 'open';
  /** @internal Whether it was settled by one around it. */
  _isOvertaken = false;
  /** @internal Its changes, once it is settled. */
  _changes: readonly Change[] | null = null;
  /** @internal What `checkReverts` gave when it was opened. */
  _snapshot: string | undefined = undefined;
  /** @internal The accepted, labelled checkpoints inside it, in the order that they ended. */
  _positions: Position[] | null = null;

  /** @internal */
  constructor(
    private readonly tracker: Tracker,
    /** @internal Where its changes start in the tracker's log. */
    readonly _start: number,
    /** How many checkpoints are around it. */
    readonly depth: number,
    readonly label: string | undefined,
    /** @internal A pipeline adds its reason once it knows it. */
    public _metadata: StepMetadata | undefined,
  ) {}

  get metadata(): StepMetadata | undefined {
    return this._metadata;
  }

  get state(): 'open' | 'accepted' | 'reverted' {
    return this._state;
  }

  /** The edits made under it, oldest first, without those of reverted inner checkpoints. They outlive a revert. */
  get changes(): Change[] {
    return this._changes?.slice() ?? this.tracker._log.slice(this._start);
  }

  /** The length of `changes`, in constant time. */
  get changeCount(): number {
    return this._changes?.length ?? this.tracker._log.length - this._start;
  }

  /** Keeps its changes. If it is outermost and changed something, they become one undo step. */
  accept(): void {
    this.tracker._accept(this);
  }

  /** Takes its changes back exactly, and leaves history as it was. */
  revert(): void {
    this.tracker._revert(this);
  }

  [Symbol.dispose](): void {
    if (this._state === 'open') this.revert();
  }
}
