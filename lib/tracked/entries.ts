/** Stands for no value, and for no key. */
export const ABSENT = Symbol('absent');

/** Objects, Maps and Sets are all entries in order of insertion. This is how one kind is read and written. */
export interface Entries<Container, Place = unknown> {
  readonly target: 'object' | 'map' | 'set';
  read(container: Container, key: unknown): unknown;
  /** Where an entry stands or, if there is none, where a new one would. */
  placeOf(container: Container, key: unknown): Place;
  insert(container: Container, key: unknown, value: unknown, place: Place): void;
  set(container: Container, key: unknown, value: unknown): void;
  remove(container: Container, key: unknown): void;
}

export type Properties = Record<PropertyKey, unknown>;

/** A property's place is the key after it. */
export const PROPERTIES: Entries<Properties, PropertyKey | undefined> = {
  target: 'object',
  read: (object, key: PropertyKey) => (Object.hasOwn(object, key) ? object[key] : ABSENT),

  placeOf(object, key: string | symbol) {
    if (!Object.hasOwn(object, key)) return undefined;
    const keys = Reflect.ownKeys(object);
    return keys[keys.indexOf(key) + 1];
  },

  insert(object, key: PropertyKey, value, next: string | symbol | undefined) {
    const keys = next === undefined ? [] : Reflect.ownKeys(object);
    if (key in object)
      Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
    else object[key] = value;
    // The only way to put an entry in the middle is to add all later ones again.
    for (const later of keys.slice(keys.indexOf(next!))) {
      const descriptor = Object.getOwnPropertyDescriptor(object, later)!;
      if (Reflect.deleteProperty(object, later)) Object.defineProperty(object, later, descriptor);
    }
  },

  set: (object, key: PropertyKey, value) => void (object[key] = value),
  remove: (object, key: PropertyKey) => void delete object[key],
};
