import { markLeaf } from '../core/stream/leaf.js';
import type { Block } from './block.js';
import { checkAlive, checkAttached } from './checks.js';
import type { Operation } from './operation.js';

/**
 * A gap between operations. If the operation after it is moved, erased or reverted away, the point stays where it was:
 * before that operation's old successor. The operation holds the point, so no subscription is needed.
 */
export class InsertionPoint {
  static {
    markLeaf(this);
  }

  /** An operation holds only one point. So one that slides onto another's anchor follows that other from then on. */
  private leader: InsertionPoint | null = null;

  private constructor(
    /** The operation after the point or, at the end of a block, that block. It counts only while there is no leader. */
    private anchor: Operation | Block,
  ) {}

  /** The point just before `op`, which must be in a block. */
  static before(op: Operation): InsertionPoint {
    checkAttached(op, op._block, 'insert before');
    op._point ??= new InsertionPoint(op);
    return op._point;
  }

  /** The point before whatever follows `op` now. */
  static after(op: Operation): InsertionPoint {
    checkAttached(op, op._block, 'insert after');
    return op._next === null ? new InsertionPoint(op._block!) : InsertionPoint.before(op._next);
  }

  /** The point before whatever is first in `block` now, phis included. */
  static atStart(block: Block): InsertionPoint {
    return block._first === null ? InsertionPoint.atEnd(block) : InsertionPoint.before(block._first);
  }

  /** The end of `block`. It stays the end, whatever is added. */
  static atEnd(block: Block): InsertionPoint {
    checkAlive(block, 'insert into');
    return new InsertionPoint(block);
  }

  /** The block that the point is in now. */
  get block(): Block {
    const anchor = this.resolve();
    return anchor.kind === 'block' ? anchor : anchor._block!;
  }

  /** The operation after the point; null at the end of the block. */
  get next(): Operation | null {
    const anchor = this.resolve();
    return anchor.kind === 'block' ? null : anchor;
  }

  /** Inserts a detached operation here. The point is then after it. */
  insert(op: Operation): void {
    const anchor = this.resolve();
    if (anchor.kind === 'block') op.insertAtEnd(anchor);
    else op.insertBefore(anchor);
  }

  /** @internal Its anchor is about to leave. */
  _slide(): void {
    const op = this.anchor as Operation;
    const next = op._next;
    op._point = null;
    this.anchor = next ?? op._block!;
    if (next === null) return;
    if (next._point === null) next._point = this;
    else this.leader = next._point;
  }

  /** The anchor that counts: its own, or that of the last of its leaders. */
  private resolve(): Operation | Block {
    if (this.leader === null) return this.anchor;
    while (this.leader.leader !== null) this.leader = this.leader.leader;
    return this.leader.anchor;
  }
}
