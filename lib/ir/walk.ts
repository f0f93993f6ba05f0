import type { Block } from './block.js';
import type { Operation } from './operation.js';

/** The blocks of all of an operation's regions. */
export function blocksOf(op: Operation): Block[] {
  return op.regions.length === 1 ? op.regions[0].blocks : op.regions.flatMap((region) => region.blocks);
}

/** Every operation in the blocks, at any depth, in program order. It does not recurse, so depth is no risk. */
export function operationsIn(blocks: readonly Block[]): Operation[] {
  const found: Operation[] = [];
  const pending = blocks.map((block) => block._first).reverse();
  while (pending.length > 0) {
    for (let op = pending.pop() ?? null; op !== null; op = op._next) {
      found.push(op);
      if (op.regions.length === 0) continue;
      pending.push(op._next);
      for (const block of blocksOf(op).reverse()) pending.push(block._first);
      break;
    }
  }
  return found;
}

export function* walk(root: Operation): IterableIterator<Operation> {
  root.context.resume();
  for (const op of operationsIn(blocksOf(root))) if (root.contains(op)) yield op;
}
