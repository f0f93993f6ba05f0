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
  /** Whether it is a new edit, or the tracker's doing. */
  readonly origin: Origin;
  /** @internal */
  readonly context: Context;
  /**
   * @internal Writes the state, and checks nothing. The stack can run out in the middle of it, so a second call must go
   * on from wherever the first one stopped.
   */
  apply(): void;
  /** @internal Set if `apply` writes all or nothing, so that a throw from it simply refuses the edit. */
  readonly isAtomic?: boolean;
  /** @internal The change that takes this one back. */
  inverse(origin: Origin): Change;
  /** @internal For `tracker.apply`: the same edit, built for the present state, or null if what it touches has changed. */
  again(): Change | null;
  /**
   * @internal For `tracker.apply`: whether the state is sound around this change. It is asked only once all the changes
   * have been made again, since a value may be erased before its last user is, for example.
   */
  settles?(): boolean;
}

/** One member for each family of changes. Each layer adds its own by declaration merging, as users of `defineChange` can. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type -- filled by declaration merging
export interface ChangeKinds {}

/** An event on the stream. Narrow it by `kind` and by `target`. */
export type Change = ChangeKinds[keyof ChangeKinds];

/** @internal Types a record as a `Change`. One record class stands for several members of that union, so it needs a cast. */
export function asChange(record: ChangeOf<string, string>): Change {
  return record as Change;
}

/** @internal The record that makes `change` again after an undo. It is the inverse of the record that undid it. */
export function redoOf(change: Change): Change {
  const undo = change.inverse('undo');
  return undo.inverse('redo');
}
