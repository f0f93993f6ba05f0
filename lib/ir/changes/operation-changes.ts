/* Inserting, removing and moving operations. These records are many, so they make `from` and `to` only when asked. */
import { asChange, type Change, type Origin } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import type { Block } from '../block.js';
import { checkAttached, checkDetached, clashingName, describe, refuse } from '../checks.js';
import type { Operation } from '../operation.js';
import { linkOperation, unlinkOperation } from '../operation-list.js';
import type { Use } from '../use.js';
import { link, placeOf, unlink, type UsePlace } from '../use-list.js';
import { countOtherUses, otherUse } from '../use-slots.js';
import type { Value } from '../value.js';
import { irChangeAsJson } from './as-json.js';
import { isCleanlyErased, writeErased } from './erasure.js';
import type { OperationPlace } from './events.js';

export function insertOperation(op: Operation, block: Block, next: Operation | null): void {
  checkInsertion(op, block);
  op.context.commit(SpliceOperation.insertion(op, block, next, false));
}

/** Puts a new operation last in a block, and its uses last in their lists, with no check and no record. */
export function appendUnseen(op: Operation, block: Block): void {
  linkOperation(op, block, null);
  if (op._use0 !== null) link(op._use0, null);
  if (op._use1 !== null) link(op._use1, null);
  linkOtherUses(op, undefined);
}

export function removeOperation(op: Operation, action: 'remove' | 'erase'): void {
  op.context.commit(SpliceOperation.removal(op, action === 'erase'));
}

export function moveOperation(op: Operation, block: Block, next: Operation | null): void {
  checkAttached(op, op._block, 'move');
  if (block !== op._block) checkDestination(op, block, 'move');
  else if (next === op || next === op._next) return;
  op.context.commit(new MoveOperation('edit', op, op._block!, op._next, block, next));
}

/** Refuses an operation that cannot be inserted into the block. `freedName` is about to be free there. */
export function checkInsertion(op: Operation, block: Block, freedName?: string): void {
  checkDetached(op, op._block, 'insert');
  if (op.context !== block.context) refuseForeignBlock(op, block);
  if (op._rare !== null || block._symbols !== null) checkDestination(op, block, 'insert', freedName);
  const erased = findErasedOperand(op);
  if (erased !== undefined) refuseErasedOperand(op, erased);
}

function refuseForeignBlock(op: Operation, block: Block): never {
  refuse('foreign-context', 'insert', op, `${describe(block)} belongs to another context`);
}

function refuseErasedOperand(op: Operation, erased: Value | Block): never {
  refuse('erased', 'insert', op, `it uses ${describe(erased)}, which has been erased`);
}

function checkDestination(op: Operation, block: Block, action: string, freedName?: string): void {
  if (op.regions.length > 0 && op.contains(block.parent)) refuse('cycle', action, op, 'the place is inside it');
  const name = clashingName(op, block);
  if (name !== undefined && name !== freedName)
    refuse('name-clash', action, op, `the module already has a global @${name}`);
}

/** Whether the place still exists, and would take the operation. */
function canEnter(op: Operation, block: Block, next: Operation | null): boolean {
  if (block._erased) return false;
  if (next !== null && next._block !== block) return false;
  return !op.contains(block.parent) && clashingName(op, block) === undefined;
}

/** The first erased value or block among an operation's operands and successors, or inside one of them. */
function findErasedOperand(op: Operation): Value | Block | undefined {
  let erased = erasedIn(op._use0) ?? erasedIn(op._use1);
  const count = countOtherUses(op);
  for (let index = 0; index < count; index++) erased ??= erasedIn(otherUse(op, index));
  return erased;
}

function erasedIn(use: Use | null): Value | Block | undefined {
  if (use === null) return undefined;
  if (use._inner !== null) return use._inner.find(isOfErased)?._value;
  return isOfErased(use) ? use._value : undefined;
}

function isOfErased(use: Use): boolean {
  return use._value._erased;
}

function linkOtherUses(op: Operation, places: readonly UsePlace[] | undefined): void {
  const count = countOtherUses(op);
  for (let index = 0; index < count; index++) link(otherUse(op, index), places?.[index] ?? null);
}

/**
 * Inserts or removes an operation, and with it the uses that it has of its operands and successors.
 *
 * The place of one use may be another use of the same operation. So they leave their lists last first, each place is
 * noted just before its use leaves it, and they come back in the opposite order. A use whose place was never noted goes last.
 */
export class SpliceOperation {
  private constructor(
    readonly origin: Origin,
    private readonly isInsertion: boolean,
    readonly node: Operation,
    private readonly block: Block,
    private readonly next: Operation | null,
    readonly erased: boolean,
    private firstPlace?: UsePlace,
    private secondPlace?: UsePlace,
    /** Most operations have no more than two uses, and need no array. */
    private otherPlaces?: UsePlace[],
  ) {}

  /** The edit that inserts a detached operation. `erased` says that it brings an erased one back. */
  static insertion(op: Operation, block: Block, next: Operation | null, erased: boolean): Change {
    return asChange(new SpliceOperation('edit', true, op, block, next, erased));
  }

  /** The edit that removes an operation from where it is, and erases it if `erased`. */
  static removal(op: Operation, erased: boolean): Change {
    return asChange(new SpliceOperation('edit', false, op, op._block!, op._next, erased));
  }

  get context(): Context {
    return this.node.context;
  }
  get kind(): 'insert' | 'remove' {
    return this.isInsertion ? 'insert' : 'remove';
  }
  get target(): 'operation' {
    return 'operation';
  }
  get from(): OperationPlace | null {
    return this.isInsertion ? null : { parent: this.block, next: this.next };
  }
  get to(): OperationPlace | null {
    return this.isInsertion ? { parent: this.block, next: this.next } : null;
  }

  toJSON(): object {
    return irChangeAsJson(this);
  }

  apply(): void {
    if (this.isInsertion) this.insert();
    else this.remove();
  }

  inverse(origin: Origin): Change {
    const { node, block, next, erased, firstPlace, secondPlace, otherPlaces } = this;
    return asChange(
      new SpliceOperation(origin, !this.isInsertion, node, block, next, erased, firstPlace, secondPlace, otherPlaces),
    );
  }

  again(): Change | null {
    const { node, block, next, erased } = this;
    if (!this.isInsertion) return node._block === block ? SpliceOperation.removal(node, erased) : null;
    const fits = node._block === null && node._erased === erased && canEnter(node, block, next);
    return fits ? SpliceOperation.insertion(node, block, next, erased) : null;
  }

  settles(): boolean {
    const { node } = this;
    if (!this.isInsertion) return isCleanlyErased(node);
    return node._block === null || findErasedOperand(node) === undefined;
  }

  private insert(): void {
    const { node } = this;
    if (node._block === null) linkOperation(node, this.block, this.next);
    if (this.erased) writeErased(node, false);
    if (node._use0 !== null) link(node._use0, this.firstPlace ?? null);
    if (node._use1 !== null) link(node._use1, this.secondPlace ?? null);
    if (countOtherUses(node) > 0) linkOtherUses(node, this.otherPlaces);
  }

  private remove(): void {
    const { node } = this;
    if (countOtherUses(node) > 0) this.unlinkOtherUses();
    // A null place is one that has been noted, so `??=` would not do.
    if (node._use1 !== null) {
      if (this.secondPlace === undefined) this.secondPlace = placeOf(node._use1);
      unlink(node._use1);
    }
    if (node._use0 !== null) {
      if (this.firstPlace === undefined) this.firstPlace = placeOf(node._use0);
      unlink(node._use0);
    }
    unlinkOperation(node);
    if (this.erased) writeErased(node, true);
  }

  private unlinkOtherUses(): void {
    const count = countOtherUses(this.node);
    this.otherPlaces ??= new Array<UsePlace>(count);
    for (let index = count - 1; index >= 0; index--) {
      const use = otherUse(this.node, index);
      if (this.otherPlaces[index] === undefined) this.otherPlaces[index] = placeOf(use);
      unlink(use);
    }
  }
}

/** Moves an operation. Its uses stay where they are. */
export class MoveOperation {
  constructor(
    readonly origin: Origin,
    readonly node: Operation,
    private readonly fromBlock: Block,
    private readonly fromNext: Operation | null,
    private readonly toBlock: Block,
    private readonly toNext: Operation | null,
  ) {}

  get context(): Context {
    return this.node.context;
  }
  get kind(): 'move' {
    return 'move';
  }
  get target(): 'operation' {
    return 'operation';
  }
  get from(): OperationPlace {
    return { parent: this.fromBlock, next: this.fromNext };
  }
  get to(): OperationPlace {
    return { parent: this.toBlock, next: this.toNext };
  }

  toJSON(): object {
    return irChangeAsJson(this);
  }

  apply(): void {
    unlinkOperation(this.node);
    linkOperation(this.node, this.toBlock, this.toNext);
  }

  inverse(origin: Origin): Change {
    return new MoveOperation(origin, this.node, this.toBlock, this.toNext, this.fromBlock, this.fromNext);
  }

  again(): Change | null {
    const { node, fromBlock, fromNext, toBlock, toNext } = this;
    const isWhereItWas = node._block === fromBlock && node._next === fromNext;
    if (!isWhereItWas || toNext === node || !canEnter(node, toBlock, toNext)) return null;
    return new MoveOperation('edit', node, fromBlock, fromNext, toBlock, toNext);
  }
}
