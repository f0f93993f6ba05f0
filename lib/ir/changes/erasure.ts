import type { Block } from '../block.js';
import type { Operation } from '../operation.js';
import type { Argument, Value } from '../value.js';

export type Erasable = Operation | Block | Argument;

/** Marks a node and the values that it defines. They carry the mark too, so that checking an operand is one read. */
export function writeErased(node: Erasable, erased: boolean): void {
  node._erased = erased;
  if (node.kind === 'block') markEach(node._arguments, erased);
  if (node.kind !== 'operation') return;
  if (node._result !== null) node._result._erased = erased;
  else markEach(node.results, erased);
}

function markEach(values: readonly Value[], erased: boolean): void {
  for (let index = 0; index < values.length; index++) values[index]._erased = erased;
}

/** Whether the node, if it is erased, is left with no uses and no contents. */
export function isCleanlyErased(node: Erasable): boolean {
  if (!node._erased) return true;
  if (node.kind === 'argument') return node._firstUse === null;
  if (node.kind === 'block')
    return node._firstUse === null && node._first === null && node._arguments.every(isCleanlyErased);
  return node.results.every((each) => each._firstUse === null) && node.regions.every((each) => each._first === null);
}
