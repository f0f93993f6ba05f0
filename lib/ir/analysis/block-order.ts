import type { Block } from '../block.js';
import { NodeNumbers, UNNUMBERED } from '../node-numbers.js';
import type { Region } from '../region.js';

/** What a depth-first search from a region's entry finds. */
export interface Search {
  /** The blocks that the entry reaches, numbered in the order in which they were entered. */
  readonly numbers: NodeNumbers<Block>;
  /** For each block, the number of the one that it was entered from. The entry has its own. */
  readonly parents: number[];
  /** The same blocks, in the order in which they were left. */
  readonly postOrder: Block[];
}

/** Searches the blocks that the entry reaches, without recursion. */
export function depthFirst(region: Region): Search {
  const numbers = new NodeNumbers<Block>();
  const parents: number[] = [];
  const postOrder: Block[] = [];
  if (region.first === null) return { numbers, parents, postOrder };
  let current = numbers.add(region.first);
  parents.push(current);
  // For each block, how many of its edges have been followed.
  const followed = [0];
  while (postOrder.length < parents.length) {
    const block = numbers.nodes[current];
    const next = block.successorAt(followed[current]);
    followed[current]++;
    if (next === undefined) {
      postOrder.push(block);
      current = parents[current];
    } else if (numbers.of(next) === UNNUMBERED && next.region === region) {
      parents.push(current);
      followed.push(0);
      current = numbers.add(next);
    }
  }
  return { numbers, parents, postOrder };
}

/** The blocks that the entry reaches, each before its successors except along a back edge. */
export function reversePostOrder(region: Region): Block[] {
  return depthFirst(region).postOrder.reverse();
}
