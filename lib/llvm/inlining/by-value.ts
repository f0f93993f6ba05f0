/* A call copies what a `byval` argument points to. An inlined body needs that copy made for it. */
import type { Value } from '../../ir/value.js';
import { DataLayout, type TypeLayout } from '../analysis/data-layout.js';
import { builderBefore } from '../cfg/edges.js';
import { intrinsic } from '../debug-info.js';
import { attributeOf } from '../ir/attributes.js';
import type { Call } from '../ir/call.js';
import { alignmentIn } from '../ir/function-attributes.js';
import { LlvmFunction, moduleOf } from '../ir/globals.js';
import { typeOf, Types, type LlvmType } from '../ir/types.js';
import { parseType } from '../syntax/type-reader.js';
import { markLifetime } from './lifetimes.js';

export function isByValue(call: Call, index: number): boolean {
  return call.argumentAttribute(index, 'byval') !== undefined;
}

/** The type and layout of what a `byval` argument points to, if a copy can be made. */
export function byValueType(call: Call, index: number): { type: LlvmType; layout: TypeLayout } | undefined {
  const { op } = call;
  const dataLayout = DataLayout.of(op);
  if (dataLayout.stackSpace !== 0 || typeOf(op.operand(index)) !== Types.of(op.context).ptr) return undefined;
  const type = parseType(moduleOf(op)!, call.argumentAttribute(index, 'byval')!.slice(1, -1));
  const layout = type && dataLayout.layoutOf(type);
  return layout && { type: type!, layout };
}

/** Copies a `byval` argument into a new slot of the caller, whose life starts before the call, and returns the slot. */
export function copyArgument(call: Call, index: number): Value {
  const { op } = call;
  const { type, layout } = byValueType(call, index)!;
  const atCall = alignmentIn(attributeOf(op, 'parameterAttributes')?.[index]);
  const align = Math.max(layout.align, atCall, alignmentIn(call.calledFunction!.parameterAttributes(index)));
  const frame = builderBefore(LlvmFunction.of(op.parent)!.entry!.first!);
  frame.location = undefined;
  const slot = frame.alloca(type, { align });
  markLifetime('start', slot, op);

  const builder = builderBefore(op);
  const { types, constants } = builder;
  const args = [slot, op.operand(index), constants.integer(types.i64, layout.size), constants.boolean(false)];
  builder.call(intrinsic(op, 'llvm.memcpy.p0.p0.i64', types.function(types.void, args.map(typeOf))), args);
  return slot;
}
