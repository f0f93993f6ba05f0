/*
 * An operation's two lists of uses, by index. Its first two operands sit in fields of its own: most operations have no
 * more, and an edit is bound by cache misses, of which an array would add two.
 */
import type { Operation } from './operation.js';
import { NO_USES, renumber, type Use, type UseRole } from './use.js';

export function operandUse(op: Operation, index: number): Use {
  return index === 0 ? op._use0! : index === 1 ? op._use1! : op._laterUses[index - 2];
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
  return (op._use0 === null ? [] : op._use1 === null ? [op._use0] : [op._use0, op._use1]).concat(
    op._laterUses,
    op._successors,
  );
}

/** Puts `use` into its user's list at `index`, or takes it out from there. */
export function spliceSlot(use: Use, index: number, inserts: boolean): void {
  const { user: op, role } = use;
  const splice = (list: Use[], at: number): Use[] => {
    const own = list === NO_USES ? [] : list;
    if (inserts) own.splice(at, 0, use);
    else own.splice(at, 1);
    return own;
  };
  if (role === 'successor') op._successors = splice(op._successors, index);
  else {
    if (index >= 2) op._laterUses = splice(op._laterUses, index - 2);
    else [op._use0 = null, op._use1 = null, ...op._laterUses] = splice(allSlots(op).slice(0, op._operandCount), index);
    op._operandCount += inserts ? 1 : -1;
  }
  for (let at = index; at < slotCount(op, role); at++) renumber(slotAt(op, role, at)!, at);
}
