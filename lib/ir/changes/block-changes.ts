import { asChange, type Change, type Origin } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import type { Block } from '../block.js';
import { checkPartner, refuse } from '../checks.js';
import { irChangeAsJson } from './as-json.js';
import { isCleanlyErased, writeErased } from './erasure.js';
import { placementKind, type BlockPlace } from './events.js';

/** Inserts or moves a block to `to` or, if that is null, removes or erases it. */
export function relocateBlock(
  block: Block,
  to: BlockPlace | null,
  action: 'insert' | 'move' | 'remove' | 'erase',
): void {
  const from = placeOf(block);
  if (to !== null) {
    const owner = to.parent?.parent;
    const isRegion = owner?.regions?.includes(to.parent);
    if (!isRegion) refuse('invalid-argument', action, block, 'expected a region');
    checkPartner(block, action, owner, 'operation');
    if (block.contains(owner)) refuse('cycle', action, block, 'the place is inside it');
    if (from?.parent === to.parent && from.next === to.next) return;
  }
  block.context.commit(asChange(new RelocateBlock('edit', block, from, to, action === 'erase')));
}

function placeOf(block: Block): BlockPlace | null {
  return block._region === null ? null : { parent: block._region, next: block._next };
}

/** Whether the place still exists, and would take the block. */
function canEnter(block: Block, { parent: region, next }: BlockPlace): boolean {
  if (region.parent._erased || block.contains(region.parent)) return false;
  return next === null || (next !== block && next._region === region);
}

/** Detaches a block, unless it is detached already. */
function unlinkBlock(block: Block): void {
  const { _region: region, _previous: previous, _next: next } = block;
  if (region === null) return;
  if (previous === null) region._first = next;
  else previous._next = next;
  if (next === null) region._last = previous;
  else next._previous = previous;
  block._region = null;
  block._previous = null;
  block._next = null;
}

/** Puts a detached block in its place. Outside this file, it is only for blocks that nobody has seen yet. */
export function linkBlock(block: Block, { parent: region, next }: BlockPlace): void {
  const previous = next === null ? region._last : next._previous;
  block._region = region;
  block._previous = previous;
  block._next = next;
  if (previous === null) region._first = block;
  else previous._next = block;
  if (next === null) region._last = block;
  else next._previous = block;
}

/** Inserts, removes or moves a block. A null place means detached. */
export class RelocateBlock {
  constructor(
    readonly origin: Origin,
    readonly node: Block,
    readonly from: BlockPlace | null,
    readonly to: BlockPlace | null,
    readonly erased: boolean,
  ) {}

  get context(): Context {
    return this.node.context;
  }
  get kind(): string {
    return placementKind(this.from, this.to);
  }
  get target(): 'block' {
    return 'block';
  }

  toJSON(): object {
    return irChangeAsJson(this);
  }

  apply(): void {
    const { node, to } = this;
    unlinkBlock(node);
    if (to !== null) linkBlock(node, to);
    if (this.erased) writeErased(node, to === null);
  }

  inverse(origin: Origin): Change {
    return asChange(new RelocateBlock(origin, this.node, this.to, this.from, this.erased));
  }

  again(): Change | null {
    const { node, from, to, erased } = this;
    const wasErased = erased && from === null;
    if (node._erased !== wasErased || node._region !== (from?.parent ?? null)) return null;
    if (to !== null && !canEnter(node, to)) return null;
    // A removal may find other neighbours. A move must start where it did.
    if (from !== null && to !== null && from.next !== node._next) return null;
    return asChange(new RelocateBlock('edit', node, placeOf(node), to, erased));
  }

  settles(): boolean {
    return isCleanlyErased(this.node);
  }
}
