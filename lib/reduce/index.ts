/**
 * Finding the pass that broke a program, and shrinking the program.
 * @module rewind-ir/reduce
 */

export { bisect } from './bisect.js';
export type { Culprit } from './culprit.js';
export { reduce, type ReduceOptions, type ReduceProgress, type ReduceResult } from './reduce.js';
