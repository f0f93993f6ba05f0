export { reduce, type ReduceOptions, type ReduceProgress } from './reduce.js';
