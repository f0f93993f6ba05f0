import { loopsOf, type Loop, type LoopNest } from '../../ir/analysis/loops.js';
import { Block } from '../../ir/block.js';
import { InsertionPoint } from '../../ir/insertion-point.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import { builderBefore, firstReal, hasFixedEdges } from '../cfg/edges.js';
import { groupBy } from '../../ir/group-by.js';
import { Phi } from '../ir/instructions.js';
import { PADS } from '../ir/opcodes.js';
import { typeOf } from '../ir/types.js';
import { copyLoopHints, dropLoopHints } from '../promises/loop-hints.js';
import { promises } from '../promises/promises.js';

/** Blocks whose edges to one target are to go through one new block. */
type Sources = ReadonlySet<Block>;

/** Gives each loop a preheader, one back edge, and exits that only it reaches. */
export const loopSimplify: IrPass = {
  name: 'loop-simplify',
  description: 'give each loop a preheader, one back edge, and exits of its own',

  run({ regions: [region] }: Operation) {
    // Each stage needs the blocks of the one before it to be in their loops, so it asks for the loops again.
    addPreheaders(loopsOf(region));
    joinBackEdges(loopsOf(region));
    separateExits(loopsOf(region));
  },
};

function addPreheaders(nest: LoopNest): void {
  for (const loop of nest.loops) {
    if (loop.preheader !== undefined) continue;
    const entries = loop.header.predecessors.filter((block) => !loop.contains(block));
    funnel(nest, loop.header, [new Set(entries)], 'preheader');
  }
}

function joinBackEdges(nest: LoopNest): void {
  for (const loop of nest.loops) {
    const backEdges = loop.header.predecessors.filter((block) => loop.contains(block));
    if (backEdges.length > 1) funnel(nest, loop.header, [new Set(backEdges)], 'backedge');
  }
}

/** An exit that only the own blocks of one loop reach is also one of its own for each loop further out that it leaves. */
function separateExits(nest: LoopNest): void {
  const leaving = nest.loops.toReversed().flatMap(exitEdgesOf);
  for (const [exit, edges] of groupBy(leaving, (edge) => edge.exit)) {
    const byLoop = groupBy(edges, (edge) => edge.loop);
    const groups = [...byLoop.values()].map((group) => new Set(group.map((edge) => edge.source)));
    if (!exit.predecessors.every((block) => groups[0].has(block))) funnel(nest, exit, groups, 'loopexit');
  }
}

/** The edges by which the own blocks of a loop leave it. */
function exitEdgesOf(loop: Loop): { loop: Loop; source: Block; exit: Block }[] {
  return loop.ownBlocks.flatMap((source) =>
    source.successors.filter((next) => !loop.contains(next)).map((exit) => ({ loop, source, exit })),
  );
}

/** Leads the edges from each group into `target` through a new block of the group's own, if they can be turned. */
function funnel(nest: LoopNest, target: Block, groups: readonly Sources[], suffix: string): void {
  if (PADS.has(firstReal(target).name)) return;
  const middles = new Map<Block, Block>();
  for (const sources of groups.filter((group) => ![...group].some(hasFixedEdges))) {
    const middle = new Block(target.context, { name: target.name && `${target.name}.${suffix}` });
    middle.insertBefore(target);
    const [first] = sources;
    const builder = builderBefore(first.last!);
    builder.setInsertionPoint(InsertionPoint.atEnd(middle));
    builder.br(target);
    if (loopClosedBy(nest, first, target)) moveHints(nest, sources, middle.last!);
    for (const source of sources) middles.set(source, middle);
  }
  for (const phi of Phi.allIn(target)) splitPhi(phi, middles);
  for (const { user, role, index } of target.uses) {
    const middle = middles.get(user.block!);
    if (middle && role === 'successor' && user.name !== 'phi') user.setSuccessor(index, middle);
  }
}

/** The loop of which the edge from `source` to `target` is a back edge, if it is one. */
function loopClosedBy(nest: LoopNest, source: Block, target: Block): Loop | undefined {
  const loop = nest.loopOf(target);
  return loop?.header === target && loop.contains(source) ? loop : undefined;
}

/**
 * Hands the hints of a loop from its old latches to its new back edge. That is a merge of them all, so the table says
 * what stays. Hints on a latch that also closes an inner loop stay with that: a `mustprogress` would let LLVM delete an
 * outer loop that never ends.
 */
function moveHints(nest: LoopNest, latches: Sources, backEdge: Operation): void {
  const header = backEdge.successor(0);
  const loop = nest.loopOf(header)!;
  const closesInnerLoop = (latch: Block): boolean =>
    latch.successors.some((next) => next !== header && loop.contains(next) && loopClosedBy(nest, latch, next));
  const own = [...latches].filter((latch) => !closesInnerLoop(latch)).map((latch) => latch.last!);
  if (own.length === latches.size) {
    copyLoopHints(own[0], backEdge);
    for (const terminator of own) promises.forMerge(backEdge, terminator);
  }
  own.forEach(dropLoopHints);
}

/** Gives a phi one entry for each new block, in place of those for the blocks that `middles` leads through it. */
function splitPhi({ op, entries }: Phi, middles: ReadonlyMap<Block, Block>): void {
  const moved = groupBy(entries, ({ block }) => middles.get(block));
  const remaining = entries.filter(({ block }) => !middles.has(block));
  for (const [middle, group] of moved) {
    const [{ value }] = group;
    const isUniform = group.every((entry) => entry.value === value);
    const joined = isUniform ? value : builderBefore(middle.last!).phi(typeOf(op.result), group).result;
    remaining.push({ value: joined, block: middle });
  }
  // To remove an entry from the middle would shift all that follow it, so the list is overwritten and then cut short.
  remaining.forEach(({ value, block }, index) => {
    op.setOperand(index, value);
    op.setSuccessor(index, block);
  });
  while (op.operandCount > remaining.length) Phi.of(op)!.removeEntry(op.operandCount - 1);
}
