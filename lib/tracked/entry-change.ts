/* Objects, Maps and Sets are all entries in order of insertion, so one record serves the three. */
import { asChange, type Change, type Origin } from '../stream/change.js';
import { isSame, type Membrane } from './raw.js';

/** Stands for no value, and for no key. */
export const ABSENT = Symbol('absent');

export interface Entries<Container> {
  readonly target: 'object' | 'map' | 'set';
  keys(container: Container): Iterable<unknown>;
  read(container: Container, key: unknown): unknown;
  /** `ABSENT` deletes. */
  write(container: Container, key: unknown, value: unknown): void;
  /** Makes an entry the last. */
  renew(container: Container, key: unknown): void;
}

type Properties = Record<PropertyKey, unknown>;

export const PROPERTIES: Entries<Properties> = {
  target: 'object',
  keys: Reflect.ownKeys,
  read: (object, key: PropertyKey) => (Object.hasOwn(object, key) ? object[key] : ABSENT),
  write(object, key: PropertyKey, value) {
    if (value === ABSENT) delete object[key];
    else if (Object.hasOwn(object, key) || !(key in object)) object[key] = value;
    else Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
  },
  renew(object, key: PropertyKey) {
    const descriptor = Object.getOwnPropertyDescriptor(object, key)!;
    if (Reflect.deleteProperty(object, key)) Object.defineProperty(object, key, descriptor);
  },
};

// A subclass may have changed what its own methods do.
const [map, set] = [Map.prototype, Set.prototype];

export const MAP_ENTRIES: Entries<Map<unknown, unknown>> = {
  target: 'map',
  keys: (raw) => map.keys.call(raw),
  read: (raw, key) => (map.has.call(raw, key) ? map.get.call(raw, key) : ABSENT),
  write: (raw, key, value) => void (value === ABSENT ? map.delete.call(raw, key) : map.set.call(raw, key, value)),
  renew(raw, key) {
    const value: unknown = map.get.call(raw, key);
    map.delete.call(raw, key);
    map.set.call(raw, key, value);
  },
};

export const SET_ENTRIES: Entries<Set<unknown>> = {
  target: 'set',
  keys: (raw) => set.keys.call(raw),
  read: (raw, key) => (set.has.call(raw, key) ? key : ABSENT),
  write: (raw, key, value) => void (value === ABSENT ? set.delete.call(raw, key) : set.add.call(raw, key)),
  renew(raw, key) {
    set.delete.call(raw, key);
    set.add.call(raw, key);
  },
};

/** Sets, inserts or, with `ABSENT`, removes an entry. `next` is the key after a removed one, if the caller knows it. */
export function writeEntry<Container>(
  membrane: Membrane,
  entries: Entries<Container>,
  raw: Container,
  key: unknown,
  value: unknown,
  next?: unknown,
): void {
  const from = entries.read(raw, key);
  if (isSame(from, value)) return;
  const after = value === ABSENT ? (next ?? keyAfter(entries.keys(raw), key)) : ABSENT;
  membrane.context.commit(asChange(new WriteEntry('edit', membrane, entries, raw, key, from, value, after)));
}

const isKey = (left: unknown, right: unknown): boolean => left === right || Object.is(left, right);

function keyAfter(keys: Iterable<unknown>, key: unknown): unknown {
  let isNext = false;
  for (const each of keys) {
    if (isNext) return each;
    isNext = isKey(each, key);
  }
  return ABSENT;
}

class WriteEntry<Container> {
  constructor(
    readonly origin: Origin,
    private readonly membrane: Membrane,
    private readonly entries: Entries<Container>,
    private readonly raw: Container,
    private readonly rawKey: unknown,
    private readonly before: unknown,
    private readonly after: unknown,
    /** The key that an inserted or removed entry stands before. */
    private readonly next: unknown,
  ) {}

  get kind(): string {
    return this.before === ABSENT ? 'insert' : this.after === ABSENT ? 'remove' : 'set';
  }
  get target(): string {
    return this.entries.target;
  }
  get node(): Container {
    return this.membrane.wrap(this.raw);
  }
  get key(): unknown {
    return this.membrane.wrap(this.rawKey);
  }
  get from(): unknown {
    return this.before === ABSENT ? undefined : this.membrane.wrap(this.before);
  }
  get to(): unknown {
    return this.after === ABSENT ? undefined : this.membrane.wrap(this.after);
  }

  apply(): void {
    const { entries, raw, next } = this;
    const later = this.before === ABSENT && next !== ABSENT ? [...entries.keys(raw)] : null;
    entries.write(raw, this.rawKey, this.after);
    // The only way to put an entry in the middle is to add all later ones again.
    if (later !== null)
      for (const key of later.slice(later.findIndex((each) => isKey(each, next)))) entries.renew(raw, key);
  }

  inverse(origin: Origin): Change {
    return asChange(
      new WriteEntry(origin, this.membrane, this.entries, this.raw, this.rawKey, this.after, this.before, this.next),
    );
  }

  again(): Change | null {
    const { entries, raw, rawKey, after } = this;
    const before = entries.read(raw, rawKey);
    if (!isSame(before, this.before)) return null;
    const next = after === ABSENT ? keyAfter(entries.keys(raw), rawKey) : ABSENT;
    return asChange(new WriteEntry('edit', this.membrane, entries, raw, rawKey, before, after, next));
  }
}
