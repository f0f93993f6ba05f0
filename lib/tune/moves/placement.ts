/* Moves that change where instructions and blocks stand. Those choices steer llc's registers, spills and jumps. */
import { dominatorsOf } from '../../ir/analysis/cache.js';
import type { Operation } from '../../ir/operation.js';
import { alwaysContinues, isSpeculatable, mayOverlap, mayWriteMemory } from '../../llvm/analysis/effects.js';
import { nonDebugUses } from '../../llvm/debug-info.js';
import { MemoryAccess } from '../../llvm/ir/instructions.js';
import { PADS } from '../../llvm/ir/opcodes.js';
import { promises } from '../../llvm/promises/promises.js';
import {
  canRun,
  commonPlace,
  givesSameValueAt,
  hasRoomBefore,
  isFinalCall,
  isRepeatable,
  placeOf,
  realUses,
  relocate,
} from './places.js';
import { randomEdit } from './random-edit.js';

/** How many instructions one may be moved past. */
const MAX_DISTANCE = 64;

function isMovable(op: Operation): boolean {
  return (isSpeculatable(op) || MemoryAccess.of(op)?.isSimple === true) && promises.allowMove(op);
}

/** Whether a movable instruction can change places with its neighbour. */
function commutesWith(op: Operation, other: Operation): boolean {
  const isFixed = other.name === 'phi' || other.traits.terminator || PADS.has(other.name) || isFinalCall(other);
  if (isFixed || uses(op, other) || uses(other, op)) return false;
  const access = MemoryAccess.of(op);
  if (access === undefined || isSpeculatable(other)) return true;
  const otherAccess = MemoryAccess.of(other);
  if (otherAccess?.isSimple) return !(access.isStore || otherAccess.isStore) || !mayOverlap(access, otherAccess);
  return !access.isStore && alwaysContinues(other) && !mayWriteMemory(other);
}

function uses(user: Operation, op: Operation): boolean {
  return user.operands.some((operand) => operand.definition === op);
}

/** The instructions that `op` can be moved past in one direction, nearest first. */
function passable(op: Operation, direction: 'previous' | 'next'): Operation[] {
  const passed: Operation[] = [];
  for (let other = op[direction]; other !== null && passed.length < MAX_DISTANCE; other = other[direction]) {
    if (other.traits.debug) continue;
    if (!commutesWith(op, other)) break;
    passed.push(other);
  }
  return passed;
}

/**
 * It keeps meaning because an instruction passes only those that it shares no value with, and an access only those that
 * cannot see it, change what it reads, or stop it from running.
 */
export const reorder = randomEdit({
  name: 'reorder',
  description: 'move an instruction up or down in its block',
  suits: isMovable,
  edit(op, dice) {
    const goesUp = dice.chance(0.5);
    const passed = passable(op, goesUp ? 'previous' : 'next');
    const last = dice.chance(0.5) ? passed.at(-1) : dice.pickAny(passed);
    if (last === undefined) return false;
    relocate(op, goesUp ? last : last.next!);
    return true;
  },
});

/** It keeps meaning because the phis of a block all take their values at once. */
export const reorderPhis = randomEdit({
  name: 'reorder-phis',
  description: 'put a phi first in its block',
  suits: (op) => op.name === 'phi' && op.previous !== null,
  edit: (op) => op.moveBefore(op.block!.first!),
});

/** It keeps meaning because control follows branches, and the entry block stays first. */
export const reorderBlocks = randomEdit({
  name: 'reorder-blocks',
  description: 'move a block to another place in its function',
  suits: (op) => op.next === null && op.block!.previous !== null,
  edit({ block }, dice) {
    const anchor = dice.pick(dice.chance(0.5) ? block!.predecessors : block!.region!.blocks);
    if (anchor === block || anchor.next === block) return false;
    block!.moveAfter(anchor);
    return true;
  },
});

/** It keeps meaning because the instruction has no effect and cannot trap, so at worst it gives a poison that nothing uses. */
export const hoist = randomEdit({
  name: 'hoist',
  description: 'compute a value in an earlier block',
  suits: (op) => isSpeculatable(op) && promises.allowMove(op) && op.block!.previous !== null,
  edit(op, dice) {
    const tree = dominatorsOf(op.block!.region!);
    const places: Operation[] = [];
    for (let block = tree.immediateDominator(op.block!); block !== null; block = tree.immediateDominator(block)) {
      if (!hasRoomBefore(block.last!, op.operands)) break;
      places.push(block.last!);
    }
    if (places.length === 0) return false;
    relocate(op, dice.chance(0.5) ? places[0] : dice.pick(places));
    return true;
  },
});

/** It keeps meaning because the instruction has no effect, and its operands and the memory that it reads are the same there. */
export const sink = randomEdit({
  name: 'sink',
  description: 'compute a value in a later block, just before it is needed',
  suits: isRepeatable,
  edit(op) {
    const places = nonDebugUses(op.result).map(placeOf);
    if (places.length === 0 || !places.every(canRun)) return false;
    const place = commonPlace(places);
    if (place.block === op.block || !hasRoomBefore(place, op.operands) || !givesSameValueAt(op, place)) return false;
    relocate(op, place);
    return true;
  },
});

/** It keeps meaning for the reason that `sink` does. A value that is computed again needs no register in between. */
export const copy = randomEdit({
  name: 'copy',
  description: 'compute a value again, next to some of its uses',
  suits: (op) => isRepeatable(op) && realUses(op.result).length > 1,
  edit(op, dice) {
    const distant = realUses(op.result).filter((use) => placeOf(use).block !== op.block);
    const blocks = [...new Set(distant.map((use) => placeOf(use).block!))];
    const chosen = dice.chance(0.5) ? blocks : [dice.pickAny(blocks)];
    let hasCopied = false;
    for (const block of chosen) {
      const served = distant.filter((use) => placeOf(use).block === block);
      if (served.length === 0) continue;
      const place = commonPlace(served.map(placeOf));
      if (!hasRoomBefore(place, [op.result]) || !givesSameValueAt(op, place)) continue;
      const twin = op.clone();
      twin.insertBefore(op);
      relocate(twin, place);
      for (const { user, index } of served) user.setOperand(index, twin.result);
      hasCopied = true;
    }
    if (!op.isUsed) op.erase();
    return hasCopied;
  },
});
