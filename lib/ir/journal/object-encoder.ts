import type { Change } from '../../core/stream/change.js';
import { CustomRecord } from '../../core/stream/custom-change.js';
import { catchUp } from '../../objects/backlog.js';
import { Definition, DEFINITIONS, PROTOTYPE } from '../../objects/capture/definitions.js';
import { classNameOf, hiddenStateOf } from '../../objects/capture/hidden-state.js';
import { entriesOf, type Collection } from '../../objects/collection-entries.js';
import { accessorOf, pathOf } from '../../objects/dump.js';
import { ABSENT, isIndex, type Properties } from '../../objects/entries.js';
import { isNative, kindOf, type Kind } from '../../objects/kinds.js';
import { RawRecord, untrack, writtenBy, type Write } from '../../objects/raw.js';
import { showValue } from '../../objects/show-value.js';
import { textOfScalar } from '../attributes.js';
import { groupBy } from '../group-by.js';
import type { Entry, Json } from './format.js';
import type { Vocabulary } from './object-codec.js';
import type { ChangeEncoder } from './subject.js';

/** Says where a value is, for a message. It is called only if that cannot be written. */
type Path = () => string;

export const USUAL_PROTOTYPES: Readonly<Record<Kind, object>> = {
  object: Object.prototype,
  array: Array.prototype,
  map: Map.prototype,
  set: Set.prototype,
};

const MAX_PATH_DEPTH = 50;

/** Turns changes into entries. An object is defined when it is first mentioned, as it is at that moment. */
export class ObjectEncoder implements ChangeEncoder {
  private readonly ids = new WeakMap<object, number>();
  private count = 0;
  private entries: Entry[] = [];
  private changeCount = 0;
  /** The objects that have a number, and whose contents are still to be written. */
  private unfilled: { readonly raw: object; readonly path: Path; readonly depth: number }[] = [];
  private depth = 0;
  /** The objects of which a change was left out, since they were no part of the tree then. */
  private readonly missed = new WeakSet<object>();
  /** The objects into which an undo has put an entry back, which may not be at the end. */
  private readonly disordered = new Map<object, Write & { kind: 'entry' }>();

  constructor(
    private readonly root: object,
    private readonly vocabulary: Vocabulary,
    known: readonly object[],
  ) {
    for (const raw of known) this.ids.set(raw, this.count++);
  }

  /** Numbers all of the input. */
  survey(): { objects: object[]; entries: readonly Entry[] } {
    this.value(this.root, () => 'root');
    return { objects: this.fillAll(), entries: this.entries };
  }

  /** Those to the tree, and to what the step brings into it. */
  select(changes: readonly Change[]): Change[] {
    const isKnown = (change: Change): boolean => !(change instanceof RawRecord) || this.ids.has(change.raw as object);
    const ours = changes.filter((change) => change instanceof RawRecord || change instanceof CustomRecord);
    if (ours.every(isKnown)) return ours;
    const arrivals = this.arrivalsBy(ours);
    for (const change of ours)
      if (!isKnown(change) && !arrivals.has(writtenBy(change)!)) this.missed.add(writtenBy(change)!);
    return ours.filter((change) => isKnown(change) || arrivals.has(writtenBy(change)!));
  }

  wasSelected(change: Change): boolean | undefined {
    const raw = writtenBy(change);
    if (raw === undefined) return change instanceof CustomRecord;
    return this.ids.has(raw) && (this.missed.has(raw) ? undefined : true);
  }

  add(change: Change): void {
    this.emit(
      change instanceof RawRecord
        ? this.entryFor(change.raw as object, change.write)
        : this.customEntry(change as never),
    );
    const write =
      change instanceof RawRecord && change.origin === 'undo' && change.kind === 'insert' ? change.write : undefined;
    if (write?.kind === 'entry') this.disordered.set(writtenBy(change)!, write);
  }

  take(): { entries: Entry[]; changeCount: number } {
    for (const [raw, write] of this.disordered) this.reorder(raw, write);
    this.disordered.clear();
    const { entries, changeCount } = this;
    this.entries = [];
    this.changeCount = 0;
    return { entries, changeCount };
  }

  private emit(entry: Entry): void {
    this.fillAll();
    this.entries.push(entry);
    this.changeCount++;
  }

  /** Each entry is removed and inserted again, in their order. */
  private reorder(raw: object, write: Write & { kind: 'entry' }): void {
    catchUp(raw);
    const keys =
      write.entries.target === 'object'
        ? Reflect.ownKeys(raw).filter((key) => !isIndex(key) && Object.getOwnPropertyDescriptor(raw, key)!.configurable)
        : [...entriesOf(kindOf(raw)!).keys(raw as Collection)];
    const entries = write.entries.target === 'object' ? DEFINITIONS : write.entries;
    for (const key of keys)
      for (const held of [ABSENT, entries.read(raw as never, key)])
        this.emit(this.entryFor(raw, { ...write, key, held }));
  }

  /** The objects that have no number, and that these changes lead to from those that have. */
  private arrivalsBy(changes: readonly Change[]): Set<object> {
    const byTarget = groupBy(
      changes.filter((change) => change instanceof RawRecord),
      writtenBy,
    );
    const valuesOf = (change: Change): unknown[] =>
      change instanceof RawRecord ? change.values : [(change as never as CustomRecord<unknown>).data];
    const arrivals = new Set<object>();
    const meet = (value: unknown): void => {
      const raw = untrack(Definition.is(value) ? value.descriptor.value : value) as unknown;
      if (typeof raw === 'object' && raw !== null && !this.ids.has(raw)) arrivals.add(raw);
    };
    for (const change of changes)
      if (!(change instanceof RawRecord) || this.ids.has(change.raw as object)) valuesOf(change).forEach(meet);
    // The loop also reaches what it adds.
    for (const raw of arrivals) {
      for (const key of Reflect.ownKeys(raw)) meet(DEFINITIONS.read(raw as Properties, key));
      for (const pair of membersOf(raw)) pair.forEach(meet);
      for (const change of byTarget.get(raw) ?? []) valuesOf(change).forEach(meet);
    }
    return arrivals;
  }

  private entryFor(raw: object, write: Write): Entry {
    const path = (): string => pathOf(raw, this.root);
    const id = this.refer(raw, path);
    if (write.kind === 'splice') {
      const { index, count, items, swapKind } = write;
      return [
        'splice',
        id,
        index,
        count,
        items.length,
        this.items(items, (at) => `${path()}[${index + at}]`),
        swapKind,
      ];
    }
    const { entries, key, held } = write;
    if (entries === PROTOTYPE) return ['prototype', id, this.className(held as object | null, kindOf(raw)!, path)];
    const at = (): string =>
      path() + (entries.target === 'object' ? accessorOf(raw, key as PropertyKey) : `.get(${showValue(key)})`);
    return [entries.target, id, this.value(key, at), ...(held === ABSENT ? [] : [this.held(held, at)])];
  }

  private customEntry({ definition, data }: CustomRecord<unknown>): Entry {
    const name = `${definition.kind} ${definition.target}`;
    const path = (): string => `the data of a change '${name}'`;
    if (this.vocabulary.changes.get(name)?.definition !== definition)
      refuse(path, 'name its function among the changes of objectCodec()');
    return ['custom', name, this.value(definition.write ? definition.write(data) : data, path)];
  }

  private held(held: unknown, path: Path): Json {
    if (!Definition.is(held)) return this.value(held, path);
    const { value, writable, enumerable, configurable } = held.descriptor;
    if (writable === undefined) refuse(path, 'it has a getter or a setter');
    return ['defined', this.value(value, path), writable!, enumerable!, configurable!];
  }

  private value(given: unknown, path: Path): Json {
    const value = untrack(given);
    switch (typeof value) {
      case 'string':
      case 'boolean':
        return value;
      case 'number':
        return Number.isFinite(value) && !Object.is(value, -0) ? value : ['number', textOfScalar(value)];
      case 'bigint':
        return ['bigint', String(value)];
      case 'undefined':
        return ['undefined'];
      case 'symbol':
        return ['symbol', Symbol.keyFor(value) ?? refuse(path, 'it is a symbol that is not from Symbol.for()')];
      case 'function':
        return refuse(path, 'it is a function');
      default:
        return value === null ? null : ['ref', this.refer(value as object, path)];
    }
  }

  private refer(raw: object, path: Path): number {
    if (this.ids.has(raw)) return this.ids.get(raw)!;
    this.entries.push(this.declarationOf(raw, path));
    // A long chain of objects has no path that is of use, and to make one would take the whole stack.
    const isDeep = this.depth >= MAX_PATH_DEPTH;
    this.unfilled.push({ raw, path: isDeep ? () => '...' : path, depth: isDeep ? 0 : this.depth + 1 });
    this.ids.set(raw, this.count);
    return this.count++;
  }

  private declarationOf(raw: object, path: Path): Entry {
    const prototype = Object.getPrototypeOf(raw) as object | null;
    if (prototype === Date.prototype) return ['new', 'date', String((raw as Date).getTime())];
    const kind = kindOf(raw) ?? refuse(path, `it is a ${classNameOf(raw)}, which keeps its state out of sight`);
    const hidden = hiddenStateOf(raw, kind);
    if (hidden !== undefined) refuse(path, `${hidden} of its class cannot be read`);
    return ['new', kind, this.className(prototype, kind, path)];
  }

  /** The empty name is that of the usual class of a kind, and null stands for no prototype. */
  private className(prototype: object | null, kind: Kind, path: Path): string | null {
    if (prototype === null) return null;
    for (const [name, each] of this.vocabulary.prototypes) if (each === prototype) return name;
    const name = classNameOf(Object.create(prototype) as object);
    // The usual classes of another realm are as good as ours.
    const isUsual =
      isNative(Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value) &&
      name === USUAL_PROTOTYPES[kind].constructor.name;
    return isUsual ? '' : refuse(path, `its class, ${name}, is not among the classes of objectCodec()`);
  }

  /** Writes the contents of the objects that have been declared, and returns those. */
  private fillAll(): object[] {
    // The loop also reaches what it adds.
    for (const { raw, path, depth } of this.unfilled) {
      this.depth = depth;
      this.fill(raw, path);
    }
    const filled = this.unfilled.map(({ raw }) => raw);
    this.unfilled = [];
    this.depth = 0;
    return filled;
  }

  private fill(raw: object, path: Path): void {
    catchUp(raw);
    const isArray = Array.isArray(raw);
    const closure = Object.isFrozen(raw)
      ? 'frozen'
      : Object.isSealed(raw)
        ? 'sealed'
        : Object.isExtensible(raw)
          ? null
          : 'closed';
    const properties = Reflect.ownKeys(raw).flatMap((key) => {
      if (isArray && key === 'length') return [];
      const at = (): string => path() + accessorOf(raw, key);
      return [this.value(key, at), this.held(DEFINITIONS.read(raw as Properties, key), at)];
    });
    const isSet = kindOf(raw) === 'set';
    const members = membersOf(raw).flatMap(([key, value], index) => {
      const written = this.value(key, () => `${path()}.keys()[${index}]`);
      return isSet ? [written] : [written, this.value(value, () => `${path()}.get(${showValue(key)})`)];
    });
    this.entries.push(['fill', this.ids.get(raw)!, properties, isArray ? raw.length : members, closure]);
  }

  /** The index and the value of each item that is no hole. */
  private items(items: readonly unknown[], pathAt: (index: number) => string): Json[] {
    return Object.keys(items).flatMap((key) => [
      Number(key),
      this.value(items[Number(key)], () => pathAt(Number(key))),
    ]);
  }
}

function membersOf(raw: object): [unknown, unknown][] {
  const kind = kindOf(raw);
  if (kind !== 'map' && kind !== 'set') return [];
  const entries = entriesOf(kind);
  return [...entries.keys(raw as Collection)].map((key) => [key, entries.read(raw as Collection, key)]);
}

function refuse(path: Path, reason: string): never {
  throw new TypeError(`cannot write ${path()} to the journal: ${reason}`);
}
