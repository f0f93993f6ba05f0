/* Operands and successors are two lists of uses, and change in the same ways. */
import { asChange, type Change, type Origin } from '../../stream/change.js';
import type { Context } from '../../stream/context.js';
import type { Block } from '../block.js';
import { checkAlive, checkIndex, checkPartner, checkReplacement, findErased } from '../checks.js';
import type { Operation } from '../operation.js';
import { createUse, lastPlace, link, placeOf, rebind, unlink, type Use, type UsePlace } from '../use.js';
import { insertSlot, isInSlot, removeSlot, slotAt, slotCount } from '../use-slots.js';
import type { Value } from '../value.js';

type List = 'operand' | 'successor';

export function setUse(use: Use, value: Value | Block, action: string): void {
  const op = use.user;
  if (op._erased) checkAlive(op, action);
  if (use._value === value) return;
  checkReplacement(op, action, use._value, value);
  op.context.commit(SetUse.to(use, value));
}

export function insertUse(op: Operation, list: List, index: number, value: Value | Block): void {
  const action = `add ${list === 'operand' ? 'an' : 'a'} ${list} to`;
  checkAlive(op, action);
  checkIndex(op, action, index, slotCount(op, list) + 1);
  checkPartner(op, action, value, list === 'operand' ? 'value' : 'block');
  op.context.commit(asChange(new SpliceUse('edit', createUse(op, index, value, list), index, null, value, null)));
}

export function removeUse(op: Operation, list: List, index: number): void {
  const action = `remove ${list === 'operand' ? 'an' : 'a'} ${list} of`;
  checkAlive(op, action);
  checkIndex(op, action, index, slotCount(op, list));
  const use = slotAt(op, list, index)!;
  op.context.commit(asChange(new SpliceUse('edit', use, index, use._value, null, placeOf(use))));
}

/** Whether a use that was made again still has a live value, if it still counts. */
export function isSound(use: Use): boolean {
  return use.user._block === null || !isInSlot(use) || !findErased(use._value);
}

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

  static to(use: Use, value: Value | Block): Change {
    return asChange(new SetUse('edit', use, use._index, use._value, value, placeOf(use), lastPlace(use, value)));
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

  apply(): void {
    rebind(this.use, this.to, this.toPlace, this.use.user._block !== null);
  }

  inverse(origin: Origin): Change {
    return asChange(new SetUse(origin, this.use, this.index, this.to, this.from, this.toPlace, this.fromPlace));
  }

  again(): Change | null {
    const { use } = this;
    const fits = !use.user._erased && slotAt(use.user, use.role, this.index) === use && use._value === this.from;
    return fits ? SetUse.to(use, this.to) : null;
  }

  settles(): boolean {
    return isSound(this.use);
  }
}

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
    if (from === null ? index > slotCount(node, use.role) || isInSlot(use) : slotAt(node, use.role, index) !== use)
      return null;
    return asChange(new SpliceUse('edit', use, index, from, to, from === null ? null : placeOf(use)));
  }

  settles(): boolean {
    return isSound(this.use);
  }
}
