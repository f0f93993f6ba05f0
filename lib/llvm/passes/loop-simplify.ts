import { loopsOf } from '../../analysis/loops.js';
import { Block } from '../../ir/block.js';
import { InsertionPoint } from '../../ir/insertion-point.js';
import type { Operation } from '../../ir/operation.js';
import type { IrPass } from '../../transforms/ir-program.js';
import { builderBefore, firstReal } from '../cfg/edges.js';
import { Phi } from '../ir/instructions.js';
import { PADS } from '../ir/opcodes.js';
import { typeOf } from '../ir/types.js';

/** Gives each loop a preheader, one back edge, and exits that only it reaches. */
export const loopSimplify: IrPass = {
  name: 'loop-simplify',
  description: 'give each loop a preheader, one back edge, and exits of its own',

  run({ regions: [region] }: Operation) {
    for (const loop of loopsOf(region).loops) {
      if (loop.preheader === undefined) funnel(loop.header, (block) => !loop.contains(block), 'preheader');
    }
    for (const loop of loopsOf(region).loops) {
      const backEdges = loop.header.predecessors.filter((block) => loop.contains(block));
      const latch = backEdges.length > 1 ? funnel(loop.header, (block) => loop.contains(block), 'backedge') : undefined;
      // The hints of a loop are read from its back edge.
      for (const { last } of latch ? backEdges : []) {
        if (last!.attribute('!llvm.loop')) latch!.last!.setAttribute('!llvm.loop', last!.attribute('!llvm.loop'));
        last!.setAttribute('!llvm.loop', undefined);
      }
    }
    // Outer loops first, since a new exit block may belong to a loop around the one that it is for.
    for (const loop of loopsOf(region).loops.toReversed()) {
      for (const exit of loop.exits)
        if (!exit.predecessors.every((block) => loop.contains(block)))
          funnel(exit, (block) => loop.contains(block), 'loopexit');
    }
  },
};

/** Leads the chosen edges into `target` through one new block, if they can be turned. */
function funnel(target: Block, isChosen: (predecessor: Block) => boolean, suffix: string): Block | undefined {
  const sources = new Set(target.predecessors.filter(isChosen));
  if (PADS.has(firstReal(target).name) || [...sources].some((block) => /^(indirectbr|callbr)$/.test(block.last!.name)))
    return undefined;
  const middle = new Block(target.context, { name: target.name && `${target.name}.${suffix}` });
  const builder = builderBefore([...sources][0].last!);
  middle.insertBefore(target);
  builder.setInsertionPoint(InsertionPoint.atEnd(middle));
  for (const phi of Phi.allIn(target)) {
    const entries = phi.entries.filter(({ block }) => sources.has(block));
    for (const { block } of entries) phi.removeEntry(phi.indexOf(block));
    phi.addEntry(
      entries.every(({ value }) => value === entries[0].value)
        ? entries[0].value
        : builder.phi(typeOf(phi.result), entries).result,
      middle,
    );
  }
  target.replaceUsesWithIf(
    middle,
    ({ user, role }) => role === 'successor' && user.name !== 'phi' && sources.has(user.block!),
  );
  builder.br(target);
  return middle;
}
