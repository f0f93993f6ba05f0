/* The writes that only raw code can make: properties that are not ordinary, and prototypes. */
import type { Context } from '../../core/stream/context.js';
import { catchUp } from '../backlog.js';
import { ABSENT, isIndex, isOrdinary, PROPERTIES, type Entries, type Properties, type Values } from '../entries.js';
import type { Place } from '../ranking.js';
import { isSame } from '../raw.js';

/** Stands for the value of a property that is hidden, read-only, fixed or an accessor. */
export class Definition {
  readonly #descriptor: PropertyDescriptor;

  constructor(descriptor: PropertyDescriptor) {
    this.#descriptor = descriptor;
  }

  /** Unlike `instanceof`, this runs no trap of a user's Proxy. */
  static is(held: unknown): held is Definition {
    return typeof held === 'object' && held !== null && #descriptor in held;
  }

  get descriptor(): PropertyDescriptor {
    return this.#descriptor;
  }

  matches(other: PropertyDescriptor): boolean {
    const own = this.#descriptor;
    const hasSameContent = Object.is(own.value, other.value) && own.get === other.get && own.set === other.set;
    const hasSameFlags =
      own.writable === other.writable && own.enumerable === other.enumerable && own.configurable === other.configurable;
    return hasSameContent && hasSameFlags;
  }
}

/** What a property holds: its value if it is ordinary, and else a `Definition`. */
function heldBy(descriptor: PropertyDescriptor): unknown {
  return isOrdinary(descriptor) ? descriptor.value : new Definition(descriptor);
}

export function isSameHeld(left: unknown, right: unknown): boolean {
  return Definition.is(left) && Definition.is(right) ? left.matches(right.descriptor) : Object.is(left, right);
}

export function valueOf(held: unknown): unknown {
  return Definition.is(held) ? held.descriptor.value : held;
}

/** Whether the property can never be deleted. */
export function isFixed(held: unknown): boolean {
  return Definition.is(held) && !held.descriptor.configurable;
}

/** Writes as much as the object allows, and runs no setter. */
function define(object: Properties, key: PropertyKey, held: unknown): void {
  if (Array.isArray(object)) catchUp(object);
  if (held === ABSENT) {
    // An object that is closed to new properties could not be given this one again.
    if (Object.isExtensible(object)) Reflect.deleteProperty(object, key);
    return;
  }
  const descriptor = Definition.is(held)
    ? held.descriptor
    : { value: held, writable: true, enumerable: true, configurable: true };
  const isDefined = Reflect.defineProperty(object, key, descriptor);
  if (!isDefined && 'value' in descriptor) Reflect.defineProperty(object, key, { value: descriptor.value });
}

/** An object's properties, whatever their attributes. */
export const DEFINITIONS: Entries<Properties> = {
  target: 'object',
  rankings: PROPERTIES.rankings,
  isSame: (left, right) => isSameHeld(left, right) || isSame(left, right),
  valueOf,
  set: define,
  overwrite: define,

  read(object, key: PropertyKey) {
    if (Array.isArray(object)) catchUp(object);
    const descriptor = Object.getOwnPropertyDescriptor(object, key);
    return descriptor === undefined ? ABSENT : heldBy(descriptor);
  },

  insert(object, key: PropertyKey, held, place: Place, context: Context) {
    define(object, key, held);
    if (!isIndex(key)) PROPERTIES.rankings.find(object)?.enter(context, key, place);
  },

  remove(object, key, place) {
    if (Array.isArray(object)) catchUp(object);
    PROPERTIES.remove(object, key, place);
  },
};

/** An object's prototype, as one entry that is always there. */
export const PROTOTYPE: Values<object> = {
  target: 'object',
  isSame: Object.is,
  valueOf: (prototype) => prototype,
  read: (object) => Object.getPrototypeOf(object),
  set: (object, _, prototype: object | null) => void Object.setPrototypeOf(object, prototype),
};
