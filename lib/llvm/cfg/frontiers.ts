/* Where the definitions of a variable meet, and so where it may need phis. */
import type { DominatorTree } from '../../analysis/dominators.js';
import type { Block } from '../../ir/block.js';

type Frontiers = ReadonlyMap<Block, readonly Block[]>;

/** A tree never changes, so its frontiers are worked out once. */
const frontiersByTree = new WeakMap<DominatorTree, Frontiers>();

/** The blocks in which different definitions can meet, if each of `defining` has one. Unreachable ones do not count. */
export function iteratedFrontier(tree: DominatorTree, defining: Iterable<Block>): Set<Block> {
  if (!frontiersByTree.has(tree)) frontiersByTree.set(tree, dominanceFrontiers(tree));
  const frontiers = frontiersByTree.get(tree)!;
  const joins = new Set<Block>();
  const sources = new Set(defining);
  // A phi is one more definition, so the loop also reaches what it adds.
  for (const block of sources) {
    for (const join of frontiers.get(block) ?? []) {
      joins.add(join);
      sources.add(join);
    }
  }
  return joins;
}

function dominanceFrontiers(tree: DominatorTree): Frontiers {
  const frontiers = new Map(tree.blocks.map((block) => [block, [] as Block[]]));
  for (const block of tree.blocks) {
    const dominator = tree.immediateDominator(block);
    for (let runner of block.predecessors.filter((each) => tree.isReachable(each))) {
      // The walk up from another predecessor may have come this way already.
      while (runner !== dominator && frontiers.get(runner)!.at(-1) !== block) {
        frontiers.get(runner)!.push(block);
        runner = tree.immediateDominator(runner)!;
      }
    }
  }
  return frontiers;
}
