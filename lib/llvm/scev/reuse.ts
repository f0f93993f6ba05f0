import { loopsOf } from '../../analysis/loops.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { integerOf } from '../ir/constants.js';
import { POISON_FLAGS } from '../ir/opcodes.js';
import type { Expression } from './expression.js';

const MAX_INSTRUCTIONS = 16;

/**
 * A value equals its expression only where it is not poison. These are the instructions whose flags must go for it to
 * be poison no more often than the expression's unknowns are; undefined if that cannot be done.
 */
export function flagsInTheWay(value: Value, expression: Expression): Operation[] | undefined {
  const inputs = new Set([value]);
  const instructions: Operation[] = [];
  for (const each of inputs) {
    if (integerOf(each) !== undefined || expression.some((part) => part.value === each)) continue;
    const op = each.definition;
    if (op === null || !(op.name === 'phi' || op.traits.pure) || instructions.push(op) > MAX_INSTRUCTIONS)
      return undefined;
    for (const operand of op.operands) inputs.add(operand);
  }
  const flagged = instructions.filter((op) => POISON_FLAGS.some((flag) => op.attribute(flag)));
  // For these, the expression may have been derived from a flag, and would not hold without it.
  const trustsFlags = instructions.some(
    (op) => /^(sext|zext|or|getelementptr)$/.test(op.name) || op.operands.some((operand) => isOfOtherLoop(operand, op)),
  );
  return flagged.length > 0 && trustsFlags ? undefined : flagged;
}

/** The last value of a loop depends on its count, and so on the flags of its test. */
function isOfOtherLoop(operand: Value, user: Operation): boolean {
  const region = user.block!.region!;
  return operand.block?.region === region && loopsOf(region).loopOf(operand.block)?.contains(user.block) === false;
}
