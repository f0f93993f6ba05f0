import { Block } from '../../ir/block.js';
import { cloneBlocks, type CloneMap } from '../../ir/clone.js';
import { InsertionPoint } from '../../ir/insertion-point.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { builderBefore, forgetEdge, renameEdge } from '../cfg/edges.js';
import { InlinedMetadata, intrinsic } from '../debug-info.js';
import { Call } from '../ir/call.js';
import { findFunctionAttribute } from '../ir/function-attributes.js';
import { LlvmFunction } from '../ir/globals.js';
import type { MetadataNode } from '../ir/metadata.js';
import { typeOf } from '../ir/types.js';
import { byValueType, whyNotInlinable } from './legality.js';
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
  const { op, unwindDestination } = call;
  const [caller, callee] = [LlvmFunction.of(op.parent)!, call.calledFunction!];
  const map: CloneMap = new Map(
    callee.parameters.map((parameter, index) => [parameter, passArgument(call, index, caller)]),
  );
  const blocks = cloneBlocks(callee.blocks, map);
  const home = op.block!;
  blocks.reduce((previous, block) => (block.insertAfter(previous), block), home);
  adaptBody(blocks, call, callee, caller);
  mergeAttributes(caller, callee);
  if (callee.personality && !caller.personality) {
    caller.op.insertOperand(caller.op.operandCount, callee.personality);
    caller.op.setAttribute('operandRoles', [caller.op.attribute('operandRoles') ?? [], 'personality'].flat());
  }

  // A body that runs straight through needs no new blocks, which spares the caller's analyses.
  if (blocks.length === 1 && blocks[0].last!.name === 'ret' && unwindDestination === undefined) {
    for (const each of blocks[0].operations.slice(0, -1)) each.moveBefore(op);
    if (op.resultCount > 0) op.result.replaceAllUsesWith(blocks[0].last!.operand(0));
    op.erase();
    return blocks[0].erase();
  }

  const returns = blocks.map((block) => block.last!).filter((each) => each.name === 'ret');
  const after = unwindDestination ? continuationOf(call) : home.splitBefore(op.next!);
  after.moveAfter(blocks.at(-1)!);
  if (unwindDestination === undefined) home.last!.erase();
  else {
    routeExceptions(blocks, home, unwindDestination);
    forgetEdge(home, unwindDestination);
  }
  const builder = builderBefore(op);
  if (op.resultCount > 0) {
    const type = typeOf(op.result);
    const entries = returns.map((each) => ({ value: each.operand(0), block: each.block! }));
    const merged = (): Value =>
      builder.at(
        InsertionPoint.atStart(after),
        () => ((builder.location = undefined), builder.phi(type, entries).result),
      );
    op.result.replaceAllUsesWith(entries.length > 1 ? merged() : (entries[0]?.value ?? builder.constants.poison(type)));
  }
  for (const each of returns) {
    builderBefore(each).br(after);
    each.erase();
  }
  op.erase();
  builder.br(blocks[0]);
}

/** The caller may go on promising only what the callee's code keeps to as well. */
function mergeAttributes(caller: LlvmFunction, callee: LlvmFunction): void {
  if (!callee.hasAttribute('mustprogress')) caller.removeAttribute('mustprogress');
  const key = '"min-legal-vector-width"';
  const [own, needed] = [caller, callee].map(({ op }) =>
    Number(findFunctionAttribute(op, key)?.slice(key.length + 2, -1) ?? Infinity),
  );
  if (needed === Infinity) caller.removeAttribute(key);
  else if (needed > own) caller.addAttribute(`${key}="${needed}"`);
}

/** A new block on the normal edge of an `invoke`. */
function continuationOf({ op, normalDestination }: Call): Block {
  const after = new Block(op.context);
  const builder = builderBefore(op);
  after.insertAfter(op.block!);
  builder.at(InsertionPoint.atEnd(after), () => builder.br(normalDestination!));
  renameEdge(op.block!, normalDestination!, after);
  return after;
}

/** What the parameter is in the inlined body: the argument or, for `byval`, a copy of what that points to. */
function passArgument(call: Call, index: number, caller: LlvmFunction): Value {
  const { op } = call;
  if (call.argumentAttribute(index, 'byval') === undefined) return op.operand(index);
  const { type, layout } = byValueType(call, index)!;
  const builder = builderBefore(op);
  const { types, constants } = builder;
  const aligns = [
    call.argumentAttribute(index, 'align'),
    /align (\d+)/.exec(call.calledFunction!.parameterAttributes(index))?.[1],
  ];
  const align = Math.max(layout.align, ...aligns.map((text) => Number(/\d+/.exec(text ?? '') ?? 1)));
  const copy = builder.at(
    InsertionPoint.atStart(caller.entry!),
    () => ((builder.location = undefined), builder.alloca(type, { align })),
  );
  const signature = types.function(types.void, [types.ptr, types.ptr, types.i64, types.i1]);
  const memcpy = intrinsic(op, 'llvm.memcpy.p0.p0.i64', signature);
  builder.call(memcpy, [copy, op.operand(index), constants.integer(types.i64, layout.size), constants.boolean(false)], {
    type: signature,
  });
  return copy;
}

function adaptBody(blocks: readonly Block[], call: Call, callee: LlvmFunction, caller: LlvmFunction): void {
  const metadata = new InlinedMetadata(call.op.attribute('!dbg') as MetadataNode | undefined);
  const hasLocations = callee.op.attribute('!dbg') !== undefined;
  const frame = caller.entry!.first!;
  for (const op of blocks.flatMap((block) => block.operations)) {
    if (op.name === 'alloca') op.moveBefore(frame);
    // A tail call promises not to touch its caller's stack, which now holds more.
    if (op.attribute('tail') === 'tail') op.setAttribute('tail', undefined);
    if (Call.of(op)?.calleeName === 'llvm.experimental.noalias.scope.decl') op.erase();
    else metadata.update(op, hasLocations);
  }
}
