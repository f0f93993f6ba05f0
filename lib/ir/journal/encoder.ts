import { textOfScalar, type AttributeList, type AttributeValue } from '../attributes.js';
import { Block } from '../block.js';
import type { IrChange } from '../changes/events.js';
import type { SetAttribute } from '../changes/field-changes.js';
import { Operation } from '../operation.js';
import { Region } from '../region.js';
import { Argument, Result } from '../value.js';
import { blocksOf, operationsIn } from '../walk.js';
import type { Entry, JournalCodec, Json } from './format.js';

/** Which field of an `attribute` entry holds the value. */
const ATTRIBUTE_FIELD = 3;

/** Turns changes into entries. Whatever a change is the first to mention is defined before it, as it is at that moment. */
export class Encoder {
  /** Nodes that nothing else holds cannot be mentioned again. An interned constant can, so it is held. */
  private readonly ids = new WeakMap<object, number>();
  private readonly held: object[] = [];
  private count = 0;
  private entries: Entry[] = [];
  /** Definitions that may refer to each other are written once all of them have been declared. */
  private readonly later: (() => void)[] = [];
  private readonly declared = new WeakSet<Operation | Block>();

  constructor(
    private readonly codec: JournalCodec,
    input: readonly object[],
  ) {
    input.forEach(this.number);
    this.held.push(input.filter((each) => !isNode(each)));
  }

  /** Call it in the state just before the change. */
  add(change: IrChange): void {
    const fields = this.fieldsOf(change);
    this.declareAll(fields);
    for (let index = 0; index < this.later.length; index++) this.later[index]();
    this.later.length = 0;
    const encode = (field: unknown, index: number): Json => {
      const isAttribute = change.target === 'attribute' && index === ATTRIBUTE_FIELD;
      return isAttribute ? this.attribute(field as AttributeValue) : this.plain(field);
    };
    this.entries.push(fields.map(encode) as unknown as Entry);
  }

  take(): Entry[] {
    const { entries } = this;
    this.entries = [];
    return entries;
  }

  private declareAll(field: unknown): void {
    if (Array.isArray(field)) for (const each of field) this.declareAll(each);
    else if (typeof field === 'object' && field !== null) this.declare(field);
  }

  private fieldsOf(change: IrChange): unknown[] {
    const { target } = change;
    switch (target) {
      case 'operation':
      case 'block':
        return [target, change.node, change.to?.parent, change.to?.next, change.kind !== 'move' && change.erased];
      case 'argument':
        return [target, change.node, change.to?.parent, change.to?.index, change.kind !== 'move' && change.erased];
      case 'operand':
      case 'successor':
        return [target, change.node, change.kind, change.index, change.to];
      case 'uses':
        return [target, change.from, change.to, change.uses.map((use) => [use.user, use.index])];
      case 'attribute': {
        const place = namesIn((change as SetAttribute).after).indexOf(change.name);
        return [target, change.node, change.name, change.to, place];
      }
      default:
        return [target, change.node, change.to];
    }
  }

  private plain(field: unknown): Json {
    if (Array.isArray(field)) return field.map((each) => this.plain(each));
    return typeof field === 'object' && field !== null ? this.refer(field) : ((field ?? null) as Json);
  }

  private attribute(value: AttributeValue | undefined): Json {
    if (Array.isArray(value)) return value.map((each: AttributeValue) => this.attribute(each));
    if (typeof value === 'bigint') return { bigint: String(value) };
    const isBeyondJson = typeof value === 'number' && (!Number.isFinite(value) || Object.is(value, -0));
    if (isBeyondJson) return { number: textOfScalar(value) };
    return typeof value === 'object' ? { ref: this.refer(value) } : (value ?? null);
  }

  private readonly number = (object: object): void => {
    this.ids.set(object, this.count);
    this.count++;
  };

  private readonly refer = (object: object): number => {
    this.declare(object);
    return this.ids.get(object)!;
  };

  /** Gives anything but an operation or a region its number. Those get theirs from `later`. */
  private declare(object: object): void {
    if (this.ids.has(object)) return;
    if (object instanceof Region) return this.declareTree(object.parent);
    if (object instanceof Operation || object instanceof Block) return this.declareTree(object);
    if (object instanceof Result) return this.declareTree(object.definition);
    if (object instanceof Argument) return object.block ? this.declareTree(object.block) : this.declareArgument(object);
    this.emit(this.codec.encode(object, this.refer), object);
    this.held.push(object);
    this.later.push(() => {
      const body = this.codec.encodeBody?.(object, this.refer);
      if (body !== undefined) this.entries.push(['body', this.refer(object), body]);
    });
  }

  /** A new node is nearly always alone. One from another module of the context brings that whole module with it. */
  private declareTree(node: Operation | Block): void {
    if (this.declared.has(node)) return;
    const root = outermostNodeAround(node);
    const operations = root.kind === 'block' ? operationsIn([root]) : [root, ...operationsIn(blocksOf(root))];
    const blocks = [...(root.kind === 'block' ? [root] : []), ...operations.flatMap(blocksOf)];
    for (const each of [...operations, ...blocks]) this.declared.add(each);
    for (const result of operations.flatMap((op) => op.results))
      this.emit(['new-result', this.refer(result.type), result.name ?? null], result);
    for (const block of blocks) {
      block.arguments.forEach((argument) => this.declareArgument(argument));
      const { name = null, holdsGlobals, erased } = block;
      this.emit(['new-block', name, this.plain(block.arguments), holdsGlobals, erased], block);
    }
    this.later.push(() => {
      for (const op of operations) {
        const parts = [op.results, op.operands, op.successors].map((list) => this.plain(list));
        const attributes = this.attribute(op.attributeList);
        this.entries.push(['new-operation', op.name, ...parts, attributes, op.regions.length, op.erased]);
        for (const part of [op, ...op.regions]) this.number(part);
      }
      for (const block of blocks)
        if (block.region) this.entries.push(['holds', this.refer(block.region), this.refer(block)]);
      for (const op of operations) if (op.block) this.entries.push(['holds', this.refer(op.block), this.refer(op)]);
    });
  }

  private declareArgument(argument: Argument): void {
    const { type, name = null, attributeList, erased } = argument;
    this.emit(['new-argument', this.refer(type), name, this.attribute(attributeList), erased], argument);
  }

  private emit(entry: Entry, defined: object): void {
    this.entries.push(entry);
    this.number(defined);
  }
}

function isNode(object: object): boolean {
  return [Operation, Block, Region, Result, Argument].some((type) => object instanceof type);
}

function outermostNodeAround(node: Operation | Block): Operation | Block {
  let root = node;
  for (;;) {
    const holder = root.kind === 'block' ? root.parent : root.block;
    if (holder === null) return root;
    root = holder;
  }
}

function namesIn(list: AttributeList): AttributeValue[] {
  return list.filter((_, index) => index % 2 === 0);
}
