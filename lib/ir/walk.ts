import type { Block } from './block.js';
import type { Dialect } from './dialect.js';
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

/** The outermost operation around an operation, or that one itself. */
export function rootOf(op: Operation): Operation {
  let root = op;
  while (root.parent !== null) root = root.parent;
  return root;
}

/** The function that an operation or block is in, or that it is. */
export function functionAround(node: Operation | Block | null): Operation | null {
  let op = node?.kind === 'block' ? node.parent : node;
  while (op !== null && (op.regions.length === 0 || !op.traits.function)) op = op.parent;
  return op;
}

/** Every reading of a whole operation starts here. It checks the argument, and has the context finish what a throw cut short. */
export function startReading(op: Operation, dialect: Dialect, refusal: string): void {
  if (op?.dialect !== dialect) throw new TypeError(refusal);
  op.context.resume();
}

export function* walk(root: Operation): IterableIterator<Operation> {
  startReading(root, root.dialect, 'walk() is a method of an operation');
  for (const op of operationsIn(blocksOf(root))) {
    if (root.contains(op)) yield op;
  }
}
