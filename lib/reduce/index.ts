export { reduce, type ReduceOptions, type ReduceProgress, type ReduceResult } from './reduce.js';
