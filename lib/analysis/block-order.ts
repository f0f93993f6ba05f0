import type { Block } from '../ir/block.js';
import type { Region } from '../ir/region.js';

/** Searches the blocks that the entry reaches, without recursion. */
export function depthFirst(
  region: Region,
  enter: (block: Block, from: Block | null) => void,
  leave?: (block: Block) => void,
): void {
  const entry = region.first;
  if (entry === null) return;
  const seen = new Set([entry]);
  const path = [{ block: entry, successors: entry.successors, next: 0 }];
  enter(entry, null);
  while (path.length > 0) {
    const top = path[path.length - 1];
    if (top.next === top.successors.length) {
      path.pop();
      leave?.(top.block);
      continue;
    }
    const block = top.successors[top.next];
    top.next++;
    if (seen.has(block) || block.region !== region) continue;
    seen.add(block);
    enter(block, top.block);
    path.push({ block, successors: block.successors, next: 0 });
  }
}

/** The blocks that the entry reaches, each before its successors except along a back edge. */
export function reversePostOrder(region: Region): Block[] {
  const order: Block[] = [];
  depthFirst(
    region,
    () => {},
    (block) => order.push(block),
  );
  return order.reverse();
}
