/* Moves that leave the program as it is, and only advise llc differently. */
import type { Operation } from '../../ir/operation.js';
import { blocksOf, operationsIn } from '../../ir/walk.js';
import type { Context } from '../../stream/context.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { formOf } from '../ir/constants.js';
import { LlvmFunction, moduleOf } from '../ir/globals.js';
import { ConditionalBranch } from '../ir/instructions.js';
import { MetadataNode } from '../ir/metadata.js';
import { Dice, isOrdinary, randomEdit, type Move } from './random-edit.js';

/** The odds that are tried for a branch. No compiler writes these, which is how they are told from real ones. */
const WEIGHTS = [
  [1, 1],
  [3, 1],
  [1, 3],
  [63, 1],
  [1, 63],
];
/** Models of x86 that lead llc to different orders and choices of instructions. None of them adds an instruction. */
const X86_MODELS = ['generic', 'x86-64', 'core2', 'atom', 'silvermont', 'skylake', 'k8', 'btver2', 'znver3'];

interface Hints {
  readonly weights: readonly MetadataNode[];
  readonly unpredictable: MetadataNode;
}

function createHints(context: Context): Hints {
  const weights = WEIGHTS.map(([taken, skipped]) => `!{!"branch_weights", i32 ${taken}, i32 ${skipped}}`);
  return {
    weights: weights.map((text) => MetadataNode.of(context, () => [text])),
    unpredictable: MetadataNode.tuple(context, []),
  };
}

/** Weights from a profile, or from `__builtin_expect`, are the user's. */
function isUnweighed(branch: Operation): boolean {
  const given = branch.attribute('!prof');
  const isOurs = branch.context.store(createHints).weights.some((weights) => String(weights) === String(given));
  return branch.parent!.attribute('!prof') === undefined && (given === undefined || isOurs);
}

/** It keeps meaning because these hints promise nothing. They steer the order of blocks, and which values are spilt. */
export const weigh = randomEdit({
  name: 'weigh',
  description: 'say which way a branch is likely to go, or that this cannot be told',
  suits: (op) => ConditionalBranch.of(op) !== undefined && isUnweighed(op),
  edit(op, dice) {
    const { weights, unpredictable } = op.context.store(createHints);
    // A branch on two conditions is made into two jumps, unless it is unpredictable.
    const isCompound = /^(and|or|select)$/.test(op.operand(0).definition?.name ?? '');
    if (isCompound && op.attribute('!unpredictable') === undefined && dice.flip()) {
      op.setAttribute('!unpredictable', unpredictable);
    } else {
      op.setAttribute('!prof', dice.pick(weights.filter((each) => each !== op.attribute('!prof'))));
    }
    return true;
  },
});

export function targetsX86(op: Operation): boolean {
  return /^(x86_64|i[3-6]86)-/.test(attributeOf(moduleOf(op)!, 'triple') ?? '');
}

/** It keeps meaning because these attributes only say what to prefer. */
export const minsize: Move = {
  name: 'minsize',
  description: 'ask for small code in a function that was optimised for speed',
  run(op) {
    const fn = LlvmFunction.of(op)!;
    if (fn.hasAttribute('optnone') || fn.hasAttribute('optdebug')) return;
    fn.addAttribute('optsize');
    fn.addAttribute('minsize');
  },
};

/** It keeps meaning because `"tune-cpu"` chooses among the instructions that `"target-cpu"` allows, and adds none. */
export const schedule: Move = {
  name: 'schedule',
  description: 'have the instructions ordered for another model of x86',
  run(op, { random = Math.random }) {
    if (targetsX86(op)) LlvmFunction.of(op)!.addAttribute(`"tune-cpu"="${new Dice(random).pick(X86_MODELS)}"`);
  },
};

/** It keeps meaning because only assembly, or a convention that claims the register, can tell how a frame is reached. */
export const framePointer: Move = {
  name: 'frame-pointer',
  description: 'keep a frame pointer, from which offsets and unwind data can be shorter',
  run(op) {
    const isUsual = (each: Operation): boolean =>
      /^(ccc|fastcc|preserve_mostcc)$/.test(attributeOf(each, 'callingConvention') ?? 'ccc');
    const calls = operationsIn(blocksOf(op)).flatMap((each) => Call.of(each) ?? []);
    const arePlain = calls.every((call) => formOf(call.callee) !== 'asm' && isUsual(call.op));
    if (isOrdinary(op) && isUsual(op) && arePlain) LlvmFunction.of(op)!.addAttribute('"frame-pointer"="all"');
  },
};
