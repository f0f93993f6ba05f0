/* How often a loop repeats. Branching on poison is undefined, so a test may trust the flags of what it compares. */
import { dominatorsOf } from '../../ir/analysis/cache.js';
import { loopsOf, type Loop } from '../../ir/analysis/loops.js';
import type { Block } from '../../ir/block.js';
import type { Value } from '../../ir/value.js';
import { integerOf } from '../ir/constants.js';
import { Comparison, ConditionalBranch } from '../ir/instructions.js';
import { invertPredicate, swapPredicate } from '../ir/integer-semantics.js';
import { typeOf } from '../ir/types.js';
import type { Expression } from './expression.js';
import { incrementOf } from './induction.js';
import type { ScalarEvolution } from './scalar-evolution.js';
import { simulateExit } from './simulate.js';

/** How many levels of `and` or `or` are looked through for the tests that a condition is made of. */
const MAX_CONDITION_DEPTH = 4;
/** The bits of a count that was found by running the test, as in LLVM. */
const SIMULATED_WIDTH = 32;

export function countBackEdges(evolution: ScalarEvolution, loop: Loop): Expression | undefined {
  const region = loop.header.region!;
  const { latches, exitingBlocks: exiting } = loop;
  const counts: Expression[] = [];
  for (const block of exiting) {
    const branch = ConditionalBranch.of(block.last);
    const runsOnceEachTime =
      loopsOf(region).loopOf(block) === loop && latches.every((latch) => dominatorsOf(region).dominates(block, latch));
    if (branch === undefined || !runsOnceEachTime) return undefined;
    const test = new ExitTest(evolution, loop, block, { isOnlyExit: exiting.length === 1 });
    const count = test.count(branch.condition, loop.contains(branch.whenTrue));
    if (count === undefined) return undefined;
    counts.push(count);
  }
  // A later test may be poison in a run that never reaches it, so only the first may be symbolic.
  return counts.length > 0 && counts.slice(1).every((count) => count.kind === 'constant')
    ? least(evolution, counts)
    : undefined;
}

function least(evolution: ScalarEvolution, counts: readonly Expression[]): Expression {
  const width = counts.reduce((widest, count) => Math.max(widest, count.width), 0);
  return counts
    .map((count) => evolution.extend('zext', count, width))
    .reduce((left, right) => evolution.bound('umin', left, right));
}

/** The loop goes on while `start + stride * iteration` compares so with `limit`. */
interface Progression {
  readonly start: Expression;
  readonly stride: bigint;
  readonly limit: Expression;
  readonly neverWraps: boolean;
}

interface Order {
  readonly sign: 's' | 'u';
  readonly isLess: boolean;
  readonly isInclusive: boolean;
}

/** What an integer predicate such as `sle` asks; undefined for `eq` and `ne`. */
export function orderOf([sign, direction, bound]: string): Order | undefined {
  return sign === 's' || sign === 'u' ? { sign, isLess: direction === 'l', isInclusive: bound === 'e' } : undefined;
}

class ExitTest {
  constructor(
    private readonly evolution: ScalarEvolution,
    private readonly loop: Loop,
    private readonly block: Block,
    /** With no other way out, a test that would never fail before its variable wraps is undefined behaviour. */
    private readonly facts: { readonly isOnlyExit: boolean },
  ) {}

  /** The first iteration in which `condition` is not `staysIf`. */
  count(condition: Value, staysIf: boolean, depth = 0): Expression | undefined {
    const op = condition.definition;
    if (op?.name === (staysIf ? 'and' : 'or') && depth < MAX_CONDITION_DEPTH) {
      const part = new ExitTest(this.evolution, this.loop, this.block, { isOnlyExit: false });
      const counts = op.operands.flatMap((each) => part.count(each, staysIf, depth + 1) ?? []);
      if (counts.length === 2) return least(this.evolution, counts);
    }
    const test = op?.name === 'icmp' ? Comparison.of(op) : undefined;
    const solved =
      test && this.solve(staysIf ? test.predicate : invertPredicate(test.predicate), test.left, test.right);
    const simulated = solved?.kind === 'constant' ? undefined : simulateExit(this.loop, condition, staysIf);
    return simulated === undefined ? solved : this.evolution.constant(SIMULATED_WIDTH, simulated);
  }

  private solve(predicate: string, left: Value, right: Value): Expression | undefined {
    const { evolution, loop, block } = this;
    if (!evolution.widthOf(typeOf(left))) return undefined;
    let [varying, limit] = [left, right].map((each) => evolution.toInteger(evolution.seenFrom(each, block)));
    if (limit.header === loop.header && varying.header !== loop.header)
      return this.solve(swapPredicate(predicate), right, left);
    // C widens small counters before it compares them.
    const isWidened = varying.kind === 'sext' || varying.kind === 'zext';
    const narrow = isWidened ? evolution.truncate(limit, varying.operands[0].width) : undefined;
    if (narrow && evolution.extend(varying.kind as 'sext' | 'zext', narrow, limit.width) === limit) {
      if (varying.kind === 'zext') predicate = predicate.replace(/^s/, 'u');
      varying = varying.operands[0];
      limit = narrow;
    }
    if (predicate === 'ne') {
      varying = evolution.subtract(varying, limit);
      limit = evolution.constant(limit.width, 0);
    }
    const stride = varying.operands[1]?.constant;
    if (varying.header !== loop.header || varying.operands.length !== 2 || stride === undefined) return undefined;
    if (!evolution.isInvariant(limit, loop.header)) return undefined;

    const increment = incrementOf(left, loop.header);
    const promises = (flag: string): boolean => {
      if (!this.facts.isOnlyExit || increment === undefined || !loop.contains(increment.block)) return false;
      if (increment.name === 'getelementptr') return flag === 'nuw' && increment.attribute('inbounds') === true;
      // The flag speaks of the operation as written, which must go the way that the stride does.
      const written = integerOf(increment.operand(1)) ?? integerOf(increment.operand(0));
      const isAsWritten =
        flag === 'nsw'
          ? written === (increment.name === 'add' ? stride : -stride)
          : (increment.name === 'add') === stride > 0n;
      return isAsWritten && increment.attribute(flag) === true;
    };
    const start = varying.operands[0];
    if (predicate === 'ne') {
      const hasFixedLimit = evolution.isInvariant(evolution.seenFrom(right, block), loop.header);
      const neverWraps = hasFixedLimit && (promises('nsw') || promises('nuw'));
      return this.untilZero({ start, stride, limit, neverWraps });
    }
    const order = orderOf(predicate);
    const approachesLimit = order?.isLess === stride > 0n;
    if (!approachesLimit) return undefined;
    return this.untilPast({ start, stride, limit, neverWraps: promises(order.sign === 's' ? 'nsw' : 'nuw') }, order);
  }

  private untilZero({ start, stride, neverWraps }: Progression): Expression | undefined {
    const { evolution } = this;
    const { width } = start;
    const constant = (value: bigint): Expression => evolution.constant(width, value);
    const distance = stride > 0n ? evolution.multiply(constant(-1n), start) : start;
    const magnitude = stride > 0n ? stride : -stride;
    // The greatest power of two that divides the stride.
    const power = magnitude & -magnitude;
    if (neverWraps && distance.constant === undefined) return evolution.divide(distance, constant(magnitude));
    // Otherwise it may go round several times. An even stride only gets there if the distance is a multiple of its twos.
    const isMultiple = power === 1n || evolution.truncate(distance, power.toString(2).length - 1).constant === 0n;
    if (!isMultiple) return undefined;
    // Newton's method for the inverse of the stride's odd part. Each round doubles the number of right bits.
    let inverse = 1n;
    for (let bits = 1; bits < width; bits *= 2)
      inverse = BigInt.asUintN(width, inverse * (2n - (magnitude / power) * inverse));
    return evolution.divide(evolution.multiply(distance, constant(inverse)), constant(power));
  }

  private untilPast({ start, stride, limit, neverWraps }: Progression, order: Order): Expression | undefined {
    const { evolution } = this;
    const { width } = start;
    const constant = (value: bigint): Expression => evolution.constant(width, value);
    const { sign, isInclusive } = order;
    const direction = stride > 0n ? 1n : -1n;
    const magnitude = stride * direction;
    // The first value past the limit must not have wrapped.
    const overshoot = direction * (magnitude - (isInclusive ? 0n : 1n));
    const read = (value: bigint): bigint => (sign === 's' ? BigInt.asIntN(width, value) : BigInt.asUintN(width, value));
    const hasRoom =
      overshoot === 0n ||
      (limit.constant !== undefined && read(read(limit.constant) + overshoot) === read(limit.constant) + overshoot);
    if (!hasRoom && (!neverWraps || limit.constant !== undefined)) return undefined;

    const end = isInclusive ? evolution.add(limit, constant(direction)) : limit;
    const reached = evolution.bound(`${sign}${stride > 0n ? 'max' : 'min'}`, end, start);
    const distance = evolution.multiply(constant(direction), evolution.subtract(reached, start));
    if (magnitude === 1n) return distance;
    // Rounds up without overflowing.
    const first = evolution.bound('umin', distance, constant(1n));
    return evolution.add(first, evolution.divide(evolution.subtract(distance, first), constant(magnitude)));
  }
}
