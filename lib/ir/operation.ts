import type { Context } from '../stream/context.js';
import { EditError } from '../stream/edit-error.js';
import { markLeaf } from '../stream/leaf.js';
import { lookUp, toList, toMap, type AttributeInit, type AttributeList, type AttributeValue } from './attributes.js';
import type { Block } from './block.js';
import { setAttribute } from './changes/field-changes.js';
import { insertUse, removeUse, setUse } from './changes/operand-changes.js';
import { appendUnseen, insertOperation, moveOperation, removeOperation } from './changes/operation-changes.js';
import {
  checkAttached,
  checkContext,
  checkIndex,
  checkPartner,
  describe,
  INSPECT,
  isErased,
  refuse,
} from './checks.js';
import { cloneOperation, type CloneMap } from './clone.js';
import type { Dialect, Traits } from './dialect.js';
import { eraseOperation } from './erase.js';
import type { InsertionPoint } from './insertion-point.js';
import { comesBefore } from './operation-list.js';
import { Region } from './region.js';
import { replaceOperation } from './replace.js';
import { Type } from './type.js';
import { createUse, NO_USES, type Use, type UseRole } from './use.js';
import { operandUse } from './use-slots.js';
import { Result, type Value } from './value.js';
import { walk } from './walk.js';

/** The parts of a new operation. */
export interface OperationInit {
  readonly operands?: readonly Value[];
  readonly resultTypes?: readonly Type[];
  readonly successors?: readonly Block[];
  readonly attributes?: AttributeInit;
  /** How many regions it has. They start empty. */
  readonly regions?: number;
}

const NONE: readonly never[] = Object.freeze([]);
const NO_VALUES: readonly Value[] = [];

/**
 * An instruction, a function, a global or a module.
 *
 * It uses its operands only while it is in a block, so creating one changes nothing.
 */
export class Operation {
  static {
    markLeaf(this);
  }

  // What an edit touches comes first, so that it shares cache lines.
  /** @internal */
  _block: Block | null = null;
  /** @internal */
  _previous: Operation | null = null;
  /** @internal */
  _next: Operation | null = null;
  /** @internal */
  _use0: Use | null = null;
  /** @internal */
  _use1: Use | null = null;
  /** @internal */
  _operandCount = 0;
  /** @internal Set if it has exactly one. */
  _result: Result | null = null;
  readonly context: Context;
  /** @internal */
  _successors: Use[] = NO_USES;
  /** @internal */
  _erased = false;
  /** @internal The insertion point that is anchored here, if any. */
  _point: InsertionPoint | null = null;
  readonly regions: readonly Region[];
  /** @internal The operands after the first two. */
  _laterUses: Use[] = NO_USES;
  /** @internal Set if it has several. */
  _results: readonly Result[] | null = null;
  /** @internal Rises along the block, while the block is `_numbered`. */
  _order = 0;
  /** @internal */
  _attributes: AttributeList;
  /** What it does, such as `add`, `phi` or `arith.addi`. */
  readonly name: string;
  readonly dialect: Dialect;

  /** @internal Checks nothing. It adopts the results, which a reader may have handed out already. */
  constructor(
    context: Context,
    dialect: Dialect,
    name: string,
    operands: readonly Value[],
    results: Result | readonly Result[] | null,
    attributes: AttributeList,
    successors?: readonly Block[],
    regionCount = 0,
  ) {
    this.context = context;
    this.regions = regionCount === 0 ? NONE : createRegions(this, regionCount);
    this._attributes = attributes;
    this.name = name;
    this.dialect = dialect;
    this.createOperands(operands);
    if (successors !== undefined) this._successors = this.createUses(successors, 'successor');
    if (results instanceof Result) this._result = results;
    else if (results?.length === 1) this._result = results[0];
    else if (results?.length) this._results = Object.freeze(results);
    if (this._result !== null) this._result._definition = this;
    else if (this._results !== null) for (const result of this._results) result._definition = this;
  }

  /** A new, detached operation. A dialect's builder is the convenient way to make one. */
  static create(context: Context, dialect: Dialect, name: string, init: OperationInit = {}): Operation {
    const { operands = NONE, resultTypes = NONE, successors = NONE, regions = 0 } = init;
    if (typeof name !== 'string' || !resultTypes.every((type) => type instanceof Type) || !(regions >= 0)) {
      throw new EditError(
        'invalid-argument',
        `cannot create '${name}': it needs a name, result types and a count of regions`,
      );
    }
    const results = resultTypes.map((type) => new Result(type));
    return Operation.checked(
      context,
      dialect,
      name,
      operands,
      results,
      toList(context, init.attributes),
      successors,
      regions,
    );
  }

  /** @internal The constructor, for parts that come from a user. */
  static checked(
    context: Context,
    dialect: Dialect,
    name: string,
    operands: readonly Value[],
    results: Result | readonly Result[] | null,
    attributes: AttributeList,
    successors: readonly Block[] | undefined,
    regionCount = 0,
  ): Operation {
    const op = new Operation(context, dialect, name, NO_VALUES, results, attributes, undefined, regionCount);
    if (op._result?._type.context !== context)
      for (const result of op.results) checkContext(op, 'create', result._type);
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if (operand?._type?.context !== context || isErased(operand)) checkPartner(op, 'create', operand, 'value');
    }
    op.createOperands(operands);
    if (successors === undefined) return op;
    for (const successor of successors) checkPartner(op, 'create', successor, 'block');
    op._successors = op.createUses(successors, 'successor');
    return op;
  }

  get kind(): 'operation' {
    return 'operation';
  }

  get traits(): Traits {
    return this.dialect.traits(this);
  }

  get erased(): boolean {
    return this._erased;
  }

  /** Null while it is detached. */
  get block(): Block | null {
    return this._block;
  }

  /** The operation whose region it is in, such as an instruction's function. */
  get parent(): Operation | null {
    return this._block?.parent ?? null;
  }

  get previous(): Operation | null {
    return this._previous;
  }

  get next(): Operation | null {
    return this._next;
  }

  /** Whether `other` is this operation, or is nested in it. */
  contains(other: Operation | null): boolean {
    while (other !== null && other !== this) other = other.parent;
    return other === this;
  }

  /** Whether it comes before another operation of the same block, in amortised constant time. */
  isBefore(other: Operation): boolean {
    if (this._block === null || this._block !== other._block) {
      refuse('invalid-argument', 'order', this, `it does not share a block with ${describe(other)}`);
    }
    return comesBefore(this, other);
  }

  /**
   * Every operation nested in this one when the walk starts, in program order. The loop may edit anything: each is
   * visited once if it is still inside when its turn comes, wherever it has moved, and new ones are not visited.
   */
  walk(): IterableIterator<Operation> {
    return walk(this);
  }

  get resultCount(): number {
    if (this._result !== null) return 1;
    return this._results?.length ?? 0;
  }

  get results(): readonly Result[] {
    return this._result === null ? (this._results ?? NONE) : [this._result];
  }

  /** The only result. Throws unless there is exactly one. */
  get result(): Result {
    return this._result ?? refuse('out-of-range', 'take the one result of', this, `it has ${this.results.length}`);
  }

  /** @internal The only result; null if it has none, or several. */
  get soleResult(): Result | null {
    return this._result;
  }

  /** Whether anything but debug information uses one of its results. */
  get isUsed(): boolean {
    return this._result?.isUsed ?? this._results?.some((result) => result.isUsed) ?? false;
  }

  get operandCount(): number {
    return this._operandCount;
  }

  /** A copy of its operands. */
  get operands(): Value[] {
    const operands = new Array<Value>(this._operandCount);
    for (let index = 0; index < operands.length; index++) operands[index] = operandUse(this, index)._value as Value;
    return operands;
  }

  operand(index: number): Value {
    if (index === 0 && this._use0 !== null) return this._use0._value as Value;
    checkIndex(this, 'read an operand of', index, this._operandCount);
    return operandUse(this, index)._value as Value;
  }

  /** @internal The use that holds an operand. The index is not checked. */
  operandUse(index: number): Use {
    return operandUse(this, index);
  }

  /** Replaces an operand by a value of the same type. */
  setOperand(index: number, value: Value): void {
    checkIndex(this, 'set an operand of', index, this._operandCount);
    setUse(operandUse(this, index), value, 'set an operand of');
  }

  insertOperand(index: number, value: Value): void {
    insertUse(this, 'operand', index, value);
  }

  removeOperand(index: number): void {
    removeUse(this, 'operand', index);
  }

  get successorCount(): number {
    return this._successors.length;
  }

  /** A copy of the blocks that it names: where a terminator can go or, for a phi, where its entries come from. */
  get successors(): Block[] {
    const uses = this._successors;
    const blocks = new Array<Block>(uses.length);
    for (let index = 0; index < uses.length; index++) blocks[index] = uses[index]._value as Block;
    return blocks;
  }

  successor(index: number): Block {
    checkIndex(this, 'read a successor of', index, this._successors.length);
    return this._successors[index]._value as Block;
  }

  /** @internal The use that holds a successor, if there is one at that index. */
  successorUse(index: number): Use | undefined {
    return this._successors[index];
  }

  setSuccessor(index: number, block: Block): void {
    checkIndex(this, 'set a successor of', index, this._successors.length);
    setUse(this._successors[index], block, 'set a successor of');
  }

  insertSuccessor(index: number, block: Block): void {
    insertUse(this, 'successor', index, block);
  }

  removeSuccessor(index: number): void {
    removeUse(this, 'successor', index);
  }

  /** A copy of its attributes, in order. Flags and metadata attachments are attributes too. */
  get attributes(): Map<string, AttributeValue> {
    return toMap(this._attributes);
  }

  /** @internal Its attributes, without a copy. */
  get attributeList(): AttributeList {
    return this._attributes;
  }

  attribute(name: string): AttributeValue | undefined {
    return lookUp(this._attributes, name);
  }

  /** Sets an attribute; `undefined` removes it. */
  setAttribute(name: string, value: AttributeValue | undefined): void {
    setAttribute(this, name, value);
  }

  insertBefore(anchor: Operation): void {
    insertOperation(this, this.blockOf(anchor, 'insert'), anchor);
  }

  insertAfter(anchor: Operation): void {
    insertOperation(this, this.blockOf(anchor, 'insert'), anchor._next);
  }

  insertAtEnd(block: Block): void {
    checkPartner(this, 'insert', block, 'block');
    insertOperation(this, block, null);
  }

  /** @internal For readers: puts a new operation last in a block that nobody has seen yet, with no check and no event. */
  appendUnseen(block: Block): void {
    appendUnseen(this, block);
  }

  moveBefore(anchor: Operation): void {
    moveOperation(this, this.blockOf(anchor, 'move'), anchor);
  }

  moveAfter(anchor: Operation): void {
    moveOperation(this, this.blockOf(anchor, 'move'), anchor._next);
  }

  moveToEnd(block: Block): void {
    checkPartner(this, 'move', block, 'block');
    moveOperation(this, block, null);
  }

  /** Detaches it, so that it uses nothing itself. Its contents keep their uses, and it can be inserted again. */
  remove(): void {
    checkAttached(this, this._block, 'remove');
    removeOperation(this, false);
  }

  /** Removes it and its contents for good. Nothing outside may use them; debug uses become poison. */
  erase(): void {
    eraseOperation(this);
  }

  /** Replaces its results and erases it. A detached replacement operation is inserted in its place. */
  replaceWith(replacement: Operation | Value | readonly Value[]): void {
    replaceOperation(this, replacement);
  }

  /**
   * A deep, detached copy. Operands that are keys of `map` are replaced, and `map` gains each value and block copied. The
   * copy of an LLVM function gets debug information of its own, so that it can stand beside the original.
   */
  clone(map: CloneMap = new Map()): Operation {
    return cloneOperation(this, map);
  }

  /** @internal A detached operation with the same name and attributes, empty regions, and these parts. */
  _copyWith(operands: readonly Value[], results: readonly Result[], successors: readonly Block[]): Operation {
    const { context, dialect, name, regions } = this;
    return new Operation(context, dialect, name, operands, results, this._attributes, successors, regions.length);
  }

  toString(): string {
    return describe(this);
  }

  /** @internal */
  [INSPECT](): string {
    return `<${describe(this)}>`;
  }

  private blockOf(anchor: Operation, action: string): Block {
    if (!(anchor instanceof Operation) || anchor.context !== this.context || anchor._erased) {
      checkPartner(this, action, anchor, 'operation');
    }
    return anchor._block ?? refuse('detached', action, this, `${describe(anchor)} is detached, so it marks no place`);
  }

  private createOperands(values: readonly Value[]): void {
    this._operandCount = values.length;
    if (values.length > 0) this._use0 = createUse(this, 0, values[0], 'operand');
    if (values.length > 1) this._use1 = createUse(this, 1, values[1], 'operand');
    if (values.length > 2) this._laterUses = this.createUses(values, 'operand', 2);
  }

  private createUses(values: readonly (Value | Block)[], role: UseRole, start = 0): Use[] {
    if (values.length === 0) return NO_USES;
    const uses = new Array<Use>(values.length - start);
    for (let index = start; index < values.length; index++)
      uses[index - start] = createUse(this, index, values[index], role);
    return uses;
  }
}

function createRegions(parent: Operation, count: number): readonly Region[] {
  return Object.freeze(Array.from({ length: count }, () => new Region(parent)));
}
