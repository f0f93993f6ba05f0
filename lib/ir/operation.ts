import { checkOptions } from '../core/options.js';
import type { Context } from '../core/stream/context.js';
import { EditError } from '../core/stream/edit-error.js';
import { markLeaf } from '../core/stream/leaf.js';
import { lookUp, toList, toMap, type AttributeList, type AttributeValue } from './attributes.js';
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
import { OPERATION_PARTS, type OperationInit, type RareParts } from './operation-parts.js';
import { Region } from './region.js';
import { replaceOperation } from './replace.js';
import { Type } from './type.js';
import { NO_USES, type Use } from './use.js';
import { checkedOperandUse, countOperands, initOperands, initSuccessors, operandUse } from './use-slots.js';
import { Result, type Value } from './value.js';
import { walk } from './walk.js';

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

  // Fields lie in memory in the order that they are first set. What an edit touches comes first, to share cache lines.
  /** @internal */
  _block: Block | null = null;
  /** @internal The first operand. */
  _use0: Use | null = null;
  /** @internal The second operand. */
  _use1: Use | null = null;
  /** @internal Set if it has exactly one. */
  _result: Result | null = null;
  /** @internal */
  _previous: Operation | null = null;
  /** @internal */
  _next: Operation | null = null;
  /** @internal The insertion point that is anchored here, if any. */
  _point: InsertionPoint | null = null;
  /** @internal */
  _erased = false;
  /** @internal Set if it has regions, or several results. */
  _rare: RareParts | null = null;
  /** @internal The operands after the first two. */
  _laterUses: Use[] = NO_USES;
  /** @internal */
  _successors: Use[] = NO_USES;
  /** @internal Rises along the block, while the block is `_numbered`. */
  _order = 0;
  /** @internal */
  _attributes: AttributeList;
  /** The language that it belongs to, which gives it its traits. */
  readonly dialect: Dialect;
  /** What it does, such as `add`, `phi` or `arith.addi`. */
  readonly name: string;

  /** @internal Checks nothing. It adopts the results, which a reader may have handed out already. */
  constructor(
    /** The context that it belongs to, and whose stream tells of its changes. */
    readonly context: Context,
    dialect: Dialect,
    name: string,
    operands: readonly Value[],
    results: Result | readonly Result[] | null,
    attributes: AttributeList,
    successors?: readonly Block[],
    regionCount = 0,
  ) {
    this._attributes = attributes;
    this.dialect = dialect;
    this.name = name;
    initOperands(this, operands);
    if (successors !== undefined) initSuccessors(this, successors);
    if (Array.isArray(results)) this.adoptResults(results);
    else if (results !== null) this.adoptSoleResult(results as Result);
    if (regionCount > 0) this.createRegions(regionCount);
  }

  /** A new, detached operation. A dialect's builder is the convenient way to make one. */
  static create(context: Context, dialect: Dialect, name: string, init: OperationInit = {}): Operation {
    checkOptions('an operation', init, OPERATION_PARTS);
    const { operands = NONE, resultTypes = NONE, successors = NONE, regions = 0 } = init;
    if (typeof name !== 'string' || !(regions >= 0) || !resultTypes.every((type) => type instanceof Type))
      refuseParts(name, regions);
    const results = resultTypes.map((type) => new Result(type));
    const attributes = toList(context, init.attributes);
    return Operation.checked(context, dialect, name, operands, results, attributes, successors, regions);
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
    // A refusal names the operation, so that is made first, and gets its operands once they have passed.
    const op = new Operation(context, dialect, name, NO_VALUES, results, attributes, undefined, regionCount);
    if (op._result?._type.context !== context) op.checkResultTypes();
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if (operand?._type?.context !== context || isErased(operand)) checkPartner(op, 'create', operand, 'value');
    }
    initOperands(op, operands);
    if (successors !== undefined) op.initCheckedSuccessors(successors);
    return op;
  }

  /** Tells it from blocks and values. */
  get kind(): 'operation' {
    return 'operation';
  }

  /** What its dialect promises of it now. That can change with its operands and attributes. */
  get traits(): Traits {
    return this.dialect.traits(this);
  }

  /** Whether it has been erased. Then every edit refuses it, until a revert or an undo brings it back. */
  get erased(): boolean {
    return this._erased;
  }

  /** Its regions, such as a function's body. Their number never changes. */
  get regions(): readonly Region[] {
    return this._rare === null ? NONE : this._rare.regions;
  }

  /** The block that it is in; null while it is detached. */
  get block(): Block | null {
    return this._block;
  }

  /** The operation whose region it is in, such as an instruction's function. */
  get parent(): Operation | null {
    return this._block?.parent ?? null;
  }

  /** The operation before it in its block; null if it is first, or detached. */
  get previous(): Operation | null {
    return this._previous;
  }

  /** The operation after it in its block; null if it is last, or detached. */
  get next(): Operation | null {
    return this._next;
  }

  /** Whether `other` is this operation, or is nested in it. */
  contains(other: Operation | null): boolean {
    let op = other;
    while (op !== null && op !== this) op = op.parent;
    return op === this;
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

  /** How many results it has. That never changes. */
  get resultCount(): number {
    if (this._result !== null) return 1;
    return this._rare?.results.length ?? 0;
  }

  /** The values that it defines, in order. */
  get results(): readonly Result[] {
    if (this._result !== null) return [this._result];
    return this._rare?.results ?? NONE;
  }

  /** The only result. Throws unless there is exactly one. */
  get result(): Result {
    return this._result ?? this.refuseResultCount();
  }

  /** @internal The only result; null if it has none, or several. */
  get soleResult(): Result | null {
    return this._result;
  }

  /** Whether anything but debug information uses one of its results. */
  get isUsed(): boolean {
    if (this._result !== null) return this._result.isUsed;
    return this._rare !== null && this._rare.results.some((result) => result.isUsed);
  }

  /** How many operands it has. */
  get operandCount(): number {
    return countOperands(this);
  }

  /** A copy of its operands. */
  get operands(): Value[] {
    const operands = new Array<Value>(countOperands(this));
    for (let index = 0; index < operands.length; index++) operands[index] = operandUse(this, index)._value as Value;
    return operands;
  }

  /** One of its operands. Throws if there is none at that index. */
  operand(index: number): Value {
    return checkedOperandUse(this, index, 'read an operand of')._value as Value;
  }

  /** @internal The use that holds an operand. The index is not checked. */
  operandUse(index: number): Use {
    return operandUse(this, index);
  }

  /** Replaces an operand by a value of the same type. */
  setOperand(index: number, value: Value): void {
    const action = 'set an operand of';
    setUse(checkedOperandUse(this, index, action), value, action);
  }

  /** Adds an operand at `index`, which may be `operandCount`. Those after it move up by one. */
  insertOperand(index: number, value: Value): void {
    insertUse(this, 'operand', index, value);
  }

  /** Takes an operand out. Those after it move down by one. */
  removeOperand(index: number): void {
    removeUse(this, 'operand', index);
  }

  /** How many successors it has. */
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

  /** One of its successors. Throws if there is none at that index. */
  successor(index: number): Block {
    checkIndex(this, 'read a successor of', index, this._successors.length);
    return this._successors[index]._value as Block;
  }

  /** @internal The use that holds a successor, if there is one at that index. */
  successorUse(index: number): Use | undefined {
    return this._successors[index];
  }

  /** Replaces a successor, and nothing else: the caller updates the phis of both blocks. */
  setSuccessor(index: number, block: Block): void {
    checkIndex(this, 'set a successor of', index, this._successors.length);
    setUse(this._successors[index], block, 'set a successor of');
  }

  /** Adds a successor at `index`, which may be `successorCount`. Those after it move up by one. */
  insertSuccessor(index: number, block: Block): void {
    insertUse(this, 'successor', index, block);
  }

  /** Takes a successor out. Those after it move down by one. */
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

  /** The attribute with this name, or undefined if it has none. */
  attribute(name: string): AttributeValue | undefined {
    return lookUp(this._attributes, name);
  }

  /** Sets an attribute; `undefined` removes it. */
  setAttribute(name: string, value: AttributeValue | undefined): void {
    setAttribute(this, name, value);
  }

  /** Puts this detached operation just before `anchor`. From then on it uses its operands. */
  insertBefore(anchor: Operation): void {
    insertOperation(this, this.blockOf(anchor, 'insert'), anchor);
  }

  /** Puts this detached operation just after `anchor`. From then on it uses its operands. */
  insertAfter(anchor: Operation): void {
    insertOperation(this, this.blockOf(anchor, 'insert'), anchor._next);
  }

  /** Puts this detached operation last in `block`, even behind a terminator. */
  insertAtEnd(block: Block): void {
    checkPartner(this, 'insert', block, 'block');
    insertOperation(this, block, null);
  }

  /** @internal For readers: puts a new operation last in a block that nobody has seen yet, with no check and no event. */
  appendUnseen(block: Block): void {
    appendUnseen(this, block);
  }

  /** Moves it to just before `anchor`, in any block. Use lists keep their order. */
  moveBefore(anchor: Operation): void {
    moveOperation(this, this.blockOf(anchor, 'move'), anchor);
  }

  /** Moves it to just after `anchor`, in any block. Use lists keep their order. */
  moveAfter(anchor: Operation): void {
    moveOperation(this, this.blockOf(anchor, 'move'), anchor._next);
  }

  /** Moves it to the end of `block`, even behind a terminator. Use lists keep their order. */
  moveToEnd(block: Block): void {
    checkPartner(this, 'move', block, 'block');
    moveOperation(this, block, null);
  }

  /** Detaches it, so that it uses nothing itself. Its contents keep their uses, and it can be inserted again. */
  remove(): void {
    checkAttached(this, this._block, 'remove');
    removeOperation(this, 'remove');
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

  /** A short description for messages, such as `'add' %sum in @main`. */
  toString(): string {
    return describe(this);
  }

  /** @internal */
  [INSPECT](): string {
    return `<${describe(this)}>`;
  }

  /** The block of an operation that marks where this one is to go. */
  private blockOf(anchor: Operation, action: string): Block {
    const isFit = anchor instanceof Operation && anchor.context === this.context && anchor._block !== null;
    return isFit ? anchor._block! : this.refuseAnchor(anchor, action);
  }

  private refuseAnchor(anchor: Operation, action: string): never {
    checkPartner(this, action, anchor, 'operation');
    refuse('detached', action, this, `${describe(anchor)} is detached, so it marks no place`);
  }

  private refuseResultCount(): never {
    refuse('out-of-range', 'take the one result of', this, `it has ${this.resultCount}`);
  }

  private checkResultTypes(): void {
    for (const result of this.results) checkContext(this, 'create', result._type);
  }

  private initCheckedSuccessors(blocks: readonly Block[]): void {
    for (const block of blocks) checkPartner(this, 'create', block, 'block');
    initSuccessors(this, blocks);
  }

  private adoptSoleResult(result: Result): void {
    this._result = result;
    result._definition = this;
  }

  private adoptResults(results: readonly Result[]): void {
    if (results.length === 1) this._result = results[0];
    if (results.length > 1) this._rare = { regions: NONE, results: Object.freeze(results) };
    for (const result of results) result._definition = this;
  }

  private createRegions(count: number): void {
    const regions = Object.freeze(Array.from({ length: count }, () => new Region(this)));
    this._rare = { regions, results: this._rare?.results ?? NONE };
  }
}

function refuseParts(name: unknown, regions: number): never {
  const isTypesFault = typeof name === 'string' && regions >= 0;
  const cause = isTypesFault
    ? "one of its result types is no Type of this package: get types from a dialect, as from mlirType(context, 'i32')"
    : 'it needs a name, and a count of regions from 0 up';
  throw new EditError('invalid-argument', `cannot create '${String(name)}': ${cause}`);
}
