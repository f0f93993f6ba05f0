/* Keeping text for the next print takes time and memory, so a printer does it only for a module that is printed again. */
import type { Operation } from '../operation.js';
import type { Lifetime } from './contents-cache.js';

const printed = new WeakSet<Operation>();
const onTrial = new WeakSet<Operation>();

/** Runs one test of many, each of which may print the module, and most of which follow a revert. */
export async function asOneOfManyTests<T>(module: Operation, test: () => Promise<T>): Promise<T> {
  onTrial.add(module);
  try {
    return await test();
  } finally {
    onTrial.delete(module);
  }
}

/** Notes a print of the module, and says how long its text is worth keeping, if at all. */
export function notePrint(module: Operation): Lifetime | undefined {
  const isRepeat = printed.has(module);
  printed.add(module);
  if (onTrial.has(module)) return 'across-reverts';
  // Users check reverts by printing, so what a revert has touched is printed afresh.
  return isRepeat ? 'until-changed' : undefined;
}
