import { Block } from '../../ir/block.js';
import { checkAttached, checkPartner, refuse } from '../../ir/checks.js';
import { InsertionPoint } from '../../ir/insertion-point.js';
import type { Operation } from '../../ir/operation.js';
import { Phi } from '../ir/instructions.js';
import { PADS } from '../ir/opcodes.js';
import { copyLoopHints, dropLoopHints, hasLoopHints, headersAmong } from '../promises/loop-hints.js';
import { builderBefore, firstReal, hasFixedEdges } from './edges.js';

const ACTION = 'split an edge of';

/**
 * Puts a new block on the edge to a terminator's successor number `index`, mends phis and loop hints, and returns the
 * block. Other edges to the same successor stay as they are. It changes nothing, and returns undefined, for an edge that
 * unwinds, and for one of an `indirectbr` or a `callbr`.
 */
export function splitEdge(terminator: Operation, index: number, name?: string): Block | undefined {
  checkPartner(terminator, ACTION, terminator, 'operation');
  checkAttached(terminator, terminator.block, ACTION);
  if (!terminator.traits.terminator) refuse('invalid-argument', ACTION, terminator, 'it is not a terminator');
  const source = terminator.block!;
  const target = terminator.successor(index);
  if (hasFixedEdges(source) || PADS.has(firstReal(target).name)) return undefined;

  const middle = new Block(terminator.context, { name });
  terminator.context.batch(() => {
    middle.insertAfter(source);
    const builder = builderBefore(terminator);
    const jump = builder.at(InsertionPoint.atEnd(middle), () => builder.br(target));
    terminator.setSuccessor(index, middle);
    for (const phi of Phi.allIn(target)) phi.op.setSuccessor(phi.indexOf(source), middle);
    if (hasLoopHints(terminator)) handOnHints(terminator, jump);
  });
  return middle;
}

/** If the edge was a back edge, the jump closes that loop now. The terminator keeps its hints if it closes one too. */
function handOnHints(terminator: Operation, jump: Operation): void {
  const closesLoop = (op: Operation): boolean => headersAmong(op.successors, op.block!).length > 0;
  if (!closesLoop(jump)) return;
  copyLoopHints(terminator, jump);
  if (!closesLoop(terminator)) dropLoopHints(terminator);
}
