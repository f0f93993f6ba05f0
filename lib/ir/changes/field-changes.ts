import { asChange, type Change, type Origin } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import {
  immutableCopy,
  lookUp,
  sameAttribute,
  withAttribute,
  type AttributeList,
  type AttributeValue,
} from '../attributes.js';
import type { Block } from '../block.js';
import { checkAlive, checkContext, refuse } from '../checks.js';
import type { Operation } from '../operation.js';
import { Type } from '../type.js';
import type { Argument, Value } from '../value.js';
import { irChangeAsJson } from './as-json.js';
import { isCleanlyErased, writeErased, type Erasable } from './erasure.js';

export function setName(node: Value | Block, name: string | undefined): void {
  checkMutable(node, 'rename');
  if (name !== undefined && (typeof name !== 'string' || name.includes('\0'))) {
    refuse('invalid-argument', 'rename', node, 'a name is a string without a null character');
  }
  const wanted = name === '' ? undefined : name;
  if (wanted === node._name) return;
  if (!NAME.allows(node, wanted)) refuse('name-clash', 'rename', node, `the module already has a global @${name}`);
  node.context.commit(asChange(new SetField('edit', NAME, node, node._name, wanted)));
}

export function setType(value: Value, type: Type): void {
  checkMutable(value, 'retype');
  if (!(type instanceof Type)) refuse('invalid-argument', 'retype', value, `expected a type, not ${String(type)}`);
  checkContext(value, 'retype', type);
  if (type !== value._type) value.context.commit(asChange(new SetField('edit', TYPE, value, value._type, type)));
}

/** Erases a node that is already detached, so that no removal can say it. */
export function markErased(node: Erasable): void {
  node.context.commit(asChange(new SetField('edit', ERASED, node, false, true)));
}

export function setAttribute(node: Operation | Argument, name: string, value: AttributeValue | undefined): void {
  checkAlive(node, 'set an attribute of');
  if (typeof name !== 'string') refuse('invalid-argument', 'set an attribute of', node, 'its name must be a string');
  if (sameAttribute(lookUp(node._attributes, name), value)) return;
  const copy = value === undefined ? undefined : immutableCopy(node.context, name, value);
  const before = node._attributes;
  node.context.commit(new SetAttribute('edit', node, name, before, withAttribute(before, name, copy)));
}

function checkMutable(node: Value | Block, action: string): void {
  if (node.kind === 'constant') refuse('invalid-argument', action, node, 'a constant is immutable');
  checkAlive(node, action);
}

/** A field that `SetField` can set. */
interface Field<Node, Content> {
  readonly name: string;
  read(node: Node): Content;
  write(node: Node, content: Content): void;
  /** Whether the node, as it is now, may be given this content. */
  allows(node: Node, content: Content): boolean;
}

/** If the node is a global, its module's table of names. */
function symbolsAround(node: Value | Block): Map<string, Operation> | null | undefined {
  const isSoleResult = node.kind === 'result' && node.definition!._result === node;
  return isSoleResult ? node.block?._symbols : null;
}

export const NAME: Field<Value | Block, string | undefined> = {
  name: 'name',
  read: (node) => node._name,
  write(node, name) {
    const symbols = symbolsAround(node);
    if (node._name !== undefined) symbols?.delete(node._name);
    if (name !== undefined) symbols?.set(name, (node as Value).definition!);
    node._name = name;
  },
  allows: (node, name) => !node._erased && (name === undefined || !symbolsAround(node)?.has(name)),
};

export const TYPE: Field<Value, Type> = {
  name: 'type',
  read: (value) => value._type,
  write(value, type) {
    value._type = type;
  },
  allows: (value) => !value._erased,
};

export const ERASED: Field<Erasable, boolean> = {
  name: 'erased',
  read: (node) => node._erased,
  write: writeErased,
  allows: (node) => (node.kind === 'block' ? node._region : node._block) === null,
};

/** Sets a name, a type, or the mark of a detached node that it is erased. */
export class SetField<Node extends Operation | Block | Value, Content> {
  constructor(
    readonly origin: Origin,
    private readonly field: Field<Node, Content>,
    readonly node: Node,
    readonly from: Content,
    readonly to: Content,
  ) {}

  get context(): Context {
    return this.node.context;
  }
  get kind(): 'set' {
    return 'set';
  }
  get target(): string {
    return this.field.name;
  }

  toJSON(): object {
    return irChangeAsJson(this);
  }

  apply(): void {
    this.field.write(this.node, this.to);
  }

  inverse(origin: Origin): Change {
    return asChange(new SetField(origin, this.field, this.node, this.to, this.from));
  }

  again(): Change | null {
    const { field, node, from, to } = this;
    const fits = field.read(node) === from && field.allows(node, to);
    return fits ? asChange(new SetField('edit', field, node, from, to)) : null;
  }

  settles(): boolean {
    return this.target !== 'erased' || isCleanlyErased(this.node as Erasable);
  }
}

/** Sets or removes one attribute. It swaps the node's whole list, so that a revert restores their order too. */
export class SetAttribute {
  constructor(
    readonly origin: Origin,
    readonly node: Operation | Argument,
    readonly name: string,
    private readonly before: AttributeList,
    readonly after: AttributeList,
  ) {}

  get context(): Context {
    return this.node.context;
  }
  get kind(): 'set' {
    return 'set';
  }
  get target(): 'attribute' {
    return 'attribute';
  }
  get from(): AttributeValue | undefined {
    return lookUp(this.before, this.name);
  }
  get to(): AttributeValue | undefined {
    return lookUp(this.after, this.name);
  }

  toJSON(): object {
    return irChangeAsJson(this);
  }

  apply(): void {
    this.node._attributes = this.after;
  }

  inverse(origin: Origin): Change {
    return new SetAttribute(origin, this.node, this.name, this.after, this.before);
  }

  again(): Change | null {
    const { node, name } = this;
    const list = node._attributes;
    if (node._erased || !sameAttribute(lookUp(list, name), this.from)) return null;
    // If no other attribute has changed, the recorded list also has this one in its recorded place.
    const after = sameAttribute(list, this.before) ? this.after : withAttribute(list, name, this.to);
    return new SetAttribute('edit', node, name, list, after);
  }
}
