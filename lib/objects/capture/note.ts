/* The state of one object at one moment. Taking it runs none of the object's getters. */
import { catchUp } from '../backlog.js';
import { entriesOf, type Collection } from '../collection-entries.js';
import { isOrdinary } from '../entries.js';
import type { Kind } from '../kinds.js';
import { Definition, isSameHeld, valueOf } from './definitions.js';

/** Keys in their order, and what each holds. */
export interface Listing {
  readonly keys: readonly unknown[];
  readonly values: readonly unknown[];
}

/** As a listing, it is of the object's own properties. */
export interface Note extends Listing {
  readonly raw: object;
  readonly kind: Kind;
  readonly prototype: object | null;
  readonly isExtensible: boolean;
  /** Whether plain assignment and `delete` can write all of it: it is extensible, and has no `Definition` but a length. */
  readonly isPlain: boolean;
  /** The entries of a Map or a Set. */
  readonly members: Listing | null;
}

export function takeNote(raw: object, kind: Kind): Note {
  catchUp(raw);
  const isExtensible = Object.isExtensible(raw);
  let isPlain = isExtensible;
  const keys = Reflect.ownKeys(raw);
  const values = keys.map((key): unknown => {
    const descriptor = Object.getOwnPropertyDescriptor(raw, key)!;
    if (isOrdinary(descriptor)) return descriptor.value;
    const isOpenLength = kind === 'array' && key === 'length' && descriptor.writable;
    if (!isOpenLength) isPlain = false;
    return new Definition(descriptor);
  });
  const prototype = Object.getPrototypeOf(raw) as object | null;
  return { raw, kind, prototype, isExtensible, isPlain, keys, values, members: listMembers(raw, kind) };
}

/** Whether the object is still as it was noted. */
export function isCurrent(note: Note): boolean {
  return !isResized(note) && isSameNote(note, takeNote(note.raw, note.kind));
}

/** A quick no for most arrays that have been written. */
function isResized({ raw, kind, keys, values }: Note): boolean {
  if (kind !== 'array' || keys.at(-1) !== 'length') return false;
  catchUp(raw);
  return Object.getOwnPropertyDescriptor(raw, 'length')!.value !== valueOf(values.at(-1));
}

/** A quick `isCurrent` for a plain array. It reads no descriptor, so it misses what only `defineProperty` can do. */
export function looksCurrent({ raw, prototype, isPlain, keys, values }: Note): boolean {
  catchUp(raw);
  const { length } = raw as unknown[];
  const wasDense = isPlain && keys.length === length + 1 && keys[length] === 'length';
  if (!wasDense || valueOf(values[length]) !== length) return false;
  const items: unknown[] = Object.values(raw);
  if (items.length !== length) return false;
  for (let at = 0; at < length; at++) if (!Object.is(items[at], values[at])) return false;
  const hasSameFrame = Object.getPrototypeOf(raw) === prototype && Object.isExtensible(raw);
  return hasSameFrame && Object.getOwnPropertySymbols(raw).length === 0;
}

/** Whether two notes of one object say the same. */
export function isSameNote(note: Note, now: Note): boolean {
  const hasSameMembers = note.members === null || areSame(note.members, now.members!);
  const hasSameFrame = note.prototype === now.prototype && note.isExtensible === now.isExtensible;
  return hasSameMembers && hasSameFrame && areSame(note, now);
}

function listMembers(raw: object, kind: Kind): Listing | null {
  if (kind !== 'map' && kind !== 'set') return null;
  const { builtIn } = entriesOf(kind);
  return { keys: [...builtIn.keys.call(raw as Collection)], values: [...builtIn.values.call(raw as Collection)] };
}

function areSame(left: Listing, right: Listing): boolean {
  if (left.keys.length !== right.keys.length) return false;
  return left.keys.every((key, at) => Object.is(key, right.keys[at]) && isSameHeld(left.values[at], right.values[at]));
}
