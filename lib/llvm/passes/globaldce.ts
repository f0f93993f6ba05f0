import { eraseOperations } from '../../ir/erase.js';
import type { Operation } from '../../ir/operation.js';
import type { IrPass } from '../../transforms/ir-program.js';
import { comdatOf, globalsUsedBy, isDeclaration, isDiscardable, membersOf } from '../ir/globals.js';

/** Erases functions and globals that nothing live refers to, and that their linkage lets go. */
export const globaldce: IrPass = {
  name: 'globaldce',
  description: 'erase functions and globals that nothing needs',
  scope: 'root',

  run(module) {
    const members = membersOf(module);
    const comdats = new Map<unknown, Operation[]>();
    for (const op of members) {
      const comdat = comdatOf(op);
      if (comdat !== undefined) (comdats.get(comdat) ?? comdats.set(comdat, []).get(comdat)!).push(op);
    }
    const live = new Set(members.filter((op) => !isDiscardable(op) && !isDeclaration(op)));
    // The linker keeps or drops a comdat whole.
    for (const op of live)
      for (const other of [...globalsUsedBy(op), ...(comdats.get(comdatOf(op)) ?? [])]) live.add(other);
    eraseOperations(members.filter((op) => !live.has(op)));
  },
};
