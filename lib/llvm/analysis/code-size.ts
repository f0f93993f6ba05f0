import { additiveCost } from '../../ir/analysis/cost.js';
import type { Operation } from '../../ir/operation.js';
import { isDeclaration } from '../ir/globals.js';
import { isLifetimeMarker } from './effects.js';

/**
 * Rough bytes on a machine like x86-64. Only debug information and lifetime markers are free, so that a tie goes to less
 * IR.
 */
const BYTES: Readonly<Record<string, number | undefined>> = {
  alloca: 1,
  ptrtoint: 1,
  inttoptr: 1,
  trunc: 1,
  freeze: 1,
  extractvalue: 1,
  insertvalue: 1,
  unreachable: 1,
  zext: 2,
  sext: 2,
  ret: 2,
  load: 4,
  store: 4,
  select: 6,
  udiv: 6,
  sdiv: 6,
  urem: 6,
  srem: 6,
};
const USUAL_BYTES = 3;
const FRAME_BYTES = 6;
const CALL_BYTES = 5;
const ARGUMENT_BYTES = 2;

function weigh(op: Operation): number {
  if (op.name === 'function') return isDeclaration(op) ? 0 : FRAME_BYTES;
  if (op.parent?.name !== 'function' || op.traits.debug) return 0;
  switch (op.name) {
    case 'call':
    case 'invoke':
      return isLifetimeMarker(op) ? 0 : CALL_BYTES + ARGUMENT_BYTES * (op.operandCount - 1) + op.successorCount;
    case 'bitcast':
      // With typed pointers, a lifetime marker needs a cast of its slot.
      return op.operand(0).definition?.name === 'alloca' ? 0 : 1;
    case 'getelementptr':
      return op.operands.slice(1).reduce((bytes, index) => bytes + (index.kind === 'constant' ? 0 : 2), 1);
    case 'phi':
      return op.operandCount;
    case 'br':
      return 2 + op.operandCount;
    case 'switch':
      return 4 * op.operandCount;
    default:
      return BYTES[op.name] ?? USUAL_BYTES;
  }
}

/** An estimate of the machine code of a function or a module, in bytes. It is kept up to date from the stream. */
export const codeSize: (subject: Operation) => number = Object.assign(additiveCost(weigh), { unit: 'estimated bytes' });
