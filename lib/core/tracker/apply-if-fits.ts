import type { Change } from '../stream/change.js';
import { EditError } from '../stream/edit-error.js';
import type { Tracker } from './tracker.js';

/**
 * Makes changes again in a state that lacks some of what came before them, and says whether they stand. They do not, and
 * nothing changes, if they touch what is missing, or if `holds` then finds fault.
 */
export function applyIfFits(tracker: Tracker, changes: readonly Change[], holds: () => boolean): boolean {
  const apply = (): boolean => {
    tracker.apply(changes);
    return holds();
  };
  try {
    return tracker.transact(apply, { keepIf: (stands) => stands });
  } catch (error) {
    if (error instanceof EditError && error.code === 'conflict') return false;
    throw error;
  }
}
