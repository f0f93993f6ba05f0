import type { Change } from '../../core/stream/change.js';
import { applyIfFits } from '../../core/tracker/apply-if-fits.js';
import { TrackerError } from '../../core/tracker/errors.js';
import { Step } from '../../core/tracker/step.js';
import { Tracker } from '../../core/tracker/tracker.js';
import { contextOf } from '../../objects/contexts.js';
import { forEachReachable } from '../../objects/dump.js';
import { untrack, writtenBy } from '../../objects/raw.js';
import { problemsOf } from '../../pipeline/questions.js';
import { isIrChange } from '../changes/events.js';
import { toProgram } from '../language/ir-program.js';
import { Operation } from '../operation.js';
import { ownerOf, type IrNode } from '../touched.js';

/**
 * Takes back one earlier step and leaves the later ones, as a new step. `root` is the module, or the tracked or captured tree. If
 * a later step depends on that one, it changes nothing, and throws a `TrackerError` that names the later step. It cannot tell
 * what a step only read.
 */
export function undoOnly(root: object, step: Step): void {
  const context = root instanceof Operation ? root.context : contextOf(root);
  if (context === undefined || !(step instanceof Step))
    throw new TypeError("undoOnly() takes a module or a tracked root, and one of its tracker's steps");
  const tracker = Tracker.of(context);
  const [own, ...later] = tracker.stepsSince(step);
  const laterChanges = later.flatMap(({ changes }) => changes);
  // How sound each later step left things is the measure for when it is made again.
  const expected = tracker.lookBack(laterChanges, (stepForward) =>
    later.map(({ changes }) => {
      changes.forEach(stepForward);
      return faultsAfter(changes, root);
    }),
  );
  const undo = (): void => {
    tracker.apply([...own.changes, ...laterChanges].map((change) => change.inverse('edit')).reverse());
    for (const [index, { step: dependant, changes }] of later.entries()) {
      if (applyIfFits(tracker, changes, () => faultsAfter(changes, root) <= expected[index])) continue;
      throw new TrackerError(
        'depended-on',
        `cannot undo only ${nameOf(step)}: ${nameOf(dependant)} depends on it`,
        dependant,
      );
    }
  };
  tracker.transact(undo, { label: `undo ${nameOf(step)}` });
}

function nameOf({ id, label }: Step): string {
  return label === undefined ? `step ${id}` : `step ${id} (${label})`;
}

/** How many of the changes, which are in place, are to something outside the root, and how many problems they leave. */
function faultsAfter(changes: readonly Change[], root: object): number {
  if (root instanceof Operation) {
    const isOutside = (change: Change): boolean =>
      isIrChange(change) && change.target !== 'uses' && !root.contains(ownerOf(change.node as IrNode));
    const program = toProgram(root, 'undoOnly()');
    return changes.filter(isOutside).length + problemsOf(program, root, changes).length;
  }
  const inside = new Set<unknown>([undefined]);
  forEachReachable(untrack(root), (_, value) => inside.add(untrack(value)));
  return changes.filter((change) => !inside.has(writtenBy(change))).length;
}
