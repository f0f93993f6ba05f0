/*
 * The open checkpoints, and the log of the edits under them. A checkpoint is an index into that log.
 *
 * The stack can run out at any call. Opening and accepting make their calls first, and then take effect by plain
 * assignments. A revert is long, so it counts what it has left to do, and `finishRevert` can go on from there.
 */
import type { Change } from '../stream/change.js';
import type { Context } from '../stream/context.js';
import type { Checkpoint, Log } from './checkpoint.js';
import type { History } from './history.js';
import { Position } from './step.js';

/** Tells the tracker's listeners that a checkpoint has been settled. */
type Announce = (kind: 'accept' | 'revert', checkpoint: Checkpoint) => void;

const NO_POSITIONS: Position[] = [];

/** The checkpoints that are open in one tracker. */
export class CheckpointStack {
  /** The edits under the open checkpoints. It is replaced when the outermost one is settled. */
  log = emptyLog();
  /** Outermost first. */
  readonly open: Checkpoint[] = [];
  /** The checkpoint that is being reverted. */
  reverting: Checkpoint | null = null;
  /** How many of its changes are still in place. */
  private remaining = 0;

  constructor(
    private readonly context: Context,
    private readonly history: History,
    private readonly announce: Announce,
  ) {}

  /** Follows one change of a revert, so that the count always agrees with the state. */
  followRevert(): void {
    this.remaining--;
  }

  /** The holder for a checkpoint that is opened now: the innermost open one or, if there is none, the log. */
  get holder(): Log | Checkpoint {
    return this.open.length === 0 ? this.log : this.open[this.open.length - 1];
  }

  /** Accepts the checkpoint, after those inside it. */
  accept(checkpoint: Checkpoint): void {
    while (checkpoint._state === 'open') {
      const innermost = this.open[this.open.length - 1];
      const end = this.log.changes.length;
      this.record(innermost, end);
      innermost._end = end;
      innermost._state = 'accepted';
      innermost._isOvertaken = innermost !== checkpoint;
      this.open.pop();
      if (innermost.depth === 0) this.history.trim();
      this.announce('accept', innermost);
    }
  }

  /** Cuts the checkpoint's changes off the log, and marks it and those inside it as reverted. Call `finishRevert` next. */
  startRevert(checkpoint: Checkpoint): void {
    const end = this.log.changes.length;
    checkpoint._holder = this.cutOff(checkpoint);
    for (let depth = checkpoint.depth; depth < this.open.length; depth++) {
      const each = this.open[depth];
      each._end = end;
      each._state = 'reverted';
      each._isOvertaken = each !== checkpoint;
    }
    this.reverting = checkpoint;
    this.remaining = end - checkpoint._start;
  }

  /** Commits the inverse of each change, last first. Each commit comes back to `followRevert`, which ends the loop. */
  finishRevert(): void {
    const { context } = this;
    const checkpoint = this.reverting!;
    const { changes } = checkpoint._holder as Log;
    while (this.remaining > 0) context.commit(changes[this.remaining - 1].inverse('revert'));
    context.writer.runDeferred();
    while (this.open.length > checkpoint.depth) {
      const innermost = this.open.pop()!;
      this.announce('revert', innermost);
    }
    this.reverting = null;
  }

  /** The changes under the open checkpoints, latest first. */
  *latestFirst(): Generator<Change> {
    const { changes } = this.log;
    for (let index = changes.length - 1; index >= 0; index--) yield changes[index];
  }

  /** Takes a checkpoint's changes and positions out of the log, and returns a log of those changes. */
  private cutOff({ depth, _start: start, _firstPosition: firstPosition }: Checkpoint): Log {
    const { changes, positions } = this.log;
    if (depth === 0) {
      this.log = emptyLog();
      return { changes, positions: NO_POSITIONS, base: 0 };
    }
    const cut = changes.splice(start);
    positions.length = firstPosition;
    return { changes: cut, positions: NO_POSITIONS, base: start };
  }

  /** An outermost checkpoint becomes a step, which takes the log with it. A labelled inner one leaves a position. */
  private record(checkpoint: Checkpoint, end: number): void {
    const { depth, label, metadata, _start: start } = checkpoint;
    const { changes, positions } = this.log;
    const hasChanges = end > start;
    if (depth === 0) {
      const next = emptyLog();
      checkpoint.isMerged &&= hasChanges && this.history.canExtend;
      if (checkpoint.isMerged) this.history.extend(changes, positions);
      else if (hasChanges) this.history.add(changes, positions, label, metadata);
      this.log = next;
    } else if (hasChanges && label !== undefined) {
      positions.push(new Position(label, metadata, start, end));
    }
  }
}

function emptyLog(): Log {
  return { changes: [], positions: [], base: 0 };
}
