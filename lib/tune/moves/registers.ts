/*
 * Moves that keep a value in a register, where llc would rather spell it out at each use. It does not look through a
 * `freeze` in another block, and a `freeze` costs no instruction.
 */
import { dominatorsOf } from '../../ir/analysis/cache.js';
import type { Operation } from '../../ir/operation.js';
import { words } from '../../ir/text/words.js';
import type { Value } from '../../ir/value.js';
import { operationsIn } from '../../ir/walk.js';
import { DataLayout } from '../../llvm/analysis/data-layout.js';
import { builderBefore } from '../../llvm/cfg/edges.js';
import { Call } from '../../llvm/ir/call.js';
import { integerOf } from '../../llvm/ir/constants.js';
import { GlobalVariable } from '../../llvm/ir/globals.js';
import { PADS } from '../../llvm/ir/opcodes.js';
import { typeOf, Types, type PointerType } from '../../llvm/ir/types.js';
import type { Dice } from '../../pipeline/dice.js';
import { canRun, commonPlace, hasRoomBefore, placeOf, realUses } from './places.js';
import { randomEdit } from './random-edit.js';

/** An offset from a register fits in one byte if it is at least the negative of this, and less than this. */
const NEAR = 128n;
/** Instructions that take a value from a register wherever they take a constant. */
const TAKE_ANY_VALUE = new Set(words('load store icmp add sub mul and or xor select phi call invoke'));
/** Instructions that llc folds into each of their users. */
const FOLDED_INTO_USERS = new Set(words('getelementptr sext zext trunc and icmp'));

interface Slot {
  readonly user: Operation;
  readonly index: number;
}

/** Whether an operand may be given in a register. Intrinsics and assembly can insist on a constant, or on an `alloca`. */
function takesRegister({ user, index }: Slot): boolean {
  if (!TAKE_ANY_VALUE.has(user.name) || !canRun(placeOf({ user, index }))) return false;
  const call = Call.of(user);
  return call === undefined || (!call.assembly && !call.isIntrinsic && index < call.argumentCount);
}

/** A place that comes before all of these and is in a block of its own, if the operands are there by then. */
function placeAbove(places: readonly Operation[], operands: readonly Value[], dice: Dice): Operation | undefined {
  const nearest = commonPlace(places);
  const above = dominatorsOf(nearest.block!.region!).immediateDominator(nearest.block!)?.last;
  const choices = above && dice.chance(0.5) ? [above, nearest] : [nearest];
  return choices.find((place) => hasRoomBefore(place, operands));
}

/** All of the items, or a stretch of them. Uses that are near each other can share a register for a short time. */
function someOf<Item>(items: readonly Item[], dice: Dice): readonly Item[] {
  if (dice.chance(0.5)) return items;
  const [start, end] = [dice.below(items.length), dice.below(items.length)].sort((left, right) => left - right);
  return items.slice(start, end + 1);
}

/** Lets the slots take `value` from one `freeze`, and says whether there was a place for it. */
function freezeFor(slots: readonly Slot[], value: Value, dice: Dice): boolean {
  const place = placeAbove(slots.map(placeOf), [value], dice);
  if (place === undefined) return false;
  const frozen = builderBefore(place).freeze(value);
  for (const { user, index } of slots) user.setOperand(index, frozen);
  return true;
}

/** A number, or the address of a variable that is the same in every thread. */
function isShareable(value: Value): boolean {
  const variable = GlobalVariable.of(value.definition);
  if (variable !== undefined) return variable.op.attribute('threadLocal') === undefined;
  return integerOf(value) !== undefined && value.type !== Types.of(value.context).i1;
}

function slotsOf(user: Operation): Slot[] {
  return user.operands.map((_, index) => ({ user, index }));
}

/** It keeps meaning because freezing a number or an address gives that number or address. */
export const share = randomEdit({
  name: 'share',
  description: 'keep a constant or an address in a register for several of its uses',
  suits: (op) => TAKE_ANY_VALUE.has(op.name) && op.operands.some(isShareable),
  edit(op, dice) {
    const value = dice.pick(op.operands.filter(isShareable));
    const instructions = operationsIn(dominatorsOf(op.block!.region!).blocks);
    const slots = instructions.filter((each) => each.operands.includes(value)).flatMap(slotsOf);
    const open = slots.filter((slot) => slot.user.operand(slot.index) === value && takesRegister(slot));
    if (open.length < 2) return false;
    const chosen = someOf(open, dice);
    // The entries of a phi for one block must stay equal.
    const isChosen = (slot: Slot): boolean => chosen.some(({ user }) => user === slot.user);
    return chosen.length > 1 && freezeFor(open.filter(isChosen), value, dice);
  },
});

/** A `catchpad` must show llc the `alloca` that its exception is to be copied to. */
function gainsFromPin(slot: Slot): boolean {
  const { user } = slot;
  return Call.of(user) ? takesRegister(slot) : user.name !== 'freeze' && !PADS.has(user.name);
}

/** It keeps meaning because a `freeze` changes only poison, for which any value may stand. */
export const pin = randomEdit({
  name: 'pin',
  description: 'compute an address, a cast or a comparison once, where llc would repeat it at each use',
  suits: (op) => FOLDED_INTO_USERS.has(op.name) && typeOf(op.result).kind !== 'vector',
  edit(op) {
    const distant = realUses(op.result).filter((use) => placeOf(use).block !== op.block);
    const slots = distant.filter(gainsFromPin);
    if (slots.length === 0 || !hasRoomBefore(op.next!, [])) return false;
    const frozen = builderBefore(op.next!).freeze(op.result);
    for (const { user, index } of slots) user.setOperand(index, frozen);
    return true;
  },
});

/** The constant number of bytes that a `getelementptr` adds to a plain pointer, if it is too far to fit in one byte. */
function farOffsetOf(op: Operation): bigint | undefined {
  if (op.name !== 'getelementptr' || op.result.type !== Types.of(op.context).ptr) return undefined;
  const offset = DataLayout.of(op).offsetOf(op);
  const isFar = offset?.scaled.length === 0 && (offset.bytes >= NEAR || offset.bytes < -NEAR);
  return isFar ? offset.bytes : undefined;
}

/**
 * It keeps meaning because a `getelementptr` without flags may leave its object and come back, and the two offsets add up
 * to the old one.
 */
export const rebase = randomEdit({
  name: 'rebase',
  description: 'reach far fields of a struct from a pointer into their middle, so that their offsets are short',
  suits: (op) => farOffsetOf(op) !== undefined && op.operand(0).kind !== 'constant',
  edit(op, dice) {
    const base = op.operand(0);
    const middle = farOffsetOf(op)! + BigInt(dice.below(3) - 1) * (NEAR - 1n);
    const isNear = (offset: bigint | undefined): boolean =>
      offset !== undefined && offset - middle >= -NEAR && offset - middle < NEAR;
    const instructions = operationsIn(dominatorsOf(op.block!.region!).blocks);
    const fields = instructions.filter((each) => isNear(farOffsetOf(each)) && each.operand(0) === base);
    const chosen = someOf(fields, dice);
    const place = placeAbove(chosen, [base], dice);
    if (place === undefined || chosen.flatMap((field) => realUses(field.result)).length < 2) return false;
    const anchor = builderBefore(place).freeze(addBytes(base, middle, place));
    for (const field of chosen) field.replaceWith(addBytes(anchor, farOffsetOf(field)! - middle, field));
    return true;
  },
});

function addBytes(pointer: Value, bytes: bigint, place: Operation): Value {
  const builder = builderBefore(place);
  const width = DataLayout.of(place).indexWidth((typeOf(pointer) as PointerType).addressSpace)!;
  return builder.gep(builder.types.i8, pointer, [builder.constants.integer(builder.types.integer(width), bytes)]);
}
