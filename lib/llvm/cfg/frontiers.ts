/* Where the definitions of a variable meet, and so where it may need phis. */
import type { DominatorTree } from '../../ir/analysis/dominators.js';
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

/**
 * The blocks of the iterated frontier of `defining` in which a variable is live. The blocks of `reading` are those that
 * read it before they define it.
 */
export function liveFrontier(tree: DominatorTree, defining: ReadonlySet<Block>, reading: ReadonlySet<Block>): Block[] {
  const candidates = iteratedFrontier(tree, defining);
  if (candidates.size === 0) return [];

  // What a block starts with comes from the ends of its predecessors if it has a phi, and otherwise from its dominator.
  const sourcesOf = (block: Block): Block[] => {
    if (candidates.has(block)) return block.predecessors;
    const dominator = tree.immediateDominator(block);
    return dominator === null ? [] : [dominator];
  };
  const sources: Block[] = [];
  for (const block of [...reading, ...candidates]) for (const source of sourcesOf(block)) sources.push(source);
  const definitions = tree.nearestDominators(new Set([...defining, ...candidates]), sources);
  const live = new Set(reading);
  for (const block of live) {
    for (const source of sourcesOf(block)) {
      const definition = definitions.get(source);
      if (definition !== undefined && !defining.has(definition)) live.add(definition);
    }
  }
  return [...candidates].filter((block) => live.has(block));
}

/** A block whose frontier is empty has no entry. */
function dominanceFrontiers(tree: DominatorTree): Frontiers {
  const frontiers = new Map<Block, Block[]>();
  for (const block of tree.blocks) {
    const dominator = tree.immediateDominator(block);
    for (let use = block.firstUse; use !== null; use = use.next) {
      if (!use.isEdge || !tree.isReachable(use.user.block!)) continue;
      for (let runner = use.user.block!; runner !== dominator; runner = tree.immediateDominator(runner)!) {
        const frontier = frontiers.get(runner);
        // The walk up from another predecessor may have come this way already.
        if (frontier?.at(-1) === block) break;
        if (frontier === undefined) frontiers.set(runner, [block]);
        else frontier.push(block);
      }
    }
  }
  return frontiers;
}
