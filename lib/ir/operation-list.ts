/* The doubly linked list of a block's operations, with what hangs on it: order numbers, symbols and insertion points. */
import type { Block } from './block.js';
import type { Operation } from './operation.js';

/** Room for ten insertions at one spot before the block has to be numbered again. */
const ORDER_GAP = 1024;

/** Puts a detached operation before `next`. Calls come before the first change of a link, so a throw leaves it detached. */
export function linkOperation(op: Operation, block: Block, next: Operation | null): void {
  if (block._symbols !== null && op._result?._name !== undefined) block._symbols.set(op._result._name, op);
  const previous = next === null ? block._last : next._previous;
  op._block = block;
  op._previous = previous;
  op._next = next;
  if (previous === null) block._first = op;
  else previous._next = op;
  if (next === null) block._last = op;
  else next._previous = op;

  // It takes the number half way between its neighbours'. If there is none, the block has to be numbered again.
  if (block._numbered) {
    const low = previous?._order ?? 0;
    op._order = next === null ? low + ORDER_GAP : low + ((next._order - low) >>> 1);
    block._numbered = op._order > low;
  }
}

/** Detaches an operation, unless it is detached already. Calls come before the first change of a link. */
export function unlinkOperation(op: Operation): void {
  const { _block: block, _previous: previous, _next: next } = op;
  if (block === null) return;
  // A rehearsal puts everything back, so insertion points stay where they are.
  if (op._point !== null && op.context.isObserved) op._point._slide();
  if (block._symbols !== null && op._result?._name !== undefined) block._symbols.delete(op._result._name);
  if (previous === null) block._first = next;
  else previous._next = next;
  if (next === null) block._last = previous;
  else next._previous = previous;
  op._block = null;
  op._previous = null;
  op._next = null;
}

/** Compares two operations of one block, which it first numbers if that is needed. */
export function comesBefore(op: Operation, other: Operation): boolean {
  const block = op._block!;
  if (!block._numbered) {
    let order = 0;
    for (let each = block._first; each !== null; each = each._next) {
      order += ORDER_GAP;
      each._order = order;
    }
    block._numbered = true;
  }
  return op._order < other._order;
}
