/* Moves that leave the program as it is, and only advise llc differently. */
import type { Context } from '../../core/stream/context.js';
import type { Operation } from '../../ir/operation.js';
import { blocksOf, operationsIn } from '../../ir/walk.js';
import { attributeOf } from '../../llvm/ir/attributes.js';
import { callsMadeBy } from '../../llvm/ir/call.js';
import { stringAttributeOf } from '../../llvm/ir/function-attributes.js';
import { LlvmFunction } from '../../llvm/ir/globals.js';
import { ConditionalBranch } from '../../llvm/ir/instructions.js';
import { MetadataNode } from '../../llvm/ir/metadata.js';
import { featuresOf } from '../../llvm/ir/target.js';
import { branchWeightsOf, weightsNode, type BranchWeights } from '../../llvm/ir/tuples.js';
import { Dice } from '../../pipeline/dice.js';
import { hasUsualConvention, namesRegisters } from './calls.js';
import { isOrdinary, randomEdit, type Move } from './random-edit.js';

/** The odds that are tried for a branch. No compiler writes these, which is how they are told from real ones. */
const WEIGHTS: readonly BranchWeights[] = [
  { whenTrue: 1, whenFalse: 1 },
  { whenTrue: 3, whenFalse: 1 },
  { whenTrue: 1, whenFalse: 3 },
  { whenTrue: 63, whenFalse: 1 },
  { whenTrue: 1, whenFalse: 63 },
];
/** Models of x86 that lead llc to different orders and choices of instructions. None of them adds an instruction. */
const X86_MODELS = ['generic', 'x86-64', 'core2', 'atom', 'silvermont', 'skylake', 'k8', 'btver2', 'znver3'];
/** The same for AArch64 and RISC-V, where a model decides nothing but orders and costs. LLVM has had each since 14. */
const AARCH64_MODELS = ['generic', 'cortex-a53', 'cortex-a57', 'cortex-a76', 'cyclone', 'thunderx', 'kryo'];
const RISCV_MODELS = ['generic', 'rocket', 'sifive-7-series'];
/** The processors that a portable program for x86 is compiled for. None has AVX. */
const BASELINE_X86: ReadonlySet<string> = new Set(['x86-64', 'x86-64-v2', 'i686', 'pentium4', 'core2', 'penryn']);
const BASELINE_FEATURE = /^\+(cmov|crc32|cx8|cx16|fxsr|mmx|popcnt|sahf|sse[23]?|ssse3|sse4\.[12]|x87)$/;
/** These flags let llc estimate a result, or compute it in another order. Whether it does depends on the model. */
const LOOSE_MATH_FLAGS = ['fast', 'reassoc', 'arcp', 'contract', 'afn'];
const LOOSE_MATH_ATTRIBUTES = ['unsafe-fp-math', 'approx-func-fp-math'];

function createHints(context: Context): { weights: MetadataNode[]; unpredictable: MetadataNode } {
  return { weights: WEIGHTS.map((each) => weightsNode(context, each)), unpredictable: MetadataNode.tuple(context, []) };
}

/** Weights from a profile, or from `__builtin_expect`, are the user's. */
function isUnweighed(branch: Operation): boolean {
  if (branch.parent!.attribute('!prof') !== undefined) return false;
  const given = branchWeightsOf(branch);
  if (given === undefined) return branch.attribute('!prof') === undefined;
  const isGiven = (ours: BranchWeights): boolean =>
    ours.whenTrue === given.whenTrue && ours.whenFalse === given.whenFalse;
  return !given.isExpected && WEIGHTS.some(isGiven);
}

/** It keeps meaning because these hints promise nothing. They steer the order of blocks, and which values are spilt. */
export const weigh = randomEdit({
  name: 'weigh',
  description: 'say which way a branch is likely to go, or that this cannot be told',
  suits: (op) => ConditionalBranch.of(op) !== undefined && isUnweighed(op),
  edit(op, dice) {
    const { weights, unpredictable } = op.context.store(createHints);
    // A branch on two conditions is made into two jumps, unless it is unpredictable.
    const isCompound = ['and', 'or', 'select'].includes(op.operand(0).definition?.name ?? '');
    if (isCompound && op.attribute('!unpredictable') === undefined && dice.chance(0.5)) {
      op.setAttribute('!unpredictable', unpredictable);
    } else {
      op.setAttribute('!prof', dice.pickAny(weights.filter((each) => each !== op.attribute('!prof'))));
    }
  },
});

/** It keeps meaning because these attributes only say what to prefer. `tune` refuses the calls that llc may then add. */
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

/**
 * It keeps meaning because `"tune-cpu"` chooses among the instructions that `"target-cpu"` allows, and adds none. With AVX,
 * it would also decide how vectors are passed, and whether their upper halves are cleared for other code.
 */
export const schedule: Move = {
  name: 'schedule',
  description: 'have the instructions ordered for another model of the processor',
  run(op, { random }) {
    const model = hasLooseMath(op) ? undefined : new Dice(random).pickAny(modelsFor(op));
    if (model !== undefined) LlvmFunction.of(op)!.addAttribute(`"tune-cpu"="${model}"`);
  },
};

function modelsFor(fn: Operation): readonly string[] {
  const triple = attributeOf(fn.parent!, 'triple') ?? '';
  // With scalable vectors, a model says how long they are likely to be.
  const isScalable = featuresOf(fn).some((feature) => /^\+(sve|sme|v$|zve)/.test(feature));
  if (triple.startsWith('aarch64-')) return isScalable ? [] : AARCH64_MODELS;
  if (triple.startsWith('riscv')) return isScalable ? [] : RISCV_MODELS;
  return isForBaselineX86(fn) ? X86_MODELS : [];
}

/** Many features bring AVX with them, so all but those of the baseline processors are taken to. */
function isForBaselineX86(fn: Operation): boolean {
  const isBaseline = (feature: string): boolean => feature.startsWith('-') || BASELINE_FEATURE.test(feature);
  return BASELINE_X86.has(stringAttributeOf(fn, 'target-cpu') ?? '') && featuresOf(fn).every(isBaseline);
}

function hasLooseMath(fn: Operation): boolean {
  const isLoose = (op: Operation): boolean => LOOSE_MATH_FLAGS.some((flag) => op.attribute(flag));
  const isSet = (key: string): boolean => stringAttributeOf(fn, key) === 'true';
  return LOOSE_MATH_ATTRIBUTES.some(isSet) || operationsIn(blocksOf(fn)).some(isLoose);
}

/** It keeps meaning because only assembly, or a convention that claims the register, can tell how a frame is reached. */
export const framePointer: Move = {
  name: 'frame-pointer',
  description: 'keep a frame pointer, from which offsets and unwind data can be shorter',
  run(op) {
    const arePlain = callsMadeBy(op).every((call) => !namesRegisters(call) && hasUsualConvention(call.op));
    if (isOrdinary(op) && hasUsualConvention(op) && arePlain)
      LlvmFunction.of(op)!.addAttribute('"frame-pointer"="all"');
  },
};
