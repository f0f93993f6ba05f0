import type { Change } from '../../core/stream/change.js';
import type { Block } from '../block.js';
import { isIrChange, type IrChange } from '../changes/events.js';
import type { Operation } from '../operation.js';
import type { Region } from '../region.js';
import type { Value } from '../value.js';

/** Tells `visit` of each operation that a change inserts, removes, moves or alters. It does not look inside them. */
export function forEachTouched(change: Change, visit: (op: Operation) => void): void {
  if (!isIrChange(change)) return;
  if (change.target === 'uses') {
    for (const use of change.uses) visit(use.user);
    return;
  }
  const op = operationOf(change.node);
  if (op !== null) visit(op);
}

/** The operation that a node is, or is a result of. */
export function operationOf(node: Operation | Block | Value): Operation | null {
  if (node.kind === 'operation') return node;
  return node.kind === 'result' ? node.definition : null;
}

/**
 * The operations whose own parts a change has altered. For a node that came or went, those are what held it and what holds
 * it now, and null stands for nothing. A change and its inverse give the same operations.
 */
export function operationsAltered(change: IrChange): readonly (Operation | null)[] {
  switch (change.target) {
    case 'uses':
      return change.uses.map((use) => use.user);
    case 'operation':
    case 'argument':
    case 'block':
      return [change.from?.parent.parent ?? null, change.to?.parent.parent ?? null];
    default:
      return [ownerOf(change.node)];
  }
}

/** The operation that a node is, or is a part of. */
function ownerOf(node: Operation | Block | Value): Operation | null {
  if (node.kind === 'operation') return node;
  if (node.kind === 'block') return node.parent;
  return node.definition ?? node.block?.parent ?? null;
}

/** Tells `visit` of each region whose blocks or edges a change may alter. */
export function forEachReshaped(change: IrChange, visit: (region: Region | null | undefined) => void): void {
  switch (change.target) {
    case 'operation': {
      // Edges come from a block's last operation, so what ends up behind a terminator counts too.
      const { from, to } = change;
      if (from?.next === null) visit(from.parent.region);
      if (to?.next === null) visit(to.parent.region);
      return;
    }
    case 'block':
      visit(change.from?.parent);
      return visit(change.to?.parent);
    case 'successor':
      if (!change.node.traits.phi) visit(change.node.block?.region);
      return;
    case 'uses':
      if (change.from.kind === 'block') for (const { user } of change.uses) visit(user.block?.region);
  }
}

/** The function that an operation or block is in, or that it is. */
export function functionAround(node: Operation | Block | null): Operation | null {
  let op = node?.kind === 'block' ? node.parent : node;
  while (op !== null && (op.regions.length === 0 || !op.traits.function)) op = op.parent;
  return op;
}
