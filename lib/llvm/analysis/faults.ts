import { hasModuleFlag, type LlvmFunction } from '../ir/globals.js';

/** The personalities of Windows' structured exceptions. */
const FAULT_PERSONALITIES = /\b(_except_handler[34]|__C_specific_handler)\b/;

/** Whether a hardware fault in any instruction can reach the handlers of a function. `nounwind` says nothing of those. */
export function catchesFaults({ op, personality }: LlvmFunction): boolean {
  return FAULT_PERSONALITIES.test(String(personality)) || hasModuleFlag(op, 'eh-asynch');
}
