/* Typed views of instructions. `X.of(op)` is undefined unless `op` is an X. A view holds nothing but the operation. */
import type { Block } from '../../ir/block.js';
import { checkIndex, checkPartner, checkReplacement, refuse } from '../../ir/checks.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { attributeOf } from './attributes.js';
import { integerOf } from './constants.js';
import type { FloatPredicate, IntegerPredicate, Ordering } from './opcodes.js';
import { typeOf, type LlvmType } from './types.js';

type MaybeOperation = Operation | null | undefined;

/** A `phi`. */
export class Phi {
  private constructor(readonly op: Operation) {}

  static of(op: MaybeOperation): Phi | undefined {
    return op?.name === 'phi' ? new Phi(op) : undefined;
  }

  /** The phis at the start of a block. */
  static allIn(block: Block): Phi[] {
    const phis: Phi[] = [];
    for (let op = block.first; op?.name === 'phi'; op = op.next) phis.push(new Phi(op));
    return phis;
  }

  get result(): Value {
    return this.op.result;
  }

  /** One entry for each edge into the block. */
  get entries(): { readonly value: Value; readonly block: Block }[] {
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
   * are searched in step, and the shorter one sets the time.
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

  valueFor(block: Block): Value | undefined {
    const index = this.anyIndexOf(block);
    return index < 0 ? undefined : this.op.operand(index);
  }

  addEntry(value: Value, block: Block): void {
    checkReplacement(this.op, 'add an entry to', this.op.result, value);
    appendPair(this.op, value, block);
  }

  removeEntry(index: number): void {
    removePair(this.op, index, 0);
  }
}

/** A `switch`. */
export class Switch {
  private constructor(readonly op: Operation) {}

  static of(op: MaybeOperation): Switch | undefined {
    return op?.name === 'switch' ? new Switch(op) : undefined;
  }

  get condition(): Value {
    return this.op.operand(0);
  }

  get defaultDestination(): Block {
    return this.op.successor(0);
  }

  get cases(): { readonly value: Value; readonly destination: Block }[] {
    return this.op.successors
      .slice(1)
      .map((destination, index) => ({ value: this.op.operand(index + 1), destination }));
  }

  addCase(value: Value, destination: Block): void {
    checkReplacement(this.op, 'add a case to', this.condition, value);
    if (integerOf(value) === undefined)
      refuse('invalid-argument', 'add a case to', this.op, 'its value must be an integer constant');
    appendPair(this.op, value, destination);
  }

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
  private constructor(readonly op: Operation) {}

  static of(op: MaybeOperation): ConditionalBranch | undefined {
    return op?.name === 'br' && op.operandCount === 1 ? new ConditionalBranch(op) : undefined;
  }

  get condition(): Value {
    return this.op.operand(0);
  }

  get whenTrue(): Block {
    return this.op.successor(0);
  }

  get whenFalse(): Block {
    return this.op.successor(1);
  }
}

/** An `icmp` or an `fcmp`. */
export class Comparison {
  private constructor(readonly op: Operation) {}

  static of(op: MaybeOperation): Comparison | undefined {
    return op?.name === 'icmp' || op?.name === 'fcmp' ? new Comparison(op) : undefined;
  }

  get predicate(): IntegerPredicate | FloatPredicate {
    return attributeOf(this.op, 'predicate')!;
  }

  get left(): Value {
    return this.op.operand(0);
  }

  get right(): Value {
    return this.op.operand(1);
  }
}

/** A `select`. */
export class Select {
  private constructor(readonly op: Operation) {}

  static of(op: MaybeOperation): Select | undefined {
    return op?.name === 'select' ? new Select(op) : undefined;
  }

  get condition(): Value {
    return this.op.operand(0);
  }

  get whenTrue(): Value {
    return this.op.operand(1);
  }

  get whenFalse(): Value {
    return this.op.operand(2);
  }
}

/** A `load` or a `store`. */
export class MemoryAccess {
  private constructor(readonly op: Operation) {}

  static of(op: MaybeOperation): MemoryAccess | undefined {
    return op?.name === 'load' || op?.name === 'store' ? new MemoryAccess(op) : undefined;
  }

  get isStore(): boolean {
    return this.op.name === 'store';
  }

  get pointer(): Value {
    return this.op.operand(this.isStore ? 1 : 0);
  }

  /** What is stored, or what was loaded. */
  get value(): Value {
    return this.isStore ? this.op.operand(0) : this.op.result;
  }

  get type(): LlvmType {
    return typeOf(this.value);
  }

  get align(): number | undefined {
    return attributeOf(this.op, 'align');
  }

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
  private constructor(readonly op: Operation) {}

  static of(op: MaybeOperation): Alloca | undefined {
    return op?.name === 'alloca' ? new Alloca(op) : undefined;
  }

  get allocatedType(): LlvmType {
    return attributeOf(this.op, 'allocatedType')!;
  }

  /** How many it allocates; undefined for one. */
  get count(): Value | undefined {
    return this.op.operands[0];
  }

  get align(): number | undefined {
    return attributeOf(this.op, 'align');
  }

  /** Whether it has a constant size and is in the entry block, and so is part of the function's frame. */
  get isStatic(): boolean {
    const { count, op } = this;
    return (
      op.block?.previous === null &&
      (count === undefined || integerOf(count) !== undefined) &&
      !op.attribute('inalloca')
    );
  }
}

/** A `getelementptr`. */
export class GetElementPtr {
  private constructor(readonly op: Operation) {}

  static of(op: MaybeOperation): GetElementPtr | undefined {
    return op?.name === 'getelementptr' ? new GetElementPtr(op) : undefined;
  }

  get sourceType(): LlvmType {
    return attributeOf(this.op, 'sourceType')!;
  }

  get pointer(): Value {
    return this.op.operand(0);
  }

  get indices(): Value[] {
    return this.op.operands.slice(1);
  }
}
