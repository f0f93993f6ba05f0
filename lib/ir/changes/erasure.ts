import type { Block } from '../block.js';
import type { Operation } from '../operation.js';
import type { Argument } from '../value.js';

export type Erasable = Operation | Block | Argument;

/** Values carry the mark themselves, so that checking an operand does not touch its definition. */
export function writeErased(node: Erasable, erased: boolean): void {
  node._erased = erased;
  if (node.kind === 'argument') return;
  if (node.kind === 'block') {
    for (const argument of node._arguments) argument._erased = erased;
  } else if (node._result !== null) {
    node._result._erased = erased;
  } else if (node._results !== null) {
    for (const result of node._results) result._erased = erased;
  }
}

/** An erased node must be left with no uses and no contents. */
export function isCleanlyErased(node: Erasable): boolean {
  if (!node._erased) return true;
  if (node.kind === 'argument') return node._firstUse === null;
  if (node.kind === 'block')
    return node._firstUse === null && node._first === null && node._arguments.every(isCleanlyErased);
  return node.results.every((each) => each._firstUse === null) && node.regions.every((each) => each._first === null);
}
