/* Blocks and phis that only pass control or values on. */
import { dominatorsOf } from '../../ir/analysis/cache.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import { sameOperands } from '../../ir/passes/reuse.js';
import type { Value } from '../../ir/value.js';
import { foldConstants } from '../builder/fold.js';
import { Call } from '../ir/call.js';
import { LlvmFunction } from '../ir/globals.js';
import { ConditionalBranch, Phi, Switch } from '../ir/instructions.js';
import { carryLoopHints, hasLoopHints } from '../promises/loop-hints.js';
import { promises } from '../promises/promises.js';
import { simplifyPhi } from '../simplify/simplify.js';
import {
  bodyOf,
  destinationsOf,
  endsInBranch,
  firstReal,
  forgetEdge,
  hasAddressTaken,
  solePredecessorOf,
} from './edges.js';

/** How many phis of a block are searched for a twin. */
const MAX_TWINS = 32;

const isConvergenceHeart = (op: Operation): boolean => Call.of(op)?.calleeName === 'llvm.experimental.convergence.loop';

/** The block that `block` can be appended to, if there is one. */
function mergeTargetOf(block: Block): Block | undefined {
  const predecessor = solePredecessorOf(block);
  if (predecessor === block || !predecessor?.last!.traits.branch) return undefined;
  if (hasAddressTaken(block)) return undefined;
  for (let op = block.first; op !== null; op = op.next) {
    // A phi that takes a value of its own block is in a loop that nothing enters.
    if (op.name === 'phi' && op.operand(0).block === block) return undefined;
    // The heart of a loop has to be the first convergent operation of its block.
    if (op.name === 'call' && isConvergenceHeart(op)) return undefined;
  }
  return predecessor;
}

/** Merges the whole chain that leads to `block`, from its top. From the bottom, each merge would move all of it again. */
export function mergeWithPredecessor(block: Block): void {
  const chain: Block[] = [];
  let top = block;
  // Each block of the chain has one way in and one way out, so a ring can only close at `block`.
  for (let above = mergeTargetOf(block); above !== undefined && above !== block; above = mergeTargetOf(above)) {
    chain.push(top);
    top = above;
  }
  // The highest merge is known to be possible. In a ring that nothing enters, it can rule out those below.
  const highest = chain.pop();
  if (highest === undefined) return;
  highest.mergeIntoPredecessor();
  for (const each of chain.reverse()) if (mergeTargetOf(each) !== undefined) each.mergeIntoPredecessor();
}

function areTwins({ op }: Phi, { op: other }: Phi): boolean {
  const sameEdges = (): boolean => op.successors.every((block, index) => block === other.successor(index));
  return sameOperands(op, other) && sameEdges() && promises.allowMerge(op, other);
}

export function foldPhis(block: Block): void {
  if (block.first!.name !== 'phi') return;
  const kept: Phi[] = [];
  for (const phi of Phi.allIn(block)) {
    const simpler = simplifyPhi(phi.op);
    if (simpler !== undefined) phi.result.replaceAllUsesWith(simpler);
    const twin = phi.op.isUsed ? kept.find((each) => areTwins(each, phi)) : undefined;
    if (twin !== undefined) {
      promises.forMerge(twin.op, phi.op);
      phi.result.replaceAllUsesWith(twin.result);
    }
    if (!phi.op.isUsed) phi.op.erase();
    else if (kept.length < MAX_TWINS) kept.push(phi);
  }
}

/** What `value`, at the end of `block`, is when control came from `predecessor`. */
function along(value: Value, block: Block, predecessor: Block): Value {
  return value.block === block ? (Phi.of(value.definition)?.valueFor(predecessor) ?? value) : value;
}

/** Whether all that uses the results of `ops` is in their block, or is a phi entry for an edge out of it. */
function staysLocal(ops: readonly (Phi | Operation)[], block: Block): boolean {
  for (const op of ops) {
    for (let use = op.result.firstUse; use !== null; use = use.next) {
      if (use.role === 'debug') continue;
      const { user } = use;
      const isInside = user.block === block;
      const isLocal = user.name === 'phi' ? !isInside && user.successor(use.index) === block : isInside;
      if (!isLocal) return false;
    }
  }
  return true;
}

/**
 * Sends the edges from `predecessor` to `block` straight to `target`, unless a phi there would need two values for it, or a
 * loop would get the hints of another.
 */
function bypass(predecessor: Block, block: Block, target: Block): void {
  const phis = Phi.allIn(target);
  const values: Value[] = [];
  for (const phi of phis) {
    const value = along(phi.valueFor(block)!, block, predecessor);
    if (value.block === block || (phi.valueFor(predecessor) ?? value) !== value) return;
    values.push(value);
  }
  if (!carryLoopHints(predecessor, block, target)) return;
  for (const edge of edgesBetween(predecessor, block)) {
    predecessor.last!.setSuccessor(edge, target);
    for (let index = 0; index < phis.length; index++) phis[index].addEntry(values[index], predecessor);
    forgetEdge(predecessor, block);
  }
}

/** The indices of `to` among the successors of `from`. Either block can have very many edges, so the shorter list is read. */
function edgesBetween(from: Block, to: Block): number[] {
  const terminator = from.last!;
  const indices: number[] = [];
  let use = to.firstUse;
  for (let left = terminator.successorCount; use !== null && left > 0; left--) {
    if (use.user === terminator && use.role === 'successor') indices.push(use.index);
    use = use.next;
  }
  return use === null ? indices : successorIndices(terminator, to);
}

function successorIndices(terminator: Operation, target: Block): number[] {
  const indices: number[] = [];
  for (let index = 0; index < terminator.successorCount; index++)
    if (terminator.successor(index) === target) indices.push(index);
  return indices;
}

const isEmpty = (block: Block): boolean => block.last!.traits.branch === true && firstReal(block) === block.last;

function isLoopHeader(block: Block): boolean {
  const { predecessors } = block;
  return predecessors.length > 1 && predecessors.some((each) => dominatorsOf(block.region!).dominates(block, each));
}

/** Lets predecessors jump past a block that has nothing but phis and a jump. */
export function skipEmptyBlock(block: Block): void {
  if (!isEmpty(block) || hasAddressTaken(block)) return;
  const target = block.last!.successor(0);
  if (runsIntoEmptyLoop(block) || !staysLocal(Phi.allIn(block), block) || keepsLoopsApart(block, target)) return;
  for (const predecessor of new Set(block.predecessors)) {
    if (endsInBranch(predecessor) || (predecessor.last!.name === 'invoke' && target.first!.name !== 'phi'))
      bypass(predecessor, block, target);
  }
}

/** Empty blocks in a ring are an endless loop, which has to stay. */
function runsIntoEmptyLoop(start: Block): boolean {
  if (!isEmpty(start.last!.successor(0))) return false;
  const seen = new Set<Block>();
  for (let block = start; isEmpty(block); block = block.last!.successor(0)) {
    if (seen.has(block)) return true;
    seen.add(block);
  }
  return false;
}

/** Without an empty header, its loop and the one inside become one. That matters to hints, and to threads that converge. */
function keepsLoopsApart(block: Block, target: Block): boolean {
  // This spares a look at all the edges into `target` for each case of a switch.
  if (block.predecessors.length < 2) return false;
  const matters =
    LlvmFunction.of(block.parent)!.hasAttribute('convergent') ||
    isReachedWithHints(block) ||
    isReachedWithHints(target);
  return matters && isLoopHeader(block) && isLoopHeader(target);
}

function isReachedWithHints(block: Block): boolean {
  for (let use = block.firstUse; use !== null; use = use.next) if (use.isEdge && hasLoopHints(use.user)) return true;
  return false;
}

/** Where a block only decides by a phi, sends each predecessor that brings a constant straight to the outcome. */
export function threadConstants(block: Block): void {
  if (block.first!.name !== 'phi') return;
  const condition = (ConditionalBranch.of(block.last) ?? Switch.of(block.last))?.condition;
  if (condition?.block === block) threadDecision(block, condition);
}

function threadDecision(block: Block, condition: Value): void {
  const body = bodyOf(block, 1);
  if (!body?.every((op) => op === condition.definition && op.name === 'icmp')) return;
  if (!staysLocal([...Phi.allIn(block), ...body], block) || hasAddressTaken(block)) return;

  const destinationFor = destinationsOf(block.last!);
  const outcomes = [...new Set(block.predecessors)].filter(endsInBranch).flatMap((predecessor) => {
    const target = destinationFor(conditionFrom(predecessor, condition.definition!));
    return target === undefined ? [] : { predecessor, target };
  });
  // Jumping past a loop's header would give the loop a second entry.
  if (outcomes.length === 0 || isLoopHeader(block)) return;
  for (const { predecessor, target } of outcomes) bypass(predecessor, block, target);
}

/** What a phi, or a comparison of phis, gives when control came from `predecessor`. */
function conditionFrom(predecessor: Block, op: Operation): Value | undefined {
  const incoming = (value: Value): Value => along(value, op.block!, predecessor);
  if (op.name === 'phi') return incoming(op.result);
  return foldConstants(op.clone(new Map(op.operands.map((each) => [each, incoming(each)]))));
}
