import type { Change } from '../core/stream/change.js';
import { changeAsJson } from '../core/stream/change-json.js';
import type { Context } from '../core/stream/context.js';
import type { Values } from './entries.js';
import { ProxyStamp } from './stamp.js';

/** The object behind a proxy from `track`; anything else as it is. Writes to it are not tracked. */
export function untrack<T>(value: T): T {
  return typeof value === 'object' && value !== null ? ((ProxyStamp.read(value) as T | undefined) ?? value) : value;
}

/** Raw objects may hold proxies, so two values are the same if they are once unwrapped. */
export function isSame(left: unknown, right: unknown): boolean {
  return (
    Object.is(left, right) ||
    (typeof left === 'object' && typeof right === 'object' && untrack(left) === untrack(right))
  );
}

/** An entry gets what `held` says, or some items of an array give way to others. */
export type Write =
  | { readonly kind: 'entry'; readonly entries: Values<never>; readonly key: unknown; readonly held: unknown }
  | {
      readonly kind: 'splice';
      readonly index: number;
      readonly count: number;
      readonly items: readonly unknown[];
      readonly swapKind: string;
    };

/** What the records of objects, arrays, Maps and Sets have in common. */
export abstract class RawRecord<Raw extends object> {
  declare readonly raw: Raw;

  /** What it writes, in raw values. */
  abstract get write(): Write;

  /** The raw values that it takes out, and those that it puts in. */
  abstract get values(): unknown[];

  toJSON(): object {
    return changeAsJson(this);
  }
}

/** The raw object that a change writes, if it is such a change. */
export function writtenBy(change: Change): object | undefined {
  return change instanceof RawRecord ? (change as RawRecord<object>).raw : undefined;
}

/** A context's proxies. */
export interface Membrane {
  readonly context: Context;
  /** Set while a capture is open. It is asked before each write, and says whether to make it raw, for the capture to find. */
  divert: ((raw: object) => boolean) | null;
  /** What reading `value` gives: its one proxy, or itself if it is a leaf. */
  wrap<T>(value: T): T;
  /** What writing `value` stores. Refuses a proxy of another context. */
  unwrap<T>(value: T): T;
}
