/* Small trees of branches that one instruction can replace. */
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { isSpeculatable } from '../analysis/effects.js';
import { integerOf } from '../ir/constants.js';
import { Comparison, ConditionalBranch, Phi, Switch } from '../ir/instructions.js';
import { typeOf } from '../ir/types.js';
import { bodyOf, builderBefore, forgetEdge, hasAddressTaken } from './edges.js';

const MAX_SPECULATED = 2;
const MAX_SELECTS = 2;

/** Turns an `if` whose arms are cheap and harmless into selects. */
export function formSelects(block: Block): void {
  const branch = ConditionalBranch.of(block.last);
  if (branch === undefined || branch.whenTrue === branch.whenFalse) return;
  const isArm = (each: Block): boolean =>
    each.last!.traits.branch === true &&
    each.predecessors.length === 1 &&
    each.first!.name !== 'phi' &&
    !hasAddressTaken(each);
  const ends = [branch.whenTrue, branch.whenFalse].map((each) => (isArm(each) ? each.last!.successor(0) : each));
  const join =
    ends[0] === ends[1] || ends[0] === branch.whenFalse ? ends[0] : ends[1] === branch.whenTrue ? ends[1] : undefined;
  if (join === undefined || join === block) return;

  const sources = [branch.whenTrue, branch.whenFalse].map((each) => (each === join ? block : each));
  const arms = sources.filter((each) => each !== block);
  const bodies = arms.map((arm) => bodyOf(arm, MAX_SPECULATED));
  const hoisted = bodies.flatMap((body) => body ?? []);
  if (bodies.includes(undefined) || hoisted.length > MAX_SPECULATED || !hoisted.every(isSpeculatable)) return;
  const phis = Phi.allIn(join).map((phi) => ({ phi, values: sources.map((source) => phi.valueFor(source)!) }));
  const differing = phis.filter(({ values }) => values[0] !== values[1]);
  if (
    differing.length > MAX_SELECTS ||
    differing.some(({ phi }) => !/^(integer|pointer|float)$/.test(typeOf(phi.result).kind))
  )
    return;

  const builder = builderBefore(branch.op);
  for (const op of hoisted) {
    op.moveBefore(branch.op);
    op.setAttribute('!dbg', builder.location);
  }
  for (const {
    phi,
    values: [whenTrue, whenFalse],
  } of phis) {
    const value = whenTrue === whenFalse ? whenTrue : builder.select(branch.condition, whenTrue, whenFalse);
    for (const source of sources) phi.removeEntry(phi.indexOf(source));
    phi.addEntry(value, block);
  }
  builder.br(join);
  branch.op.erase();
  for (const arm of arms) arm.erase();
}

interface Dispatch {
  readonly condition: Value;
  readonly cases: Switch['cases'];
  readonly defaultDestination: Block;
}

/** A switch, or a branch on being equal to a constant, which is a switch with one case. */
function dispatchOf(terminator: Operation): Dispatch | undefined {
  const branch = ConditionalBranch.of(terminator);
  const test = Comparison.of(branch?.condition.definition);
  if (branch === undefined || test === undefined) return Switch.of(terminator);
  if ((test.predicate !== 'eq' && test.predicate !== 'ne') || integerOf(test.right) === undefined) return undefined;
  const [destination, defaultDestination] =
    test.predicate === 'eq' ? [branch.whenTrue, branch.whenFalse] : [branch.whenFalse, branch.whenTrue];
  return { condition: test.left, cases: [{ value: test.right, destination }], defaultDestination };
}

/** Joins a chain of tests of one value for constants into a switch. */
export function formSwitch(block: Block): void {
  const first = dispatchOf(block.last!);
  const next = first?.defaultDestination;
  if (first === undefined || next === undefined || next === block || next.first!.name === 'phi') return;
  const second = dispatchOf(next.last!);
  if (second?.condition !== first.condition || next.predecessors.length !== 1 || hasAddressTaken(next)) return;
  if (
    !bodyOf(next, 1)?.every(
      (op) => op === next.last!.operand(0).definition && op.name === 'icmp' && op.result.users.length === 1,
    )
  )
    return;
  const { defaultDestination } = second;
  const added = second.cases.filter(({ value }) => !first.cases.some((each) => each.value === value));
  const targets = [defaultDestination, ...added.map((each) => each.destination)];
  if (
    targets.some((target) =>
      Phi.allIn(target).some((phi) => (phi.valueFor(block) ?? phi.valueFor(next)) !== phi.valueFor(next)),
    )
  )
    return;

  for (const target of targets) for (const phi of Phi.allIn(target)) phi.addEntry(phi.valueFor(next)!, block);
  for (const target of next.successors) forgetEdge(next, target);
  const old = block.last!;
  builderBefore(old).switch(first.condition, defaultDestination, [...first.cases, ...added]);
  old.erase();
  next.erase();
}
