import type { Block } from '../block.js';
import type { Operation } from '../operation.js';
import type { Use } from '../use.js';
import type { Value } from '../value.js';

type Node = Value | Block;

/** Sets operands and successors. Where many uses turn from one value to the same other, that is one change. */
export class Rewiring {
  /** For each value or block, the uses that are to leave it, and where each is to go. */
  private readonly leaving = new Map<Node, Map<Use, Node>>();

  setOperands(op: Operation, wanted: readonly Value[]): void {
    const { start, removed, added } = difference(op.operands, wanted);
    for (let count = 0; count < removed; count++) op.removeOperand(start);
    for (let index = start; index < start + added; index++) op.insertOperand(index, wanted[index]);
    wanted.forEach((value, index) => {
      const current = op.operand(index);
      if (current === value) return;
      if (current.type === value.type) return this.plan(op.operandUse(index), value);
      op.removeOperand(index);
      op.insertOperand(index, value);
    });
  }

  setSuccessors(op: Operation, wanted: readonly Block[]): void {
    const { start, removed, added } = difference(op.successors, wanted);
    for (let count = 0; count < removed; count++) op.removeSuccessor(start);
    for (let index = start; index < start + added; index++) op.insertSuccessor(index, wanted[index]);
    wanted.forEach((block, index) => {
      if (op.successor(index) !== block) this.plan(op.successorUse(index)!, block);
    });
  }

  /** Makes the changes that were put off. The use lists of what is outside `root` may be long, and are not searched. */
  finish(root: Operation): void {
    for (const [from, uses] of this.leaving) {
      const [to, other] = new Set(uses.values());
      const isInside = root.contains(from.kind === 'block' ? from.parent : (from.block?.parent ?? null));
      if (uses.size > 1 && other === undefined && isInside) {
        (from as Value).replaceUsesWithIf(to as Value, (use) => uses.has(use));
        continue;
      }
      for (const [{ user, index }, node] of uses) {
        if (node.kind === 'block') user.setSuccessor(index, node);
        else user.setOperand(index, node);
      }
    }
  }

  private plan(use: Use, to: Node): void {
    const uses = this.leaving.get(use.value) ?? new Map<Use, Node>();
    uses.set(use, to);
    this.leaving.set(use.value, uses);
  }
}

/** Where to remove or add items so that two lists get the same length: just after what they start with in common. */
function difference(current: readonly Node[], wanted: readonly Node[]): Record<'start' | 'removed' | 'added', number> {
  const shorter = Math.min(current.length, wanted.length);
  let start = 0;
  while (start < shorter && current[start] === wanted[start]) start++;
  return { start, removed: current.length - shorter, added: wanted.length - shorter };
}
