import type { Block } from '../ir/block.js';
import type { Operation } from '../ir/operation.js';
import type { Region } from '../ir/region.js';
import type { Value } from '../ir/value.js';
import { depthFirst } from './block-order.js';

/** Which blocks of a region every path from its entry must pass, as the region was when this was made. */
export class DominatorTree {
  /** The reachable blocks, each after its dominators. */
  readonly blocks: readonly Block[];
  private readonly numbers: ReadonlyMap<Block, number>;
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
    const { blocks, numbers, sources } = depthFirst(region);
    this.blocks = blocks;
    this.numbers = numbers;
    this.parents = immediateDominators(sources);

    this.size = blocks.map(() => 1);
    for (let number = blocks.length - 1; number > 0; number--) this.size[this.parents[number]] += this.size[number];
    this.start = blocks.map(() => 0);
    const free = blocks.map(() => 1);
    for (let number = 1; number < blocks.length; number++) {
      const parent = this.parents[number];
      this.start[number] = free[parent];
      free[parent] += this.size[number];
      free[number] = this.start[number] + 1;
    }
  }

  /** Whether some path leads from the region's entry to the block. False for a block of another region. */
  isReachable(block: Block): boolean {
    return this.numbers.has(block);
  }

  /** Null for the entry, and for an unreachable block. */
  immediateDominator(block: Block): Block | null {
    const number = this.numbers.get(block);
    return number ? this.blocks[this.parents[number]] : null;
  }

  /** The blocks whose immediate dominator is `block`. */
  children(block: Block): readonly Block[] {
    if (this.childLists === undefined) {
      this.childLists = this.blocks.map(() => []);
      for (let number = 1; number < this.blocks.length; number++)
        this.childLists[this.parents[number]].push(this.blocks[number]);
    }
    return this.childLists[this.numbers.get(block) ?? -1] ?? [];
  }

  /** A block dominates itself, and every block dominates an unreachable one. */
  dominates(dominator: Block, block: Block): boolean {
    const inner = this.numbers.get(block);
    if (inner === undefined) return true;
    const outer = this.numbers.get(dominator);
    if (outer === undefined) return false;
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
      const number = this.numbers.get(block);
      if (number !== undefined) reachable.push({ block, place: this.start[number] });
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

/** Georgiadis's Semi-NCA algorithm, over vertices numbered by a depth-first search. */
function immediateDominators(sources: readonly (readonly number[])[]): number[] {
  const searchParents = sources.map((each, vertex) => (vertex === 0 ? 0 : each[0]));
  const semi = searchParents.map((_, vertex) => vertex);
  const best = semi.slice();
  const ancestor = searchParents.slice();
  const path: number[] = [];
  for (let vertex = searchParents.length - 1; vertex > 0; vertex--) {
    for (const predecessor of sources[vertex]) {
      // Vertices above `vertex` are finished, and linked into a forest whose paths are compressed here.
      for (let at = predecessor; at > vertex && ancestor[at] > vertex; at = ancestor[at]) path.push(at);
      for (let at = path.pop(); at !== undefined; at = path.pop()) {
        best[at] = Math.min(best[at], best[ancestor[at]]);
        ancestor[at] = ancestor[ancestor[at]];
      }
      semi[vertex] = Math.min(semi[vertex], best[predecessor]);
    }
    best[vertex] = semi[vertex];
  }
  const dominators = searchParents.slice();
  for (let vertex = 1; vertex < dominators.length; vertex++) {
    while (dominators[vertex] > semi[vertex]) dominators[vertex] = dominators[dominators[vertex]];
  }
  return dominators;
}
