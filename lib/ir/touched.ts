/* What a change has touched. Caches, the verifier, the rewriter and diffs all learn it here. */
import type { Block } from './block.js';
import type { IrChange } from './changes/events.js';
import type { Operation } from './operation.js';
import type { Region } from './region.js';
import type { Argument, Value } from './value.js';

/** What can be inserted, removed and moved. */
export type IrNode = Operation | Block | Argument;

/** Is told what changes touch. A change and its inverse touch the same things. */
export interface Touches {
  /** A node has another operand, successor, attribute, name or type. An operation stands for its results. */
  edited?(node: IrNode): void;
  /** A node has come, gone or moved, with all in it. `from` held it before and `to` holds it now, if any operation does. */
  placed?(node: IrNode, from: Operation | null, to: Operation | null): void;
  /** A region may have other blocks or edges. */
  reshaped?(region: Region): void;
}

/** @internal */
export function visitTouched(change: IrChange, touches: Touches): void {
  switch (change.target) {
    case 'operation': {
      const { node, from, to } = change;
      touches.placed?.(node, from && from.parent.parent, to && to.parent.parent);
      // Edges come from a block's last operation, so what ends up behind a terminator counts too.
      if (from?.next === null) reshape(from.parent, touches);
      if (to?.next === null) reshape(to.parent, touches);
      return;
    }
    case 'block': {
      const { node, from, to } = change;
      touches.placed?.(node, from && from.parent.parent, to && to.parent.parent);
      if (from !== null) touches.reshaped?.(from.parent);
      if (to !== null) touches.reshaped?.(to.parent);
      return;
    }
    case 'argument':
      return touches.placed?.(change.node, change.from?.parent.parent ?? null, change.to?.parent.parent ?? null);
    case 'uses':
      if (touches.edited) for (const { user } of change.uses) touches.edited(user);
      if (change.from.kind === 'block') for (const { user } of change.uses) reshape(user.block, touches);
      return;
    case 'successor':
      touches.edited?.(change.node);
      if (!change.node.traits.phi) reshape(change.node.block, touches);
      return;
    default:
      return touches.edited?.(nodeOf(change.node));
  }
}

function reshape(block: Block | null, touches: Touches): void {
  if (block !== null && block.region !== null) touches.reshaped?.(block.region);
}

/** @internal The node itself or, for a result, its operation. */
export function nodeOf(part: IrNode | Value): IrNode {
  return part.kind === 'result' ? part.definition! : (part as IrNode);
}

/** @internal The operation that a node is, or is a part of. */
export function ownerOf(node: IrNode): Operation | null {
  if (node.kind === 'operation') return node;
  return node.kind === 'block' ? node.parent : (node.block?.parent ?? null);
}
