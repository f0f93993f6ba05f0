/*
 * A call that is marked `tail`, and after which its function only returns, is compiled as a jump. LLVM does not promise
 * that, but programs rely on it: a loop of such jumps runs in constant space only while none of them becomes a call.
 */
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import { words } from '../../ir/text/words.js';
import type { Value } from '../../ir/value.js';
import { blocksOf, operationsIn } from '../../ir/walk.js';
import { nonDebugUses } from '../debug-info.js';
import { Call, isCallee } from '../ir/call.js';
import { formOf } from '../ir/constants.js';
import { hasLocalLinkage, isDeclaration, isInterposable, linkageOf, LlvmFunction } from '../ir/globals.js';
import { hasNoEffect, isLifetimeMarker } from './effects.js';

/** A back end sees through these on the way from a call to the `ret` of its result. */
const REPACKING: ReadonlySet<string> = new Set(words('phi bitcast ptrtoint inttoptr trunc extractvalue insertvalue'));
/** These may hand on a result unchanged too, but they take an instruction, or hide where it came from. */
const OBSCURING: ReadonlySet<string> = new Set(['freeze', 'zext', 'sext']);

/** What runs after a call, up to and including the `ret`; undefined if any of that has an effect or makes a choice. */
function pathToReturn(call: Operation): Operation[] | undefined {
  const path: Operation[] = [];
  const entered = new Set<Block>();
  let op = call.next;
  while (op !== null) {
    if (!op.traits.debug) path.push(op);
    if (op.name === 'ret') return path;
    if (op.traits.branch) {
      const next = op.successor(0);
      if (entered.has(next)) return undefined;
      entered.add(next);
      op = next.first;
    } else {
      if (!isIdle(op)) return undefined;
      op = op.next;
    }
  }
  return undefined;
}

function isIdle(op: Operation): boolean {
  return op.name === 'call' ? op.traits.debug === true || isLifetimeMarker(op) : hasNoEffect(op);
}

/** Whether the `ret` that ends the path gives nothing, or what the call gave. */
function returnsOutcome(call: Call, path: readonly Operation[]): boolean {
  const handedBack = call.arguments.filter((_, index) => call.argumentAttribute(index, 'returned') !== undefined);
  const outcomes = new Set<Value>([...call.op.results, ...handedBack]);
  for (const op of path) {
    const handsOn = REPACKING.has(op.name) || OBSCURING.has(op.name);
    if (handsOn && op.operands.some((operand) => outcomes.has(operand))) outcomes.add(op.result);
  }
  const [returned] = path.at(-1)!.operands;
  if (returned === undefined || outcomes.has(returned)) return true;
  return formOf(returned) === 'undef' || formOf(returned) === 'poison';
}

/** Whether a back end may compile this instruction as a jump to another function. */
export function mayBeJump(op: Operation): boolean {
  const marker = op.attribute('tail');
  if (marker !== 'tail' && marker !== 'musttail') return false;
  const call = Call.of(op)!;
  if (call.assembly || call.isIntrinsic) return false;
  const path = pathToReturn(op);
  return path !== undefined && returnsOutcome(call, path);
}

/** Whether a call that may be a jump has its `ret` where every back end finds it: in its own block, or in the next. */
export function isPlainJump(op: Operation): boolean {
  const path = pathToReturn(op)!;
  if (!path.every((each) => each.traits.terminator || REPACKING.has(each.name) || isLifetimeMarker(each))) return false;
  const [first, ...rest] = path;
  const ret = path.at(-1)!;
  if (ret.block === op.block) return true;
  // A back end copies a shared `ret` into the blocks that end in a call, if it returns nothing or their one phi.
  const phiCount = rest.filter((each) => each.name === 'phi').length;
  return first.traits.branch === true && first.successor(0) === ret.block && phiCount === ret.operandCount;
}

/** Whether all that follows a call is to return its very result, or to return nothing if it has none. */
export function isReturnedAsItIs(op: Operation): boolean {
  const path = pathToReturn(op);
  if (path === undefined) return false;
  const copies = new Set<Value | undefined>([op.soleResult ?? undefined]);
  let from = op.block;
  for (const each of path) {
    if (each.traits.branch) from = each.block;
    if (each.name === 'phi' && copies.has(each.operand(each.successors.indexOf(from!)))) copies.add(each.result);
  }
  return copies.has(path.at(-1)!.operands[0]);
}

/** The calls in a function that may be jumps. */
export function jumpsIn(fn: Operation): Operation[] {
  return operationsIn(blocksOf(fn)).filter(mayBeJump);
}

/** Whether a function may be part of a loop of jumps. Code that is not in sight may lead anywhere. */
export function mayLoopByJumps(fn: Operation): boolean {
  if (LlvmFunction.of(fn)!.hasAttribute('norecurse') || !mayBeJumpedTo(fn)) return false;
  const reached = new Set([fn]);
  // The loop also reaches what it adds.
  for (const each of reached) {
    for (const jump of jumpsIn(each)) {
      const callee = Call.of(jump)!.calledFunction?.op;
      if (callee === undefined || callee === fn || !hasBodyInSight(callee)) return true;
      reached.add(callee);
    }
  }
  return false;
}

function mayBeJumpedTo(fn: Operation): boolean {
  return !hasLocalLinkage(fn) || nonDebugUses(fn.result).some((use) => !isCallee(use) || mayBeJump(use.user));
}

/** Whether the body in the module is the one that runs. Another copy of an inline function may be compiled otherwise. */
function hasBodyInSight(fn: Operation): boolean {
  if (isDeclaration(fn) || isInterposable(fn)) return false;
  const isBound = fn.attribute('preemption') === 'dso_local' || fn.attribute('visibility') !== undefined;
  return hasLocalLinkage(fn) || (linkageOf(fn) === 'external' && isBound);
}
