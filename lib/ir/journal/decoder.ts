import { asChange, type ChangeOf } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import { immutableCopy, withAttribute, type AttributeValue } from '../attributes.js';
import { Block } from '../block.js';
import { RelocateArgument } from '../changes/argument-changes.js';
import { RelocateBlock } from '../changes/block-changes.js';
import { writeErased } from '../changes/erasure.js';
import { ERASED, NAME, SetAttribute, SetField, TYPE } from '../changes/field-changes.js';
import { SetUse, SpliceUse } from '../changes/operand-changes.js';
import { MoveOperation, SpliceOperation } from '../changes/operation-changes.js';
import { ReplaceUses } from '../changes/replace-uses.js';
import { hasReferences } from '../checks.js';
import { Operation } from '../operation.js';
import { Region } from '../region.js';
import { Type } from '../type.js';
import { Usable } from '../usable.js';
import type { Use } from '../use.js';
import { createSlot, slotAt } from '../use-slots.js';
import { Argument, Result, Value } from '../value.js';
import type { Entry, JournalCodec, Json } from './format.js';

type Class<T> = { readonly prototype: T; readonly name: string };

/** A damaged count must not make the decoder fill the heap with regions. */
const MAX_REGIONS = 2 ** 16;

export function need(condition: unknown, what: string): asserts condition {
  if (!condition) throw new Error(`expected ${what}`);
}

/** Makes the changes that entries describe. It trusts nothing in them: each is checked against the state, or throws. */
export class Decoder {
  /** How many objects there were before this step. */
  private checked: number;

  constructor(
    private readonly context: Context,
    private readonly codec: JournalCodec,
    private readonly objects: object[],
  ) {
    this.checked = objects.length;
  }

  /** The caller reverts if this throws. */
  applyStep(entries: readonly Entry[]): void {
    const changes = entries.flatMap((entry) => {
      const record = this.recordFor(entry);
      if (record === undefined) return [];
      const change = asChange(record).again();
      need(change, `a change that fits the module, not ${JSON.stringify(entry).slice(0, 100)}`);
      this.context.commit(change);
      return change;
    });
    const areSettled = changes.every((change) => change.settles?.() ?? true);
    need(areSettled, 'no use of anything erased');
    const hasOrphan = this.objects.slice(this.checked).some((each) => each instanceof Result && !each.definition);
    need(!hasOrphan, 'an operation for each result');
    this.checked = this.objects.length;
  }

  /** Undefined for a definition, which changes nothing. */
  private recordFor(entry: Entry): ChangeOf<string, string> | undefined {
    const [tag, id, first, second, third] = entry;
    switch (tag) {
      case 'operation': {
        const op = this.find(id, Operation);
        const next = this.optional(second, Operation);
        if (op.block === null) return SpliceOperation.insertion(op, this.find(first, Block), next, third === true);
        if (first === null) return SpliceOperation.removal(op, third === true);
        return new MoveOperation('edit', op, op.block, op.next, this.find(first, Block), next);
      }
      case 'block': {
        const block = this.find(id, Block);
        const from = block.region && { parent: block.region, next: block.next };
        const to = first === null ? null : { parent: this.find(first, Region), next: this.optional(second, Block) };
        need(from ?? to, 'a place');
        return new RelocateBlock('edit', block, from, to, third === true && !(from && to));
      }
      case 'argument': {
        const argument = this.find(id, Argument);
        const from = argument.block && { parent: argument.block, index: argument.index };
        const to = first === null ? null : { parent: this.find(first, Block), index: count(second) };
        need(from ?? to, 'a place');
        return new RelocateArgument('edit', argument, from, to, third === true && !(from && to));
      }
      case 'operand':
      case 'successor': {
        const op = this.find(id, Operation);
        const index = count(second);
        if (first === 'remove') {
          const use = this.slot(op, tag, index);
          return new SpliceUse('edit', use, index, use.value, null, null);
        }
        const value = this.find<Value | Block>(third, tag === 'operand' ? Value : Block);
        if (first === 'insert')
          return new SpliceUse('edit', createSlot(op, tag, index, value), index, null, value, null);
        return SetUse.to(this.slot(op, tag, index), value);
      }
      case 'uses': {
        const from = this.find(id, Usable) as Value | Block;
        const to = this.find<Value | Block>(first, from.kind === 'block' ? Block : Value);
        const role = from.kind === 'block' ? 'successor' : 'operand';
        const slots = list(second).map(list);
        const uses = slots.map(([user, index]) => this.slot(this.find(user, Operation), role, count(index)));
        need(uses.length > 0 && areDistinct(uses) && from !== to, 'some uses, each once');
        need(!hasReferences(from) && !hasReferences(to), 'a plain value');
        return ReplaceUses.some(from, to, uses);
      }
      case 'name': {
        const node = this.mutable(this.find(id, Usable) as Value | Block);
        return new SetField('edit', NAME, node, node.name, name(first));
      }
      case 'type': {
        const value = this.mutable(this.find(id, Value));
        return new SetField('edit', TYPE, value, value.type, this.find(first, Type));
      }
      case 'erased': {
        const node = this.find<Operation | Block | Argument>(id, Operation, Block, Argument);
        return new SetField('edit', ERASED, node, first !== true, first === true);
      }
      case 'attribute': {
        const node = this.find<Operation | Argument>(id, Operation, Argument);
        const key = text(first);
        const without = withAttribute(node.attributeList, key, undefined);
        const after = second === null ? without : without.toSpliced(2 * count(third), 0, key, this.attribute(second));
        return new SetAttribute('edit', node, key, node.attributeList, after);
      }
      default:
        this.context.silently(() => this.define(entry));
        return undefined;
    }
  }

  private define(entry: Entry): void {
    const { context, codec, objects } = this;
    const [tag, ...fields] = entry;
    const any = (id: Json): object => this.find(id, Object);
    switch (tag) {
      case 'new-result':
        objects.push(new Result(this.find(fields[0], Type)).initName(name(fields[1])));
        return;
      case 'new-argument':
        objects.push(this.newArgument(fields));
        return;
      case 'new-block':
        objects.push(this.newBlock(fields));
        return;
      case 'new-operation': {
        const op = this.newOperation(fields);
        objects.push(op);
        for (const region of op.regions) objects.push(region);
        return;
      }
      case 'holds':
        return this.place(fields);
      case 'body':
        need(count(fields[0]) >= this.checked && codec.decodeBody, 'a new object');
        return codec.decodeBody(any(fields[0]), fields[1], any);
      default: {
        const object = codec.decode(entry, any, context);
        need(object, `a known tag, not ${JSON.stringify(tag)}`);
        objects.push(object);
      }
    }
  }

  private newArgument([type, hint, attributes, erased]: readonly Json[]): Argument {
    const argument = new Argument(this.find(type, Type));
    argument.initName(name(hint)).initAttributes(this.attributes(attributes));
    writeErased(argument, erased === true);
    return argument;
  }

  private newBlock([hint, argumentIds, holdsGlobals, erased]: readonly Json[]): Block {
    const values = list(argumentIds).map((id) => this.find(id, Argument));
    need(areDistinct(values) && values.every((each) => each.block === null), 'new arguments');
    const block = new Block(this.context, { name: name(hint) });
    writeErased(block, erased === true);
    if (holdsGlobals === true) block.initAsGlobalScope();
    return block.initArguments(values);
  }

  private newOperation(fields: readonly Json[]): Operation {
    const [opcode, resultIds, operands, successors, attributes, regions, erased] = fields;
    const results = list(resultIds).map((id) => this.find(id, Result));
    need(areDistinct(results) && results.every((each) => !each.definition), 'new results');
    need(count(regions) < MAX_REGIONS, 'fewer regions');
    const op = new Operation(
      this.context,
      this.codec.dialect,
      text(opcode),
      list(operands).map((id) => this.find(id, Value)),
      results,
      this.attributes(attributes),
      list(successors).map((id) => this.find(id, Block)),
      count(regions),
    );
    writeErased(op, erased === true);
    return op;
  }

  /** Puts a new node last in a new holder. */
  private place([holder, id]: readonly Json[]): void {
    need(count(holder) >= this.checked && count(id) >= this.checked, 'new nodes');
    const node = this.find<Operation | Block>(id, Operation, Block);
    if (node.kind === 'block') node.insertAtEnd(this.find(holder, Region));
    else node.insertAtEnd(this.find(holder, Block));
  }

  private find<T>(id: Json | undefined, ...classes: Class<T>[]): T {
    const object = typeof id === 'number' ? this.objects[id] : undefined;
    const fits =
      object !== undefined && classes.some((each) => Object.prototype.isPrototypeOf.call(each.prototype, object));
    need(fits, `the number of a node, not ${JSON.stringify(id)}`);
    return object as T;
  }

  private optional<T>(id: Json, type: Class<T>): T | null {
    return id === null ? null : this.find(id, type);
  }

  private mutable<Node extends Value | Block>(node: Node): Node {
    need(node.kind !== 'constant', 'no constant');
    return node;
  }

  private slot(op: Operation, role: 'operand' | 'successor', index: number): Use {
    const use = slotAt(op, role, index);
    need(use, `${op} to have ${role} ${index}`);
    return use;
  }

  private attribute(json: Json): AttributeValue {
    const resolve = (each: Json): unknown => {
      if (Array.isArray(each)) return each.map(resolve);
      if (typeof each !== 'object') return each;
      const { ref, number, bigint } = (each ?? {}) as Partial<Record<string, Json>>;
      if (bigint !== undefined) return BigInt(text(bigint));
      return number === undefined ? this.find(ref, Object) : Number(text(number));
    };
    return immutableCopy(this.context, 'in the journal', resolve(json) as AttributeValue);
  }

  private attributes(json: Json): AttributeValue[] {
    need(list(json).length % 2 === 0, 'names and values');
    return list(json).map((each, index) => (index % 2 === 0 ? text(each) : this.attribute(each)));
  }
}

export function list(json: Json): readonly Json[] {
  need(Array.isArray(json), 'a list');
  return json as readonly Json[];
}

export function text(json: Json): string {
  need(typeof json === 'string', 'a string');
  return json;
}

export function count(json: Json): number {
  need(typeof json === 'number' && Number.isSafeInteger(json) && json >= 0, 'a whole number');
  return json;
}

function areDistinct(items: readonly object[]): boolean {
  return new Set(items).size === items.length;
}

function name(json: Json): string | undefined {
  return json === null ? undefined : text(json);
}
