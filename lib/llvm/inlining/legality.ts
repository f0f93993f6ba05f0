import type { Operation } from '../../ir/operation.js';
import { DataLayout, type Layout } from '../analysis/data-layout.js';
import { hasAddressTaken } from '../cfg/edges.js';
import { isPlainLocation } from '../debug-info.js';
import { Call } from '../ir/call.js';
import { functionAttributesOf } from '../ir/function-attributes.js';
import { isInterposable, LlvmFunction, moduleOf } from '../ir/globals.js';
import { Alloca } from '../ir/instructions.js';
import { typeOf, Types, type LlvmType } from '../ir/types.js';
import { parseType } from '../syntax/type-reader.js';

/** Attributes that say how a function's code is made, and so must be the same on both sides. */
const BINDING =
  /^(sanitize_|ssp|safestack|shadowcallstack|strictfp|null_pointer_is_valid|speculative_load_hardening|noimplicitfloat|noprofile|vscale_range|")/;
const NOT_BINDING = /^"(min-legal-vector-width|frame-pointer|stack-protector-buffer-size)"/;
const FRAME_INTRINSICS =
  /^llvm\.(va_start|localescape|frameaddress|returnaddress|addressofreturnaddress|sponentry|gcroot|coro\.|eh\.sjlj|icall|experimental\.(deoptimize|guard|convergence))/;

/** Why `inlineCall` would decline this call; undefined if it would not. */
export function whyNotInlinable(op: Operation): string | undefined {
  const call = op.name === 'callbr' ? undefined : Call.of(op);
  const [callee, caller] = [call?.calledFunction, LlvmFunction.of(op.parent)];
  if (call === undefined || caller === undefined || !callee?.entry)
    return 'it is not a direct call to a function with a body';
  if (callee.op === caller.op) return 'the function calls itself';
  if (isInterposable(callee.op)) return 'the linker may pick another definition';
  if (callee.type.variadic || call.type !== callee.type) return 'the callee is variadic, or has another signature';
  const convention = (each: Operation): unknown => each.attribute('callingConvention') ?? 'ccc';
  if (convention(op) !== convention(callee.op)) return 'the calling conventions differ';
  if (op.attribute('tail') === 'musttail' || call.bundles.length > 0)
    return 'the call is musttail, or has operand bundles';
  if (
    ['naked', 'presplitcoroutine', 'returns_twice'].some((name) => callee.hasAttribute(name)) ||
    callee.op.operandCount > (callee.personality ? 1 : 0)
  ) {
    return 'the callee needs a frame of its own';
  }
  if (
    bindingAttributes(callee) !== bindingAttributes(caller) ||
    callee.op.attribute('gc') !== caller.op.attribute('gc')
  )
    return 'the functions are compiled in different ways';
  if (callee.personality && (caller.personality ?? callee.personality) !== callee.personality)
    return 'the personalities differ';
  if (call.unwindDestination && !call.unwindDestination.operations.some((each) => each.name === 'landingpad'))
    return 'the call unwinds to a funclet';
  if (!isPlainLocation(op.attribute('!dbg')) || (caller.op.attribute('!dbg') && !op.attribute('!dbg')))
    return 'the call has no plain debug location';
  for (let index = 0; index < call.argumentCount; index++) {
    if (['inalloca', 'preallocated', 'swifterror'].some((name) => call.argumentAttribute(index, name) !== undefined))
      return "an argument lives in the call's frame";
    if (call.argumentAttribute(index, 'byval') !== undefined && byValueType(call, index) === undefined)
      return 'a byval argument cannot be copied';
  }
  if (op.block === caller.entry && isBeforeEntryOnlyCall(op)) return 'a later call has to stay in the entry block';
  return whyBodyStays(callee);
}

function isBeforeEntryOnlyCall(call: Operation): boolean {
  for (let op = call.next; op !== null; op = op.next)
    if (FRAME_INTRINSICS.test(Call.of(op)?.calleeName ?? '')) return true;
  return false;
}

function bindingAttributes({ op }: LlvmFunction): string {
  return functionAttributesOf(op)
    .filter((each) => BINDING.test(each) && !NOT_BINDING.test(each))
    .sort()
    .join();
}

function whyBodyStays(callee: LlvmFunction): string | undefined {
  for (const block of callee.blocks) {
    if (hasAddressTaken(block)) return 'the callee takes the address of a block';
    for (let op = block.first; op !== null; op = op.next) {
      if (/^(indirectbr|callbr|catchswitch|cleanuppad)$/.test(op.name)) return `the callee has a ${op.name}`;
      if (Alloca.of(op)?.isStatic === false) return 'the callee allocates stack space as it runs';
      if (!isPlainLocation(op.attribute('!dbg'))) return 'the callee has a debug location that is not plain';
      const call = Call.of(op);
      if (call === undefined) continue;
      if (call.callee === callee.address) return 'the callee is recursive';
      if (
        op.attribute('tail') === 'musttail' ||
        FRAME_INTRINSICS.test(call.calleeName ?? '') ||
        call.hasAttribute('returns_twice') ||
        call.hasAttribute('noduplicate')
      ) {
        return 'the callee makes a call that needs its frame';
      }
    }
  }
  return undefined;
}

/** The type and layout of what a `byval` argument points to, if a copy can be made. */
export function byValueType(call: Call, index: number): { type: LlvmType; layout: Layout } | undefined {
  const { op } = call;
  const module = moduleOf(op);
  const isPlain =
    typeOf(op.operand(index)) === Types.of(op.context).ptr &&
    !/(^|-)A[1-9]/.test(String(module?.attribute('dataLayout')));
  const type = module && isPlain ? parseType(module, call.argumentAttribute(index, 'byval')!.slice(1, -1)) : undefined;
  const layout = type && DataLayout.of(op).layoutOf(type);
  return layout && { type: type!, layout };
}
