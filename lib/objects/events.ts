import type { ChangeOf } from '../core/stream/change.js';

/** A property, a Map's entry or a Set's member is inserted, removed or set. Objects in it are proxies. */
export interface EntryChange<Kind extends string, Target extends string, Node> extends ChangeOf<Kind, Target> {
  /** The object, Map or Set that changes. */
  readonly node: Node;
  /** The property's name or symbol, the Map's key, or the Set's member. */
  readonly key: unknown;
  /** Undefined for an insertion. */
  readonly from: unknown;
  /** Undefined for a removal. */
  readonly to: unknown;
}

/** From `index` on, an array has the items `to` in place of the items `from`. A `move` is a sort or a reversal. */
export interface ArrayChange<Kind extends string> extends ChangeOf<Kind, 'array'> {
  /** The array that changes. */
  readonly node: unknown[];
  /** The first place that is affected, counted from 0. The items before it stay as they are. */
  readonly index: number;
  /** The items that were there, in order. It is empty for an insertion. */
  readonly from: readonly unknown[];
  /** The items that take their place, in order. It is empty for a removal. */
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

declare module '../core/stream/change.js' {
  interface ChangeKinds {
    /** The changes to a user's own objects, from `track` and `capture`. */
    tracked: TrackedChange;
  }
}
