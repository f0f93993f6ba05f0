/* The most frequent changes. Each has a class of its own with as few fields as it needs, and getters for the rest. */
import type { Change, Origin } from '../../stream/change.js';
import type { Block } from '../block.js';
import { checkAttached, checkDetached, clashingName, describe, findErasedIn, refuse } from '../checks.js';
import { linkOperation, unlinkOperation } from '../operation-list.js';
import type { Operation } from '../operation.js';
import { link, unlink, type UsePlace } from '../use.js';
import { isCleanlyErased, writeErased } from './erasure.js';
import type { OperationPlace } from './events.js';

export function insertOperation(op: Operation, block: Block, next: Operation | null): void {
  checkInsertion(op, block, false);
  op.context.commit(new InsertOperation('edit', op, block, next, false, undefined, null));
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
  checkDetached(op, op._block, 'insert');
  if (op.context !== block.context)
    refuse('foreign-context', 'insert', op, `${describe(block)} belongs to another context`);
  checkDestination(op, block, 'insert', mayClash);
  const erased = findErasedIn(op._operands) ?? findErasedIn(op._successors);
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
  return op._operands.length <= 2 && op._successors.length === 0;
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
    const { _operands: operands, _successors: successors } = node;
    linkOperation(node, this.block, this.next);
    if (this.erased) writeErased(node, false);
    if (firstPlace === undefined) {
      for (let index = 0; index < operands.length; index++) link(operands[index], null);
      for (let index = 0; index < successors.length; index++) link(successors[index], null);
    } else if (hasFewUses(node)) {
      // Last first, since the place of one use may be another use of this same operation.
      if (operands.length > 1) link(operands[1], this.secondPlace);
      if (operands.length > 0) link(operands[0], firstPlace as UsePlace);
    } else {
      const uses = operands.concat(successors);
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
    const { _block: block, _operands: operands, _successors: successors } = this.node;
    return block === null || (findErasedIn(operands) ?? findErasedIn(successors)) === undefined;
  }
}

export class RemoveOperation {
  // Noted by `apply`, because unlinking one use can change the place of the next.
  private firstPlace: UsePlace | UsePlace[] | undefined = undefined;
  private secondPlace: UsePlace = null;

  constructor(
    readonly origin: Origin,
    readonly node: Operation,
    private readonly block: Block,
    private readonly next: Operation | null,
    readonly erased: boolean,
  ) {}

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
    const operands = node._operands;
    if (hasFewUses(node)) {
      if (operands.length > 0) this.firstPlace = unlink(operands[0]);
      if (operands.length > 1) this.secondPlace = unlink(operands[1]);
    } else {
      this.firstPlace = operands.concat(node._successors).map(unlink);
    }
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
      this.secondPlace,
    );
  }

  again(): Change | null {
    const { node, block } = this;
    return node._block === block ? new RemoveOperation('edit', node, block, node._next, this.erased) : null;
  }

  settles(): boolean {
    return isCleanlyErased(this.node);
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
