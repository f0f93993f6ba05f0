/*
 * An operation's two lists of uses, by index. Its first two operands sit in fields of its own: most operations have no
 * more, and an edit is bound by cache misses, of which an array would add two.
 */
import type { Operation } from './operation.js';
import { NO_USES, renumber, type Use, type UseRole } from './use.js';

const INLINE_SLOTS = 2;

export function operandUse(op: Operation, index: number): Use {
  if (index === 0) return op._use0!;
  if (index === 1) return op._use1!;
  return op._laterUses[index - INLINE_SLOTS];
}

export function slotCount(op: Operation, role: UseRole): number {
  return role === 'successor' ? op._successors.length : op._operandCount;
}

export function slotAt(op: Operation, role: UseRole, index: number): Use | undefined {
  if (index >= slotCount(op, role)) return undefined;
  return role === 'successor' ? op._successors[index] : operandUse(op, index);
}

/** Whether `use` is one of its user's operands or successors now. */
export function isInSlot(use: Use): boolean {
  return slotAt(use.user, use.role, use._index) === use;
}

/** The operands, and then the successors. */
export function allSlots(op: Operation): Use[] {
  return firstSlots(op).concat(op._laterUses, op._successors);
}

/** Puts `use` into its user's list at `index`, unless it is there already. */
export function insertSlot(use: Use, index: number): void {
  const { user: op, role } = use;
  if (slotAt(op, role, index) !== use) {
    if (role === 'successor') op._successors = withUse(op._successors, index, use);
    else if (index < INLINE_SLOTS) setOperandSlots(op, operandSlots(op).toSpliced(index, 0, use));
    else {
      op._laterUses = withUse(op._laterUses, index - INLINE_SLOTS, use);
      op._operandCount++;
    }
  }
  renumberFrom(op, role, index);
}

/** Takes `use` out of its user's list at `index`, if it is still there. */
export function removeSlot(use: Use, index: number): void {
  const { user: op, role } = use;
  if (slotAt(op, role, index) === use) {
    if (role === 'successor') op._successors.splice(index, 1);
    else if (index < INLINE_SLOTS) setOperandSlots(op, operandSlots(op).toSpliced(index, 1));
    else {
      op._laterUses.splice(index - INLINE_SLOTS, 1);
      op._operandCount--;
    }
  }
  renumberFrom(op, role, index);
}

function firstSlots({ _use0: first, _use1: second }: Operation): Use[] {
  if (first === null) return [];
  return second === null ? [first] : [first, second];
}

function operandSlots(op: Operation): Use[] {
  return firstSlots(op).concat(op._laterUses);
}

function setOperandSlots(op: Operation, uses: readonly Use[]): void {
  op._laterUses = uses.slice(INLINE_SLOTS);
  op._use0 = uses[0] ?? null;
  op._use1 = uses[1] ?? null;
  op._operandCount = uses.length;
}

/** The empty list is shared by all operations, so it is replaced. Any other is changed in place. */
function withUse(list: Use[], index: number, use: Use): Use[] {
  if (list === NO_USES) return [use];
  list.splice(index, 0, use);
  return list;
}

function renumberFrom(op: Operation, role: UseRole, first: number): void {
  for (let index = first; index < slotCount(op, role); index++) renumber(slotAt(op, role, index)!, index);
}
