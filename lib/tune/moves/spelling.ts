/* Moves that say the same thing in another way. */
import type { Operation } from '../../ir/operation.js';
import { isStrictFloat } from '../../llvm/analysis/effects.js';
import { builderBefore } from '../../llvm/cfg/edges.js';
import { nonDebugUses } from '../../llvm/debug-info.js';
import { Comparison, ConditionalBranch, Select } from '../../llvm/ir/instructions.js';
import { invertPredicate, isEquality, isSigned, swapPredicate } from '../../llvm/ir/integer-semantics.js';
import { COMMUTATIVE, POISON_FLAGS } from '../../llvm/ir/opcodes.js';
import { promises } from '../../llvm/promises/promises.js';
import { hideFromDebugger } from './places.js';
import { randomEdit } from './random-edit.js';

/** Those that wrap, so that the order of a chain of them does not matter. */
const ASSOCIATIVE: ReadonlySet<string> = new Set(['add', 'mul', 'and', 'or', 'xor']);

/** Each pair of `fcmp`'s predicates holds where the other does not, for NaN too. */
const OPPOSITES = 'false/true oeq/une ogt/ule oge/ult olt/uge ole/ugt one/ueq ord/uno'.split(' ');

function inversePredicate({ op, predicate }: Comparison): string {
  if (op.name === 'icmp') return invertPredicate(predicate);
  const pair = OPPOSITES.map((each) => each.split('/')).find((each) => each.includes(predicate))!;
  return pair.find((each) => each !== predicate)!;
}

function swapOperands(op: Operation, first: number, second: number): void {
  const value = op.operand(first);
  op.setOperand(first, op.operand(second));
  op.setOperand(second, value);
}

function dropPoisonFlags(op: Operation): void {
  for (const flag of POISON_FLAGS) op.setAttribute(flag, undefined);
}

const hasOneUse = (op: Operation): boolean => nonDebugUses(op.result).length === 1;

/** It keeps meaning because the operation is commutative, or is a comparison whose predicate is mirrored with it. */
export const commute = randomEdit({
  name: 'commute',
  description: 'swap the operands of an instruction',
  suits: (op) =>
    (COMMUTATIVE.has(op.name) || Comparison.of(op) !== undefined) &&
    op.operand(1).kind !== 'constant' &&
    !isStrictFloat(op),
  edit(op) {
    const comparison = Comparison.of(op);
    if (comparison) op.setAttribute('predicate', swapPredicate(comparison.predicate));
    swapOperands(op, 0, 1);
  },
});

/** It keeps meaning because the comparison has no other user, and both it and the two sides are turned round. */
export const invert = randomEdit({
  name: 'invert',
  description: 'negate the condition of a branch or a select, and swap its sides',
  suits(op) {
    const test = (ConditionalBranch.of(op) ?? Select.of(op))?.condition.definition;
    return Comparison.of(test) !== undefined && hasOneUse(test!) && !isStrictFloat(test!);
  },
  edit(op) {
    const test = Comparison.of(op.operand(0).definition)!;
    promises.forInvert(op);
    hideFromDebugger(test.op.result);
    test.op.setAttribute('predicate', inversePredicate(test));
    if (op.name === 'select') {
      swapOperands(op, 1, 2);
    } else {
      const [whenTrue, whenFalse] = op.successors;
      op.setSuccessor(0, whenFalse);
      op.setSuccessor(1, whenTrue);
    }
  },
});

/** It keeps meaning because a flag only lets a result be poison, and any value may stand for poison. */
export const dropFlags = randomEdit({
  name: 'drop-flags',
  description: 'take flags such as nsw and inbounds off an instruction',
  suits: (op) => POISON_FLAGS.some((flag) => op.attribute(flag)),
  edit: dropPoisonFlags,
});

/** It keeps meaning because the two forms differ only where the flag made the old one poison. */
export const restate = randomEdit({
  name: 'restate',
  description: 'write zext nneg as sext, or disjoint as add, and icmp samesign with the other signedness',
  suits: (op) =>
    Boolean(op.attribute('disjoint') ?? op.attribute('samesign') ?? (op.name === 'zext' && op.attribute('nneg'))),
  edit(op) {
    const [left, right] = op.operands;
    const predicate = Comparison.of(op)?.predicate;
    if (predicate !== undefined) {
      if (isEquality(predicate)) return false;
      op.setAttribute('predicate', (isSigned(predicate) ? 'u' : 's') + predicate.slice(1));
      op.setAttribute('samesign', undefined);
      return true;
    }
    const builder = builderBefore(op);
    const { name, type } = op.result;
    op.replaceWith(
      op.name === 'or' ? builder.binary('add', left, right, { name }) : builder.cast('sext', left, type, { name }),
    );
    return true;
  },
});

/** It keeps meaning because these operations are associative once they have no flags, and the inner one has no other user. */
export const regroup = randomEdit({
  name: 'regroup',
  description: 'turn (a + b) + c into (a + c) + b',
  suits: (op) => ASSOCIATIVE.has(op.name) && innerIndex(op) >= 0,
  edit(op, dice) {
    const index = innerIndex(op);
    const inner = op.operand(index).definition!;
    const innerSide = dice.below(2);
    const outerOperand = op.operand(1 - index);
    hideFromDebugger(inner.result);
    promises.forMove(inner, op);
    inner.moveBefore(op);
    op.setOperand(1 - index, inner.operand(innerSide));
    inner.setOperand(innerSide, outerOperand);
    dropPoisonFlags(inner);
    dropPoisonFlags(op);
  },
});

/** Which operand is computed by the same operation, for this one alone; or -1. */
function innerIndex(op: Operation): number {
  return op.operands.findIndex(
    ({ definition }) => definition?.name === op.name && hasOneUse(definition) && promises.allowMove(definition),
  );
}
