import { checkOptions } from '../../core/options.js';

/** What `capture` leaves out. A reference to such an object is still recorded, but no write inside it is. */
export interface CaptureOptions {
  /** Names objects to leave out, such as interned types. What can be reached only through them is left out too. */
  readonly ignore?: (value: object) => boolean;
  /** Names properties whose values are not looked into, such as `loc` for source positions that no pass edits. */
  readonly ignoreKeys?: readonly PropertyKey[];
}

export const CAPTURE_OPTIONS = ['ignore', 'ignoreKeys'] as const;

/** The keys to leave out as an object lists them, where an index is a string. */
export function ignoredKeysOf({ ignoreKeys = [] }: CaptureOptions): unknown[] {
  return ignoreKeys.map((key) => (typeof key === 'number' ? String(key) : key));
}

export function assertCaptureOptions(taker: string, options: CaptureOptions): void {
  checkOptions(taker, options, CAPTURE_OPTIONS);
  const { ignore, ignoreKeys = [] } = options;
  if (ignore !== undefined && typeof ignore !== 'function')
    throw new TypeError('ignore must be a function that says whether to leave an object out');
  if (!Array.isArray(ignoreKeys)) throw new TypeError("ignoreKeys must be a list of keys, such as ['loc']");
}
