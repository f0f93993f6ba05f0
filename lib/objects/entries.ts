import type { Context } from '../core/stream/context.js';
import { Rankings, type Ordering, type Place } from './ranking.js';
import { isSame } from './raw.js';

/** Stands for no value, and for no key. */
export const ABSENT = Symbol('absent');

/** How the values under a container's keys are read and replaced. */
export interface Values<Container extends object> {
  readonly target: 'object' | 'map' | 'set';
  /** What the key holds, or `ABSENT`. */
  read(container: Container, key: unknown): unknown;
  set(container: Container, key: unknown, held: unknown): void;
  isSame(left: unknown, right: unknown): boolean;
  /** What an event shows for what a key holds. */
  valueOf(held: unknown): unknown;
}

/**
 * Objects, Maps and Sets are all entries in order of insertion. This is how one kind is read and written. Each write may
 * be repeated, whether or not it was cut short.
 */
export interface Entries<Container extends object> extends Values<Container> {
  readonly rankings: Rankings<Container>;
  insert(container: Container, key: unknown, held: unknown, place: Place, context: Context): void;
  remove(container: Container, key: unknown, place: Place): void;
  /** Sets, adds or, with `ABSENT`, deletes an entry as raw code would, so that the ranking knows nothing of it. */
  overwrite(container: Container, key: unknown, held: unknown): void;
}

export type Properties = Record<PropertyKey, unknown>;

const LAST_DIGIT = '9'.charCodeAt(0);
const MAX_ARRAY_LENGTH = 2 ** 32 - 1;

/** Whether the key is an array index. Any object lists those first, by number, whenever they were added. */
export function isIndex(key: unknown): boolean {
  // Most keys are names, and one look at the first letter is much faster than reading them as numbers.
  if (typeof key !== 'string' || key.charCodeAt(0) > LAST_DIGIT) return false;
  const index = Number(key) >>> 0;
  return String(index) === key && index < MAX_ARRAY_LENGTH;
}

/** Whether a property is one that plain assignment makes. */
export function isOrdinary(descriptor: PropertyDescriptor | undefined): boolean {
  return descriptor?.writable === true && descriptor.enumerable === true && descriptor.configurable === true;
}

class PropertyEntries implements Entries<Properties>, Ordering<Properties> {
  readonly target = 'object';
  readonly rankings: Rankings<Properties> = new Rankings(this);
  readonly isSame = isSame;

  valueOf(held: unknown): unknown {
    return held;
  }

  read(object: Properties, key: PropertyKey): unknown {
    return Object.hasOwn(object, key) ? object[key] : ABSENT;
  }

  insert(object: Properties, key: PropertyKey, value: unknown, place: Place, context: Context): void {
    this.overwrite(object, key, value);
    const ranking = this.rankings.find(object);
    if (ranking !== undefined && !isIndex(key)) ranking.enter(context, key, place);
  }

  set(object: Properties, key: PropertyKey, value: unknown): void {
    object[key] = value;
  }

  remove(object: Properties, key: PropertyKey, place: Place): void {
    if (!Object.hasOwn(object, key)) return;
    const needsNoRank = place.isLast || isIndex(key);
    const ranking = needsNoRank ? this.rankings.find(object) : this.rankings.including(object, key);
    ranking?.leave(key, place);
    delete object[key];
  }

  overwrite(object: Properties, key: PropertyKey, value: unknown): void {
    // An assignment would run a setter that the object inherits.
    const isInherited = key in object && !Object.hasOwn(object, key);
    if (value === ABSENT) delete object[key];
    else if (!isInherited) object[key] = value;
    else Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
  }

  sequences(object: Properties): unknown[][] {
    return [Object.getOwnPropertyNames(object).filter((key) => !isIndex(key)), Object.getOwnPropertySymbols(object)];
  }

  moveToEnd(object: Properties, key: PropertyKey): void {
    const descriptor = Object.getOwnPropertyDescriptor(object, key)!;
    if (!descriptor.configurable || !Object.isExtensible(object)) return;
    // The first write changes nothing. It shows that the stack has room for the second, without which the entry is lost.
    Object.defineProperty(object, key, descriptor);
    delete object[key];
    Object.defineProperty(object, key, descriptor);
  }
}

export const PROPERTIES: Entries<Properties> = new PropertyEntries();
