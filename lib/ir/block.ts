import { checkOptions } from '../core/options.js';
import type { Context } from '../core/stream/context.js';
import { linkBlock, relocateBlock } from './changes/block-changes.js';
import { setName } from './changes/field-changes.js';
import { checkAttached, checkContext, checkDetached, checkPartner, describe, INSPECT, refuse } from './checks.js';
import { cloneBlocks, type CloneMap } from './clone.js';
import { eraseBlock } from './erase.js';
import type { Operation } from './operation.js';
import type { Region } from './region.js';
import { replaceUses } from './replace.js';
import { mergeIntoPredecessor, moveTail } from './split.js';
import type { Type } from './type.js';
import { Usable } from './usable.js';
import type { Use } from './use.js';
import { Argument } from './value.js';

/** The parts of a new block. */
export interface BlockInit {
  /** A hint for its label, made unique when it is printed. */
  readonly name?: string;
  /** It gets one new argument of each type. */
  readonly argumentTypes?: readonly Type[];
}

const NO_ARGUMENTS: readonly Argument[] = Object.freeze([]);

/** A list of operations, entered with arguments. */
export class Block extends Usable {
  /** @internal */
  _first: Operation | null = null;
  /** @internal */
  _last: Operation | null = null;
  /** @internal Whether its operations' order numbers are up to date. */
  _numbered = false;
  /** @internal In the body of an LLVM module, where results are globals: the operation for each name. */
  _symbols: Map<string, Operation> | null = null;
  /** @internal */
  _region: Region | null = null;
  /** @internal */
  _previous: Block | null = null;
  /** @internal */
  _next: Block | null = null;
  /** @internal Replaced, and never mutated. */
  _arguments: readonly Argument[] = NO_ARGUMENTS;
  /** @internal */
  _name: string | undefined;
  /** @internal */
  _numberHint = 0;

  /** A new, detached block. */
  constructor(
    /** The context that it belongs to, and whose stream tells of its changes. */
    readonly context: Context,
    init: BlockInit = {},
  ) {
    super();
    checkOptions('a block', init, ['name', 'argumentTypes']);
    const { name, argumentTypes } = init;
    this._name = name === '' ? undefined : name;
    if (argumentTypes === undefined) return;
    for (const type of argumentTypes) checkContext(this, 'create', type);
    this.initArguments(argumentTypes.map((type) => new Argument(type)));
  }

  /** @internal Gives a block that nobody has seen yet its arguments. */
  initArguments(values: readonly Argument[]): this {
    for (const argument of values) argument._block = this;
    this._arguments = Object.freeze(values);
    return this;
  }

  /** @internal Makes a new, empty block the body of a module whose results are globals, each with a name of its own. */
  initAsGlobalScope(): this {
    this._symbols = new Map();
    return this;
  }

  /** @internal Whether the results of its operations are globals. */
  get holdsGlobals(): boolean {
    return this._symbols !== null;
  }

  /** @internal The operation that defines a global, in constant time. */
  globalNamed(name: string): Operation | undefined {
    return this._symbols?.get(name);
  }

  /** @internal A detached, empty block like this one, with these arguments. */
  _copyWith(values: readonly Argument[]): Block {
    const copy = new Block(this.context, { name: this._name }).initArguments(values);
    return this.holdsGlobals ? copy.initAsGlobalScope() : copy;
  }

  /** Tells it from operations and values. */
  get kind(): 'block' {
    return 'block';
  }

  /** The region that it is in; null while it is detached. */
  get region(): Region | null {
    return this._region;
  }

  /** The operation whose region it is in. */
  get parent(): Operation | null {
    return this._region?.parent ?? null;
  }

  /** The block before it in its region; null if it is first, or detached. */
  get previous(): Block | null {
    return this._previous;
  }

  /** The block after it in its region; null if it is last, or detached. */
  get next(): Block | null {
    return this._next;
  }

  /** Its first operation; null if it is empty. */
  get first(): Operation | null {
    return this._first;
  }

  /** Its last operation, which in valid IR is its terminator; null if it is empty. */
  get last(): Operation | null {
    return this._last;
  }

  /** A copy of its operations, so a loop over it may edit. */
  get operations(): Operation[] {
    const operations: Operation[] = [];
    for (let op = this._first; op !== null; op = op._next) operations.push(op);
    return operations;
  }

  /** The values that it is entered with. The list is frozen, and an edit gives the block a new one. */
  get arguments(): readonly Argument[] {
    return this._arguments;
  }

  /** The blocks that control can go to next, once for each edge. */
  get successors(): Block[] {
    const last = this._last;
    // A phi's successors are where control comes from, and it can be last while a block is being built.
    return last !== null && last._successors.length > 0 && !last.traits.phi ? last.successors : [];
  }

  /** @internal One of `successors`, without a copy of them; undefined past the last. */
  successorAt(index: number): Block | undefined {
    const last = this._last;
    if (last === null || index >= last._successors.length || last.traits.phi) return undefined;
    return last._successors[index]._value as Block;
  }

  /** The blocks that control can come from, once for each edge. */
  get predecessors(): Block[] {
    const blocks: Block[] = [];
    for (let use = this._firstUse; use !== null; use = use._next) if (use.isEdge) blocks.push(use.user._block!);
    return blocks;
  }

  /** Whether `op` is in this block, at any depth. */
  contains(op: Operation | null): boolean {
    let inner = op;
    while (inner !== null && inner._block !== this) inner = inner.parent;
    return inner !== null;
  }

  /** Renames it; `undefined` or `''` leaves it unnamed. */
  setName(name: string | undefined): void {
    setName(this, name);
  }

  /** Adds a new argument, last by default. */
  addArgument(type: Type, index = this._arguments.length): Argument {
    checkContext(this, 'add an argument to', type);
    const argument = new Argument(type);
    argument.insertInto(this, index);
    return argument;
  }

  /** Puts this detached block just before `anchor`. */
  insertBefore(anchor: Block): void {
    this.insert(this.regionOf(anchor, 'insert'), anchor);
  }

  /** Puts this detached block just after `anchor`. */
  insertAfter(anchor: Block): void {
    this.insert(this.regionOf(anchor, 'insert'), anchor._next);
  }

  /** Puts this detached block last in `region`. */
  insertAtEnd(region: Region): void {
    this.insert(region, null);
  }

  /** @internal For readers: puts a new block last in a region that nobody has seen yet, with no check and no event. */
  appendUnseen(region: Region): void {
    linkBlock(this, { parent: region, next: null });
  }

  /** Moves it to just before `anchor`, in any region. No edge changes, but a region's first block is its entry. */
  moveBefore(anchor: Block): void {
    this.move(this.regionOf(anchor, 'move'), anchor);
  }

  /** Moves it to just after `anchor`, in any region. No edge changes. */
  moveAfter(anchor: Block): void {
    this.move(this.regionOf(anchor, 'move'), anchor._next);
  }

  /** Moves it to the end of `region`. No edge changes. */
  moveToEnd(region: Region): void {
    this.move(region, null);
  }

  /** Detaches it. Its contents keep their uses, and it can be inserted again. */
  remove(): void {
    checkAttached(this, this._region, 'remove');
    relocateBlock(this, null, 'remove');
  }

  /** Removes it and its contents for good. Nothing outside may use them; debug uses become poison. */
  erase(): void {
    eraseBlock(this);
  }

  /** A deep, detached copy. Operands that are keys of `map` are replaced, and `map` gains each value and block copied. */
  clone(map: CloneMap = new Map()): Block {
    return cloneBlocks([this], map)[0];
  }

  /** Turns every use to another block: in terminators, in phis and in block addresses. */
  replaceAllUsesWith(replacement: Block): void {
    replaceUses(this, replacement, undefined);
  }

  /** Like `replaceAllUsesWith`, for the uses that `predicate` picks. */
  replaceUsesWithIf(replacement: Block, predicate: (use: Use) => boolean): void {
    replaceUses(this, replacement, predicate);
  }

  /**
   * Moves `op` and all after it to a new block that follows this one, and returns that. In LLVM IR, a branch joins the
   * two and the successors' phis are updated; in MLIR, the caller ends this block.
   */
  splitBefore(op: Operation, name?: string): Block {
    const tail = new Block(this.context, { name });
    moveTail(this, op, tail);
    return tail;
  }

  /** Appends its operations to its one predecessor, in place of the plain branch that leads here, and erases it. */
  mergeIntoPredecessor(): void {
    mergeIntoPredecessor(this);
  }

  /** A short description for messages, such as `block %exit in @main`. */
  override toString(): string {
    return describe(this);
  }

  /** @internal */
  [INSPECT](): string {
    return `<${describe(this)}>`;
  }

  private insert(parent: Region, next: Block | null): void {
    checkDetached(this, this._region, 'insert');
    relocateBlock(this, { parent, next }, 'insert');
  }

  private move(parent: Region, next: Block | null): void {
    checkAttached(this, this._region, 'move');
    relocateBlock(this, { parent, next: next === this ? this._next : next }, 'move');
  }

  private regionOf(anchor: Block, action: string): Region {
    checkPartner(this, action, anchor, 'block');
    return anchor._region ?? refuse('detached', action, this, `${describe(anchor)} is detached, so it marks no place`);
  }
}
