import type { Operation } from '../ir/operation.js';
import { editor, type Edit } from './edits.js';
import type { Editable } from './history-model.js';
import { snapshotIr } from './snapshot.js';

/** A module or function of any dialect, for `checkHistory`. With `print`, a failure shows a diff. */
export function editableIr(root: Operation, print?: (op: Operation) => string): Editable<Edit> {
  return { context: root.context, edit: editor(root), snapshot: () => snapshotIr(root, print) };
}
