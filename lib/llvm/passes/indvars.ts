import { loopsOf, type Loop } from '../../ir/analysis/loops.js';
import { InsertionPoint } from '../../ir/insertion-point.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import { words } from '../../ir/text/words.js';
import type { Value } from '../../ir/value.js';
import { isWellDefined } from '../analysis/definedness.js';
import { builderBefore } from '../cfg/edges.js';
import { ConditionalBranch } from '../ir/instructions.js';
import { typeOf } from '../ir/types.js';
import { expandReusing, mayTrap } from '../scev/expander.js';
import type { Expression } from '../scev/expression.js';
import { inductionOf } from '../scev/induction.js';
import { ReusableValues } from '../scev/reuse.js';
import { ScalarEvolution } from '../scev/scalar-evolution.js';

/** The most values that are followed back from a loop's test in search of those that need no `freeze`. */
const MAX_FOLLOWED = 64;

/** Instructions that are poison whenever one of their operands is. */
const PASSES_POISON_ON = new Set(
  words('add sub mul udiv urem shl lshr and or xor trunc zext sext ptrtoint getelementptr icmp'),
);

/** Replaces values that are used after a loop by their closed forms, where one takes at most `budget` instructions. */
export const indvars: IrPass = {
  name: 'indvars',
  description: 'replace values used after a loop by closed forms of at most so many instructions',
  options: { budget: 24 },

  run(unit, { options, speculate }) {
    const evolution = new ScalarEvolution(unit);
    // All is worked out before the first edit, since each edit makes the analysis start afresh.
    const replacements = findReplacements(evolution);
    if (replacements.length === 0) return;
    const reusable = new ReusableValues(evolution);
    for (const { value, loop, last, harmless } of replacements) {
      // A loop further out may have served all its users by now.
      if (!isUsedAfter(value, loop)) continue;
      speculate('indvars-expansion', () => {
        const end = loop.preheader!.last!;
        const expansion = expandReusing(reusable, frozen(evolution, last, harmless, end), InsertionPoint.before(end));
        if (expansion === undefined) return false;
        value.replaceUsesWithIf(expansion.value, ({ user }) => !loop.contains(user.block));
        expansion.accept();
        return expansion.inserted.length <= Number(options.budget);
      });
    }
  },
};

/** A value of a loop, and the closed form that it has once the loop has ended. */
interface Replacement {
  readonly value: Value;
  readonly loop: Loop;
  readonly last: Expression;
  /** The inputs of `last` that need no `freeze`. */
  readonly harmless: ReadonlySet<Value>;
}

const isUsedAfter = (value: Value, loop: Loop): boolean => value.users.some((user) => !loop.contains(user.block));

/** For outer and earlier loops first, so that the others can reuse what is computed for those. */
function findReplacements(evolution: ScalarEvolution): Replacement[] {
  const { loops } = loopsOf(evolution.op.regions[0]);
  const escaping = escapingValues(loops);
  return loops.toReversed().flatMap((loop) => {
    const { preheader, header } = loop;
    if (preheader === undefined || evolution.backEdgeCount(loop) === undefined) return [];
    return escaping.get(loop)!.flatMap((value) => {
      if (evolution.widthOf(typeOf(value)) === undefined) return [];
      const last = evolution.seenFrom(value, preheader);
      if (!evolution.isInvariant(last, header) || mayTrap(last)) return [];
      return { value, loop, last, harmless: harmlessInputs(evolution, loop, value) };
    });
  });
}

/** The values of each loop, with those of its inner loops, that are used outside it. */
function escapingValues(loops: readonly Loop[]): Map<Loop, Value[]> {
  const escaping = new Map(loops.map((loop) => [loop, [] as Value[]]));
  for (const home of loops) {
    for (const value of home.ownBlocks.flatMap((block) => block.operations.flatMap((op) => op.results))) {
      let loop: Loop | null = home;
      for (const { block } of value.users)
        for (; loop !== null && !loop.contains(block); loop = loop.parent) escaping.get(loop)!.push(value);
    }
  }
  return escaping;
}

/**
 * Values whose poison a closed form of `value` may pass on. If the loop's first test is poison, the program is undefined
 * already. With a constant count no stride goes unused, so the inputs of `value` itself are harmless too.
 */
function harmlessInputs(evolution: ScalarEvolution, loop: Loop, value: Value): Set<Value> {
  const inputs = new Set([ConditionalBranch.of(loop.exitingBlocks[0].last)!.condition]);
  if (evolution.backEdgeCount(loop)!.kind === 'constant') inputs.add(value);
  for (const input of inputs) {
    if (inputs.size > MAX_FOLLOWED) break;
    const op = input.definition;
    if (op === null) continue;
    if (PASSES_POISON_ON.has(op.name)) for (const operand of op.operands) inputs.add(operand);
    // A recurrence that starts as poison stays so.
    const induction = inductionOf(input);
    if (induction && evolution.widthOf(typeOf(input)) && evolution.of(input).header === op.block)
      inputs.add(induction.start);
  }
  return inputs;
}

/**
 * A loop that never repeats does not use its stride, which may then be poison; the closed form always uses it. That holds
 * for the earlier loops whose last values are part of the form, too. So its inputs are frozen before `anchor`.
 */
function frozen(
  evolution: ScalarEvolution,
  last: Expression,
  harmless: ReadonlySet<Value>,
  anchor: Operation,
): Expression {
  const builder = builderBefore(anchor);
  const copies = new Map<Value, Expression>();
  const freeze = (part: Expression): Expression => {
    // A pointer that is not turned into a number is the base of the result, and so no stride.
    const { value } = part.kind === 'ptrtoint' ? part.operands[0] : part;
    if (value === undefined) return evolution.rebuild(part, freeze);
    if (part.type.kind === 'pointer' || isWellDefined(value) || harmless.has(value)) return part;
    if (!copies.has(value)) copies.set(value, evolution.toInteger(evolution.unknown(builder.freeze(value))));
    return copies.get(value)!;
  };
  return freeze(last);
}
