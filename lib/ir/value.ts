import type { Context } from '../core/stream/context.js';
import { lookUp, NO_ATTRIBUTES, toMap, type AttributeList, type AttributeValue } from './attributes.js';
import type { Block } from './block.js';
import { relocateArgument } from './changes/argument-changes.js';
import { setAttribute, setName, setType } from './changes/field-changes.js';
import { checkAttached, checkDetached, describe, INSPECT } from './checks.js';
import { eraseArgument } from './erase.js';
import type { Operation } from './operation.js';
import { replaceUses } from './replace.js';
import type { Type } from './type.js';
import { Usable } from './usable.js';
import type { Use } from './use.js';

/** What can be an operand: the result of an operation, the argument of a block, or a constant. */
export abstract class Value extends Usable {
  /** @internal */
  _type: Type;
  /** @internal */
  _name: string | undefined;
  /** @internal */
  _numberHint: number;

  /** @internal */
  constructor(type: Type) {
    super();
    this._type = type;
    this._name = undefined;
    this._numberHint = 0;
  }

  /** Which of the three sorts of value it is. */
  abstract get kind(): 'result' | 'argument' | 'constant';

  /** Its type. Types are interned, so compare them with `===`. */
  get type(): Type {
    return this._type;
  }

  /** @internal Types a value that nobody has seen yet. */
  initType(type: Type): void {
    this._type = type;
  }

  /** The context that it belongs to, which is that of its type. */
  get context(): Context {
    return this._type.context;
  }

  /** The operation that this is a result of, or null. */
  get definition(): Operation | null {
    return null;
  }

  /** The block that it is defined in; null for a constant, and while it is detached. */
  get block(): Block | null {
    return null;
  }

  /** Renames it; `undefined` or `''` leaves it unnamed. A global is refused a name that another has. */
  setName(name: string | undefined): void {
    setName(this, name);
  }

  /** Changes the type, and nothing else: `verify` says whether the users still agree. */
  setType(type: Type): void {
    setType(this, type);
  }

  /** Turns every use to a value of the same type, also inside constants and debug information. */
  replaceAllUsesWith(replacement: Value): void {
    replaceUses(this, replacement, undefined);
  }

  /** Like `replaceAllUsesWith`, for the uses that `predicate` picks. It is asked before anything changes. */
  replaceUsesWithIf(replacement: Value, predicate: (use: Use) => boolean): void {
    replaceUses(this, replacement, predicate);
  }

  /** A short description for messages, such as `argument %a in @main`. A constant gives its text. */
  override toString(): string {
    return describe(this);
  }

  /** @internal */
  [INSPECT](): string {
    return `<${describe(this)}>`;
  }
}

/** A value that an operation defines. */
export class Result extends Value {
  /** @internal Unset only while a reader or a clone has met a use and not yet the definition. */
  _definition: Operation = null!;

  /** Tells it from arguments and constants. */
  get kind(): 'result' {
    return 'result';
  }

  /** The operation that this is a result of. That never changes. */
  override get definition(): Operation {
    return this._definition;
  }

  /** The block of its operation; null while that is detached. */
  override get block(): Block | null {
    return this._definition._block;
  }

  /** Which result of its operation this is. */
  get index(): number {
    return this._definition.results.indexOf(this);
  }

  /** @internal A result with the same type and name, which no operation has adopted yet. */
  _copy(): Result {
    return new Result(this._type).initName(this._name);
  }
}

/** A value that a block is entered with. A function's parameters are the arguments of its first block. */
export class Argument extends Value {
  /** @internal */
  _block: Block | null = null;
  /** @internal */
  _attributes: AttributeList = NO_ATTRIBUTES;

  /** Tells it from results and constants. */
  get kind(): 'argument' {
    return 'argument';
  }

  /** The block that it is an argument of; null while it is detached. */
  override get block(): Block | null {
    return this._block;
  }

  /** Which argument of its block this is; -1 while it is detached. */
  get index(): number {
    return this._block?._arguments.indexOf(this) ?? -1;
  }

  /** A copy of its attributes, in order. */
  get attributes(): Map<string, AttributeValue> {
    return toMap(this._attributes);
  }

  /** @internal Its attributes, without a copy. */
  get attributeList(): AttributeList {
    return this._attributes;
  }

  /** @internal Gives an argument that nobody has seen yet its attributes. */
  initAttributes(attributes: AttributeList): this {
    this._attributes = attributes;
    return this;
  }

  /** The attribute with this name, or undefined if it has none. */
  attribute(name: string): AttributeValue | undefined {
    return lookUp(this._attributes, name);
  }

  /** Sets an attribute; `undefined` removes it. */
  setAttribute(name: string, value: AttributeValue | undefined): void {
    setAttribute(this, name, value);
  }

  /** Puts a detached argument into a block, last by default. */
  insertInto(block: Block, index = block._arguments.length): void {
    checkDetached(this, this._block, 'insert');
    relocateArgument(this, { parent: block, index }, 'insert');
  }

  /** Moves it so that it has `index` in `block`. */
  moveTo(block: Block, index: number): void {
    checkAttached(this, this._block, 'move');
    relocateArgument(this, { parent: block, index }, 'move');
  }

  /** Detaches it. It keeps its uses, and can be inserted again. */
  remove(): void {
    checkAttached(this, this._block, 'remove');
    relocateArgument(this, null, 'remove');
  }

  /** Removes it for good. It must be unused. */
  erase(): void {
    eraseArgument(this);
  }

  /** A detached, unused argument with the same type, name and attributes. */
  clone(): Argument {
    return new Argument(this._type).initName(this._name).initAttributes(this._attributes);
  }
}

/** An immutable, interned value. It has no use list: the operation that holds it uses each of its `references`. */
export abstract class Constant extends Value {
  /** The values and blocks inside it that are not constants, each once. */
  abstract readonly references: readonly (Value | Block)[];

  /** Tells it from results and arguments. */
  get kind(): 'constant' {
    return 'constant';
  }

  /** @internal Whether its references keep nothing alive. */
  abstract get _isDebug(): boolean;

  /** @internal The same constant over other references. Throws an `EditError` if it cannot hold one. */
  abstract _substitute(replace: (reference: Value | Block) => Value | Block): Constant;

  /** @internal For a debug constant: the same, with poison wherever it has `reference`. */
  abstract _without(reference: Value | Block): Constant;
}
