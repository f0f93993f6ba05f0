import { asChange, type Change, type Origin } from '../../stream/change.js';
import type { Context } from '../../stream/context.js';
import type { Block } from '../block.js';
import { checkPartner, refuse } from '../checks.js';
import { isCleanlyErased, writeErased } from './erasure.js';
import { placementKind, type BlockPlace } from './events.js';

export function relocateBlock(
  block: Block,
  to: BlockPlace | null,
  action: 'insert' | 'move' | 'remove' | 'erase',
): void {
  const from = placeOf(block);
  if (to !== null) {
    const owner = to.parent?.parent;
    if (owner?.regions?.includes(to.parent) !== true) refuse('invalid-argument', action, block, 'expected a region');
    checkPartner(block, action, owner, 'operation');
    if (block.contains(owner)) refuse('cycle', action, block, 'the place is inside it');
    if (from?.parent === to.parent && from.next === to.next) return;
  }
  block.context.commit(asChange(new RelocateBlock('edit', block, from, to, action === 'erase')));
}

function placeOf(block: Block): BlockPlace | null {
  return block._region === null ? null : { parent: block._region, next: block._next };
}

/** It leaves a detached block alone. */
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

function linkBlock(block: Block, { parent: region, next }: BlockPlace): void {
  const previous = next === null ? region._last : next._previous;
  block._region = region;
  block._previous = previous;
  block._next = next;
  if (previous === null) region._first = block;
  else previous._next = block;
  if (next === null) region._last = block;
  else next._previous = block;
}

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
    if (node._region !== (from?.parent ?? null) || node._erased !== (erased && from === null)) return null;
    if (to !== null) {
      const { parent: region, next } = to;
      if (region.parent._erased || node.contains(region.parent) || next === node) return null;
      if ((next !== null && next._region !== region) || (from !== null && from.next !== node._next)) return null;
    }
    return asChange(new RelocateBlock('edit', node, placeOf(node), to, erased));
  }

  settles(): boolean {
    return isCleanlyErased(this.node);
  }
}
