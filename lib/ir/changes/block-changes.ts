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
    const { node, from, to } = this;
    if (from !== null) {
      const { _previous: previous, _next: next } = node;
      if (previous === null) from.parent._first = next;
      else previous._next = next;
      if (next === null) from.parent._last = previous;
      else next._previous = previous;
    }
    node._region = to?.parent ?? null;
    node._next = to?.next ?? null;
    node._previous = to === null ? null : to.next === null ? to.parent._last : to.next._previous;
    if (to !== null) {
      if (node._previous === null) to.parent._first = node;
      else node._previous._next = node;
      if (to.next === null) to.parent._last = node;
      else to.next._previous = node;
    }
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
