/* Blocks and phis that only pass control or values on. */
import { dominatorsOf } from '../../analysis/cache.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { foldConstants } from '../builder/fold.js';
import { integerOf } from '../ir/constants.js';
import { ConditionalBranch, Phi, Switch } from '../ir/instructions.js';
import { POISON_FLAGS } from '../ir/opcodes.js';
import { simplifyPhi } from '../simplify/simplify.js';
import { bodyOf, endsInBranch, firstReal, hasAddressTaken } from './edges.js';

export function mergeWithPredecessor(block: Block): void {
  const [predecessor, other] = block.predecessors;
  if (predecessor === undefined || other !== undefined || predecessor === block || !predecessor.last!.traits.branch)
    return;
  // A phi that takes a value of its own block is in a loop that nothing enters.
  if (hasAddressTaken(block) || Phi.allIn(block).some((phi) => phi.op.operand(0).block === block)) return;
  block.mergeIntoPredecessor();
}

export function foldPhis(block: Block): void {
  const kept: Phi[] = [];
  for (const phi of Phi.allIn(block)) {
    const isTwin = ({ op, result }: Phi): boolean =>
      result.type === phi.result.type &&
      op.operands.every(
        (value, index) => value === phi.op.operand(index) && op.successor(index) === phi.op.successor(index),
      ) &&
      !POISON_FLAGS.some((flag) => op.attribute(flag));
    const same = simplifyPhi(phi.op) ?? (kept.length < 32 ? kept.find(isTwin)?.result : undefined);
    if (same !== undefined) phi.result.replaceAllUsesWith(same);
    if (phi.op.isUsed) kept.push(phi);
    else phi.op.erase();
  }
}

/** What `value`, at the end of `block`, is when control came from `predecessor`. */
function along(value: Value, block: Block, predecessor: Block): Value {
  return value.block === block ? (Phi.of(value.definition)?.valueFor(predecessor) ?? value) : value;
}

/** Whether all that uses the results of `ops` is in their block, or is a phi entry for an edge out of it. */
function staysLocal(ops: readonly Operation[], block: Block): boolean {
  return ops.every((op) =>
    op.result.uses.every(
      ({ user, index, role }) =>
        role === 'debug' ||
        (user.name === 'phi' ? user.successor(index) === block && user.block !== block : user.block === block),
    ),
  );
}

/** Sends the edges from `predecessor` to `block` straight to `target`, unless a phi there would need two values for it. */
function bypass(predecessor: Block, block: Block, target: Block): void {
  const phis = Phi.allIn(target).map((phi) => ({ phi, value: along(phi.valueFor(block)!, block, predecessor) }));
  if (phis.some(({ phi, value }) => value.block === block || (phi.valueFor(predecessor) ?? value) !== value)) return;
  const terminator = predecessor.last!;
  terminator.successors.forEach((each, index) => {
    if (each !== block) return;
    terminator.setSuccessor(index, target);
    for (const { phi, value } of phis) phi.addEntry(value, predecessor);
    for (const phi of Phi.allIn(block)) phi.removeEntry(phi.indexOf(predecessor));
  });
}

/** Lets predecessors jump past a block that has nothing but phis and a jump. */
export function skipEmptyBlock(block: Block): void {
  const jump = block.last!;
  if (!jump.traits.branch || firstReal(block) !== jump || block.previous === null || hasAddressTaken(block)) return;
  const target = jump.successor(0);
  // Two empty blocks in a ring are an endless loop, which has to stay.
  if (target === block || (target.last!.traits.branch && firstReal(target) === target.last && leadsBack(target, block)))
    return;
  if (
    !staysLocal(
      Phi.allIn(block).map((phi) => phi.op),
      block,
    )
  )
    return;
  for (const predecessor of new Set(block.predecessors)) {
    if (endsInBranch(predecessor) || (predecessor.last!.name === 'invoke' && target.first!.name !== 'phi'))
      bypass(predecessor, block, target);
  }
}

function leadsBack(start: Block, goal: Block): boolean {
  const seen = new Set<Block>();
  for (
    let block = start;
    block.last!.traits.branch && firstReal(block) === block.last;
    block = block.last.successor(0)
  ) {
    if (block === goal || seen.size === seen.add(block).size) return true;
  }
  return false;
}

/** Where a block only decides by a phi, sends each predecessor that brings a constant straight to the outcome. */
export function threadConstants(block: Block): void {
  const terminator = block.last!;
  const condition = (ConditionalBranch.of(terminator) ?? Switch.of(terminator))?.condition;
  const body = condition?.block === block && block.first!.name === 'phi' ? bodyOf(block, 1) : undefined;
  if (body === undefined || (body.length === 1 && (body[0] !== condition!.definition || body[0].name !== 'icmp')))
    return;
  if (!staysLocal([...Phi.allIn(block).map((phi) => phi.op), ...body], block) || hasAddressTaken(block)) return;

  const outcomes = [...new Set(block.predecessors)].filter(endsInBranch).flatMap((predecessor) => {
    const mapped =
      body.length === 0
        ? undefined
        : body[0].clone(new Map(body[0].operands.map((each) => [each, along(each, block, predecessor)])));
    const value = mapped ? foldConstants(mapped) : along(condition!, block, predecessor);
    if (integerOf(value) === undefined) return [];
    const choice = Switch.of(terminator);
    const target = choice
      ? (choice.cases.find((each) => each.value === value)?.destination ?? choice.defaultDestination)
      : terminator.successor(integerOf(value) === 0n ? 1 : 0);
    return { predecessor, target };
  });
  if (outcomes.length === 0) return;
  // Jumping past a loop's header would give the loop a second entry.
  const tree = dominatorsOf(block.region!);
  if (block.predecessors.some((each) => tree.dominates(block, each))) return;
  for (const { predecessor, target } of outcomes) bypass(predecessor, block, target);
}
