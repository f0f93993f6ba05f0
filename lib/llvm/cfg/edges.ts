/* Edits to control flow that keep phis right. */
import { EditError } from '../../core/stream/edit-error.js';
import type { Block } from '../../ir/block.js';
import { InsertionPoint } from '../../ir/insertion-point.js';
import { Operation } from '../../ir/operation.js';
import type { Type } from '../../ir/type.js';
import type { Value } from '../../ir/value.js';
import { LlvmBuilder } from '../builder/llvm-builder.js';
import { integerOf, poisonFor } from '../ir/constants.js';
import { llvm } from '../ir/dialect.js';
import { Phi, Switch } from '../ir/instructions.js';
import { typeOf } from '../ir/types.js';
import { promises } from '../promises/promises.js';

/** A builder before `op`, with its debug location. */
export function builderBefore(op: Operation): LlvmBuilder {
  const builder = new LlvmBuilder(op.context);
  builder.setInsertionPoint(InsertionPoint.before(op));
  return builder;
}

export function hasAddressTaken(block: Block): boolean {
  for (let use = block.firstUse; use !== null; use = use.next) if (use.role === 'constant') return true;
  return false;
}

/** Where the one edge into a block comes from; undefined if it has none, or several. It stops at the second. */
export function solePredecessorOf(block: Block): Block | undefined {
  let predecessor: Block | undefined;
  for (let use = block.firstUse; use !== null; use = use.next) {
    if (!use.isEdge) continue;
    if (predecessor !== undefined) return undefined;
    predecessor = use.user.block!;
  }
  return predecessor;
}

/** The first operation of a block that is neither a phi nor debug information. */
export function firstReal(block: Block): Operation {
  let op = block.first!;
  while (op.name === 'phi' || op.traits.debug) op = op.next!;
  return op;
}

/** The operations of a block, without its phis, debug information and terminator; undefined if there are over `limit`. */
export function bodyOf(block: Block, limit: number): Operation[] | undefined {
  const body: Operation[] = [];
  for (let op = firstReal(block); op.next !== null; op = op.next) {
    if (!op.traits.debug) body.push(op);
    if (body.length > limit) return undefined;
  }
  return body;
}

export function returnsIn(blocks: readonly Block[]): Operation[] {
  return blocks.map((block) => block.last!).filter((op) => op.name === 'ret');
}

/** Whether the edges out of a block can be turned elsewhere freely. */
export function endsInBranch(block: Block): boolean {
  return block.last!.name === 'br' || block.last!.name === 'switch';
}

/** Whether the edges out of a block lead to addresses, so that no block can be put on them. */
export function hasFixedEdges(block: Block): boolean {
  return block.last!.name === 'indirectbr' || block.last!.name === 'callbr';
}

/** Gives where a conditional branch or a switch goes for a value of its condition; undefined unless that is a number. */
export function destinationsOf(terminator: Operation): (condition: Value | undefined) => Block | undefined {
  const choice = Switch.of(terminator);
  let cases: Map<Value, Block> | undefined;
  return (condition) => {
    const known = integerOf(condition);
    if (known === undefined) return undefined;
    if (choice === undefined) return terminator.successor(known === 0n ? 1 : 0);
    cases ??= new Map(choice.cases.map(({ value, destination }) => [value, destination]));
    return cases.get(condition!) ?? choice.defaultDestination;
  };
}

/** Puts a phi without entries first in a block. */
export function insertPhi(block: Block, type: Type, name: string | undefined): Operation {
  const phi = Operation.create(block.context, llvm, 'phi', { resultTypes: [type] });
  phi.result.setName(name);
  InsertionPoint.atStart(block).insert(phi);
  return phi;
}

/** To keep a phi's entries in order, at most this many are shifted. Beyond that, the last entry fills the gap. */
const MAX_SHIFTED = 64;

/** Drops the phi entries for one edge. */
export function forgetEdge(from: Block, to: Block): void {
  for (const phi of Phi.allIn(to)) {
    const { op } = phi;
    const index = phi.anyIndexOf(from);
    if (index < 0) continue;
    const last = op.operandCount - 1;
    if (last - index <= MAX_SHIFTED) {
      phi.removeEntry(index);
      continue;
    }
    op.setOperand(index, op.operand(last));
    op.setSuccessor(index, op.successor(last));
    phi.removeEntry(last);
  }
}

/**
 * Replaces a terminator by a jump to one of its successors or, with null, by `unreachable`, and mends phis. The new one gets
 * those of its promises that still hold.
 */
export function replaceTerminator(terminator: Operation, target: Block | null): void {
  const { successors, block, context } = terminator;
  const kept = successors.indexOf(target!);
  if (!terminator.traits.terminator || (target !== null && kept < 0))
    throw new EditError(
      'invalid-argument',
      `${terminator} is not a terminator that can go to ${target ?? 'nowhere'}`,
      terminator,
    );
  const builder = builderBefore(terminator);
  context.batch(() => {
    promises.forReplace(terminator, target === null ? builder.unreachable() : builder.br(target));
    for (const [index, successor] of successors.entries()) if (index !== kept) forgetEdge(block!, successor);
    eraseWithUses(terminator);
  });
}

/** Erases an operation that never runs. Its uses become poison. */
export function eraseWithUses(op: Operation): void {
  if (op.isUsed) op.result.replaceAllUsesWith(poisonFor(op.result));
  op.erase();
}

/** Turns a `call` into an `invoke`, or the other way round, in its place. The caller mends the blocks around it. */
export function recreateCall(op: Operation, name: 'call' | 'invoke', successors: readonly Block[]): void {
  const { attributes, operands, results } = op;
  const resultTypes = results.map(typeOf);
  const copy = Operation.create(op.context, llvm, name, { operands, successors, attributes, resultTypes });
  promises.forReplace(op, copy);
  copy.insertBefore(op);
  if (results.length > 0) {
    copy.result.setName(op.result.name);
    op.result.replaceAllUsesWith(copy.result);
  }
  op.erase();
}
