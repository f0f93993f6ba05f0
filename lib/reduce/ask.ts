import { Tracker } from '../core/tracker/tracker.js';
import type { Program } from '../pipeline/program.js';

/** Asks a user's predicate about the present state, and takes back whatever it edits, on raw objects too. */
export async function ask<Root, Unit>(
  program: Program<Root, Unit>,
  predicate: (root: Root) => boolean | PromiseLike<boolean>,
): Promise<boolean> {
  const body = (): boolean | PromiseLike<boolean> => editRoot(program, () => predicate(program.root));
  return Boolean(await Tracker.of(program.context).transactAsync(body, { keepIf: () => false }));
}

/** Runs a user's code as a pass on the root is run, so that its writes to raw objects become changes. */
export function editRoot<Root, Unit, Result>(program: Program<Root, Unit>, body: () => Result): Result {
  return program.edit ? program.edit(program.root, body) : body();
}
