import { asChange, type Change, type Origin } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import { checkAlive, checkIndex, checkPartner } from '../checks.js';
import type { Argument } from '../value.js';
import { irChangeAsJson } from './as-json.js';
import { isCleanlyErased, writeErased } from './erasure.js';
import { placementKind, type ArgumentPlace } from './events.js';

/** Inserts or moves an argument to `to` or, if that is null, removes or erases it. */
export function relocateArgument(
  argument: Argument,
  to: ArgumentPlace | null,
  action: 'insert' | 'move' | 'remove' | 'erase',
): void {
  checkAlive(argument, action);
  const from = argument._block === null ? null : { parent: argument._block, index: argument.index };
  if (to !== null) {
    checkPartner(argument, action, to.parent, 'block');
    checkIndex(argument, action, to.index, placeCount(from, to));
    if (from?.parent === to.parent && from.index === to.index) return;
  }
  argument.context.commit(asChange(new RelocateArgument('edit', argument, from, to, action === 'erase')));
}

/** How many indices the argument could take in the block of `to`. */
function placeCount(from: ArgumentPlace | null, to: ArgumentPlace): number {
  return to.parent._arguments.length + (from?.parent === to.parent ? 0 : 1);
}

/** Inserts, removes or moves an argument. A null place means detached. */
export class RelocateArgument {
  constructor(
    readonly origin: Origin,
    readonly node: Argument,
    readonly from: ArgumentPlace | null,
    readonly to: ArgumentPlace | null,
    readonly erased: boolean,
  ) {}

  get context(): Context {
    return this.node.context;
  }
  get kind(): string {
    return placementKind(this.from, this.to);
  }
  get target(): 'argument' {
    return 'argument';
  }

  toJSON(): object {
    return irChangeAsJson(this);
  }

  apply(): void {
    const { node, to } = this;
    const block = node._block;
    if (block !== null) {
      block._arguments = Object.freeze(block._arguments.filter((each) => each !== node));
      node._block = null;
    }
    if (to !== null) {
      to.parent._arguments = Object.freeze(to.parent._arguments.toSpliced(to.index, 0, node));
      node._block = to.parent;
    }
    if (this.erased) writeErased(node, to === null);
  }

  inverse(origin: Origin): Change {
    return asChange(new RelocateArgument(origin, this.node, this.to, this.from, this.erased));
  }

  again(): Change | null {
    const { node, from, to, erased } = this;
    const wasErased = erased && from === null;
    const isWhereItWas = from === null ? node._block === null : from.parent._arguments[from.index] === node;
    const hasPlace = to === null || (!to.parent._erased && to.index < placeCount(from, to));
    if (node._erased !== wasErased || !isWhereItWas || !hasPlace) return null;
    return asChange(new RelocateArgument('edit', node, from, to, erased));
  }

  settles(): boolean {
    return isCleanlyErased(this.node);
  }
}
