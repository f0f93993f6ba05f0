/*
 * Most objects of a tree are plain: they are extensible, and have only properties that assignment makes. Their states
 * stand one after another in a few long arrays, since the garbage collector would have to move a `Note` for each of them.
 * An entry is the prototype, the number of properties, and then each key with its value. That of an array, which must have
 * no holes and no named properties, is the prototype, the length, and then the items.
 */
import { catchUp } from '../backlog.js';
import { ABSENT, isOrdinary } from '../entries.js';
import { Definition } from './definitions.js';
import type { Note } from './note.js';

/** How many slots of an entry come before its first key. */
const HEAD = 2;
/** One array that grew would be copied over and over. An entry that is longer than this has a page to itself. */
const PAGE_SIZE = 2048;

/** A plain object's property went from one value, or from `ABSENT`, to another. */
export interface Assignment {
  readonly key: PropertyKey;
  readonly from: unknown;
  readonly to: unknown;
}

/** Null if an object is as it was noted. Else the assignments that it has had or, after any other write, its old note. */
export type Difference = Assignment[] | Note | null;

/** Is shown each property of an entry. */
export interface Visitor {
  visit(value: unknown, key: unknown): void;
}

export class Tape {
  private readonly pages: unknown[][] = [];
  /** How many slots of the last page are taken. */
  private used = PAGE_SIZE;
  /** The prototypes of the classes whose instances have been seen with a symbol for a key. */
  private readonly withSymbols = new Set<unknown>();

  /** Adds an entry for the object, and gives its position. That is undefined if the object is not plain. */
  append(raw: object, visitor: Visitor): number | undefined {
    if (!Object.isExtensible(raw)) return undefined;
    catchUp(raw);
    return Array.isArray(raw) ? this.appendArray(raw, visitor) : this.appendObject(raw, visitor);
  }

  /** How the object differs from its entry. */
  compare(position: number, raw: object): Difference {
    const page = this.pages[Math.floor(position / PAGE_SIZE)];
    const start = position % PAGE_SIZE;
    return Array.isArray(raw) ? compareArray(page, start, raw) : this.compareObject(page, start, raw);
  }

  private appendObject(raw: object, visitor: Visitor): number | undefined {
    const prototype: unknown = Object.getPrototypeOf(raw);
    const keys = this.keysOf(raw, prototype);
    const page = this.pageWithRoom(HEAD + 2 * keys.length);
    let at = this.used;
    page[at++] = prototype;
    page[at++] = keys.length;
    for (const key of keys) {
      const descriptor = Object.getOwnPropertyDescriptor(raw, key)!;
      if (!isOrdinary(descriptor)) return undefined;
      page[at++] = key;
      page[at++] = descriptor.value;
      visitor.visit(descriptor.value, key);
    }
    return this.endEntry(at);
  }

  private appendArray(raw: unknown[], visitor: Visitor): number | undefined {
    const keys = Reflect.ownKeys(raw);
    if (!isDense(raw, keys)) return undefined;
    const page = this.pageWithRoom(HEAD + raw.length);
    let at = this.used;
    page[at++] = Object.getPrototypeOf(raw);
    page[at++] = raw.length;
    for (let index = 0; index < raw.length; index++) {
      const descriptor = Object.getOwnPropertyDescriptor(raw, index)!;
      if (!isOrdinary(descriptor)) return undefined;
      page[at++] = descriptor.value;
      visitor.visit(descriptor.value, keys[index]);
    }
    return this.endEntry(at);
  }

  private pageWithRoom(size: number): unknown[] {
    const { pages } = this;
    if (this.used + size > PAGE_SIZE) {
      pages.push(new Array(Math.max(size, PAGE_SIZE)));
      this.used = 0;
    }
    return pages[pages.length - 1];
  }

  /** Takes the slots of the last page up to `end` for an entry, and gives its position. */
  private endEntry(end: number): number {
    const position = (this.pages.length - 1) * PAGE_SIZE + this.used;
    this.used = end;
    return position;
  }

  private compareObject(page: readonly unknown[], start: number, raw: object): Difference {
    const prototype = page[start] as object | null;
    const end = start + HEAD + 2 * (page[start + 1] as number);
    let assignments: Assignment[] | null = null;
    let isAssigned = Object.getPrototypeOf(raw) === prototype && Object.isExtensible(raw);
    let at = start + HEAD;
    for (const key of this.keysOf(raw, prototype)) {
      const descriptor = Object.getOwnPropertyDescriptor(raw, key)!;
      const isOld = at < end && page[at] === key;
      // A new string comes after all old strings, and a new symbol after all old symbols.
      const isInPlace = isOld || at === end || typeof page[at] !== typeof key;
      if (!isInPlace || !isOrdinary(descriptor)) isAssigned = false;
      const from = isOld ? page[at + 1] : ABSENT;
      if (isOld) at += 2;
      if (Object.is(from, descriptor.value)) continue;
      const assignment: Assignment = { key, from, to: descriptor.value };
      if (assignments === null) assignments = [assignment];
      else assignments.push(assignment);
    }
    if (isAssigned && at === end) return assignments;

    const slots = page.slice(start + HEAD, end);
    const keys = slots.filter((_, index) => index % 2 === 0);
    const values = slots.filter((_, index) => index % 2 === 1);
    return { raw, kind: 'object', prototype, isExtensible: true, isPlain: true, keys, values, members: null };
  }

  /** What `Reflect.ownKeys` gives. If there are no symbols, the engine answers two separate questions much sooner. */
  private keysOf(raw: object, prototype: unknown): PropertyKey[] {
    const mayHaveSymbols = this.withSymbols.has(prototype) || Object.getOwnPropertySymbols(raw).length > 0;
    if (!mayHaveSymbols) return Object.getOwnPropertyNames(raw);
    if (prototype !== Object.prototype) this.withSymbols.add(prototype);
    return Reflect.ownKeys(raw);
  }
}

function compareArray(page: readonly unknown[], start: number, raw: unknown[]): Note | null {
  catchUp(raw);
  const prototype = page[start] as object | null;
  const length = page[start + 1] as number;
  const hasSameFrame = raw.length === length && Object.getPrototypeOf(raw) === prototype && Object.isExtensible(raw);
  let isSame = hasSameFrame && isDense(raw, Reflect.ownKeys(raw));
  for (let index = 0; isSame && index < length; index++) {
    const descriptor = Object.getOwnPropertyDescriptor(raw, index)!;
    isSame = isOrdinary(descriptor) && Object.is(descriptor.value, page[start + HEAD + index]);
  }
  if (isSame) return null;

  const items = page.slice(start + HEAD, start + HEAD + length);
  const keys = [...items.map((_, index) => String(index)), 'length'];
  const values = [...items, new Definition({ value: length, writable: true, enumerable: false, configurable: false })];
  return { raw, kind: 'array', prototype, isExtensible: true, isPlain: true, keys, values, members: null };
}

/** Whether an array with these keys has an item at each index, no other property, and a length that can be written. */
function isDense(raw: unknown[], keys: readonly PropertyKey[]): boolean {
  const hasItemsAlone = keys.length === raw.length + 1 && keys[raw.length] === 'length';
  return hasItemsAlone && Object.getOwnPropertyDescriptor(raw, 'length')!.writable === true;
}
