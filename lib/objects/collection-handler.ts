import type { Collection, CollectionEntries } from './collection-entries.js';
import { ABSENT } from './entries.js';
import { writeEntry } from './entry-change.js';
import { ObjectHandler } from './object-handler.js';
import { untrack, type Membrane } from './raw.js';
import { StandIns } from './stand-ins.js';

type Method = (this: Collection, ...args: never[]) => unknown;

const SET_ALGEBRA = [
  'union',
  'intersection',
  'difference',
  'symmetricDifference',
  'isSubsetOf',
  'isSupersetOf',
  'isDisjointFrom',
];

/** Maps or Sets. Their built-in methods refuse a proxy, so each has a stand-in. */
export class CollectionHandler extends ObjectHandler<Collection> {
  private readonly methods: StandIns;

  constructor(membrane: Membrane, entries: CollectionEntries) {
    super(membrane);
    this.methods = collectionMethods(membrane, entries);
  }

  override get(raw: Collection, key: PropertyKey, receiver: unknown): unknown {
    if (key === 'size') return raw.size;
    const value = super.get(raw, key, receiver);
    return typeof value === 'function' ? this.methods.for(raw, key, value) : value;
  }
}

function collectionMethods(membrane: Membrane, entries: CollectionEntries): StandIns {
  const prototype = entries.builtIn as unknown as Record<string, Method | undefined>;
  /** A collection that was filled before it was tracked may have a proxy as a key. */
  const storedKey = (raw: Collection, key: unknown): unknown => {
    if (typeof key !== 'object') return key;
    const proxy = membrane.wrap(key);
    return entries.read(raw, proxy) === ABSENT ? untrack(key) : proxy;
  };
  const read = (proxy: Collection, key: unknown): unknown =>
    entries.read(untrack(proxy), storedKey(untrack(proxy), key));
  const write = (proxy: Collection, key: unknown, value: unknown): Collection => {
    // This refuses a key that is a proxy of another context.
    membrane.unwrap(key);
    writeEntry(membrane, entries, untrack(proxy), storedKey(untrack(proxy), key), membrane.unwrap(value));
    return proxy;
  };
  const iterating = (pick: (key: unknown, value: unknown) => unknown) =>
    function* (this: Collection): Iterable<unknown> {
      const raw = untrack(this);
      for (const key of entries.keys(raw)) yield pick(membrane.wrap(key), membrane.wrap(entries.read(raw, key)));
    };
  const pairs = iterating((key, value) => [key, value]);

  const methods: Record<string, Method> = {
    has(key: unknown) {
      return read(this, key) !== ABSENT;
    },
    get(key: unknown) {
      const value = read(this, key);
      return value === ABSENT ? undefined : membrane.wrap(value);
    },
    set(key: unknown, value: unknown) {
      return write(this, key, value);
    },
    add(member: unknown) {
      return read(this, member) === ABSENT ? write(this, member, member) : this;
    },
    delete(key: unknown) {
      const had = read(this, key) !== ABSENT;
      if (had) write(this, key, ABSENT);
      return had;
    },
    clear() {
      const raw = untrack(this);
      // Last first, so that a revert only has to append.
      const keys = [...entries.keys(raw)].reverse();
      membrane.context.batch(() => {
        for (const key of keys) writeEntry(membrane, entries, raw, key, ABSENT);
      });
    },
    forEach(callback: (value: unknown, key: unknown, collection: Collection) => void, self: unknown) {
      for (const [key, value] of pairs.call(this) as Iterable<[unknown, unknown]>)
        callback.call(self, value, key, this);
    },
    getOrInsert(key: unknown, value: unknown) {
      if (read(this, key) === ABSENT) write(this, key, value);
      return membrane.wrap(read(this, key));
    },
    getOrInsertComputed(key: unknown, make: (key: unknown) => unknown) {
      if (read(this, key) === ABSENT) write(this, key, make(key));
      return membrane.wrap(read(this, key));
    },
    keys: iterating((key) => key),
    values: iterating((_, value) => value),
    entries: pairs,
  };
  for (const name of SET_ALGEBRA) {
    methods[name] = function (...args) {
      return prototype[name]!.apply(new Set(this.keys()), args);
    };
  }
  return new StandIns(prototype, methods);
}
