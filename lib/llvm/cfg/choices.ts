/* Small trees of branches that one instruction can replace. */
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { mayHaveUndefBits } from '../analysis/definedness.js';
import { isSpeculatable, mayTrap } from '../analysis/effects.js';
import { integerOf } from '../ir/constants.js';
import { LlvmFunction } from '../ir/globals.js';
import { Comparison, ConditionalBranch, Phi, Switch } from '../ir/instructions.js';
import { isEquality } from '../ir/integer-semantics.js';
import { isScalar, typeOf } from '../ir/types.js';
import { hasLoopHints } from '../promises/loop-hints.js';
import { promises } from '../promises/promises.js';
import { bodyOf, builderBefore, forgetEdge, hasAddressTaken, solePredecessorOf } from './edges.js';

const MAX_SPECULATED = 2;
const MAX_SELECTS = 2;
const TESTS: ReadonlySet<string> = new Set(['icmp', 'freeze']);

/** A fuzzer finds its way by the branches that a function takes. */
function keepsBranches(block: Block): boolean {
  return LlvmFunction.of(block.parent)!.hasAttribute('optforfuzzing');
}

/** Whether a block is entered along one edge, and in no other way, and takes no value from that edge. */
function hasOneWayIn(block: Block): boolean {
  return solePredecessorOf(block) !== undefined && block.first!.name !== 'phi' && !hasAddressTaken(block);
}

const isArm = (block: Block): boolean => block.last!.traits.branch === true && hasOneWayIn(block);

/** Where the two sides of a branch meet, if each goes there at once or through an arm. */
function joinOf({ whenTrue, whenFalse }: ConditionalBranch): Block | undefined {
  const afterTrue = isArm(whenTrue) ? whenTrue.last!.successor(0) : whenTrue;
  const afterFalse = isArm(whenFalse) ? whenFalse.last!.successor(0) : whenFalse;
  if (afterTrue === afterFalse || afterTrue === whenFalse) return afterTrue;
  return afterFalse === whenTrue ? afterFalse : undefined;
}

const isSelectable = (value: Value): boolean => isScalar(typeOf(value)) && !mayTrap(value);

/** Turns an `if` whose arms are cheap and harmless into selects. */
export function formSelects(block: Block): void {
  const branch = ConditionalBranch.of(block.last);
  if (branch === undefined || branch.whenTrue === branch.whenFalse) return;
  const join = joinOf(branch);
  if (join === undefined || join === block) return;
  const hoisted = speculatedFor(branch, join);
  if (hoisted !== undefined && !keepsBranches(block)) replaceBySelects(branch, join, hoisted);
}

/** What the arms of a branch compute before `join`; undefined unless it is little, and can run whichever way is taken. */
function speculatedFor(branch: ConditionalBranch, join: Block): Operation[] | undefined {
  const hoisted: Operation[] = [];
  for (const side of branch.op.successors) {
    const body = side === join ? [] : bodyOf(side, MAX_SPECULATED - hoisted.length);
    if (body === undefined) return undefined;
    for (const op of body) {
      if (!isSpeculatable(op) || !promises.allowMove(op)) return undefined;
      hoisted.push(op);
    }
  }
  return hoisted;
}

/** Does nothing if the phis of `join` would need too many selects, or one of values that cannot be selected. */
function replaceBySelects(branch: ConditionalBranch, join: Block, hoisted: readonly Operation[]): void {
  const block = branch.op.block!;
  const sources = branch.op.successors.map((each) => (each === join ? block : each));
  const phis = Phi.allIn(join).map((phi) => ({ phi, values: sources.map((source) => phi.valueFor(source)!) }));
  const differing = phis.filter(({ values }) => values[0] !== values[1]);
  if (differing.length > MAX_SELECTS || !differing.every(({ values }) => values.every(isSelectable))) return;

  for (const op of hoisted) {
    promises.forMove(op, branch.op);
    op.moveBefore(branch.op);
  }
  for (const source of sources) forgetEdge(source, join);
  for (const { phi, values } of phis) phi.addEntry(choose(branch, values[0], values[1]), block);
  // The new jump stands for both edges into the join.
  const jump = builderBefore(branch.op).br(join);
  const [first, second] = sources[1] === block ? sources.toReversed() : sources;
  promises.forReplace(first.last!, jump);
  promises.forMerge(jump, second.last!);
  branch.op.erase();
  for (const source of sources) if (source !== block) source.erase();
}

function choose({ op, condition }: ConditionalBranch, whenTrue: Value, whenFalse: Value): Value {
  if (whenTrue === whenFalse) return whenTrue;
  const value = builderBefore(op).select(condition, whenTrue, whenFalse);
  // The builder folds a select of constants.
  if (value.block === op.block) promises.forReplace(op, value.definition!);
  return value;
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
  if (!isEquality(test.predicate) || integerOf(test.right) === undefined) return undefined;
  const destination = test.predicate === 'eq' ? branch.whenTrue : branch.whenFalse;
  const defaultDestination = test.predicate === 'eq' ? branch.whenFalse : branch.whenTrue;
  return { condition: test.left, cases: [{ value: test.right, destination }], defaultDestination };
}

/** Whether a block holds nothing but its terminator, and perhaps a comparison or a `freeze` that only that uses. */
function onlyDispatches(block: Block): boolean {
  const test = block.last!.operand(0).definition;
  return bodyOf(block, 1)?.every((op) => op === test && TESTS.has(op.name) && op.result.users.length === 1) === true;
}

function unfrozen(value: Value): Value {
  return value.definition?.name === 'freeze' ? value.definition.operand(0) : value;
}

/** Whether the first test's value may decide the second too. A `freeze` that only the second has may pick the same bits. */
function testOneValue(first: Dispatch, second: Dispatch, secondBlock: Block): boolean {
  const tested = second.condition.block === secondBlock ? unfrozen(second.condition) : second.condition;
  return tested === first.condition || tested === unfrozen(first.condition);
}

/** Joins a chain of tests of one value for constants into a switch. */
export function formSwitch(block: Block): void {
  const first = dispatchOf(block.last!);
  const next = first?.defaultDestination;
  if (first === undefined || next === undefined || next === block || !hasOneWayIn(next)) return;
  const second = dispatchOf(next.last!);
  if (second === undefined || !testOneValue(first, second, next)) return;
  if (!onlyDispatches(next) || keepsBranches(block)) return;
  // One switch could not say which of its edges a loop's hints are for.
  if (!hasLoopHints(block.last!) && !hasLoopHints(next.last!)) joinDispatches(block, first, second);
}

/** `second` ends the block that `first` goes to by default. It does nothing if a phi would need two values for `block`. */
function joinDispatches(block: Block, first: Dispatch, second: Dispatch): void {
  const next = first.defaultDestination;
  const { defaultDestination } = second;
  const decided = new Set(first.cases.map(({ value }) => value));
  const added = second.cases.filter(({ value }) => !decided.has(value));
  const targets = [defaultDestination, ...added.map((each) => each.destination)];
  const needsTwoValues = (phi: Phi): boolean => ![undefined, phi.valueFor(next)].includes(phi.valueFor(block));
  if (targets.some((target) => Phi.allIn(target).some(needsTwoValues))) return;

  for (const target of targets) for (const phi of Phi.allIn(target)) phi.addEntry(phi.valueFor(next)!, block);
  for (const target of next.successors) forgetEdge(next, target);
  const old = block.last!;
  // Some bits of a value may be `undef` while the others decide each comparison. A switch on it would be undefined.
  const isSwitchedOn = old.name === 'switch' || (next.last!.name === 'switch' && second.condition === first.condition);
  const isSafe = isSwitchedOn || !mayHaveUndefBits(first.condition);
  const condition = isSafe ? first.condition : builderBefore(old).freeze(first.condition);
  const joined = builderBefore(old).switch(condition, defaultDestination, [...first.cases, ...added]);
  promises.forReplace(old, joined.op);
  old.erase();
  next.erase();
}
