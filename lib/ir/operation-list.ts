/* The doubly linked list of a block's operations, with what hangs on it: order numbers, symbols and insertion points. */
import type { Block } from './block.js';
import type { Operation } from './operation.js';

/** Room for ten insertions at one spot before the block has to be numbered again. */
const ORDER_GAP = 1024;

export function linkOperation(op: Operation, block: Block, next: Operation | null): void {
  const previous = next === null ? block._last : next._previous;
  op._block = block;
  op._previous = previous;
  op._next = next;
  if (previous === null) block._first = op;
  else previous._next = op;
  if (next === null) block._last = op;
  else next._previous = op;

  if (block._numbered) {
    const low = previous?._order ?? 0;
    op._order = next === null ? low + ORDER_GAP : Math.floor((low + next._order) / 2);
    block._numbered = op._order > low;
  }
  if (block._symbols !== null && op._result?._name !== undefined) block._symbols.set(op._result._name, op);
}

export function unlinkOperation(op: Operation): void {
  const block = op._block!;
  const { _previous: previous, _next: next } = op;
  // A rehearsal puts everything back, so insertion points stay where they are.
  if (op._point !== null && !op.context.silent) op._point._slide();
  if (previous === null) block._first = next;
  else previous._next = next;
  if (next === null) block._last = previous;
  else next._previous = previous;
  op._block = op._previous = op._next = null;
  if (block._symbols !== null && op._result?._name !== undefined) block._symbols.delete(op._result._name);
}

export function comesBefore(op: Operation, other: Operation): boolean {
  const block = op._block!;
  if (!block._numbered) {
    let order = 0;
    for (let each = block._first; each !== null; each = each._next) each._order = order += ORDER_GAP;
    block._numbered = true;
  }
  return op._order < other._order;
}
