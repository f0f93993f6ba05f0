/* Which globals of a module refer to which. */
import { postOrder, stronglyConnected, type Neighbours } from '../../ir/analysis/graph.js';
import type { Operation } from '../../ir/operation.js';
import { globalsUsedBy, LlvmFunction, membersOf } from '../ir/globals.js';

/** The functions with a body, each after those that it refers to, where there is no cycle. */
export function bottomUp(module: Operation): LlvmFunction[] {
  const hasBody = (op: Operation): boolean => Boolean(LlvmFunction.of(op)?.entry);
  const usedFunctions: Neighbours<Operation> = (op) => [...globalsUsedBy(op)].filter(hasBody).reverse();
  return postOrder(membersOf(module).filter(hasBody), usedFunctions).map((op) => LlvmFunction.of(op)!);
}

/** The globals from which a chain of references leads back to themselves. */
export function recursiveGlobals(module: Operation): Set<Operation> {
  const isCycle = ([first, ...rest]: readonly Operation[]): boolean =>
    rest.length > 0 || globalsUsedBy(first).has(first);
  return new Set(stronglyConnected(membersOf(module), globalsUsedBy).filter(isCycle).flat());
}
