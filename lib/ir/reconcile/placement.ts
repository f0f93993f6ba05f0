/* Puts operations, blocks and arguments in a given order, with as few moves as there can be. */
import type { Block } from '../block.js';
import type { Operation } from '../operation.js';
import type { Region } from '../region.js';
import type { Argument } from '../value.js';
import { longestRising } from './sequences.js';

/** Whatever else the block holds stays, since it is to be moved out or erased later. */
export function placeOperations(block: Block, wanted: readonly Operation[]): void {
  arrange(block.first, wanted, (op, anchor) => {
    if (op.block === null) return anchor ? op.insertBefore(anchor) : op.insertAtEnd(block);
    return anchor ? op.moveBefore(anchor) : op.moveToEnd(block);
  });
}

export function placeBlocks(region: Region, wanted: readonly Block[]): void {
  arrange(region.first, wanted, (block, anchor) => {
    if (block.region === null) return anchor ? block.insertBefore(anchor) : block.insertAtEnd(region);
    return anchor ? block.moveBefore(anchor) : block.moveToEnd(region);
  });
}

export function placeArguments(block: Block, wanted: readonly Argument[]): void {
  let previous = -1;
  for (const argument of wanted) {
    if (argument.block === null) argument.insertInto(block, previous + 1);
    else if (argument.index < previous) argument.moveTo(block, previous);
    previous = argument.index;
  }
}

/** The most items that are in the list and in order already stay. Each of the others is put before the next that stays. */
function arrange<Item extends { readonly next: Item | null }>(
  first: Item | null,
  wanted: readonly Item[],
  put: (item: Item, anchor: Item | undefined) => void,
): void {
  let inOrder = 0;
  for (let item = first; item !== null; item = item.next) if (item === wanted[inOrder]) inOrder++;
  if (inOrder === wanted.length) return;

  const places = new Map<Item, number>();
  for (let item = first; item !== null; item = item.next) places.set(item, places.size);
  const staying = longestRising(wanted.map((item) => places.get(item) ?? -1));
  let next = 0;
  wanted.forEach((item, index) => {
    if (index === staying[next]) next++;
    else put(item, wanted[staying[next]]);
  });
}
