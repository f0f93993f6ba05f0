import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import { rewriteAfter } from '../../ir/passes/rewriter.js';
import { isCastForMarkers, isLifetimeMarker } from '../analysis/effects.js';
import { simplify } from '../simplify/simplify.js';

/** Stack space that is only marked as living and dying is not needed. */
function dropUnusedLifetimes(op: Operation): void {
  const slot = isCastForMarkers(op) ? op.operand(0).definition : op;
  if (slot?.name !== 'alloca') return;
  const users = slot.result.users.flatMap((user) => (user.name === 'bitcast' ? user.result.users : user));
  if (users.every(isLifetimeMarker)) for (const marker of users) marker.erase();
}

/** Replaces instructions by constants, or by values that exist already. */
export const instsimplify: IrPass = {
  name: 'instsimplify',
  description: 'replace instructions by constants, or by values that exist already',
  isTrusted: true,
  isRepeatable: true,
  run: (unit, { recent }) => rewriteAfter(unit, recent, [simplify, dropUnusedLifetimes]),
};
