import type { Context } from '../../core/stream/context.js';
import { spliceArray } from '../../objects/array-change.js';
import { Definition, DEFINITIONS, PROTOTYPE } from '../../objects/capture/definitions.js';
import { entriesOf, type Collection } from '../../objects/collection-entries.js';
import { ABSENT, PROPERTIES, type Properties } from '../../objects/entries.js';
import { writeEntry, writeValue } from '../../objects/entry-change.js';
import { kindOf, type Kind } from '../../objects/kinds.js';
import type { Membrane } from '../../objects/raw.js';
import { membraneOf } from '../../objects/track.js';
import { count, list, need, text } from './decoder.js';
import type { Entry, Json } from './format.js';
import type { Vocabulary } from './object-codec.js';
import { USUAL_PROTOTYPES } from './object-encoder.js';
import type { ChangeDecoder } from './subject.js';

const EMPTY: Readonly<Record<Kind, () => object>> = {
  object: () => ({}),
  array: () => [],
  map: () => new Map(),
  set: () => new Set(),
};
const CLOSURES = new Map<Json, (raw: object) => unknown>([
  ['frozen', Object.freeze],
  ['sealed', Object.seal],
  ['closed', Object.preventExtensions],
]);

/**
 * Makes the changes that entries describe. It runs no constructor and no setter, and an entry can name no object but those of
 * the input and those that the journal has made, so none reaches a prototype.
 */
export class ObjectDecoder implements ChangeDecoder {
  private readonly membrane: Membrane;
  /** The objects that have been made and not filled. Nobody has seen them, so they are written raw. */
  private readonly unfilled = new Set<object>();

  constructor(
    private readonly context: Context,
    private readonly vocabulary: Vocabulary,
    private readonly objects: object[],
  ) {
    this.membrane = membraneOf(context);
  }

  applyStep(entries: readonly Entry[]): void {
    for (const [tag, ...fields] of entries) {
      if (tag === 'new') this.create(fields);
      else if (tag === 'fill') this.fill(fields);
      else if (tag === 'custom') this.makeCustom(fields);
      else if (tag === 'splice') this.splice(fields);
      else if (tag === 'prototype') this.setPrototype(fields);
      else this.writeEntry(tag, fields);
    }
  }

  private create([kind, detail]: readonly Json[]): void {
    need(kind === 'date' || Object.hasOwn(EMPTY, text(kind)), 'a kind of object');
    const raw = kind === 'date' ? new Date(Number(text(detail))) : EMPTY[kind as Kind]();
    if (kind !== 'date' && detail !== '') Object.setPrototypeOf(raw, this.prototypeOf(detail, kind as Kind));
    this.objects.push(raw);
    this.unfilled.add(raw);
  }

  private fill([id, properties, members, closure]: readonly Json[]): void {
    const raw = this.find(id);
    need(this.unfilled.delete(raw), 'a new object');
    const kind = kindOf(raw);
    if (kind === 'array') (raw as unknown[]).length = count(members);
    const pairs = list(properties);
    for (let at = 0; at < pairs.length; at += 2)
      DEFINITIONS.overwrite(raw as Properties, this.key(pairs[at]), this.held(pairs[at + 1]));
    const values = kind === 'map' || kind === 'set' ? list(members).map((each) => this.value(each)) : [];
    for (let at = 0; at < values.length; at += kind === 'map' ? 2 : 1)
      entriesOf(kind!).set(raw as Collection, values[at], values[at + 1]);
    CLOSURES.get(closure)?.(raw);
  }

  private makeCustom([name, data]: readonly Json[]): void {
    const kind = this.vocabulary.changes.get(text(name));
    need(kind, `one of the changes of objectCodec(), not '${name}'`);
    const value = this.value(data);
    kind.make(this.context, kind.definition.read ? kind.definition.read(value) : value);
  }

  private splice([id, index, removed, length, present, swapKind]: readonly Json[]): void {
    const raw = this.find(id);
    need(Array.isArray(raw) && count(index) + count(removed) <= raw.length, 'a place in an array');
    const items = new Array<unknown>(count(length));
    const pairs = list(present);
    for (let at = 0; at < pairs.length; at += 2) items[count(pairs[at])] = this.value(pairs[at + 1]);
    need(items.length === length, 'items within their count');
    spliceArray(this.membrane, raw, count(index), count(removed), items, swapKind === 'move' ? 'move' : 'set');
  }

  private setPrototype([id, name]: readonly Json[]): void {
    const raw = this.find(id);
    need(Object.isExtensible(raw), 'an object that is open');
    writeValue(this.membrane, PROTOTYPE, raw, '__proto__', this.prototypeOf(name, kindOf(raw) ?? 'object'));
  }

  private writeEntry(target: string, [id, key, ...rest]: readonly Json[]): void {
    const raw = this.find(id);
    const held = rest.length === 0 ? ABSENT : target === 'object' ? this.held(rest[0]) : this.value(rest[0]);
    if (target !== 'object') {
      need(
        kindOf(raw) === target && (target === 'map' || target === 'set'),
        `a known tag, not ${JSON.stringify(target)}`,
      );
      return writeEntry(this.membrane, entriesOf(target), raw as Collection, this.value(key), held);
    }
    const name = this.key(key);
    const isPlain =
      !Array.isArray(raw) &&
      Object.isExtensible(raw) &&
      ![held, DEFINITIONS.read(raw as Properties, name)].some(Definition.is);
    writeEntry(this.membrane, isPlain ? PROPERTIES : DEFINITIONS, raw as Properties, name, held);
  }

  private prototypeOf(name: Json, kind: Kind): object | null {
    if (name === null) return null;
    const prototype = name === '' ? USUAL_PROTOTYPES[kind] : this.vocabulary.prototypes.get(text(name));
    need(prototype, `one of the classes of objectCodec(), not ${name}`);
    return prototype;
  }

  private key(json: Json): PropertyKey {
    const key = this.value(json);
    need(typeof key === 'string' || typeof key === 'symbol', 'the name of a property');
    return key;
  }

  private held(json: Json): unknown {
    if (!Array.isArray(json) || json[0] !== 'defined') return this.value(json);
    const [, value, writable, enumerable, configurable] = json as Json[];
    return new Definition({
      value: this.value(value),
      writable: writable === true,
      enumerable: enumerable === true,
      configurable: configurable === true,
    });
  }

  private value(json: Json | undefined): unknown {
    if (json === null || ['string', 'number', 'boolean'].includes(typeof json)) return json;
    const [tag, detail] = list(json!);
    if (tag === 'ref') return this.find(detail);
    if (tag === 'undefined') return undefined;
    if (tag === 'number') return Number(text(detail));
    if (tag === 'bigint') return BigInt(text(detail));
    need(tag === 'symbol', 'a value');
    return Symbol.for(text(detail));
  }

  private find(id: Json): object {
    const raw = this.objects[count(id)];
    need(raw, `the number of an object, not ${id}`);
    return raw;
  }
}
