import { reversePostOrder } from '../../ir/analysis/block-order.js';
import { dominatorsOf } from '../../ir/analysis/cache.js';
import { loopsOf, type Loop } from '../../ir/analysis/loops.js';
import type { Block } from '../../ir/block.js';
import { eraseBlocks } from '../../ir/erase.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import type { Region } from '../../ir/region.js';
import { hasNoEffect } from '../analysis/effects.js';
import { builderBefore, endsInBranch, forgetEdge, hasAddressTaken } from '../cfg/edges.js';
import { Phi } from '../ir/instructions.js';
import { promises } from '../promises/promises.js';
import { ScalarEvolution } from '../scev/scalar-evolution.js';

/** Erases loops that have no effects, whose values are not used after them, and that are known to end. */
export const loopDeletion: IrPass = {
  name: 'loop-deletion',
  description: 'erase loops that do nothing and are known to end',

  run(unit: Operation) {
    const [region] = unit.regions;
    const { loops } = loopsOf(region);
    if (loops.length === 0) return;
    const evolution = new ScalarEvolution(unit);
    const irreducible = blocksClosingOtherCycles(region);

    // All is decided before the first edit, so the function is analysed once. Inner and later loops come first, and what
    // only they use counts as unused.
    const doomed = new Set<Block>();
    const isDoomed = (loop: Loop | null): boolean => loop !== null && doomed.has(loop.header);
    for (const loop of loops) {
      const isIdle = (block: Block): boolean => !irreducible.has(block) && doesNothing(block, loop, doomed);
      const isDead = loop.children.every(isDoomed) && loop.ownBlocks.every(isIdle);
      if (isDead && canBeBypassed(loop) && evolution.backEdgeCount(loop))
        for (const block of loop.ownBlocks) doomed.add(block);
    }
    for (const loop of loops) if (isDoomed(loop) && !isDoomed(loop.parent)) bypass(loop);
    eraseBlocks(doomed);
  },
};

/** The blocks that close a cycle with two entries. That is no natural loop, and nothing shows that it ends. */
function blocksClosingOtherCycles(region: Region): Set<Block> {
  const tree = dominatorsOf(region);
  const earlier = new Set<Block>();
  const closing = new Set<Block>();
  for (const block of reversePostOrder(region)) {
    if (block.successors.some((next) => earlier.has(next) && !tree.dominates(next, block))) closing.add(block);
    earlier.add(block);
  }
  return closing;
}

/** Whether nothing that stays would notice if this block of `loop` were gone. */
function doesNothing(block: Block, loop: Loop, doomed: ReadonlySet<Block>): boolean {
  const goesToo = (user: Operation): boolean => loop.contains(user.block) || doomed.has(user.block!);
  const isIdle = (op: Operation): boolean =>
    (op === block.last || hasNoEffect(op)) && op.results.every(({ users }) => users.every(goesToo));
  // A block that never runs may still jump into the middle of a loop.
  const hasSideEntrance = block !== loop.header && block.predecessors.some((each) => !loop.contains(each));
  return endsInBranch(block) && !hasAddressTaken(block) && !hasSideEntrance && block.operations.every(isIdle);
}

/** Whether it has one way in and one place to go, where it makes no difference which of its blocks was the last. */
function canBeBypassed(loop: Loop): boolean {
  const { exits, preheader, exitingBlocks: exiting } = loop;
  if (preheader === undefined || exits.length !== 1 || !promises.allowReplace(preheader.last!)) return false;
  return Phi.allIn(exits[0]).every((phi) => new Set(exiting.map((block) => phi.valueFor(block))).size === 1);
}

function bypass(loop: Loop): void {
  const preheader = loop.preheader!;
  const [exit] = loop.exits;
  const leaving = loop.exitingBlocks;
  for (const phi of Phi.allIn(exit)) phi.addEntry(phi.valueFor(leaving[0])!, preheader);
  // A loop with a count is left only by two-way branches, so each of these blocks has one edge to the exit.
  for (const block of leaving) forgetEdge(block, exit);
  const entrance = preheader.last!;
  promises.forReplace(entrance, builderBefore(entrance).br(exit));
  entrance.erase();
}
