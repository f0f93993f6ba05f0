import type { Block } from './block.js';
import type { Operation } from './operation.js';

/** The blocks of all of an operation's regions. */
export function blocksOf(op: Operation): Block[] {
  return op.regions.length === 1 ? op.regions[0].blocks : op.regions.flatMap((region) => region.blocks);
}

/** Every operation in the blocks, at any depth, in program order. It does not recurse, so depth is no risk. */
export function operationsIn(blocks: readonly Block[]): Operation[] {
  const found: Operation[] = [];
  // Each entry is the first of a run of operations that is still to be listed. The next run to list is last.
  const pending = blocks.map((block) => block._first).reverse();
  while (pending.length > 0) {
    let op = pending.pop() ?? null;
    while (op !== null && op.regions.length === 0) {
      found.push(op);
      op = op._next;
    }
    if (op === null) continue;
    // Its contents come before the rest of its own block.
    found.push(op);
    pending.push(op._next);
    for (const block of blocksOf(op).reverse()) pending.push(block._first);
  }
  return found;
}

export function* walk(root: Operation): IterableIterator<Operation> {
  root.context.resume();
  for (const op of operationsIn(blocksOf(root))) {
    if (root.contains(op)) yield op;
  }
}
