import type { Context } from './context.js';

/** Why a change is happening: a new edit, or the tracker taking one back or making it again. */
export type Origin = 'edit' | 'revert' | 'undo' | 'redo';

/**
 * What every change has. A change is a small immutable record, and the only thing that writes tracked state.
 *
 * Law: `change.apply()` followed by `change.inverse(origin).apply()` leaves the state exactly as it was.
 */
export interface ChangeOf<Kind extends string, Target extends string> {
  /** What happens: `insert`, `remove`, `move`, `set` or `replace`. */
  readonly kind: Kind;
  /** What it happens to, such as `operation`, `operand` or `array`. */
  readonly target: Target;
  readonly origin: Origin;
  /** @internal */
  readonly context: Context;
  /** @internal Writes the state. It checks nothing, and must not fail. */
  apply(): void;
  /** @internal The change that takes this one back. */
  inverse(origin: Origin): Change;
  /** @internal The same edit for the present state, or null if what it touches has changed. */
  again(): Change | null;
  /** @internal A condition that need only hold once the whole sequence has been made again. */
  settles?(): boolean;
}

/** One member for each family of changes. Each layer adds its own, and so can users of `defineChange`. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type -- filled by declaration merging
export interface ChangeKinds {}

/** An event on the stream. Narrow it by `kind` and by `target`. */
export type Change = ChangeKinds[keyof ChangeKinds];

/** @internal How a record class passes for the public union, whose members it tells apart only at run time. */
export function asChange(record: ChangeOf<string, string>): Change {
  return record as Change;
}
