import { checkOptions } from '../options.js';
import type { Change, Origin } from './change.js';

/** Which changes `isChange` picks. Each field is one value or a list of them, and one that is left out picks all. */
export interface ChangePattern<Kind extends Change['kind'], Target extends Change['target']> {
  /** Such as `insert` or `set`. */
  readonly kind?: Kind | readonly Kind[];
  /** Such as `operation` or `array`. */
  readonly target?: Target | readonly Target[];
  /** `edit` picks new edits, and leaves out what the tracker does. */
  readonly origin?: Origin | readonly Origin[];
}

/**
 * A type guard for the changes that fit a pattern, for RxJS's `filter` or an array's. After
 * `filter(isChange({ kind: 'insert', target: 'operation' }))`, each change's `node` is known to be an `Operation`.
 */
export function isChange<
  Kind extends Change['kind'] = Change['kind'],
  Target extends Change['target'] = Change['target'],
>(pattern: ChangePattern<Kind, Target>): (change: Change) => change is Extract<Change, { kind: Kind; target: Target }> {
  // `filter(isChange)` is an easy mistake. It passes a change as the pattern, and would let everything through.
  const isPattern = typeof pattern === 'object' && pattern !== null && !('context' in pattern);
  if (!isPattern) throw new TypeError("isChange() takes a pattern, as in filter(isChange({ kind: 'insert' }))");
  checkOptions('isChange()', pattern, ['kind', 'target', 'origin']);
  const { kind, target, origin } = pattern;
  return (change): change is Extract<Change, { kind: Kind; target: Target }> =>
    fits(change.kind, kind) && fits(change.target, target) && fits(change.origin, origin);
}

function fits(value: string, wanted: string | readonly string[] | undefined): boolean {
  if (wanted === undefined) return true;
  return typeof wanted === 'string' ? value === wanted : wanted.includes(value);
}
