/*
 * An operation's two lists of uses, by index. Its first two operands sit in fields of its own: most operations have no
 * more, and an edit is bound by cache misses, of which an array would add two.
 */
import type { Block } from './block.js';
import { checkIndex } from './checks.js';
import type { Operation } from './operation.js';
import { createUse, NO_USES, Role, type Use } from './use.js';
import type { Value } from './value.js';

const INLINE_SLOTS = 2;

/** Which of the two lists is meant. */
export type SlotList = 'operand' | 'successor';

/** Gives a new operation its operands. */
export function initOperands(op: Operation, values: readonly Value[]): void {
  if (values.length > 0) op._use0 = createUse(op, 0, values[0], Role.Operand);
  if (values.length > 1) op._use1 = createUse(op, 1, values[1], Role.Operand);
  if (values.length > INLINE_SLOTS) op._laterUses = createUses(op, values, Role.Operand, INLINE_SLOTS);
}

/** Gives a new operation its successors. */
export function initSuccessors(op: Operation, blocks: readonly Block[]): void {
  if (blocks.length > 0) op._successors = createUses(op, blocks, Role.Successor, 0);
}

/** A use for `insertSlot` to put into one of the lists. */
export function createSlot(op: Operation, list: SlotList, index: number, value: Value | Block): Use {
  return createUse(op, index, value, list === 'operand' ? Role.Operand : Role.Successor);
}

export function countOperands(op: Operation): number {
  if (op._use1 !== null) return INLINE_SLOTS + op._laterUses.length;
  return op._use0 === null ? 0 : 1;
}

/** The use that holds an operand. The index is not checked. */
export function operandUse(op: Operation, index: number): Use {
  if (index === 0) return op._use0!;
  if (index === 1) return op._use1!;
  return op._laterUses[index - INLINE_SLOTS];
}

/** `operandUse` for an index that comes from a user. It refuses `action` if there is no such operand. */
export function checkedOperandUse(op: Operation, index: number, action: string): Use {
  if (index === 0 && op._use0 !== null) return op._use0;
  if (index === 1 && op._use1 !== null) return op._use1;
  checkIndex(op, action, index, countOperands(op));
  return op._laterUses[index - INLINE_SLOTS];
}

export function slotCount(op: Operation, list: SlotList): number {
  return list === 'successor' ? op._successors.length : countOperands(op);
}

export function slotAt(op: Operation, list: SlotList, index: number): Use | undefined {
  if (index >= slotCount(op, list)) return undefined;
  return list === 'successor' ? op._successors[index] : operandUse(op, index);
}

/** The list that an operand or a successor belongs in. */
export function listOf(use: Use): SlotList {
  return use._role === Role.Successor ? 'successor' : 'operand';
}

/** Whether `use` is one of its user's operands or successors now, at `index`. */
export function isInSlot(use: Use, index = use.index): boolean {
  return slotAt(use.user, listOf(use), index) === use;
}

/** How many uses are not in fields of the operation: the operands after the first two, and the successors. */
export function countOtherUses(op: Operation): number {
  return op._laterUses.length + op._successors.length;
}

/** One of the uses that `countOtherUses` counts. The operands come first. */
export function otherUse(op: Operation, index: number): Use {
  const operands = op._laterUses;
  return index < operands.length ? operands[index] : op._successors[index - operands.length];
}

/** Puts `use` into its user's list at `index`, unless it is there already. */
export function insertSlot(use: Use, index: number): void {
  const op = use.user;
  const list = listOf(use);
  if (!isInSlot(use, index)) {
    if (list === 'successor') op._successors = withUse(op._successors, index, use);
    else if (index >= INLINE_SLOTS) op._laterUses = withUse(op._laterUses, index - INLINE_SLOTS, use);
    else insertInline(op, index, use);
  }
  renumberFrom(op, list, index);
}

/** Takes `use` out of its user's list at `index`, if it is still there. */
export function removeSlot(use: Use, index: number): void {
  const op = use.user;
  const list = listOf(use);
  if (isInSlot(use, index)) {
    if (list === 'successor') op._successors.splice(index, 1);
    else if (index >= INLINE_SLOTS) op._laterUses.splice(index - INLINE_SLOTS, 1);
    else removeInline(op, index);
  }
  renumberFrom(op, list, index);
}

/** The uses of the values from `start` on. */
function createUses(op: Operation, values: readonly (Value | Block)[], role: Role, start: number): Use[] {
  const uses = new Array<Use>(values.length - start);
  for (let index = start; index < values.length; index++)
    uses[index - start] = createUse(op, index, values[index], role);
  return uses;
}

/** Adds one of the first two operands. The stack can run out only in the first statement, which changes nothing then. */
function insertInline(op: Operation, index: number, use: Use): void {
  if (op._use1 !== null) op._laterUses = withUse(op._laterUses, 0, op._use1);
  op._use1 = index === 0 ? op._use0 : use;
  if (index === 0) op._use0 = use;
}

/** Takes out one of the first two operands. As in `insertInline`, no call follows the first change. */
function removeInline(op: Operation, index: number): void {
  const third = op._laterUses.length > 0 ? op._laterUses.shift()! : null;
  if (index === 0) op._use0 = op._use1;
  op._use1 = third;
}

/** The empty list is shared by all operations, so it is replaced. Any other is changed in place. */
function withUse(list: Use[], index: number, use: Use): Use[] {
  if (list === NO_USES) return listOfOne(use);
  if (index === list.length) list.push(use);
  else list.splice(index, 0, use);
  return list;
}

/** It is made as `createUses` makes its lists. To the engine, a literal would be another kind of array. */
function listOfOne(use: Use): Use[] {
  const list = new Array<Use>(1);
  list[0] = use;
  return list;
}

function renumberFrom(op: Operation, list: SlotList, first: number): void {
  for (let index = first; index < slotCount(op, list); index++) slotAt(op, list, index)!._renumber(index);
}
