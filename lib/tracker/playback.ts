import type { Change, Origin } from '../stream/change.js';
import type { Context } from '../stream/context.js';
import { EditError } from '../stream/edit-error.js';

/** Takes back `changes[start..end)`, last first. */
export function playBackward(
  context: Context,
  changes: readonly Change[],
  origin: Origin,
  start = 0,
  end = changes.length,
): void {
  for (let index = end - 1; index >= start; index--) context.commit(changes[index].inverse(origin));
}

/** Makes `changes[start..end)` again, from the very state that they were first made in. */
export function playForward(context: Context, changes: readonly Change[], start: number, end: number): void {
  for (let index = start; index < end; index++) context.commit(changes[index].inverse('undo').inverse('redo'));
}

/**
 * Makes the changes again as new edits, in a state that may have moved on. Whether one fits depends on those before it,
 * so they are first rehearsed unobserved: a conflict then changes nothing and emits nothing.
 */
export function playAgain(context: Context, changes: readonly Change[]): void {
  if (changes.some((change) => change.context !== context))
    throw new EditError('foreign-context', 'cannot apply the changes: they were made in another context');
  context.silently(() => {
    const rehearsed: Change[] = [];
    try {
      for (const change of changes) {
        const edit = change.again() ?? conflict(changes, rehearsed.length);
        context.commit(edit);
        rehearsed.push(edit);
      }
      const unsettled = rehearsed.findIndex((edit) => edit.settles?.() === false);
      if (unsettled >= 0) conflict(changes, unsettled);
    } finally {
      playBackward(context, rehearsed, 'revert');
    }
  });
  for (const change of changes) context.commit(change.again()!);
}

function conflict(changes: readonly Change[], index: number): never {
  const { kind, target } = changes[index];
  throw new EditError(
    'conflict',
    `cannot apply the changes: number ${index + 1} of ${changes.length} (${kind} ${target}) touches something that has changed since`,
    changes[index],
  );
}
