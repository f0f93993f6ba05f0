import type { Change } from '../../core/stream/change.js';
import { isIrChange } from '../changes/events.js';
import type { Operation } from '../operation.js';
import type { Value } from '../value.js';
import { operationsToVisit, visitorOfAffected } from './affected.js';
import { isDead } from './dce.js';

/** Looks at an operation, and returns a value to replace it by, or edits the IR itself, or does nothing. */
export type Pattern = (op: Operation) => Value | undefined | void;

/** Patterns that edit one operation this often are undoing each other. */
const MAX_EDITING_VISITS = 1000;

/**
 * Applies patterns to every operation in `root`, and erases dead ones, until nothing changes. The stream feeds the
 * worklist, so a pattern never has to say what it did. Returns whether anything changed.
 */
export function rewrite(root: Operation, patterns: readonly Pattern[]): boolean {
  return rewriteAfter(root, undefined, patterns);
}

/** `rewrite`, starting from only what `changes` affect. Without them, it starts from everything. */
export function rewriteAfter(
  root: Operation,
  changes: readonly Change[] | undefined,
  patterns: readonly Pattern[],
): boolean {
  if (!Array.isArray(patterns)) throw new TypeError('the patterns must be a list of functions');
  const worklist = new Set<Operation>();
  const editingVisits = new Map<Operation, number>();
  let changeCount = 0;
  let depth = 0;
  const enqueue = (op: Operation): void => {
    worklist.add(op);
  };
  const visit = (op: Operation): void => {
    if (worklist.size > 0) worklist.delete(op);
    if (op === root || !root.contains(op)) return;
    const before = changeCount;
    depth = editingVisits.size === 0 ? 1 : (editingVisits.get(op) ?? 0) + 1;
    if (isDead(op)) op.erase();
    for (let index = 0; index < patterns.length && changeCount === before; index++) {
      const replacement = patterns[index](op);
      if (replacement?.kind && replacement.definition !== op) replaceBy(op, replacement);
    }
    if (changeCount === before) return;
    if (depth > MAX_EDITING_VISITS * (1 + op.operandCount)) throw new Error(`the patterns never settle on ${op}`);
    if (op.erased) return;
    editingVisits.set(op, depth);
    enqueue(op);
  };
  const enqueueAffected = visitorOfAffected(enqueue);
  const subscription = root.context.changes$.subscribe((change) => {
    changeCount++;
    // A new operation inherits the count, so that replacing one by another for ever is caught too.
    if (change.kind === 'insert' && change.target === 'operation' && !editingVisits.has(change.node))
      editingVisits.set(change.node, depth);
    if (isIrChange(change)) enqueueAffected(change);
  });
  try {
    operationsToVisit(root, changes).forEach(visit);
    worklist.forEach(visit);
  } finally {
    subscription.unsubscribe();
  }
  return changeCount > 0;
}

function replaceBy(op: Operation, value: Value): void {
  op.result.replaceAllUsesWith(value);
  op.erase();
}
