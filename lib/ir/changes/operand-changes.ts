/* Operands and successors are two lists of uses, and change in the same ways. */
import { asChange, type Change, type Origin } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import type { Block } from '../block.js';
import { checkAlive, checkIndex, checkPartner, checkReplacement, findErased } from '../checks.js';
import type { Operation } from '../operation.js';
import type { Use } from '../use.js';
import { lastPlace, link, placeOf, rebind, unlink, type UsePlace } from '../use-list.js';
import {
  createSlot,
  insertSlot,
  isInSlot,
  listOf,
  removeSlot,
  slotAt,
  slotCount,
  type SlotList,
} from '../use-slots.js';
import type { Value } from '../value.js';
import { irChangeAsJson } from './as-json.js';

export function setUse(use: Use, value: Value | Block, action: string): void {
  const op = use.user;
  // Only a detached operation can be erased, and its block is the field that an edit reads anyway.
  if (op._block === null) checkAlive(op, action);
  if (use._value === value) return;
  checkReplacement(op, action, use._value, value);
  op.context.commit(SetUse.to(use, value));
}

export function insertUse(op: Operation, list: SlotList, index: number, value: Value | Block): void {
  const action = list === 'operand' ? 'add an operand to' : 'add a successor to';
  checkAlive(op, action);
  checkIndex(op, action, index, slotCount(op, list) + 1);
  checkPartner(op, action, value, list === 'operand' ? 'value' : 'block');
  const use = createSlot(op, list, index, value);
  op.context.commit(asChange(new SpliceUse('edit', use, index, null, value, null)));
}

export function removeUse(op: Operation, list: SlotList, index: number): void {
  const action = list === 'operand' ? 'remove an operand of' : 'remove a successor of';
  checkAlive(op, action);
  checkIndex(op, action, index, slotCount(op, list));
  const use = slotAt(op, list, index)!;
  op.context.commit(asChange(new SpliceUse('edit', use, index, use._value, null, placeOf(use))));
}

/** Whether a use holds no erased value. One that is out of its list, or whose user is detached, may hold anything. */
export function isSound(use: Use): boolean {
  const isInForce = use.user._block !== null && isInSlot(use);
  return !isInForce || findErased(use._value) === undefined;
}

/** Turns one operand or successor to another value or block. */
export class SetUse {
  constructor(
    readonly origin: Origin,
    readonly use: Use,
    readonly index: number,
    readonly from: Value | Block,
    readonly to: Value | Block,
    private readonly fromPlace: UsePlace,
    private readonly toPlace: UsePlace,
  ) {}

  /** The edit that turns `use` to `value`. */
  static to(use: Use, value: Value | Block): Change {
    return asChange(new SetUse('edit', use, use.index, use._value, value, placeOf(use), lastPlace(use, value)));
  }

  get context(): Context {
    return this.node.context;
  }
  get kind(): 'set' {
    return 'set';
  }
  get target(): string {
    return this.use.role;
  }
  get node(): Operation {
    return this.use.user;
  }

  toJSON(): object {
    return irChangeAsJson(this);
  }

  apply(): void {
    rebind(this.use, this.to, this.toPlace, this.use.user._block !== null);
  }

  inverse(origin: Origin): Change {
    return asChange(new SetUse(origin, this.use, this.index, this.to, this.from, this.toPlace, this.fromPlace));
  }

  again(): Change | null {
    const { use } = this;
    const fits = !use.user._erased && isInSlot(use, this.index) && use._value === this.from;
    return fits ? SetUse.to(use, this.to) : null;
  }

  settles(): boolean {
    return isSound(this.use);
  }
}

/** Inserts an operand or a successor if `from` is null, and removes one if `to` is. */
export class SpliceUse {
  constructor(
    readonly origin: Origin,
    readonly use: Use,
    readonly index: number,
    readonly from: Value | Block | null,
    readonly to: Value | Block | null,
    private readonly place: UsePlace,
  ) {}

  get context(): Context {
    return this.node.context;
  }
  get kind(): string {
    return this.from === null ? 'insert' : 'remove';
  }
  get target(): string {
    return this.use.role;
  }
  get node(): Operation {
    return this.use.user;
  }

  toJSON(): object {
    return irChangeAsJson(this);
  }

  apply(): void {
    const { use, from } = this;
    if (from === null) insertSlot(use, this.index);
    else removeSlot(use, this.index);
    if (use.user._block === null) return;
    if (from === null) link(use, this.place);
    else unlink(use);
  }

  inverse(origin: Origin): Change {
    return asChange(new SpliceUse(origin, this.use, this.index, this.to, this.from, this.place));
  }

  again(): Change | null {
    const { use, index, from, to, node } = this;
    if (node._erased || use._value !== (from ?? to)) return null;
    const isInsertion = from === null;
    const fits = isInsertion ? index <= slotCount(node, listOf(use)) && !isInSlot(use) : isInSlot(use, index);
    if (!fits) return null;
    return asChange(new SpliceUse('edit', use, index, from, to, isInsertion ? null : placeOf(use)));
  }

  settles(): boolean {
    return isSound(this.use);
  }
}
