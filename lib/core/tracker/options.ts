import { checkOptions } from '../options.js';

/** Options of a `Tracker`. */
export interface TrackerOptions {
  /** How many steps history holds, over all branches: 100 by default. 0 holds nothing outside a checkpoint. */
  readonly historyLimit?: number;
  /** Takes a snapshot at each checkpoint, such as `() => print(module)`. A revert that does not restore it throws. */
  readonly checkReverts?: () => string;
}

/** @internal */
export const DEFAULT_HISTORY_LIMIT = 100;

/** @internal */
export function checkTrackerOptions(options: TrackerOptions): void {
  checkOptions('a tracker', options, ['historyLimit', 'checkReverts']);
  const { historyLimit = DEFAULT_HISTORY_LIMIT, checkReverts } = options;
  const isWhole = Number.isInteger(historyLimit) || historyLimit === Infinity;
  if (!isWhole || historyLimit < 0)
    throw new RangeError(`historyLimit must be a whole number from 0 up, or Infinity, not ${historyLimit}`);
  if (checkReverts !== undefined && typeof checkReverts !== 'function')
    throw new TypeError('checkReverts must be a function that takes a snapshot, such as () => print(module)');
}
