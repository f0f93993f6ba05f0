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
  const { predecessors } = block;
  const [predecessor] = predecessors;
  const cannot = (cause: string): never => refuse('invalid-argument', 'merge', block, cause);
  if (predecessors.length !== 1 || predecessor === block) cannot('it needs exactly one predecessor, other than itself');
  if (block.contains(predecessor.parent)) cannot('its predecessor is nested in it');
  const branch = predecessor._last!;
  if (!branch.traits.branch || branch.isUsed) cannot(`${describe(branch)} is not a plain branch`);
  if (branch.operandCount !== block._arguments.length) cannot('the branch does not pass one value for each argument');
  const other = block.uses.find((use) => use.user !== branch && !(use.role === 'successor' && use.user.traits.phi));
  if (other) refuse('in-use', 'merge', block, `it is still used by ${describe(other.user)}`);

  const phis = block.operations.filter((op) => op.traits.phi);
  if (phis.some((phi) => phi.operandCount !== 1)) cannot('each of its phis needs exactly one entry');
  const entering: Value[] = [...block._arguments, ...phis.map((phi) => phi.result)];
  const incoming = [...branch.operands, ...phis.map((phi) => phi.operand(0))];
  const isEntering = new Set(entering);
  const plans = entering.map((value, index) => {
    checkReplacement(block, 'merge', value, incoming[index]);
    if (isEntering.has(incoming[index])) cannot(`it is entered with its own value, ${describe(incoming[index])}`);
    return planReplacement(value, incoming[index], value.uses);
  });

  block.context.batch(() => {
    for (const plan of plans) plan();
    for (const op of [...phis, branch]) op.erase();
    moveFrom(block._first, predecessor);
    block.replaceAllUsesWith(predecessor);
    block.erase();
  });
}

function moveFrom(first: Operation | null, destination: Block): void {
  let op = first;
  while (op !== null) {
    const next: Operation | null = op._next;
    op.moveToEnd(destination);
    op = next;
  }
}
