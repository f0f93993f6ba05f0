import type { Block } from './block.js';
import { checkAttached, checkPartner, checkReplacement, describe, refuse } from './checks.js';
import type { Operation } from './operation.js';
import { planReplacement } from './replace.js';
import type { Value } from './value.js';

/** Splits `block` before `op`, into the new, detached `tail`. */
export function moveTail(block: Block, op: Operation, tail: Block): void {
  checkAttached(block, block._region, 'split');
  checkPartner(block, 'split', op, 'operation');
  if (op._block !== block) refuse('invalid-argument', 'split', block, `${describe(op)} is not in it`);
  if (op.traits.phi) refuse('invalid-argument', 'split', block, 'its phis must stay at its start');
  if (block._symbols !== null) refuse('invalid-argument', 'split', block, 'a module has one block');
  block.context.batch(() => {
    tail.insertAfter(block);
    moveFrom(op, tail);
    block.replaceUsesWithIf(tail, (use) => use.role === 'successor' && use.user.traits.phi === true);
    op.dialect.createBranch?.(tail).insertAtEnd(block);
  });
}

export function mergeIntoPredecessor(block: Block): void {
  checkAttached(block, block._region, 'merge');
  const branch = checkedBranchTo(block);
  const predecessor = branch._block!;
  const phis: Operation[] = [];
  for (let op = block._first; op !== null; op = op._next) if (op.traits.phi) phis.push(op);
  const isEnteredWithValues = phis.length > 0 || block._arguments.length > 0;
  const plans = isEnteredWithValues ? planEntering(block, branch, phis) : [];

  block.context.batch(() => {
    for (const plan of plans) plan();
    for (const phi of phis) phi.erase();
    branch.erase();
    moveFrom(block._first, predecessor);
    block.replaceAllUsesWith(predecessor);
    block.erase();
  });
}

/** The one plain branch to a block. It refuses the merge if there is none, or if anything else but phis uses the block. */
function checkedBranchTo(block: Block): Operation {
  const { predecessors } = block;
  if (predecessors.length !== 1 || predecessors[0] === block)
    refuseMerge(block, 'it needs exactly one predecessor, other than itself');
  if (block.contains(predecessors[0].parent)) refuseMerge(block, 'its predecessor is nested in it');
  const branch = predecessors[0]._last!;
  if (!branch.traits.branch || branch.isUsed) refuseMerge(block, `${describe(branch)} is not a plain branch`);
  if (branch.operandCount !== block._arguments.length)
    refuseMerge(block, 'the branch does not pass one value for each argument');
  for (let use = block._firstUse; use !== null; use = use._next) {
    const isPhiEntry = use.role === 'successor' && use.user.traits.phi;
    if (use.user !== branch && !isPhiEntry)
      refuse('in-use', 'merge', block, `it is still used by ${describe(use.user)}`);
  }
  return branch;
}

/** Checks that a block's arguments and phis can be replaced by what the branch brings, and returns functions that do it. */
function planEntering(block: Block, branch: Operation, phis: readonly Operation[]): (() => void)[] {
  if (phis.some((phi) => phi.operandCount !== 1)) refuseMerge(block, 'each of its phis needs exactly one entry');
  const entering: Value[] = [...block._arguments, ...phis.map((phi) => phi.result)];
  const incoming = [...branch.operands, ...phis.map((phi) => phi.operand(0))];
  const isEntering = new Set(entering);
  return entering.map((value, index) => {
    const replacement = incoming[index];
    checkReplacement(block, 'merge', value, replacement);
    if (isEntering.has(replacement)) refuseMerge(block, `it is entered with its own value, ${describe(replacement)}`);
    return planReplacement(value, replacement, value.uses);
  });
}

function refuseMerge(block: Block, cause: string): never {
  refuse('invalid-argument', 'merge', block, cause);
}

function moveFrom(first: Operation | null, destination: Block): void {
  let op = first;
  while (op !== null) {
    const next: Operation | null = op._next;
    op.moveToEnd(destination);
    op = next;
  }
}
