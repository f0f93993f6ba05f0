import { eraseOperations } from '../../ir/erase.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import { comdatOf, globalsUsedBy, isDeclaration, isDiscardable, membersOf } from '../ir/globals.js';
import { groupBy } from '../../ir/group-by.js';

/** Erases functions and globals that nothing live refers to, and that their linkage lets go. */
export const globaldce: IrPass = {
  name: 'globaldce',
  description: 'erase functions and globals that nothing needs',
  scope: 'root',
  run: (module) => eraseUnneeded(module, (global) => isDiscardable(global) || isDeclaration(global)),
};

/** Erases those of the globals that `mayGo` which none of the others needs. */
export function eraseUnneeded(module: Operation, mayGo: (global: Operation) => boolean): void {
  const members = membersOf(module);
  const comdats: ReadonlyMap<string | undefined, Operation[]> = groupBy(members, comdatOf);
  const live = new Set(members.filter((op) => !mayGo(op)));
  for (const op of live) {
    for (const used of globalsUsedBy(op)) live.add(used);
    // The linker keeps or drops a comdat whole.
    for (const mate of comdats.get(comdatOf(op)) ?? []) live.add(mate);
  }
  eraseOperations(members.filter((op) => !live.has(op)));
}
