/* Making recorded changes again, and looking at the state before them. Both rest on a rehearsal. */
import type { Change } from '../stream/change.js';
import type { Context } from '../stream/context.js';
import { EditError } from '../stream/edit-error.js';

/**
 * Runs `read` in the state before `changes`, and then comes back to the present. `read` can step forward by one change
 * at a time. Nothing that the changes touch may have changed since, and this is not checked.
 */
export function lookBack<T>(context: Context, changes: readonly Change[], read: (stepForward: () => void) => T): T {
  const { writer } = context;
  return context.rehearse((rehearsal) => {
    for (let index = changes.length - 1; index >= 0; index--) rehearsal.make(changes[index].inverse('revert'));
    writer.runDeferred();
    return read(() => {
      writer.finish();
      if (rehearsal.size === 0) throw new RangeError('cannot step forward: this is the present');
      rehearsal.takeBackOne();
      writer.runDeferred();
    });
  });
}

/**
 * Makes the changes again as new edits, in a state that may have moved on. Whether one fits depends on those before it,
 * so they are first rehearsed: a conflict then changes nothing and emits nothing.
 */
export function playAgain(context: Context, changes: readonly Change[]): void {
  if (changes.some((change) => change.context !== context)) {
    throw new EditError('foreign-context', 'cannot apply the changes: they were made in another context');
  }
  context.rehearse((rehearsal) => {
    const edits = changes.map((change, index) => {
      const edit = change.again() ?? refuseConflict(changes, index);
      rehearsal.make(edit);
      return edit;
    });
    const unsettled = edits.findIndex((edit) => edit.settles?.() === false);
    if (unsettled >= 0) refuseConflict(changes, unsettled);
  });
  for (const change of changes) context.commit(change.again()!);
  context.writer.runDeferred();
}

function refuseConflict(changes: readonly Change[], index: number): never {
  const { kind, target } = changes[index];
  throw new EditError(
    'conflict',
    `cannot apply the changes: number ${index + 1} of ${changes.length} (${kind} ${target}) touches something that has changed since`,
    changes[index],
  );
}
