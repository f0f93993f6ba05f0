import type { Context } from '../stream/context.js';
import { Rankings, type Ordering, type Place } from './ranking.js';

/** Stands for no value, and for no key. */
export const ABSENT = Symbol('absent');

/**
 * Objects, Maps and Sets are all entries in order of insertion. This is how one kind is read and written. Each write may
 * be repeated, whether or not it was cut short.
 */
export interface Entries<Container extends object> extends Ordering<Container> {
  readonly target: 'object' | 'map' | 'set';
  readonly rankings: Rankings<Container>;
  read(container: Container, key: unknown): unknown;
  insert(container: Container, key: unknown, value: unknown, place: Place, context: Context): void;
  set(container: Container, key: unknown, value: unknown): void;
  remove(container: Container, key: unknown, place: Place): void;
}

export type Properties = Record<PropertyKey, unknown>;

const MAX_ARRAY_LENGTH = 2 ** 32 - 1;

/** Whether the key is an array index. Any object lists those first, by number, whenever they were added. */
export function isIndex(key: unknown): boolean {
  if (typeof key !== 'string') return false;
  const index = Number(key) >>> 0;
  return String(index) === key && index < MAX_ARRAY_LENGTH;
}

class PropertyEntries implements Entries<Properties> {
  readonly target = 'object';
  readonly rankings: Rankings<Properties> = new Rankings(this);

  read(object: Properties, key: PropertyKey): unknown {
    return Object.hasOwn(object, key) ? object[key] : ABSENT;
  }

  insert(object: Properties, key: PropertyKey, value: unknown, place: Place, context: Context): void {
    // An assignment would run a setter that the object inherits.
    if (key in object)
      Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
    else object[key] = value;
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

  orderedKeys(object: Properties): unknown[] {
    return Reflect.ownKeys(object).filter((key) => !isIndex(key));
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
