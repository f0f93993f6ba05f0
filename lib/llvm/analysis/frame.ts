/* What a function's stack frame holds, and what can unwind into it. */
import { integerOf, LlvmConstant } from '../ir/constants.js';
import { hasModuleFlag, type LlvmFunction } from '../ir/globals.js';
import { Alloca } from '../ir/instructions.js';
import { DataLayout } from './data-layout.js';

/** The personalities of Windows' structured exceptions. */
const FAULT_PERSONALITIES = new Set<unknown>(['_except_handler3', '_except_handler4', '__C_specific_handler']);

/** Whether a hardware fault in any instruction can reach the handlers of a function. `nounwind` says nothing of those. */
export function catchesFaults({ op, personality }: LlvmFunction): boolean {
  // With typed pointers, the personality is inside a cast.
  const routines = LlvmConstant.of(personality)?.references ?? [personality];
  return routines.some((each) => FAULT_PERSONALITIES.has(each?.name)) || hasModuleFlag(op, 'eh-asynch');
}

/** The bytes that the allocas of a function's entry block take; infinite if that is not known. */
export function frameSizeOf({ op, entry }: LlvmFunction): number {
  const layout = DataLayout.of(op);
  let bytes = 0;
  for (const { allocatedType, count } of entry!.operations.flatMap((each) => Alloca.of(each) ?? [])) {
    const size = layout.layoutOf(allocatedType)?.size ?? Infinity;
    bytes += size * Number(integerOf(count) ?? 1);
  }
  return bytes;
}
