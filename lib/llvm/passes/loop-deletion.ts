import { reversePostOrder } from '../../analysis/block-order.js';
import { loopsOf, type Loop } from '../../analysis/loops.js';
import { eraseBlocks } from '../../ir/erase.js';
import type { Operation } from '../../ir/operation.js';
import type { IrPass } from '../../transforms/ir-program.js';
import { endsInBranch, forgetEdge, hasAddressTaken } from '../cfg/edges.js';
import { Phi } from '../ir/instructions.js';
import { ScalarEvolution } from '../scev/scalar-evolution.js';

/** Erases loops that have no effects, whose values are not used after them, and that are known to end. */
export const loopDeletion: IrPass = {
  name: 'loop-deletion',
  description: 'erase loops that do nothing and are known to end',

  run(unit: Operation) {
    const [region] = unit.regions;
    const evolution = new ScalarEvolution(unit);
    // Inner loops come first, so a loop that still holds one holds one that has to stay.
    for (const { header } of loopsOf(region).loops) {
      const loop = loopsOf(region).loopOf(header);
      if (loop?.header === header && isDead(loop) && hasNoInnerCycle(loop) && evolution.backEdgeCount(loop))
        erase(loop);
    }
  },
};

function isDead(loop: Loop): boolean {
  const { exits, preheader, blocks } = loop;
  const isIdle = (op: Operation): boolean => {
    const { pure, removable, debug, terminator } = op.traits;
    return (
      Boolean(pure || removable || debug || terminator) &&
      op.results.every((result) => result.users.every((user) => loop.contains(user.block)))
    );
  };
  return (
    preheader !== undefined &&
    exits.length === 1 &&
    blocks.every((block) => endsInBranch(block) && !hasAddressTaken(block) && block.operations.every(isIdle)) &&
    blocks.every((block) => block.predecessors.every((each) => each === preheader || loop.contains(each))) &&
    Phi.allIn(exits[0]).every(
      ({ entries }) => new Set(entries.flatMap(({ block, value }) => (loop.contains(block) ? value : []))).size === 1,
    )
  );
}

/** Also a cycle with two entries, which is no natural loop. */
function hasNoInnerCycle({ header, blocks }: Loop): boolean {
  const ranks = new Map(reversePostOrder(header.region!).map((block, rank) => [block, rank]));
  const isInside = new Set(blocks);
  return blocks.every((block) =>
    block.successors.every((next) => next === header || !isInside.has(next) || ranks.get(next)! > ranks.get(block)!),
  );
}

function erase(loop: Loop): void {
  const {
    preheader,
    blocks,
    exits: [exit],
  } = loop;
  const leaving = exit.predecessors.filter((block) => loop.contains(block));
  for (const phi of Phi.allIn(exit)) phi.addEntry(phi.valueFor(leaving[0])!, preheader!);
  for (const block of leaving) forgetEdge(block, exit);
  preheader!.last!.setSuccessor(0, exit);
  eraseBlocks(blocks);
}
