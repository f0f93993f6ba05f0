import { loopsOf, type Loop } from '../../analysis/loops.js';
import { InsertionPoint } from '../../ir/insertion-point.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import type { IrPass } from '../../transforms/ir-program.js';
import { builderBefore } from '../cfg/edges.js';
import { typeOf } from '../ir/types.js';
import { expand, mayTrap } from '../scev/expander.js';
import type { Expression } from '../scev/expression.js';
import { ScalarEvolution } from '../scev/scalar-evolution.js';
import { isWellDefined } from '../simplify/simplify.js';

/** Replaces values that are used after a loop by their closed forms, where one takes at most `budget` instructions. */
export const indvars: IrPass = {
  name: 'indvars',
  description: 'replace values used after a loop by closed forms of at most so many instructions',
  options: { budget: 24 },

  run(unit, { options, speculate }) {
    const evolution = new ScalarEvolution(unit);
    for (const loop of loopsOf(unit.regions[0]).loops) {
      const { preheader } = loop;
      const count = preheader && evolution.backEdgeCount(loop);
      if (preheader === undefined || count === undefined) continue;
      for (const [value, last] of lastValues(evolution, loop)) {
        speculate('indvars-expansion', () => {
          const end = preheader.last!;
          const expansion = expand(evolution, frozen(evolution, last, count, end), InsertionPoint.before(end));
          if (expansion === undefined) return false;
          value.replaceUsesWithIf(expansion.value, ({ user }) => !loop.contains(user.block));
          expansion.accept();
          return expansion.inserted.length <= Number(options.budget);
        });
      }
    }
  },
};

function lastValues(evolution: ScalarEvolution, loop: Loop): [Value, Expression][] {
  return loop.blocks
    .flatMap((block) => block.operations.flatMap((op) => op.results))
    .filter((value) => evolution.widthOf(typeOf(value)) && value.users.some((user) => !loop.contains(user.block)))
    .map((value): [Value, Expression] => [value, evolution.seenFrom(value, loop.preheader!)])
    .filter(([, last]) => evolution.isInvariant(last, loop.header) && !mayTrap(last));
}

/** A loop that never repeats does not use its step, which may then be poison; the closed form always does. */
function frozen(evolution: ScalarEvolution, last: Expression, count: Expression, anchor: Operation): Expression {
  if (count.constant !== undefined) return last;
  const builder = builderBefore(anchor);
  const copies = new Map<Expression, Expression>();
  const freeze = (part: Expression): Expression => {
    const { value } = part;
    if (value === undefined) return evolution.rebuild(part, freeze);
    if (isWellDefined(value) || part.type.kind === 'pointer' || count.some((each) => each === part)) return part;
    return copies.get(part) ?? copies.set(part, evolution.unknown(builder.freeze(value))).get(part)!;
  };
  return freeze(last);
}
