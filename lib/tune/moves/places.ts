/* Where a value is needed, and where its instruction could stand. */
import { dominatorsOf } from '../../ir/analysis/cache.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Use } from '../../ir/use.js';
import type { Value } from '../../ir/value.js';
import { isSpeculatable, mayOverlap, mayWriteMemory } from '../../llvm/analysis/effects.js';
import { Call } from '../../llvm/ir/call.js';
import { poisonFor } from '../../llvm/ir/constants.js';
import { MemoryAccess } from '../../llvm/ir/instructions.js';
import { PADS } from '../../llvm/ir/opcodes.js';
import { promises } from '../../llvm/promises/promises.js';

/** How many instructions are looked at for a store that could spoil a load. */
const MAX_SCANNED = 400;

/** The uses of a value by instructions that can run. */
export function realUses(value: Value): Use[] {
  return value.uses.filter((use) => use.role === 'operand' && canRun(use.user) && canRun(placeOf(use)));
}

export function canRun({ block }: Operation): boolean {
  return block !== null && block.parent?.name === 'function' && dominatorsOf(block.region!).isReachable(block);
}

/** The instruction that a use needs its value by. A phi needs it at the end of the block that it comes from. */
export function placeOf({ user, index }: Pick<Use, 'user' | 'index'>): Operation {
  return user.name === 'phi' ? user.successor(index).last! : user;
}

/** The last instruction that runs before all of these, or is one of them. They must all be able to run. */
export function commonPlace(places: readonly Operation[]): Operation {
  const tree = dominatorsOf(places[0].block!.region!);
  let block = places[0].block!;
  for (const place of places) while (!tree.dominates(block, place.block!)) block = tree.immediateDominator(block)!;
  const inside = places.filter((place) => place.block === block);
  return inside.reduce((first, place) => (place.isBefore(first) ? place : first), block.last!);
}

/** Whether an instruction that uses these values may be put just before `place`. */
export function hasRoomBefore(place: Operation, operands: readonly Value[]): boolean {
  if (place.name === 'phi' || PADS.has(place.name) || followsFinalCall(place) || !canRun(place)) return false;
  const tree = dominatorsOf(place.block!.region!);
  return operands.every((operand) => tree.isAvailableAt(operand, place));
}

/** Nothing may come between these calls and their `ret`. */
export function isFinalCall(op: Operation): boolean {
  return op.attribute('tail') === 'musttail' || Call.of(op)?.calleeName?.includes('.deoptimize') === true;
}

function followsFinalCall(place: Operation): boolean {
  let previous = place.previous;
  while (previous !== null && (previous.traits.debug || previous.name === 'bitcast')) previous = previous.previous;
  return previous !== null && isFinalCall(previous);
}

/** Whether an instruction is of a kind that can be run later, or again. Each run of a `freeze` may give another value. */
export function isRepeatable(op: Operation): boolean {
  const isPlain = op.name === 'load' ? MemoryAccess.of(op)!.isSimple : op.name !== 'freeze' && isSpeculatable(op);
  return isPlain && promises.allowMove(op);
}

/** Whether a repeatable instruction gives the same value just before `place`, which it dominates. */
export function givesSameValueAt(op: Operation, place: Operation): boolean {
  const load = MemoryAccess.of(op);
  if (load === undefined) return true;
  const seen = new Set<Block>();
  // Each entry is the last instruction of a stretch that is scanned backwards, up to the load or the start of a block.
  const pending: { block: Block; last: Operation | null }[] = [{ block: place.block!, last: place.previous }];
  let budget = MAX_SCANNED;
  for (const { block, last } of pending) {
    let each = last;
    for (; each !== null && each !== op; each = each.previous) {
      if (!each.traits.debug) budget--;
      if (budget < 0 || maySpoil(each, load)) return false;
    }
    if (each === op) continue;
    for (const predecessor of block.predecessors) {
      if (!seen.has(predecessor)) pending.push({ block: predecessor, last: predecessor.last });
      seen.add(predecessor);
    }
  }
  return true;
}

/** The load's pointer is not computed anew between it and a place that it dominates, so `mayOverlap` holds in loops too. */
function maySpoil(op: Operation, load: MemoryAccess): boolean {
  const access = MemoryAccess.of(op);
  return access?.isSimple ? access.isStore && mayOverlap(access, load) : mayWriteMemory(op);
}

/** Moves an instruction, and keeps its promises and the debug records that name it true. */
export function relocate(op: Operation, place: Operation): void {
  promises.forMove(op, place);
  op.moveBefore(place);
  if (op.resultCount === 0) return;
  const tree = dominatorsOf(op.block!.region!);
  hideFromDebugger(op.result, ({ user }) => !tree.isAvailableAt(op.result, user));
}

/** Says in debug records that a variable's value is no longer known. */
export function hideFromDebugger(value: Value, isAffected: (use: Use) => boolean = () => true): void {
  const goes = (use: Use): boolean => use.role === 'debug' && isAffected(use);
  if (value.uses.some(goes)) value.replaceUsesWithIf(poisonFor(value), goes);
}
