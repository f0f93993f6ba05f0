/**
 * The search for smaller machine code. It needs Node.js, and LLVM's `llc`.
 * @module rewind-ir/tune
 */

export type { Size } from '../external/machine-code/sizes.js';
export type { TuneTools } from './toolset.js';
export type { ComparedCode } from './meaning.js';
export { tune, type TuneOptions, type TuneResult } from './tuning.js';
