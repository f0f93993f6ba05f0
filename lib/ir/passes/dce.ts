import type { IrPass } from '../language/ir-program.js';
import type { Operation } from '../operation.js';
import { operationsToVisit } from './affected.js';

/** Whether erasing the operation would go unnoticed: nothing uses it, and it has no effects. */
export function isDead(op: Operation): boolean {
  return !op.isUsed && op.block !== null && hasNoEffects(op) && !op.traits.terminator;
}

function hasNoEffects(op: Operation): boolean {
  const { pure, removable, transparent } = op.traits;
  if (!transparent) return pure === true || removable === true;
  return op.regions.every((region) => region.blocks.every((block) => block.operations.every(hasNoEffects)));
}

/** Erases those of the operations that are dead, and then whatever that leaves dead. */
export function eraseDead(candidates: Iterable<Operation>, isErasable: (op: Operation) => boolean = isDead): void {
  const worklist = [...candidates];
  for (let op = worklist.pop(); op !== undefined; op = worklist.pop()) {
    if (op.erased || !isErasable(op)) continue;
    for (const each of op.regions.length === 0 ? [op] : [op, ...op.walk()]) {
      for (const { definition } of each.operands) if (definition !== null) worklist.push(definition);
    }
    op.erase();
  }
}

/** Erases operations that have no effects and no uses, in any dialect. */
export const dce: IrPass = {
  name: 'dce',
  description: 'erase operations that have no effects and no uses',
  isTrusted: true,
  isRepeatable: true,
  run: (unit, { recent }) => eraseDead(operationsToVisit(unit, recent)),
};
