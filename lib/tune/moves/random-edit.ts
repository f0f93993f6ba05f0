/* What the small moves share: each makes one kind of edit at a few random places of a function. */
import { dominatorsOf } from '../../ir/analysis/cache.js';
import type { Operation } from '../../ir/operation.js';
import { operationsIn } from '../../ir/walk.js';
import { Call } from '../../llvm/ir/call.js';
import { isUnsplitCoroutine } from '../../llvm/ir/function-attributes.js';
import { LlvmFunction } from '../../llvm/ir/globals.js';
import { Dice } from '../../pipeline/dice.js';
import type { UnitPass } from '../../pipeline/pass.js';

/** A pass whose result may be better or worse than its input, for a search to judge. */
export type Move = UnitPass<Operation, Operation>;

interface RandomEdit {
  readonly name: string;
  readonly description: string;
  /** Whether the edit could be made here. It is only asked of instructions that can run. */
  suits(op: Operation): boolean;
  /** Makes the edit, or returns false if it finds no way to. */
  edit(op: Operation, dice: Dice): boolean | void;
}

/** Many edits find a gain sooner than one, but too many hide it behind their losses. */
const INSTRUCTIONS_PER_EDIT = 40;
/** An edit that is declined this often has run out of places. */
const TRIES_PER_EDIT = 8;

export function randomEdit({ name, description, suits, edit }: RandomEdit): Move {
  return {
    name,
    description,
    run(fn, { random }) {
      if (!isOrdinary(fn)) return;
      const dice = new Dice(random);
      const instructions = operationsIn(dominatorsOf(fn.regions[0]).blocks).filter((op) => !op.traits.debug);
      // A second return finds in each stack slot what was last put there, so how long a value lives must not change.
      if (instructions.some(returnsTwice)) return;
      const places = instructions.filter(suits);
      let wanted = dice.amount(1 + instructions.length / INSTRUCTIONS_PER_EDIT);
      for (let tries = wanted * TRIES_PER_EDIT; tries > 0 && wanted > 0 && places.length > 0; tries--) {
        const [op] = places.splice(dice.below(places.length), 1);
        if (!op.erased && suits(op) && edit(op, dice) !== false) wanted--;
      }
    },
  };
}

/** Whether it is a call of `setjmp` or its like. */
export function returnsTwice(op: Operation): boolean {
  const call = Call.of(op);
  return call !== undefined && (call.hasAttribute('returns_twice') || call.calleeName === 'llvm.eh.sjlj.setjmp');
}

/** The moves leave alone a function with no frame, a coroutine, and one whose pointers a collector must see. */
export function isOrdinary(fn: Operation): boolean {
  const hasNoFrame = LlvmFunction.of(fn)!.hasAttribute('naked');
  return !hasNoFrame && !isUnsplitCoroutine(fn) && fn.attribute('gc') === undefined;
}
