import type { Operation } from '../../ir/operation.js';
import { mayLoopByJumps } from '../../llvm/analysis/tail-calls.js';
import { callsOf, type Call } from '../../llvm/ir/call.js';
import { LlvmFunction } from '../../llvm/ir/globals.js';
import { changeSignature } from '../../llvm/signature/change-signature.js';
import { whySignatureIsFixed } from '../../llvm/signature/legality.js';
import { Dice } from '../../pipeline/dice.js';
import { hasPlainSignature, hasUsualConvention } from './calls.js';
import { isOrdinary, type Move } from './random-edit.js';

/** The calls of a function whose parameters may be put in another order, or undefined if they may not. */
export function callsToReorder(op: Operation): Call[] | undefined {
  const fn = LlvmFunction.of(op)!;
  if (fn.parameters.length < 2 || !hasPlainSignature(fn) || !hasUsualConvention(op) || !isOrdinary(op))
    return undefined;
  // Whether a tail call becomes a jump depends on where its arguments go.
  if (whySignatureIsFixed(op) !== undefined || mayLoopByJumps(op)) return undefined;
  const calls = callsOf(fn);
  return calls.every((call) => isOrdinary(call.op.parent!)) ? calls : undefined;
}

/** It keeps meaning because every call changes with it. A value that is already in the right register need not be moved. */
export const reorderParameters: Move = {
  name: 'reorder-parameters',
  description: 'move one parameter of a local function to another place',
  run(op, { random }) {
    if (callsToReorder(op) === undefined) return;
    const dice = new Dice(random);
    const order = LlvmFunction.of(op)!.parameters.map((_, index) => index);
    const from = dice.below(order.length);
    const to = (from + 1 + dice.below(order.length - 1)) % order.length;
    changeSignature(op, { parameters: order.toSpliced(from, 1).toSpliced(to, 0, from) });
  },
};
