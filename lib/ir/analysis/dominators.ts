import type { Block } from '../block.js';
import { UNNUMBERED, type NodeNumbers } from '../node-numbers.js';
import type { Operation } from '../operation.js';
import type { Region } from '../region.js';
import type { Value } from '../value.js';
import { depthFirst, type Search } from './block-order.js';

/** Which blocks of a region every path from its entry must pass, as the region was when this was made. */
export class DominatorTree {
  /** The reachable blocks, each after its dominators. */
  readonly blocks: readonly Block[];
  private readonly numbers: NodeNumbers<Block>;
  private readonly parents: number[];
  /** A block's subtree is the interval of `size` places from `start`. */
  private readonly start: number[];
  private readonly size: number[];
  private childLists: Block[][] | undefined;

  /** @internal */
  constructor(
    /** The region whose blocks it orders. */
    readonly region: Region,
  ) {
    const search = depthFirst(region);
    const parents = immediateDominators(search);
    const size = filled(parents.length, 1);
    for (let number = parents.length - 1; number > 0; number--) size[parents[number]] += size[number];
    const start = filled(parents.length, 0);
    const free = filled(parents.length, 1);
    for (let number = 1; number < parents.length; number++) {
      const parent = parents[number];
      start[number] = free[parent];
      free[parent] += size[number];
      free[number] = start[number] + 1;
    }
    this.blocks = search.numbers.nodes;
    this.numbers = search.numbers;
    this.parents = parents;
    this.start = start;
    this.size = size;
  }

  /** Whether some path leads from the region's entry to the block. False for a block of another region. */
  isReachable(block: Block): boolean {
    return this.numbers.has(block);
  }

  /** Null for the entry, and for an unreachable block. */
  immediateDominator(block: Block): Block | null {
    const number = this.numbers.of(block);
    return number > 0 ? this.blocks[this.parents[number]] : null;
  }

  /** The blocks whose immediate dominator is `block`. */
  children(block: Block): readonly Block[] {
    if (this.childLists === undefined) {
      this.childLists = this.blocks.map(() => []);
      for (let number = 1; number < this.blocks.length; number++)
        this.childLists[this.parents[number]].push(this.blocks[number]);
    }
    return this.childLists[this.numbers.of(block)] ?? [];
  }

  /** A block dominates itself, and every block dominates an unreachable one. */
  dominates(dominator: Block, block: Block): boolean {
    const inner = this.numbers.of(block);
    if (inner === UNNUMBERED) return true;
    const outer = this.numbers.of(dominator);
    if (outer === UNNUMBERED) return false;
    const distance = this.start[inner] - this.start[outer];
    return distance >= 0 && distance < this.size[outer];
  }

  /**
   * @internal For each of `blocks` that one of `gates` dominates, the nearest such gate. Unreachable blocks are left out.
   * The time depends on how many blocks are given, and not on the depth of the tree.
   */
  nearestDominators(gates: ReadonlySet<Block>, blocks: readonly Block[]): Map<Block, Block> {
    const reachable: { readonly block: Block; readonly place: number }[] = [];
    for (const block of new Set([...gates, ...blocks])) {
      const number = this.numbers.of(block);
      if (number !== UNNUMBERED) reachable.push({ block, place: this.start[number] });
    }
    const nearest = new Map<Block, Block>();
    const open: Block[] = [];
    for (const { block } of reachable.sort((left, right) => left.place - right.place)) {
      while (open.length > 0 && !this.dominates(open.at(-1)!, block)) open.pop();
      if (gates.has(block)) open.push(block);
      if (open.length > 0) nearest.set(block, open.at(-1)!);
    }
    return nearest;
  }

  /**
   * Whether `value` is defined on every path to `op`, an operation of this region. A value from outside the region is;
   * the result of an `invoke` is only beyond the edge to its first successor.
   */
  isAvailableAt(value: Value, op: Operation): boolean {
    const { block: home, definition } = value;
    const block = op.block!;
    if (home?.region !== this.region) return true;
    if (definition === null) return home === block || this.dominates(home, block);
    if (definition.next === null && definition.successorCount > 0 && definition.traits.invoke) {
      return this.edgeDominates(home, definition.successor(0), block);
    }
    return home === block ? definition.isBefore(op) || !this.isReachable(block) : this.dominates(home, block);
  }

  /** Whether every path to `block` takes the edge from `source` to `target`. */
  edgeDominates(source: Block, target: Block, block: Block): boolean {
    if (!this.isReachable(block)) return true;
    if (!this.dominates(target, block)) return false;
    const entries = target.predecessors.filter((each) => each === source || !this.dominates(target, each));
    return entries.length === 1 && entries[0] === source;
  }
}

/** `Array.prototype.fill` takes longer to start than this takes for a usual function. */
function filled(length: number, value: number): number[] {
  const numbers: number[] = [];
  for (let index = 0; index < length; index++) numbers.push(value);
  return numbers;
}

/** Georgiadis's Semi-NCA algorithm, over vertices numbered by a depth-first search. */
function immediateDominators({ numbers, parents }: Search): number[] {
  const semi: number[] = [];
  for (let vertex = 0; vertex < parents.length; vertex++) semi.push(vertex);
  const best = semi.slice();
  const ancestor = parents.slice();
  const path: number[] = [];
  for (let vertex = parents.length - 1; vertex > 0; vertex--) {
    // The verifier may ask about IR whose use lists are broken, so the edge that the search took is counted apart.
    semi[vertex] = parents[vertex];
    for (let use = numbers.nodes[vertex].firstUse; use !== null; use = use.next) {
      const predecessor = use.isEdge ? numbers.of(use.user.block) : UNNUMBERED;
      if (predecessor === UNNUMBERED) continue;
      // Vertices above `vertex` are finished, and linked into a forest whose paths are compressed here.
      for (let at = predecessor; at > vertex && ancestor[at] > vertex; at = ancestor[at]) path.push(at);
      while (path.length > 0) {
        const at = path.pop()!;
        best[at] = Math.min(best[at], best[ancestor[at]]);
        ancestor[at] = ancestor[ancestor[at]];
      }
      semi[vertex] = Math.min(semi[vertex], best[predecessor]);
    }
    best[vertex] = semi[vertex];
  }
  const dominators = parents.slice();
  for (let vertex = 1; vertex < dominators.length; vertex++) {
    while (dominators[vertex] > semi[vertex]) dominators[vertex] = dominators[dominators[vertex]];
  }
  return dominators;
}
