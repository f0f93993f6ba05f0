/* Orders on any directed graph. None recurses, so a long chain cannot exhaust the stack. */

export type Neighbours<Node> = (node: Node) => Iterable<Node>;

/** What the roots reach without passing through `seen`, each after its neighbours. They are all added to `seen`. */
export function postOrder<Node>(roots: Iterable<Node>, neighboursOf: Neighbours<Node>, seen = new Set<Node>()): Node[] {
  const order: Node[] = [];
  const path: { node?: Node; rest: Iterator<Node> }[] = [{ rest: roots[Symbol.iterator]() }];
  while (path.length > 0) {
    const next = path.at(-1)!.rest.next();
    if (next.done) {
      const { node } = path.pop()!;
      if (node !== undefined) order.push(node);
    } else if (!seen.has(next.value)) {
      seen.add(next.value);
      path.push({ node: next.value, rest: neighboursOf(next.value)[Symbol.iterator]() });
    }
  }
  return order;
}

/**
 * What the roots reach, in groups whose members all reach each other. A group comes after those that it reaches. This is
 * Kosaraju's algorithm.
 */
export function stronglyConnected<Node>(roots: Iterable<Node>, neighboursOf: Neighbours<Node>): Node[][] {
  const order = postOrder(roots, neighboursOf);
  const sources = new Map(order.map((node) => [node, [] as Node[]]));
  for (const node of order) for (const neighbour of neighboursOf(node)) sources.get(neighbour)!.push(node);
  const placed = new Set<Node>();
  const groups = order.toReversed().map((node) => postOrder([node], (each) => sources.get(each)!, placed));
  return groups.filter((group) => group.length > 0).reverse();
}
