export { bisect, type Culprit } from './bisect.js';
export { reduce, type ReduceOptions, type ReduceProgress, type ReduceResult } from './reduce.js';
