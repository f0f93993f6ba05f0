import { loopsOf } from '../../ir/analysis/loops.js';
import type { InsertionPoint } from '../../ir/insertion-point.js';
import type { Operation } from '../../ir/operation.js';
import { isAvailableAt } from '../../ir/passes/reuse.js';
import type { Value } from '../../ir/value.js';
import { integerOf } from '../ir/constants.js';
import { typeOf } from '../ir/types.js';
import { claimsOf, dropClaim, type Claim } from '../promises/claims.js';
import type { Expression } from './expression.js';
import type { ScalarEvolution } from './scalar-evolution.js';

/** The most instructions behind a value that are searched for sources of poison. */
const MAX_INSTRUCTIONS = 16;
/** The most values that are remembered for one expression, so that a search takes constant time. */
const MAX_CANDIDATES = 16;
/** The instructions whose expressions are found with the help of flags, their own or their operands'. */
const FLAG_READERS: ReadonlySet<string> = new Set(['sext', 'zext', 'or', 'getelementptr']);

/**
 * The values of a function by their expressions, as they were when this was made. Many expansions can share one, as long
 * as the function is changed only by them, and by putting their results in the place of equal values.
 */
export class ReusableValues {
  private readonly candidates = new Map<Expression, Value[]>();
  /** The instructions that make poison only through their flags. A shift by a variable, for one, is not among them. */
  private readonly understood = new Set<Operation>();
  /** The instructions that had flags when their expressions were found, even if an expansion has dropped them since. */
  private readonly flagged = new Set<Operation>();
  private readonly built = new Map<Expression, Value>();

  constructor(readonly evolution: ScalarEvolution) {
    for (const op of evolution.op.walk()) {
      const [result] = op.results;
      if (result === undefined || evolution.widthOf(typeOf(result)) === undefined) continue;
      const expression = evolution.of(result);
      const canMerge = claimsOf(op).every(({ rule }) => rule.merged !== 'same' && rule.merged !== 'stop');
      if (canMerge && (op.name === 'icmp' || expression.value !== result)) this.understood.add(op);
      if (claimsInTheWay(op).length > 0) this.flagged.add(op);
      const values = this.candidates.get(expression) ?? [];
      if (values.length < MAX_CANDIDATES) values.push(result);
      this.candidates.set(expression, values);
    }
  }

  /** Notes a new instruction that computes exactly an expression. If it is taken back, it is not handed out again. */
  add(expression: Expression, value: Value): void {
    this.built.set(expression, value);
  }

  /** A value that can stand for `expression` at `point`. Flags that would make it poison more often are dropped. */
  take(expression: Expression, point: InsertionPoint): Value | undefined {
    const built = this.built.get(expression);
    if (built && isAvailableAt(built, point)) return built;
    for (const value of this.candidates.get(expression) ?? []) {
      const flagged = isAvailableAt(value, point) ? this.flagsInTheWay(value, expression) : undefined;
      if (flagged === undefined) continue;
      for (const op of flagged) for (const claim of claimsInTheWay(op)) dropClaim(op, claim);
      return value;
    }
    return undefined;
  }

  /**
   * A value equals its expression only where it is not poison. These are the instructions whose flags must go for it to
   * be poison no more often than the expression's unknowns are; undefined if that cannot be done.
   */
  private flagsInTheWay(value: Value, expression: Expression): Operation[] | undefined {
    const inputs = new Set([value]);
    const instructions: Operation[] = [];
    for (const each of inputs) {
      if (integerOf(each) !== undefined || expression.some((part) => part.value === each)) continue;
      const op = each.definition;
      if (op === null || !this.understood.has(op) || instructions.length === MAX_INSTRUCTIONS) return undefined;
      instructions.push(op);
      for (const operand of op.operands) inputs.add(operand);
    }
    const flagged = instructions.filter((op) => this.flagged.has(op));
    return flagged.length > 0 && instructions.some(mayTrustFlags) ? undefined : flagged;
  }
}

/** To reuse an instruction is to merge it with a new one that promises nothing. These promises do not survive that. */
function claimsInTheWay(op: Operation): Claim[] {
  return claimsOf(op).filter(({ rule }) => rule.merged !== 'keep');
}

/** Whether the instruction's expression may have been derived from a flag, and would not hold without it. */
function mayTrustFlags(op: Operation): boolean {
  return FLAG_READERS.has(op.name) || op.operands.some((operand) => isOfOtherLoop(operand, op));
}

/** The last value of a loop depends on its count, and so on the flags of its test. */
function isOfOtherLoop(operand: Value, user: Operation): boolean {
  const region = user.block!.region!;
  return operand.block?.region === region && loopsOf(region).loopOf(operand.block)?.contains(user.block) === false;
}
