import { slice, spliceArray } from './array-change.js';
import { catchUp } from './backlog.js';
import { ABSENT, isIndex } from './entries.js';
import { ObjectHandler } from './object-handler.js';
import { isSame, untrack, type Membrane } from './raw.js';
import { StandIns } from './stand-ins.js';

type Method = (this: unknown[], ...args: never[]) => unknown;

const SEARCHING = ['indexOf', 'lastIndexOf', 'includes'] as const;
const VISITING = ['forEach', 'map', 'flatMap', 'some', 'every', 'findIndex', 'findLastIndex'] as const;

/** Arrays. Their methods work on the raw array, so a splice is one change, and a loop needs no trap for each item. */
export class ArrayHandler extends ObjectHandler<unknown[]> {
  private readonly methods = arrayMethods(this.membrane);

  override get(raw: unknown[], key: PropertyKey, receiver: unknown): unknown {
    catchUp(raw);
    if (key === 'length') return raw.length;
    const value: unknown = raw.constructor === Array ? raw[key as number] : Reflect.get(raw, key, receiver);
    if (typeof value === 'function') return this.methods.for(raw, key, value);
    return typeof value === 'object' ? this.handOut(raw, key, value) : value;
  }

  has(raw: unknown[], key: PropertyKey): boolean {
    catchUp(raw);
    return key in raw;
  }

  override getOwnPropertyDescriptor(raw: unknown[], key: PropertyKey): PropertyDescriptor | undefined {
    catchUp(raw);
    return super.getOwnPropertyDescriptor(raw, key);
  }

  protected override assign(raw: unknown[], key: PropertyKey, value: unknown): void {
    catchUp(raw);
    if (key === 'length') this.resize(raw, value);
    else if (isIndex(key)) this.assignItem(raw, Number(key), value);
    else super.assign(raw, key, value);
  }

  private resize(raw: unknown[], value: unknown): void {
    // The constructor throws the same `RangeError` for a bad length as an assignment does.
    const wanted = new Array(Number(value)).length;
    const { length } = raw;
    if (wanted < length) spliceArray(this.membrane, raw, wanted, length - wanted, []);
    else spliceArray(this.membrane, raw, length, 0, new Array(wanted - length));
  }

  /** `ABSENT` makes a hole. A write past the end adds the holes before it too. */
  private assignItem(raw: unknown[], index: number, value: unknown): void {
    const start = Math.min(index, raw.length);
    const items = new Array<unknown>(index - start + 1);
    if (value !== ABSENT) items[index - start] = this.membrane.unwrap(value);
    spliceArray(this.membrane, raw, start, index < raw.length ? 1 : 0, items);
  }
}

/** What stands in for each built-in method. The rest work through the traps. */
function arrayMethods(membrane: Membrane): StandIns {
  const wrap = (value: unknown): unknown => membrane.wrap(value);
  const splice = (proxy: unknown[], index: number, count: number, items: readonly unknown[]): unknown[] => {
    const raw = untrack(proxy);
    const removed = count === 0 ? [] : slice(raw, index, count).map(wrap);
    spliceArray(membrane, raw, index, count, items.length === 0 ? items : items.map((each) => membrane.unwrap(each)));
    return removed;
  };
  const lengthOf = (proxy: unknown[]): number => untrack(proxy).length;
  /** Reads an argument as the built-in methods do: as a whole number, and as 0 if it is none. */
  const clamp = (value: unknown, least: number, most: number): number =>
    Math.min(Math.max(Math.trunc(Number(value)) || 0, least), most);
  const reorder = (proxy: unknown[], arrange: (copy: unknown[]) => unknown[]): unknown[] => {
    const raw = untrack(proxy);
    const arranged = membrane.context.reading(() => arrange(slice(raw, 0, raw.length).map(wrap)));
    spliceArray(membrane, raw, 0, raw.length, arranged.map(untrack), 'move');
    return proxy;
  };
  const searching = (name: (typeof SEARCHING)[number]) =>
    function (this: unknown[], item: unknown, ...rest: [number?]): unknown {
      const raw = untrack(this);
      // The raw array may hold the object or its proxy, so the search is in a copy that has each match as it was asked for.
      const stored =
        typeof item === 'object' ? Array.prototype.map.call(raw, (each) => (isSame(each, item) ? item : each)) : raw;
      return stored[name](item, ...rest);
    };
  const visiting = (name: (typeof VISITING)[number]) =>
    function (
      this: unknown[],
      callback: (item: unknown, index: number, array: unknown[]) => unknown,
      self?: unknown,
    ): unknown {
      const method = Array.prototype[name] as (callback: (item: unknown, index: number) => unknown) => unknown;
      return method.call(untrack(this), (item, index) => callback.call(self, wrap(item), index, this));
    };

  const methods: Partial<Record<keyof unknown[], Method>> = {
    push(...items: unknown[]) {
      splice(this, lengthOf(this), 0, items);
      return lengthOf(this);
    },
    unshift(...items: unknown[]) {
      splice(this, 0, 0, items);
      return lengthOf(this);
    },
    pop() {
      return lengthOf(this) === 0 ? undefined : splice(this, lengthOf(this) - 1, 1, [])[0];
    },
    shift() {
      return splice(this, 0, Math.min(lengthOf(this), 1), [])[0];
    },
    splice(...args: unknown[]) {
      const length = lengthOf(this);
      const start = clamp(args[0], -length, length);
      const index = start < 0 ? length + start : start;
      const count = args.length === 1 ? length - index : clamp(args[1], 0, length - index);
      return splice(this, index, count, args.slice(2));
    },
    sort(compare?: (left: unknown, right: unknown) => number) {
      return reorder(this, (copy) => copy.sort(compare));
    },
    reverse() {
      return reorder(this, (copy) => copy.reverse());
    },
    fill(...args: [unknown, number?, number?]) {
      return membrane.context.batch(() => Array.prototype.fill.apply(this, args));
    },
    copyWithin(...args: [number, number, number?]) {
      return membrane.context.batch(() => Array.prototype.copyWithin.apply(this, args));
    },
    values() {
      return new Items(untrack(this), membrane);
    },
  };
  for (const name of SEARCHING) methods[name] = searching(name);
  for (const name of VISITING) methods[name] = visiting(name);
  return new StandIns(Array.prototype, methods);
}

/** Several times faster than a generator. Like the built-in iterator, it sees edits made along the way. */
class Items implements IterableIterator<unknown> {
  private index = 0;

  constructor(
    private readonly raw: readonly unknown[],
    private readonly membrane: Membrane,
  ) {}

  static {
    // Newer engines keep iterator helpers there.
    Object.setPrototypeOf(this.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].values())) as object);
  }

  next(): IteratorResult<unknown> {
    catchUp(this.raw);
    const done = this.index >= this.raw.length;
    const value = done ? undefined : this.membrane.wrap(this.raw[this.index]);
    if (!done) this.index++;
    return { done, value };
  }

  [Symbol.iterator](): this {
    return this;
  }
}
