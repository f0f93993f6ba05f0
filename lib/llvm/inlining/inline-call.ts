import type { Block } from '../../ir/block.js';
import { cloneBlocks, type CloneMap } from '../../ir/clone.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { operationsIn } from '../../ir/walk.js';
import { jumpsIn } from '../analysis/tail-calls.js';
import { builderBefore, forgetEdge, returnsIn } from '../cfg/edges.js';
import { splitEdge } from '../cfg/split-edge.js';
import { InlinedMetadata } from '../debug-info.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { poisonFor } from '../ir/constants.js';
import { LlvmFunction } from '../ir/globals.js';
import { promises } from '../promises/promises.js';
import { mergeAttributes } from './attributes.js';
import { copyArgument, isByValue } from './by-value.js';
import { canPassOnJumps, keepsTailMarks, whyNotInlinable } from './legality.js';
import { markLifetime, needsMarkers } from './lifetimes.js';
import { routeExceptions } from './unwinding.js';

/**
 * Puts a copy of the callee's body in place of a `call` or `invoke`, and returns true. If it cannot, it changes nothing and
 * returns false; `whyNotInlinable` gives the reason. `noinline` is policy, and is left to the caller.
 */
export function inlineCall(op: Operation): boolean {
  if (whyNotInlinable(op) !== undefined) return false;
  op.context.batch(() => inlineChecked(Call.of(op)!));
  return true;
}

function inlineChecked(call: Call): void {
  const caller = LlvmFunction.of(call.op.parent)!;
  const callee = call.calledFunction!;
  const keepsReturns = canPassOnJumps(call) && jumpsIn(callee.op).length > 0;
  const { blocks, slots } = copyBody(call, caller, callee);
  const returns = keepsReturns ? [] : returnsIn(blocks);
  for (const exit of returns) for (const slot of slots) markLifetime('end', slot, exit);
  mergeAttributes(caller, callee);
  if (callee.personality && !caller.personality) {
    caller.op.insertOperand(caller.op.operandCount, callee.personality);
    caller.op.setAttribute('operandRoles', [...(attributeOf(caller.op, 'operandRoles') ?? []), 'personality']);
  }
  // A body that runs straight through needs no new blocks, which spares the caller's analyses.
  if (blocks.length === 1 && returns.length === 1 && call.op.name === 'call') splice(blocks[0], call.op);
  else branchThrough(blocks, returns, call);
}

/**
 * Puts a copy of the callee's blocks after the block of the call, and its stack slots into the caller's frame. It gives
 * the slots whose life it has started.
 */
function copyBody(call: Call, caller: LlvmFunction, callee: LlvmFunction): { blocks: Block[]; slots: Value[] } {
  const slots: Value[] = [];
  const map: CloneMap = new Map();
  for (const [index, parameter] of callee.parameters.entries()) {
    const copy = isByValue(call, index) ? copyArgument(call, index) : undefined;
    if (copy !== undefined) slots.push(copy);
    map.set(parameter, copy ?? call.op.operand(index));
  }
  const blocks = cloneBlocks(callee.blocks, map);
  for (const [index, block] of blocks.entries()) block.insertAfter(blocks[index - 1] ?? call.op.block!);
  adaptPromises(blocks, call, callee);

  const frame = caller.entry!.first!;
  for (const alloca of blocks[0].operations.filter((op) => op.name === 'alloca')) {
    alloca.moveBefore(frame);
    if (!needsMarkers(alloca)) continue;
    markLifetime('start', alloca.result, call.op);
    slots.push(alloca.result);
  }
  return { blocks, slots };
}

function adaptPromises(blocks: readonly Block[], call: Call, callee: LlvmFunction): void {
  const metadata = new InlinedMetadata(attributeOf(call.op, '!dbg'));
  const hasLocations = callee.op.attribute('!dbg') !== undefined;
  const losesTailMarks = !keepsTailMarks(call);
  for (const op of operationsIn(blocks)) {
    promises.forInline(op);
    if (losesTailMarks && op.attribute('tail') === 'tail') op.setAttribute('tail', undefined);
    // The scopes that this declares have just been dropped.
    if (Call.of(op)?.calleeName === 'llvm.experimental.noalias.scope.decl') op.erase();
    else metadata.update(op, hasLocations);
  }
}

/** Replaces a call by the instructions of a block that returns. */
function splice(body: Block, call: Operation): void {
  for (const op of body.operations.slice(0, -1)) op.moveBefore(call);
  if (call.resultCount > 0) call.result.replaceAllUsesWith(body.last!.operand(0));
  call.erase();
  body.erase();
}

/** Replaces a call by a jump to the body, and these returns of the body by jumps to what followed the call. */
function branchThrough(body: readonly Block[], returns: readonly Operation[], call: Call): void {
  const { op, unwindDestination } = call;
  const home = op.block!;
  const after = unwindDestination ? splitEdge(op, 0)! : home.splitBefore(op.next!);
  after.moveAfter(body.at(-1)!);
  if (unwindDestination === undefined) home.last!.erase();
  else {
    routeExceptions(body, home, unwindDestination);
    forgetEdge(home, unwindDestination);
  }
  if (op.resultCount > 0) op.result.replaceAllUsesWith(returnedValue(op, returns, after));
  for (const each of returns) {
    builderBefore(each).br(after);
    each.erase();
  }
  const builder = builderBefore(op);
  op.erase();
  builder.br(body[0]);
}

/** The result of the call in `after`, where the returns meet. */
function returnedValue(call: Operation, returns: readonly Operation[], after: Block): Value {
  if (returns.length === 0) return poisonFor(call.result);
  if (returns.length === 1) return returns[0].operand(0);
  const builder = builderBefore(after.first!);
  builder.location = undefined;
  const entries = returns.map((each) => ({ value: each.operand(0), block: each.block! }));
  return builder.phi(call.result.type, entries).result;
}
