/* Which globals of a module refer to which. */
import type { Operation } from '../../ir/operation.js';
import { globalsUsedBy, LlvmFunction, membersOf } from '../ir/globals.js';

type Neighbours = (op: Operation) => Iterable<Operation>;

/** The functions with a body, each after those that it refers to, where there is no cycle. */
export function bottomUp(module: Operation): LlvmFunction[] {
  const hasBody = (op: Operation): boolean => Boolean(LlvmFunction.of(op)?.entry);
  const usedFunctions: Neighbours = (op) => [...globalsUsedBy(op)].filter(hasBody).reverse();
  return postOrder(membersOf(module).filter(hasBody), usedFunctions).map((op) => LlvmFunction.of(op)!);
}

/** The globals from which a chain of references leads back to themselves. This is Kosaraju's algorithm. */
export function recursiveGlobals(module: Operation): Set<Operation> {
  const members = membersOf(module);
  const users = new Map(members.map((op) => [op, [] as Operation[]]));
  for (const op of members) for (const used of globalsUsedBy(op)) users.get(used)!.push(op);

  const recursive = new Set<Operation>();
  const placed = new Set<Operation>();
  for (const op of postOrder(members, globalsUsedBy).reverse()) {
    const component = postOrder([op], (each) => users.get(each)!, placed);
    if (component.length > 1 || users.get(op)!.includes(op)) for (const each of component) recursive.add(each);
  }
  return recursive;
}

/** What the roots reach without passing through `seen`, each after its neighbours. They are all added to `seen`. */
function postOrder(roots: Iterable<Operation>, neighboursOf: Neighbours, seen = new Set<Operation>()): Operation[] {
  const order: Operation[] = [];
  const path: { op?: Operation; rest: Iterator<Operation> }[] = [{ rest: roots[Symbol.iterator]() }];
  while (path.length > 0) {
    const next = path.at(-1)!.rest.next();
    if (next.done) {
      const { op } = path.pop()!;
      if (op !== undefined) order.push(op);
    } else if (!seen.has(next.value)) {
      seen.add(next.value);
      path.push({ op: next.value, rest: neighboursOf(next.value)[Symbol.iterator]() });
    }
  }
  return order;
}
