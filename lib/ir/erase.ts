import type { Block } from './block.js';
import { relocateArgument } from './changes/argument-changes.js';
import { relocateBlock } from './changes/block-changes.js';
import { markErased } from './changes/field-changes.js';
import { removeOperation } from './changes/operation-changes.js';
import { checkAlive, describe, refuse } from './checks.js';
import type { Operation } from './operation.js';
import type { Use } from './use.js';
import type { Argument, Constant, Value } from './value.js';
import { blocksOf, operationsIn } from './walk.js';

export function eraseOperation(op: Operation): void {
  if (isBare(op) && op._block !== null) removeOperation(op, 'erase');
  else eraseWithContents(op);
}

/** Most operations have no contents, and at most one result, which nothing uses by now. One record erases those. */
function isBare(op: Operation): boolean {
  return op._rare === null && (op._result === null || op._result._firstUse === null);
}

function eraseWithContents(op: Operation): void {
  checkAlive(op, 'erase');
  eraseTogether(op, [op, ...operationsIn(blocksOf(op))], []);
}

export function eraseBlock(block: Block): void {
  const isUnusedAndEmpty = block._first === null && block._firstUse === null && block._arguments.length === 0;
  if (isUnusedAndEmpty && block._region !== null) return relocateBlock(block, null, 'erase');
  checkAlive(block, 'erase');
  eraseTogether(block, operationsIn([block]), [block]);
}

/**
 * Erases blocks that may use each other, such as an unreachable loop. Nothing outside them may use them or what they
 * define.
 */
export function eraseBlocks(blocks: Iterable<Block>): void {
  const all = [...new Set(blocks)];
  checkGroup(all);
  if (all.length > 0) eraseTogether(all[0], operationsIn(all), all);
}

/** Erases operations that may use each other, such as a cycle of phis, or functions that only call one another. */
export function eraseOperations(operations: Iterable<Operation>): void {
  const all = [...operations];
  checkGroup(all);
  if (all.length > 0) eraseTogether(all[0], all.concat(operationsIn(all.flatMap(blocksOf))), []);
}

function checkGroup(nodes: readonly (Operation | Block)[]): void {
  for (const node of nodes) {
    checkAlive(node, 'erase');
    if (node.context !== nodes[0].context) refuse('foreign-context', 'erase', node, 'it belongs to another context');
  }
}

export function eraseArgument(argument: Argument): void {
  checkAlive(argument, 'erase');
  const debugUses = outsideUses(argument, [argument], new Set());
  argument.context.batch(() => {
    debugUses.forEach(poison);
    if (argument._block === null) markErased(argument);
    else relocateArgument(argument, null, 'erase');
  });
}

/** Throws unless `op` could be erased once its own results are unused. */
export function checkContentsErasable(op: Operation): void {
  if (op.regions.length === 0) return;
  const contents = operationsIn(blocksOf(op));
  outsideUses(op, definedBy(contents, blocksOf(op)), new Set([op, ...contents]));
}

/** Erases the operations, which include all their contents, and then the blocks. A refusal names `subject`. */
function eraseTogether(subject: Operation | Block, operations: readonly Operation[], blocks: readonly Block[]): void {
  const doomed = new Set(operations);
  const debugUses = outsideUses(subject, definedBy(operations, blocks), doomed);
  subject.context.batch(() => {
    debugUses.forEach(poison);
    for (const op of [...doomed].reverse()) {
      if (op._erased) continue;
      // In this order, most operations have lost their users by the time that they are reached.
      if (isBare(op)) eraseEmptied(op);
      else usersFirst(op, doomed).forEach(eraseEmptied);
    }
    blocks.forEach(eraseEmptiedBlock);
  });
}

/** Erases an operation whose blocks hold nothing by now, and those blocks. */
function eraseEmptied(op: Operation): void {
  if (op.regions.length > 0) blocksOf(op).reverse().forEach(eraseEmptiedBlock);
  if (op._block === null) markErased(op);
  else removeOperation(op, 'erase');
}

function eraseEmptiedBlock(block: Block): void {
  if (block._region !== null) relocateBlock(block, null, 'erase');
  else if (!block._erased) markErased(block);
}

/** The blocks, and every value and block that they or the operations hold directly. */
function definedBy(operations: readonly Operation[], blocks: readonly Block[]): (Value | Block)[] {
  const defined: (Value | Block)[] = [];
  const addBlock = (block: Block): void => {
    defined.push(block);
    for (const argument of block._arguments) defined.push(argument);
  };
  blocks.forEach(addBlock);
  for (const op of operations) {
    if (op._result !== null) defined.push(op._result);
    if (op._rare === null) continue;
    for (const result of op._rare.results) defined.push(result);
    blocksOf(op).forEach(addBlock);
  }
  return defined;
}

/** The debug uses from outside `doomed`. Any other use from outside refuses the edit. */
function outsideUses(
  subject: Operation | Block | Value,
  defined: readonly (Value | Block)[],
  doomed: ReadonlySet<Operation>,
): Use[] {
  const debugUses: Use[] = [];
  for (const each of defined) {
    for (let use = each._firstUse; use !== null; use = use._next) {
      if (doomed.has(use.user)) continue;
      if (use.role !== 'debug') refuseInUse(subject, each, use.user);
      debugUses.push(use);
    }
  }
  return debugUses;
}

function refuseInUse(subject: Operation | Block | Value, used: Value | Block, user: Operation): never {
  const isOwn = used === subject || (used.kind === 'result' && used.definition === subject);
  refuse('in-use', 'erase', subject, `${isOwn ? 'it' : describe(used)} is still used by ${describe(user)}`);
}

/** Puts poison in place of the value, in the debug operand that holds this use. */
function poison(use: Use): void {
  const operand = use.user.operand(use.index) as Constant;
  use.user.setOperand(use.index, operand._without(use._value));
}

/** An operation, after the doomed ones that must go first. Each follows its contents and, but for cycles, its users. */
function usersFirst(root: Operation, doomed: ReadonlySet<Operation>): Operation[] {
  // This is a depth-first search with a stack of its own. An operation is listed when it comes to the top again.
  const order: Operation[] = [];
  const state = new Map<Operation, 'entered' | 'done'>();
  const pending = [root];
  const push = (op: Operation): void => {
    if (doomed.has(op) && !state.has(op)) pending.push(op);
  };
  const pushUsers = (value: Value): void => {
    for (let use = value._firstUse; use !== null; use = use._next) push(use.user);
  };
  while (pending.length > 0) {
    const op = pending[pending.length - 1];
    const seen = state.get(op);
    if (seen !== undefined) {
      pending.pop();
      if (seen === 'entered') order.push(op);
      state.set(op, 'done');
      continue;
    }
    state.set(op, 'entered');
    if (op._result !== null) pushUsers(op._result);
    if (op._rare === null) continue;
    op._rare.results.forEach(pushUsers);
    for (const block of blocksOf(op)) block.operations.forEach(push);
  }
  return order;
}
