import { forEachTouched } from '../analysis/touched.js';
import type { Block } from '../ir/block.js';
import { isIrChange } from '../ir/changes/events.js';
import type { Operation } from '../ir/operation.js';
import type { Value } from '../ir/value.js';
import { blocksOf, operationsIn } from '../ir/walk.js';
import type { Change } from '../stream/change.js';

/** Tells `visit` of each operation that a change may have made simpler or dead: those it touches, and their neighbours. */
export function forEachAffected(change: Change, visit: (op: Operation) => void): void {
  // A move leaves every operand as it was. Merging blocks makes very many.
  if (change.kind === 'move') return forEachTouched(change, visit);
  if (!isIrChange(change)) return;
  forEachTouched(change, (op) => {
    visit(op);
    // A pattern may look through an operand, so an operation's users can gain from a change to it.
    if (op.regions.length === 0 && op.soleResult !== null) for (const { user } of op.soleResult.uses) visit(user);
  });
  if (change.target === 'operand' || change.target === 'uses') visitDefinition(change.from, visit);
  else if (change.target === 'block' && change.kind === 'insert') operationsIn([change.node]).forEach(visit);
  else if (change.target === 'operation' && change.kind === 'remove')
    for (const operand of change.node.operands) visitDefinition(operand, visit);
}

function visitDefinition(value: Value | Block | null, visit: (op: Operation) => void): void {
  if (value?.kind === 'result') visit(value.definition!);
}

/** The operations inside `root` that `recent` affects or, without it, all of them. */
export function operationsToVisit(root: Operation, recent: readonly Change[] | undefined): Operation[] {
  if (recent === undefined) return operationsIn(blocksOf(root));
  const affected = new Set<Operation>();
  const add = (op: Operation): void => {
    if (op.block !== null) affected.add(op);
  };
  for (const change of recent) forEachAffected(change, add);
  return [...affected].filter((op) => op !== root && root.contains(op));
}
