/* Code that never runs, and edges that are never taken. */
import type { Block } from '../../ir/block.js';
import { eraseBlocks } from '../../ir/erase.js';
import { NodeNumbers } from '../../ir/node-numbers.js';
import type { Operation } from '../../ir/operation.js';
import type { Region } from '../../ir/region.js';
import { operationsIn } from '../../ir/walk.js';
import { alwaysContinues, isLifetimeMarker } from '../analysis/effects.js';
import { catchesFaults } from '../analysis/frame.js';
import { Call } from '../ir/call.js';
import { integerOf, poisonFor } from '../ir/constants.js';
import { LlvmFunction } from '../ir/globals.js';
import { ConditionalBranch, Switch } from '../ir/instructions.js';
import { typeOf } from '../ir/types.js';
import { promises } from '../promises/promises.js';
import {
  bodyOf,
  builderBefore,
  destinationsOf,
  eraseWithUses,
  firstReal,
  forgetEdge,
  hasAddressTaken,
  recreateCall,
  replaceTerminator,
} from './edges.js';

/**
 * Erases the blocks that the entry does not reach, and mends phis. A block whose address is taken stays, with all that it
 * reaches; those are returned.
 */
export function eraseUnreachableBlocks(region: Region): Block[] {
  const live = new NodeNumbers<Block>();
  if (region.first !== null) addReachable(region.first, live);
  const unreachable: Block[] = [];
  for (let block = region.first; block !== null; block = block.next) if (!live.has(block)) unreachable.push(block);
  return unreachable.length === 0 ? unreachable : eraseUnlessAddressed(unreachable, live);
}

/** Adds a block, and all that it reaches, to a set that holds the successors of its members already. */
function addReachable(root: Block, live: NodeNumbers<Block>): void {
  if (live.has(root)) return;
  for (let number = live.add(root); number < live.nodes.length; number++) {
    const block = live.nodes[number];
    for (let index = 0; ; index++) {
      const next = block.successorAt(index);
      if (next === undefined) break;
      if (!live.has(next)) live.add(next);
    }
  }
}

/** Returns those of the blocks that have to stay. */
function eraseUnlessAddressed(unreachable: readonly Block[], live: NodeNumbers<Block>): Block[] {
  for (const block of unreachable) if (hasAddressTaken(block)) addReachable(block, live);
  const dead = unreachable.filter((block) => !live.has(block));
  const kept = unreachable.filter((block) => live.has(block));
  unreachable[0].context.batch(() => eraseDeadBlocks(dead, live));
  return kept;
}

function eraseDeadBlocks(dead: readonly Block[], live: NodeNumbers<Block>): void {
  for (const block of dead) for (const next of block.successors) if (live.has(next)) forgetEdge(block, next);
  for (const { soleResult: result } of operationsIn(dead)) {
    if (result?.users.some((user) => live.has(user.block!))) result.replaceAllUsesWith(poisonFor(result));
  }
  eraseBlocks(dead);
}

const isDeadEnd = (block: Block): boolean => firstReal(block).name === 'unreachable';

export function foldBranch(block: Block): void {
  const branch = ConditionalBranch.of(block.last);
  if (branch === undefined) return;
  const { op, condition, whenTrue, whenFalse } = branch;
  const known = integerOf(condition);
  const negation = condition.definition;
  if (known !== undefined) replaceTerminator(op, known === 0n ? whenFalse : whenTrue);
  else if (whenTrue === whenFalse || isDeadEnd(whenFalse)) replaceTerminator(op, whenTrue);
  else if (isDeadEnd(whenTrue)) replaceTerminator(op, whenFalse);
  else if (negation?.name === 'xor' && integerOf(negation.operand(1)) === -1n) {
    promises.forInvert(op);
    op.setOperand(0, negation.operand(0));
    op.setSuccessor(0, whenFalse);
    op.setSuccessor(1, whenTrue);
  }
}

export function foldSwitch(block: Block): void {
  const choice = Switch.of(block.last);
  if (choice !== undefined) foldCases(choice, block);
}

function foldCases({ op, condition, cases, defaultDestination }: Switch, block: Block): void {
  const known = destinationsOf(op)(condition);
  if (known !== undefined) return replaceTerminator(op, known);
  const targets = new Set(op.successors.filter((each) => !isDeadEnd(each)));
  if (targets.size <= 1) return replaceTerminator(op, [...targets][0] ?? null);
  const needed = cases.filter(({ destination }) => destination !== defaultDestination);
  if (needed.length === cases.length || !promises.allowReplace(op)) return;
  promises.forReplace(op, builderBefore(op).switch(condition, defaultDestination, needed).op);
  op.erase();
  for (let count = needed.length; count < cases.length; count++) forgetEdge(block, defaultDestination);
}

/** Nothing runs after a call that never returns, and what surely runs into `unreachable` never runs at all. */
export function trimUnreachable(block: Block): void {
  const last = block.last!;
  if (last.name === 'unreachable') {
    while (last.previous !== null && last.previous.name !== 'phi' && alwaysContinues(last.previous))
      eraseWithUses(last.previous);
  }
  for (let op = block.first!; op !== last; op = op.next!) {
    const neverReturns =
      op.name === 'call' && Call.of(op)!.hasAttribute('noreturn') && op.attribute('tail') !== 'musttail';
    if (!neverReturns || !holdsNoToken(op)) continue;
    while (last.previous !== op) eraseWithUses(last.previous!);
    if (last.name !== 'unreachable') replaceTerminator(last, null);
    return;
  }
}

/** A token has no poison to stand in for it. */
function holdsNoToken(first: Operation): boolean {
  for (let op: Operation | null = first; op !== null; op = op.next)
    if (op.soleResult && typeOf(op.soleResult).kind === 'token') return false;
  return true;
}

/** How many instructions a handler may have, and still be searched for one that does something. */
const MAX_HANDLER = 16;

/** Whether a landing pad catches nothing, cleans nothing up, and throws again. */
function onlyResumes(pad: Operation): boolean {
  const last = pad.block!.last!;
  if (pad.operandCount > 0 || last.name !== 'resume' || last.operand(0) !== pad.result) return false;
  return bodyOf(pad.block!, MAX_HANDLER)?.slice(1).every(isLifetimeMarker) === true;
}

/** An `invoke` that cannot throw, or whose handler only throws again, is a call. */
export function foldInvoke(block: Block): void {
  const invoke = Call.of(block.last);
  if (invoke?.unwindDestination === undefined) return;
  const handler = invoke.unwindDestination;
  const pad = firstReal(handler);
  // The funclets that unwind to one place have to agree on it, so an edge to one is left alone.
  if (pad.name !== 'landingpad' || !(invoke.hasAttribute('nounwind') || onlyResumes(pad))) return;
  if (catchesFaults(LlvmFunction.of(block.parent)!) || !promises.allowReplace(invoke.op)) return;
  const jump = builderBefore(invoke.op).br(invoke.normalDestination!);
  promises.forReplace(invoke.op, jump);
  jump.moveAfter(invoke.op);
  forgetEdge(block, handler);
  recreateCall(invoke.op, 'call', []);
}
