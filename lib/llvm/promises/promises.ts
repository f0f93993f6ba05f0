import type { Operation } from '../../ir/operation.js';
import { sameOperands } from '../../ir/passes/reuse.js';
import { Call } from '../ir/call.js';
import { functionAttributesOf } from '../ir/function-attributes.js';
import { ConditionalBranch, Select, Switch } from '../ir/instructions.js';
import { branchWeightsOf, weightsNode } from '../ir/tuples.js';
import { claimsOf, dropClaim, isAmong, ruleOfAttribute, type Claim } from './claims.js';
import { closesSameLoops } from './loop-hints.js';
import { ATTRIBUTES, type Rule } from './table.js';

/**
 * What an edit does to the metadata, flags and attributes of an instruction. Each `allow…` method says whether they let
 * the edit be made; whether its operands and effects do is for the pass to know. Each `for…` method makes them right for
 * the edit, and is called just before it. None of them moves or erases an instruction.
 */
export const promises = {
  /** Whether they let `op` be hoisted, sunk or copied. */
  allowMove(op: Operation): boolean {
    return !stops(op, 'moved') && !calleeStops(op, 'moved');
  },

  /**
   * Drops what held only where `op` stood, before it is put next to `place`. If that is in another block, `op` takes its
   * debug location. For a copy, pass the copy.
   */
  forMove(op: Operation, place: Operation): void {
    op.context.batch(() => {
      for (const claim of claimsOf(op)) {
        if (claim.rule.moved === 'drop') dropClaim(op, claim);
        if (claim.rule.moved !== 'renew' || op.block === place.block) continue;
        // LLVM demands a location of a call, so that keeps its own if there is no other.
        op.setAttribute(claim.holder, place.attribute(claim.holder) ?? (Call.of(op) && claim.value));
      }
    });
  },

  /** Whether they let one of two instructions, which are equal in all else, do the work of both. */
  allowMerge(kept: Operation, other: Operation): boolean {
    const agrees = (op: Operation, partner: Operation): boolean => {
      const theirs = claimsOf(partner);
      const differs = claimsOf(op).some((claim) => claim.rule.merged === 'same' && !isAmong(claim, theirs));
      return !differs && !stops(op, 'merged') && !calleeStops(op, 'merged');
    };
    return agrees(kept, other) && agrees(other, kept);
  },

  /** Leaves on `kept` only what also holds for `other`, whose place it is about to take. */
  forMerge(kept: Operation, other: Operation): void {
    const theirs = claimsOf(other);
    dropWhere(
      kept,
      (claim) => claim.rule.merged === 'drop' || (claim.rule.merged === 'common' && !isAmong(claim, theirs)),
    );
  },

  /** Whether they let `op` be part of a body that is inlined. */
  allowInline(op: Operation): boolean {
    return !stops(op, 'inlined') && !calleeStops(op, 'inlined');
  },

  /**
   * Drops from the inlined copy of an instruction what held only in the callee. What the table says to renew (`!dbg`,
   * `!DIAssignID`, `!llvm.loop` and `tail`) depends on the call, and is left to the inliner.
   */
  forInline(copy: Operation): void {
    dropWhere(copy, (claim) => claim.rule.inlined === 'drop');
  },

  /** Whether they let `call` give way to its callee's body. They all go with the call. */
  allowExpand(call: Operation): boolean {
    return !stops(call, 'expanded') && !calleeStops(call, 'expanded');
  },

  /** Whether they let a terminator give way to another or to a select, or a call to an invoke. */
  allowReplace(old: Operation): boolean {
    return !stops(old, 'replaced');
  },

  /** Gives `replacement` those promises of `old` that hold for it, and takes the rest off it. `old` is still in place. */
  forReplace(old: Operation, replacement: Operation): void {
    old.context.batch(() => {
      for (const claim of claimsOf(old)) {
        const value = passes(claim, old, replacement) ? old.attribute(claim.holder) : undefined;
        replacement.setAttribute(claim.holder, value);
      }
    });
  },

  /** Swaps the weights of a branch or a select, whose condition is about to be negated and its two sides swapped. */
  forInvert(op: Operation): void {
    const old = branchWeightsOf(op);
    const swapped = old && { ...old, whenTrue: old.whenFalse, whenFalse: old.whenTrue };
    op.setAttribute('!prof', swapped && weightsNode(op.context, swapped));
  },
};

function stops(op: Operation, edit: keyof Rule): boolean {
  return claimsOf(op).some(({ rule }) => rule[edit] === 'stop');
}

/** A callee's attributes hold for each call to it. Those that are unknown are taken to speak of its body. */
function calleeStops(op: Operation, edit: keyof Rule): boolean {
  const callee = Call.of(op)?.calledFunction;
  if (callee === undefined) return false;
  const rules = functionAttributesOf(callee.op).map(ruleOfAttribute);
  return rules.some((rule) => rule !== ATTRIBUTES.unknown && rule[edit] === 'stop');
}

function dropWhere(op: Operation, goes: (claim: Claim) => boolean): void {
  op.context.batch(() => {
    for (const claim of claimsOf(op).filter(goes)) dropClaim(op, claim);
  });
}

function passes({ rule }: Claim, old: Operation, replacement: Operation): boolean {
  switch (rule.replaced) {
    case 'keep':
      return true;
    case 'drop':
      return false;
    case 'choice':
      return choosesAlike(old, replacement);
    case 'loop':
      return closesSameLoops(old, replacement);
    default:
      return Call.of(replacement) !== undefined;
  }
}

function choosesAlike(old: Operation, replacement: Operation): boolean {
  if (Switch.of(old) && Switch.of(replacement)) return sameOperands(old, replacement);
  const [before, after] = [old, replacement].map((op) => (ConditionalBranch.of(op) ?? Select.of(op))?.condition);
  return before !== undefined && before === after;
}
