/* The state of one object at one moment. Taking it and comparing with it run none of the object's getters. */
import { catchUp } from '../backlog.js';
import { MAP_ENTRIES, SET_ENTRIES, type Collection, type CollectionEntries } from '../collection-entries.js';
import type { Kind } from '../kinds.js';
import { isOrdinary } from '../object-handler.js';
import { Definition, isSameHeld } from './definitions.js';

/** Keys in their order, and what each holds. */
export interface Listing {
  readonly keys: readonly unknown[];
  readonly values: readonly unknown[];
}

/** As a listing, it is of the object's own properties. */
export class Note implements Listing {
  readonly prototype: object | null;
  readonly isExtensible: boolean;
  /** Whether plain assignment and `delete` can write all of it: it is extensible, and has no `Definition` but a length. */
  readonly isPlain: boolean;
  readonly keys: readonly PropertyKey[];
  readonly values: readonly unknown[];
  /** The entries of a Map or a Set. */
  readonly members: Listing | null;

  constructor(
    readonly raw: object,
    readonly kind: Kind,
  ) {
    catchUp(raw);
    const keys = Reflect.ownKeys(raw);
    const values = new Array<unknown>(keys.length);
    let isPlain = true;
    for (let at = 0; at < keys.length; at++) {
      const descriptor = Object.getOwnPropertyDescriptor(raw, keys[at])!;
      if (isOrdinary(descriptor)) {
        values[at] = descriptor.value;
        continue;
      }
      values[at] = new Definition(descriptor);
      const isOpenLength = kind === 'array' && keys[at] === 'length' && descriptor.writable === true;
      if (!isOpenLength) isPlain = false;
    }
    this.prototype = Object.getPrototypeOf(raw) as object | null;
    this.isExtensible = Object.isExtensible(raw);
    this.isPlain = isPlain && this.isExtensible;
    this.keys = keys;
    this.values = values;
    this.members = this.listMembers();
  }

  /** How a Map's or a Set's entries are read and written. */
  get entries(): CollectionEntries {
    return this.kind === 'map' ? MAP_ENTRIES : SET_ENTRIES;
  }

  /** Whether the object is still as it was. */
  isCurrent(): boolean {
    const { raw, keys, values } = this;
    const keysNow = Reflect.ownKeys(raw);
    if (keysNow.length !== keys.length) return false;
    for (let at = 0; at < keys.length; at++) {
      if (keysNow[at] !== keys[at]) return false;
      const now = Object.getOwnPropertyDescriptor(raw, keys[at])!;
      const held = values[at];
      const isSame = isOrdinary(now) ? Object.is(now.value, held) : Definition.is(held) && held.matches(now);
      if (!isSame) return false;
    }
    if (Object.getPrototypeOf(raw) !== this.prototype || Object.isExtensible(raw) !== this.isExtensible) return false;
    return this.members === null || areSame(this.members, this.listMembers()!);
  }

  /** Whether another note of the same object says the same. */
  equals(other: Note): boolean {
    const hasSameMembers = this.members === null || areSame(this.members, other.members!);
    const hasSameFrame = this.prototype === other.prototype && this.isExtensible === other.isExtensible;
    return hasSameMembers && hasSameFrame && areSame(this, other);
  }

  private listMembers(): Listing | null {
    if (this.kind !== 'map' && this.kind !== 'set') return null;
    const raw = this.raw as Collection;
    const keys = this.entries.orderedKeys(raw);
    return { keys, values: this.kind === 'set' ? keys : Array.from(Map.prototype.values.call(raw)) };
  }
}

function areSame(left: Listing, right: Listing): boolean {
  if (left.keys.length !== right.keys.length) return false;
  return left.keys.every((key, at) => Object.is(key, right.keys[at]) && isSameHeld(left.values[at], right.values[at]));
}
