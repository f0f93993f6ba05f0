/* Typed views of instructions. `X.of(op)` is undefined unless `op` is an X. A view holds nothing but the operation. */
import type { Block } from '../../ir/block.js';
import { checkIndex, checkPartner, checkReplacement, refuse } from '../../ir/checks.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { attributeOf } from './attributes.js';
import { integerOf } from './constants.js';
import type { FloatPredicate, IntegerPredicate, Ordering } from './opcodes.js';
import { typeOf, type LlvmType } from './types.js';

/** A `phi`. */
export class Phi {
  private constructor(
    /** The operation behind the view. The view keeps no state of its own, so it follows every edit and revert. */
    readonly op: Operation,
  ) {}

  /** A view of `op` if that is a `phi`, and otherwise undefined. */
  static of(op: Operation | null | undefined): Phi | undefined {
    return op?.name === 'phi' ? new Phi(op) : undefined;
  }

  /** The phis at the start of a block. */
  static allIn(block: Block): Phi[] {
    const phis: Phi[] = [];
    for (let op = block.first; op?.name === 'phi'; op = op.next) phis.push(new Phi(op));
    return phis;
  }

  /** The value that it defines: that of the entry for the edge that control came along. */
  get result(): Value {
    return this.op.result;
  }

  /** One entry for each edge into the block. */
  get entries(): {
    /** What the phi gives when control comes along this edge. */
    readonly value: Value;
    /** The predecessor that the edge starts at. */
    readonly block: Block;
  }[] {
    return this.op.successors.map((block, index) => ({ value: this.op.operand(index), block }));
  }

  /** The index of the first entry for `block`, or -1. */
  indexOf(block: Block): number {
    const { op } = this;
    for (let index = 0; index < op.successorCount; index++) if (op.successorUse(index)!.value === block) return index;
    return -1;
  }

  /**
   * @internal The index of any entry for `block`, or -1. Both the entries and the block's uses can be many, so the two lists
   * are searched side by side, and the shorter one sets the time.
   */
  anyIndexOf(block: Block): number {
    const { op } = this;
    // The uses of a detached operation are in no list.
    if (op.block === null) return this.indexOf(block);
    let use = block.firstUse;
    for (let index = 0; index < op.successorCount && use !== null; index++) {
      if (op.successorUse(index)!.value === block) return index;
      if (use.user === op && use.role === 'successor') return use.index;
      use = use.next;
    }
    return -1;
  }

  /** What it gives when control comes from `block`; undefined if it has no entry for that. */
  valueFor(block: Block): Value | undefined {
    const index = this.anyIndexOf(block);
    return index < 0 ? undefined : this.op.operand(index);
  }

  /**
   * Appends an entry for one edge from `block`; the edge itself is for the caller to make. It throws an `EditError`,
   * and changes nothing, if the value has another type than the phi.
   */
  addEntry(value: Value, block: Block): void {
    checkReplacement(this.op, 'add an entry to', this.op.result, value);
    appendPair(this.op, value, block);
  }

  /**
   * Removes the entry at this index of `entries`, and leaves its edge alone. It throws an `EditError` if there is
   * none.
   */
  removeEntry(index: number): void {
    removePair(this.op, index, 0);
  }
}

/** A `switch`. */
export class Switch {
  private constructor(
    /** The operation behind the view. The view keeps no state of its own, so it follows every edit and revert. */
    readonly op: Operation,
  ) {}

  /** A view of `op` if that is a `switch`, and otherwise undefined. */
  static of(op: Operation | null | undefined): Switch | undefined {
    return op?.name === 'switch' ? new Switch(op) : undefined;
  }

  /** The integer that is compared with each case. */
  get condition(): Value {
    return this.op.operand(0);
  }

  /** Where it goes if no case matches. This is successor 0. */
  get defaultDestination(): Block {
    return this.op.successor(0);
  }

  /** Its cases in the order of the text, without the default, as a new array. */
  get cases(): {
    /** An integer constant of the condition's type. */
    readonly value: Value;
    /** Where it goes if the condition equals `value`. */
    readonly destination: Block;
  }[] {
    return this.op.successors
      .slice(1)
      .map((destination, index) => ({ value: this.op.operand(index + 1), destination }));
  }

  /**
   * Appends a case. It throws an `EditError` unless the value is an integer constant of the condition's type. The
   * destination's phis need an entry for the new edge, which is for the caller to add.
   */
  addCase(value: Value, destination: Block): void {
    checkReplacement(this.op, 'add a case to', this.condition, value);
    if (integerOf(value) === undefined)
      refuse('invalid-argument', 'add a case to', this.op, 'its value must be an integer constant');
    appendPair(this.op, value, destination);
  }

  /**
   * Removes the case at this index of `cases`, or throws an `EditError` if there is none. The destination's phis keep
   * their entries for the edge, which are for the caller to remove.
   */
  removeCase(index: number): void {
    removePair(this.op, index, 1);
  }
}

function appendPair(op: Operation, value: Value, block: Block): void {
  checkPartner(op, 'add an entry to', block, 'block');
  op.context.batch(() => {
    op.insertOperand(op.operandCount, value);
    op.insertSuccessor(op.successorCount, block);
  });
}

function removePair(op: Operation, index: number, skipped: number): void {
  checkIndex(op, 'remove an entry of', index, Math.min(op.operandCount, op.successorCount) - skipped);
  op.context.batch(() => {
    op.removeOperand(index + skipped);
    op.removeSuccessor(index + skipped);
  });
}

/** A `br` with a condition. One without has the trait `branch`, and one successor. */
export class ConditionalBranch {
  private constructor(
    /** The operation behind the view. The view keeps no state of its own, so it follows every edit and revert. */
    readonly op: Operation,
  ) {}

  /** A view of `op` if that is a `br` with a condition, and otherwise undefined. */
  static of(op: Operation | null | undefined): ConditionalBranch | undefined {
    return op?.name === 'br' && op.operandCount === 1 ? new ConditionalBranch(op) : undefined;
  }

  /** The `i1` that chooses the way. */
  get condition(): Value {
    return this.op.operand(0);
  }

  /** Where it goes if the condition holds. This is successor 0. */
  get whenTrue(): Block {
    return this.op.successor(0);
  }

  /** Where it goes otherwise. This is successor 1, and may be the same block as `whenTrue`. */
  get whenFalse(): Block {
    return this.op.successor(1);
  }
}

/** An `icmp` or an `fcmp`. */
export class Comparison {
  private constructor(
    /** The operation behind the view. The view keeps no state of its own, so it follows every edit and revert. */
    readonly op: Operation,
  ) {}

  /** A view of `op` if that is an `icmp` or an `fcmp`, and otherwise undefined. */
  static of(op: Operation | null | undefined): Comparison | undefined {
    return op?.name === 'icmp' || op?.name === 'fcmp' ? new Comparison(op) : undefined;
  }

  /** What it tests. Names such as `ult` belong to both instructions, and `op.name` tells which is meant. */
  get predicate(): IntegerPredicate | FloatPredicate {
    return attributeOf(this.op, 'predicate')!;
  }

  /** The first operand, which is the `a` of `a < b`. */
  get left(): Value {
    return this.op.operand(0);
  }

  /** The second operand, which has the type of the first. */
  get right(): Value {
    return this.op.operand(1);
  }
}

/** A `select`. */
export class Select {
  private constructor(
    /** The operation behind the view. The view keeps no state of its own, so it follows every edit and revert. */
    readonly op: Operation,
  ) {}

  /** A view of `op` if that is a `select`, and otherwise undefined. */
  static of(op: Operation | null | undefined): Select | undefined {
    return op?.name === 'select' ? new Select(op) : undefined;
  }

  /** The `i1` that chooses, or a vector of those that chooses for each lane. */
  get condition(): Value {
    return this.op.operand(0);
  }

  /** What it gives where the condition holds. */
  get whenTrue(): Value {
    return this.op.operand(1);
  }

  /** What it gives where the condition does not hold. */
  get whenFalse(): Value {
    return this.op.operand(2);
  }
}

/** A `load` or a `store`. */
export class MemoryAccess {
  private constructor(
    /** The operation behind the view. The view keeps no state of its own, so it follows every edit and revert. */
    readonly op: Operation,
  ) {}

  /** A view of `op` if that is a `load` or a `store`, and otherwise undefined. */
  static of(op: Operation | null | undefined): MemoryAccess | undefined {
    return op?.name === 'load' || op?.name === 'store' ? new MemoryAccess(op) : undefined;
  }

  /** True for a `store`, and false for a `load`. */
  get isStore(): boolean {
    return this.op.name === 'store';
  }

  /** The address that it reads or writes, whichever operand that is. */
  get pointer(): Value {
    return this.op.operand(this.isStore ? 1 : 0);
  }

  /** What is stored, or what was loaded. */
  get value(): Value {
    return this.isStore ? this.op.operand(0) : this.op.result;
  }

  /** The type of `value`, which sets how many bytes are touched. */
  get type(): LlvmType {
    return typeOf(this.value);
  }

  /** The alignment in bytes that it promises of its pointer; undefined if the text leaves that to the target. */
  get align(): number | undefined {
    return attributeOf(this.op, 'align');
  }

  /** Whether it is marked `volatile`, so that a pass must not drop or repeat it. */
  get isVolatile(): boolean {
    return this.op.attribute('volatile') === true;
  }

  /** Undefined unless it is atomic. */
  get ordering(): Ordering | undefined {
    return attributeOf(this.op, 'ordering');
  }

  /** Whether it is neither volatile nor atomic. */
  get isSimple(): boolean {
    return !this.isVolatile && this.ordering === undefined;
  }
}

/** An `alloca`. */
export class Alloca {
  private constructor(
    /** The operation behind the view. The view keeps no state of its own, so it follows every edit and revert. */
    readonly op: Operation,
  ) {}

  /** A view of `op` if that is an `alloca`, and otherwise undefined. */
  static of(op: Operation | null | undefined): Alloca | undefined {
    return op?.name === 'alloca' ? new Alloca(op) : undefined;
  }

  /** The type of each value that it makes room for. Its result is a pointer to the first. */
  get allocatedType(): LlvmType {
    return attributeOf(this.op, 'allocatedType')!;
  }

  /** How many it allocates; undefined for one. */
  get count(): Value | undefined {
    return this.op.operandCount > 0 ? this.op.operand(0) : undefined;
  }

  /** The alignment in bytes; undefined if the text leaves that to the target. */
  get align(): number | undefined {
    return attributeOf(this.op, 'align');
  }

  /** Whether it has a constant size and is in the entry block, and so is part of the function's frame. */
  get isStatic(): boolean {
    const { count, op } = this;
    const hasConstantSize = count === undefined || integerOf(count) !== undefined;
    return op.block?.previous === null && hasConstantSize && !op.attribute('inalloca');
  }
}

/** A `getelementptr`. */
export class GetElementPtr {
  private constructor(
    /** The operation behind the view. The view keeps no state of its own, so it follows every edit and revert. */
    readonly op: Operation,
  ) {}

  /** A view of `op` if that is a `getelementptr` instruction, and otherwise undefined. */
  static of(op: Operation | null | undefined): GetElementPtr | undefined {
    return op?.name === 'getelementptr' ? new GetElementPtr(op) : undefined;
  }

  /** The type whose size the first index is multiplied by. The later indices lead into it. */
  get sourceType(): LlvmType {
    return attributeOf(this.op, 'sourceType')!;
  }

  /** The address that it starts from, or a vector of addresses. */
  get pointer(): Value {
    return this.op.operand(0);
  }

  /** The operands after the pointer, outermost first, as a new array. */
  get indices(): Value[] {
    return this.op.operands.slice(1);
  }
}
