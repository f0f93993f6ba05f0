/* The most frequent changes. Each has a class of its own with as few fields as it needs, and getters for the rest. */
import type { Change, Origin } from '../../stream/change.js';
import type { Context } from '../../stream/context.js';
import type { Block } from '../block.js';
import { checkAttached, checkDetached, clashingName, describe, refuse } from '../checks.js';
import { linkOperation, unlinkOperation } from '../operation-list.js';
import type { Operation } from '../operation.js';
import { link, placeOf, unlink, type Use, type UsePlace } from '../use.js';
import { allSlots } from '../use-slots.js';
import type { Value } from '../value.js';
import { isCleanlyErased, writeErased } from './erasure.js';
import type { OperationPlace } from './events.js';

export function insertOperation(op: Operation, block: Block, next: Operation | null): void {
  checkInsertion(op, block, false);
  op.context.commit(new InsertOperation('edit', op, block, next, false, undefined, null));
}

export function appendUnseen(op: Operation, block: Block): void {
  linkOperation(op, block, null);
  linkUsesLast(op);
}

export function removeOperation(op: Operation, erases: boolean): void {
  op.context.commit(new RemoveOperation('edit', op, op._block!, op._next, erases));
}

export function moveOperation(op: Operation, block: Block, next: Operation | null): void {
  checkAttached(op, op._block, 'move');
  if (block !== op._block) checkDestination(op, block, 'move', false);
  else if (next === op || next === op._next) return;
  op.context.commit(new MoveOperation('edit', op, op._block!, op._next, block, next));
}

export function checkInsertion(op: Operation, block: Block, mayClash: boolean): void {
  if (op._block !== null || op._erased) checkDetached(op, op._block, 'insert');
  if (op.context !== block.context)
    refuse('foreign-context', 'insert', op, `${describe(block)} belongs to another context`);
  if (op.regions.length > 0 || block._symbols !== null) checkDestination(op, block, 'insert', mayClash);
  const erased = findErasedOperand(op);
  if (erased) refuse('erased', 'insert', op, `it uses ${describe(erased)}, which has been erased`);
}

function checkDestination(op: Operation, block: Block, action: string, mayClash: boolean): void {
  if (op.regions.length > 0 && op.contains(block.parent)) refuse('cycle', action, op, 'the place is inside it');
  const name = mayClash ? undefined : clashingName(op, block);
  if (name !== undefined) refuse('name-clash', action, op, `the module already has a global @${name}`);
}

function canEnter(op: Operation, block: Block, next: Operation | null): boolean {
  if (block._erased || (next !== null && next._block !== block)) return false;
  return !op.contains(block.parent) && clashingName(op, block) === undefined;
}

/** Most operations have at most two uses, whose places fit in a record. The rest take an array. */
function hasFewUses(op: Operation): boolean {
  return op._operandCount <= 2 && op._successors.length === 0;
}

function linkUsesLast(op: Operation): void {
  if (op._use0 !== null) link(op._use0, null);
  if (op._use1 !== null) link(op._use1, null);
  const { _laterUses: later, _successors: successors } = op;
  for (let index = 0; index < later.length; index++) link(later[index], null);
  for (let index = 0; index < successors.length; index++) link(successors[index], null);
}

function findErasedOperand(op: Operation): Value | Block | undefined {
  if (hasFewUses(op)) return erasedIn(op._use0) ?? erasedIn(op._use1);
  return allSlots(op).map(erasedIn).find(Boolean);
}

/** The erased value that a use holds, by itself or inside a constant. */
function erasedIn(use: Use | null): Value | Block | undefined {
  if (use === null) return undefined;
  if (use._inner === null) return use._value._erased ? use._value : undefined;
  return use._inner.length === 0 ? undefined : use._inner.map(erasedIn).find(Boolean);
}

export class InsertOperation {
  constructor(
    readonly origin: Origin,
    readonly node: Operation,
    private readonly block: Block,
    private readonly next: Operation | null,
    readonly erased: boolean,
    /** Where its uses were before it was removed; undefined puts them last. */
    private readonly firstPlace: UsePlace | UsePlace[] | undefined,
    private readonly secondPlace: UsePlace,
  ) {}

  get context(): Context {
    return this.node.context;
  }
  get kind(): 'insert' {
    return 'insert';
  }
  get target(): 'operation' {
    return 'operation';
  }
  get from(): null {
    return null;
  }
  get to(): OperationPlace {
    return { parent: this.block, next: this.next };
  }

  apply(): void {
    const { node, firstPlace } = this;
    if (node._block === null) linkOperation(node, this.block, this.next);
    if (this.erased) writeErased(node, false);
    if (firstPlace === undefined) {
      linkUsesLast(node);
    } else if (hasFewUses(node)) {
      // Last first, since the place of one use may be another use of this same operation.
      if (node._use1 !== null) link(node._use1, this.secondPlace);
      if (node._use0 !== null) link(node._use0, firstPlace as UsePlace);
    } else {
      const uses = allSlots(node);
      for (let index = uses.length - 1; index >= 0; index--) link(uses[index], (firstPlace as UsePlace[])[index]);
    }
  }

  inverse(origin: Origin): Change {
    return new RemoveOperation(origin, this.node, this.block, this.next, this.erased);
  }

  again(): Change | null {
    const { node, block, next, erased } = this;
    if (node._block !== null || node._erased !== erased || !canEnter(node, block, next)) return null;
    return new InsertOperation('edit', node, block, next, erased, undefined, null);
  }

  settles(): boolean {
    return this.node._block === null || findErasedOperand(this.node) === undefined;
  }
}

export class RemoveOperation {
  // Unlinking one use can change the place of the next, so `apply` notes each place, once, just before its use leaves it.
  private firstPlace: UsePlace | UsePlace[] | undefined = undefined;
  private secondPlace: UsePlace | undefined = undefined;

  constructor(
    readonly origin: Origin,
    readonly node: Operation,
    private readonly block: Block,
    private readonly next: Operation | null,
    readonly erased: boolean,
  ) {}

  get context(): Context {
    return this.node.context;
  }
  get kind(): 'remove' {
    return 'remove';
  }
  get target(): 'operation' {
    return 'operation';
  }
  get from(): OperationPlace {
    return { parent: this.block, next: this.next };
  }
  get to(): null {
    return null;
  }

  apply(): void {
    const { node } = this;
    if (hasFewUses(node)) this.unlinkFew();
    else this.unlinkMany();
    unlinkOperation(node);
    if (this.erased) writeErased(node, true);
  }

  inverse(origin: Origin): Change {
    return new InsertOperation(
      origin,
      this.node,
      this.block,
      this.next,
      this.erased,
      this.firstPlace,
      this.secondPlace ?? null,
    );
  }

  again(): Change | null {
    const { node, block } = this;
    return node._block === block ? new RemoveOperation('edit', node, block, node._next, this.erased) : null;
  }

  settles(): boolean {
    return isCleanlyErased(this.node);
  }

  private unlinkFew(): void {
    const { _use0: first, _use1: second } = this.node;
    if (first === null) return;
    if (this.firstPlace === undefined) this.firstPlace = placeOf(first);
    unlink(first);
    if (second === null) return;
    if (this.secondPlace === undefined) this.secondPlace = placeOf(second);
    unlink(second);
  }

  private unlinkMany(): void {
    this.firstPlace ??= [];
    const places = this.firstPlace as UsePlace[];
    const uses = allSlots(this.node);
    for (let index = 0; index < uses.length; index++) {
      if (places.length === index) places.push(placeOf(uses[index]));
      unlink(uses[index]);
    }
  }
}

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

  apply(): void {
    unlinkOperation(this.node);
    linkOperation(this.node, this.toBlock, this.toNext);
  }

  inverse(origin: Origin): Change {
    return new MoveOperation(origin, this.node, this.toBlock, this.toNext, this.fromBlock, this.fromNext);
  }

  again(): Change | null {
    const { node, fromBlock, fromNext, toBlock, toNext } = this;
    if (node._block !== fromBlock || node._next !== fromNext || toNext === node || !canEnter(node, toBlock, toNext))
      return null;
    return new MoveOperation('edit', node, fromBlock, fromNext, toBlock, toNext);
  }
}
