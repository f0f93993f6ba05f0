/*
 * Putting an entry back in the middle of a container moves all later ones. A revert that did so for each entry would take
 * quadratic time, so it notes the work here, and the work is done once: at the end, or when a listener needs to see it.
 */
import type { Context } from '../core/stream/context.js';
import { isStackOverflow } from '../core/stream/held-error.js';

/** Work that is owed to one raw object. */
export interface Chore {
  /** Does what is owed, if anything. It goes on from wherever an earlier call was cut short. */
  run(): void;
}

/** It is empty except during a revert, an undo, a redo or a rehearsal. */
const backlog = new Map<object, Chore[]>();

const NO_CHORES: readonly Chore[] = [];

/** Has the chore run when the tracker has made its last change, if nobody reads `raw` before that. */
export function putOff(context: Context, raw: object, chore: Chore): void {
  const chores = choresOf(raw);
  if (chores.includes(chore)) return;
  let hasFailed = false;
  context.defer(() => {
    try {
      catchUp(raw);
    } catch (error) {
      if (isStackOverflow(error)) throw error;
      if (!hasFailed) {
        hasFailed = true;
        throw error;
      }
      // What fails twice, with room on the stack, will not get better. The revert goes on, and reports the error.
      backlog.delete(raw);
      context.hold(error);
    }
  });
  backlog.set(raw, [...chores, chore]);
}

/** What is owed to `raw`. */
export function choresOf(raw: object): readonly Chore[] {
  return backlog.size === 0 ? NO_CHORES : (backlog.get(raw) ?? NO_CHORES);
}

/** Call it before reading the order of an object's entries, or any item of an array. */
export function catchUp(raw: object): void {
  if (backlog.size === 0) return;
  for (const chore of choresOf(raw)) chore.run();
  backlog.delete(raw);
}
