import type { Block } from '../ir/block.js';
import type { Region } from '../ir/region.js';

/** What a depth-first search from a region's entry finds. A block's number is its index in `blocks`. */
export interface Search {
  /** The blocks that the entry reaches, in the order in which they were entered. */
  readonly blocks: Block[];
  readonly numbers: Map<Block, number>;
  /** For each block, the numbers of those with an edge to it. But for the entry, the first is the one it was entered from. */
  readonly sources: number[][];
  /** The same blocks, in the order in which they were left. */
  readonly postOrder: Block[];
}

/** Searches the blocks that the entry reaches, without recursion. */
export function depthFirst(region: Region): Search {
  const search: Search = { blocks: [], numbers: new Map(), sources: [], postOrder: [] };
  const { blocks, numbers, sources, postOrder } = search;
  const path: { readonly number: number; readonly successors: readonly Block[]; next: number }[] = [];
  const enter = (block: Block, from: number[]): void => {
    numbers.set(block, blocks.length);
    path.push({ number: blocks.length, successors: block.successors, next: 0 });
    blocks.push(block);
    sources.push(from);
  };
  if (region.first !== null) enter(region.first, []);
  while (path.length > 0) {
    const top = path[path.length - 1];
    if (top.next === top.successors.length) {
      path.pop();
      postOrder.push(blocks[top.number]);
      continue;
    }
    const block = top.successors[top.next];
    top.next++;
    const known = numbers.get(block);
    if (known !== undefined) sources[known].push(top.number);
    else if (block.region === region) enter(block, [top.number]);
  }
  return search;
}

/** The blocks that the entry reaches, each before its successors except along a back edge. */
export function reversePostOrder(region: Region): Block[] {
  return depthFirst(region).postOrder.reverse();
}
