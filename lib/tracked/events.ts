import type { ChangeOf } from '../stream/change.js';

/** A property, a Map's entry or a Set's member is inserted, removed or set. Objects in it are proxies. */
export interface EntryChange<Kind extends string, Target extends string, Node> extends ChangeOf<Kind, Target> {
  readonly node: Node;
  readonly key: unknown;
  /** Undefined for an insertion. */
  readonly from: unknown;
  /** Undefined for a removal. */
  readonly to: unknown;
}

/** From `index` on, an array has the items `to` in place of the items `from`. A `move` is a sort or a reversal. */
export interface ArrayChange<Kind extends string> extends ChangeOf<Kind, 'array'> {
  readonly node: unknown[];
  readonly index: number;
  readonly from: readonly unknown[];
  readonly to: readonly unknown[];
}

/** `EntryChange`, once for each kind, so that `kind` tells them apart. */
export type EntryChanges<Target extends string, Node> =
  EntryChange<'insert', Target, Node> | EntryChange<'remove', Target, Node> | EntryChange<'set', Target, Node>;

/** Every change that is made through `track`. */
export type TrackedChange =
  | EntryChanges<'object', object>
  | EntryChanges<'map', Map<unknown, unknown>>
  | EntryChanges<'set', Set<unknown>>
  | ArrayChange<'insert'>
  | ArrayChange<'remove'>
  | ArrayChange<'move'>
  | ArrayChange<'set'>;

declare module '../stream/change.js' {
  interface ChangeKinds {
    tracked: TrackedChange;
  }
}
