/* Markers that say when stack space is in use. Without them, LLVM keeps each slot for the whole of its function. */
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { isLifetimeMarker } from '../analysis/effects.js';
import { builderBefore } from '../cfg/edges.js';
import { intrinsic } from '../debug-info.js';
import { findGlobal, LlvmFunction, moduleOf } from '../ir/globals.js';
import { typeOf, type PointerType } from '../ir/types.js';

/** As the size in a marker, this stands for the whole slot. */
const WHOLE_SLOT = -1;

const EDGES = ['start', 'end'] as const;

/** Whether an inlined alloca is used, may have markers, and has none yet. */
export function needsMarkers(alloca: Operation): boolean {
  return alloca.isUsed && !alloca.attribute('swifterror') && !alloca.result.users.some(leadsToMarker);
}

/** With typed pointers, a marker takes a cast of the slot, or the address of its first byte. */
function leadsToMarker(user: Operation): boolean {
  const isCast = user.name === 'bitcast' || user.name === 'getelementptr';
  return isCast ? user.result.users.some(isLifetimeMarker) : isLifetimeMarker(user);
}

/**
 * Says that the life of a slot starts or ends just before `anchor`. LLVM 22 writes markers without a size, and that form
 * is used where the module has it. Otherwise they get a size, which earlier versions need and LLVM 22 still reads.
 */
export function markLifetime(edge: (typeof EDGES)[number], slot: Value, anchor: Operation): void {
  const builder = builderBefore(anchor);
  const { types, constants } = builder;
  const module = moduleOf(anchor)!;
  const { addressSpace } = typeOf(slot) as PointerType;
  const isTyped = module.attribute('typedPointers') === true;
  const nameOf = (which: string): string => `llvm.lifetime.${which}.p${addressSpace}${isTyped ? 'i8' : ''}`;
  const isSizeless = EDGES.some(
    (each) => LlvmFunction.of(findGlobal(module, nameOf(each)))?.type.parameters.length === 1,
  );

  const pointer = isTyped ? builder.cast('bitcast', slot, types.pointer(addressSpace, types.i8)) : slot;
  const args = isSizeless ? [pointer] : [constants.integer(types.i64, WHOLE_SLOT), pointer];
  builder.call(intrinsic(anchor, nameOf(edge), types.function(types.void, args.map(typeOf))), args);
}
