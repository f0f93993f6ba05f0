import type { Change } from '../stream/change.js';
import { markLeaf } from '../stream/leaf.js';
import type { Position, Span, StepMetadata } from './step.js';
import type { Tracker } from './tracker.js';

/** @internal The edits under some checkpoints, and the ends of the labelled ones among those that were accepted. */
export interface Log {
  readonly changes: Change[];
  readonly positions: Position[];
  /** How many changes came before the first of these, under the checkpoints around them. */
  readonly base: number;
}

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
  /** @internal Set if its owner has let go of it, and had no room on the stack to revert it. */
  _isAbandoned = false;
  /** @internal Where its changes end in the log, once it is settled. */
  _end = 0;
  /** @internal Whether its changes are to join the step before. Once it is accepted, whether they have. */
  isMerged = false;
  /** @internal What `checkReverts` gave when it was opened. */
  _snapshot: string | undefined = undefined;

  /** @internal */
  constructor(
    private readonly tracker: Tracker,
    /**
     * @internal Where its changes are. Settling copies nothing, so an inner checkpoint asks the one around it. The
     * outermost has the log itself, and a reverted one has the part that was cut off.
     */
    public _holder: Log | Checkpoint,
    /** @internal Where its changes start in the log. */
    readonly _start: number,
    /** @internal How many positions the log held when it was opened. */
    readonly _firstPosition: number,
    /** How many checkpoints are around it. */
    readonly depth: number,
    /** What history and annotations call it. */
    readonly label: string | undefined,
    private ownMetadata: StepMetadata | undefined,
  ) {}

  /** What it says about itself, such as the pass that opened it. */
  get metadata(): StepMetadata | undefined {
    return this.ownMetadata;
  }

  /** It is open until it, or one around it, is accepted or reverted. */
  get state(): 'open' | 'accepted' | 'reverted' {
    this.tracker.context.resume();
    return this._state;
  }

  /** The edits made under it, oldest first, without those of reverted inner checkpoints. They outlive a revert. */
  get changes(): Change[] {
    const count = this.changeCount;
    const log = logOf(this, this.tracker._stack.log);
    const start = this._start - log.base;
    return log.changes.slice(start, start + count);
  }

  /** The length of `changes`, in constant time. Inside a capture, the raw writes so far are recorded first. */
  get changeCount(): number {
    if (this._state === 'open') this.tracker.context.recordRawWrites?.();
    const end = this.state === 'open' ? this.tracker._stack.log.changes.length : this._end;
    return end - this._start;
  }

  /** Keeps its changes. If it is outermost and changed something, they become one undo step. */
  accept(): void {
    this.tracker._accept(this);
  }

  /** Takes its changes back exactly, and leaves history as it was. */
  revert(): void {
    this.tracker._revert(this);
  }

  /** Reverts it, if it is still open. */
  [Symbol.dispose](): void {
    try {
      if (this.state === 'open') this.revert();
    } catch (error) {
      // There was no room on the stack to revert it. Whoever next uses the context does that.
      if (this._state === 'open' && error instanceof RangeError) {
        this._isAbandoned = true;
        this.tracker.context.writer.isInterrupted = true;
      }
      throw error;
    }
  }

  /** @internal A span for each accepted, labelled checkpoint inside it, in the order that they ended. */
  get spans(): Span[] {
    const end = this._start + this.changeCount;
    const later = logOf(this, this.tracker._stack.log).positions.slice(this._firstPosition);
    const inside = later.filter((position) => position._start >= this._start && position._end <= end);
    return inside.map((position) => position._spanFrom(this._start));
  }

  /** @internal Adds a reason to its metadata. A pipeline learns why it keeps a checkpoint only after it has opened it. */
  explain(reason: string): void {
    this.ownMetadata = { ...this.ownMetadata, reason };
  }
}

/** The log that holds a checkpoint's changes. It does not recurse, since checkpoints can nest very deep. */
function logOf(checkpoint: Checkpoint, live: Log): Log {
  let holder: Log | Checkpoint = checkpoint;
  while (holder instanceof Checkpoint) {
    if (holder._state === 'open') return live;
    holder = holder._holder;
  }
  return holder;
}
