import { integerOf } from '../ir/constants.js';
import type { LlvmFunction } from '../ir/globals.js';
import { Alloca } from '../ir/instructions.js';
import { DataLayout } from './data-layout.js';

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
