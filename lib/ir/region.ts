import { markLeaf } from '../core/stream/leaf.js';
import type { Block } from './block.js';
import type { Operation } from './operation.js';

/** A list of blocks that an operation holds, such as a function's body. The first is the entry. */
export class Region {
  static {
    markLeaf(this);
  }

  /** @internal */
  _first: Block | null = null;
  /** @internal */
  _last: Block | null = null;

  /** @internal */
  constructor(
    /** The operation that holds it. That never changes. */
    readonly parent: Operation,
  ) {}

  /** Its entry block; null if it is empty. */
  get first(): Block | null {
    return this._first;
  }

  /** Its last block; null if it is empty. */
  get last(): Block | null {
    return this._last;
  }

  /** A copy of its blocks, so a loop over it may edit. */
  get blocks(): Block[] {
    const blocks: Block[] = [];
    for (let block = this._first; block !== null; block = block._next) blocks.push(block);
    return blocks;
  }

  /** A short text for a message. */
  toString(): string {
    return `region ${this.parent.regions.indexOf(this)} of ${this.parent}`;
  }
}
