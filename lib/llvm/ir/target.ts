/* What a module's triple and a function's attributes say of the machine that they are for. */
import type { Operation } from '../../ir/operation.js';
import { attributeOf } from './attributes.js';
import { stringAttributeOf } from './function-attributes.js';

export function isX86_32(module: Operation): boolean {
  return /^i[3-6]86-/.test(attributeOf(module, 'triple') ?? '');
}

/** Whether it is for Linux or a BSD on x86-64, with pointers of 64 bits. */
export function isX86_64Unix(module: Operation): boolean {
  return /^x86_64-.*(linux|bsd)(?!.*x32)/.test(attributeOf(module, 'triple') ?? '');
}

/** The features that a function turns on or off, such as `+sse2` and `-avx`. */
export function featuresOf(fn: Operation): string[] {
  return stringAttributeOf(fn, 'target-features')?.split(',') ?? [];
}
