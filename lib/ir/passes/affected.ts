import type { Change } from '../../core/stream/change.js';
import type { Block } from '../block.js';
import { isIrChange, type IrChange } from '../changes/events.js';
import type { Operation } from '../operation.js';
import { visitTouched, type IrNode } from '../touched.js';
import type { Value } from '../value.js';
import { blocksOf, operationsIn } from '../walk.js';

/** Makes a function that tells `visit` of all that a change may have made simpler or dead: what it touches, and the neighbours. */
export function visitorOfAffected(visit: (op: Operation) => void): (change: IrChange) => void {
  const withUsers = (node: IrNode): void => visitWithUsers(node, visit);
  const touches = { edited: withUsers, placed: withUsers };
  return (change) => {
    const { target, kind } = change;
    // A move leaves every operand as it was.
    if (target === 'operation' && kind === 'move') return visit(change.node);
    if (target === 'block' && kind === 'insert') return operationsIn([change.node]).forEach((op) => visit(op));
    visitTouched(change, touches);
    if (target === 'operation' && kind === 'remove') visitOperands(change.node, visit);
    if (target === 'uses' || target === 'operand') visitDefinition(change.from, visit);
  };
}

/** A pattern may look through an operand, so an operation's users can gain from a change to it. */
function visitWithUsers(op: IrNode, visit: (op: Operation) => void): void {
  if (op.kind !== 'operation') return;
  visit(op);
  if (op.soleResult === null || op.regions.length > 0) return;
  for (let use = op.soleResult.firstUse; use !== null; use = use.next) visit(use.user);
}

function visitOperands(op: Operation, visit: (op: Operation) => void): void {
  for (let index = 0; index < op.operandCount; index++) visitDefinition(op.operand(index), visit);
}

function visitDefinition(value: Value | Block | null, visit: (op: Operation) => void): void {
  if (value?.kind === 'result') visit(value.definition!);
}

/** The operations inside `root` that `recent` affects or, without it, all of them. */
export function operationsToVisit(root: Operation, recent: readonly Change[] | undefined): Operation[] {
  if (recent === undefined) return operationsIn(blocksOf(root));
  const affected = new Set<Operation>();
  const addAffected = visitorOfAffected((op) => {
    if (op.block !== null) affected.add(op);
  });
  for (const change of recent) if (isIrChange(change)) addAffected(change);
  return [...affected].filter((op) => op !== root && root.contains(op));
}
