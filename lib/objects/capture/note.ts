/* The state of one object at one moment. Taking it runs none of the object's getters. */
import { catchUp } from '../backlog.js';
import { entriesOf, type Collection } from '../collection-entries.js';
import { isOrdinary } from '../entries.js';
import type { Kind } from '../kinds.js';
import { Definition, isSameHeld } from './definitions.js';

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
  return isSameDenseArray(note) || isSameNote(note, takeNote(note.raw, note.kind));
}

/** A quick yes for the usual array, which has only its items and its length. It makes no new note. */
function isSameDenseArray({ raw, kind, isPlain, prototype, keys, values }: Note): boolean {
  if (kind !== 'array' || !isPlain) return false;
  catchUp(raw);
  const length = keys.length - 1;
  const own = Object.getOwnPropertyDescriptor(raw, 'length')!;
  if (keys[length] !== 'length' || own.value !== length || !own.writable) return false;
  if ((values[length] as Definition).descriptor.value !== length) return false;
  for (let at = 0; at < length; at++) {
    const descriptor = Object.getOwnPropertyDescriptor(raw, at);
    if (descriptor === undefined || !isOrdinary(descriptor) || !Object.is(descriptor.value, values[at])) return false;
  }
  return (
    Reflect.ownKeys(raw).length === keys.length && Object.isExtensible(raw) && Object.getPrototypeOf(raw) === prototype
  );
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
