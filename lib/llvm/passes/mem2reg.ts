import { dominatorsOf } from '../../analysis/cache.js';
import type { DominatorTree } from '../../analysis/dominators.js';
import type { Block } from '../../ir/block.js';
import { InsertionPoint } from '../../ir/insertion-point.js';
import { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import type { IrPass } from '../../transforms/ir-program.js';
import { isLifetimeMarker } from '../analysis/effects.js';
import { eraseWithUses } from '../cfg/edges.js';
import { iteratedFrontier } from '../cfg/frontiers.js';
import { declarationsOf, describeValue } from '../debug-info.js';
import { Constants, integerOf } from '../ir/constants.js';
import { llvm } from '../ir/dialect.js';
import { Alloca, MemoryAccess, Phi } from '../ir/instructions.js';
import { simplifyPhi } from '../simplify/simplify.js';

/** Turns stack slots that are only loaded and stored into SSA values. */
export const mem2reg: IrPass = {
  name: 'mem2reg',
  description: 'turn stack slots that are only loaded and stored into SSA values',
  isTrusted: true,

  run(unit: Operation) {
    // A slot whose address was kept in another becomes promotable once that one is gone.
    for (;;) {
      const slots = promotableSlots(unit.regions[0].first!);
      if (slots.length === 0) return;
      promote(slots, dominatorsOf(unit.regions[0]));
    }
  },
};

/** A lifetime marker or, with typed pointers, a cast that only feeds those. */
const isMarker = (op: Operation): boolean =>
  isLifetimeMarker(op) || (op.name === 'bitcast' && op.result.users.every(isLifetimeMarker));

function promotableSlots(entry: Block): Alloca[] {
  const slots: Alloca[] = [];
  for (let op = entry.first; op !== null; op = op.next) {
    const slot = Alloca.of(op);
    if (slot !== undefined && isPromotable(slot)) slots.push(slot);
  }
  return slots;
}

function isPromotable({ op, allocatedType, count, isStatic }: Alloca): boolean {
  if (!isStatic || (count !== undefined && integerOf(count) !== 1n) || op.attribute('swifterror')) return false;
  return op.result.uses.every(({ user, role }) => {
    if (role === 'debug') return true;
    const access = MemoryAccess.of(user);
    return access ? access.isSimple && access.type === allocatedType && access.value !== op.result : isMarker(user);
  });
}

interface Variable {
  readonly slot: Alloca;
  readonly declarations: readonly Operation[];
  /** Its value at the point that renaming has reached. */
  current: Value;
}

function promote(slots: readonly Alloca[], tree: DominatorTree): void {
  const { context } = slots[0].op;
  const constants = Constants.of(context);
  const variables = new Map<Value, Variable>(
    slots.map((slot) => [
      slot.op.result,
      { slot, declarations: declarationsOf(slot.op.result), current: constants.undef(slot.allocatedType) },
    ]),
  );
  const phis = new Map<Operation, Variable>();
  for (const variable of variables.values()) {
    const { allocatedType, op } = variable.slot;
    for (const block of blocksNeedingPhi(op.result, tree)) {
      const phi = Operation.create(context, llvm, 'phi', { resultTypes: [allocatedType] });
      phi.result.setName(op.result.name);
      InsertionPoint.atStart(block).insert(phi);
      phis.set(phi, variable);
    }
  }

  rename(tree, variables, phis);
  for (const [op, { slot }] of phis) {
    for (const block of op.block!.predecessors)
      if (!tree.isReachable(block)) Phi.of(op)!.addEntry(constants.poison(slot.allocatedType), block);
  }
  for (const { slot, declarations } of variables.values()) {
    for (const op of declarations) op.erase();
    // What is left is markers, and accesses that never run.
    for (const user of slot.op.result.users) {
      if (user.name === 'bitcast') for (const marker of user.result.users) marker.erase();
      eraseWithUses(user);
    }
    slot.op.erase();
  }
  const pending = new Set(phis.keys());
  for (const op of pending) {
    pending.delete(op);
    const same = op.erased ? undefined : simplifyPhi(op);
    if (same === undefined) continue;
    for (const user of op.result.users) if (phis.has(user)) pending.add(user);
    op.replaceWith(same);
  }
}

/** The iterated dominance frontier of the stores, where the variable is live. */
function blocksNeedingPhi(address: Value, tree: DominatorTree): Block[] {
  const firstAccess = new Map<Block, Operation>();
  const storing = new Set<Block>();
  for (const { user: op } of address.uses) {
    if (op.name !== 'load' && op.name !== 'store') continue;
    if (op.name === 'store') storing.add(op.block!);
    const earlier = firstAccess.get(op.block!);
    if (earlier === undefined || op.isBefore(earlier)) firstAccess.set(op.block!, op);
  }
  const live = new Set<Block>();
  for (const [block, op] of firstAccess) if (op.name === 'load') live.add(block);
  if (live.size === 0 || isSetBeforeAll(storing, live, tree)) return [];
  const candidates = iteratedFrontier(tree, storing);
  if (candidates.size === 0) return [];

  // What a block starts with comes from the ends of its predecessors if it has a phi, and otherwise from its dominator.
  const sourcesOf = (block: Block): Block[] => {
    if (candidates.has(block)) return block.predecessors;
    const dominator = tree.immediateDominator(block);
    return dominator === null ? [] : [dominator];
  };
  const sources: Block[] = [];
  for (const block of [...live, ...candidates]) for (const source of sourcesOf(block)) sources.push(source);
  const definitions = tree.nearestDominators(new Set([...storing, ...candidates]), sources);
  for (const block of live) {
    for (const source of sourcesOf(block)) {
      const definition = definitions.get(source);
      if (definition !== undefined && !storing.has(definition)) live.add(definition);
    }
  }
  return [...candidates].filter((block) => live.has(block));
}

/** Most variables are set in one block, which comes before all that read them. Those need no phi. */
function isSetBeforeAll(storing: ReadonlySet<Block>, live: ReadonlySet<Block>, tree: DominatorTree): boolean {
  if (storing.size !== 1) return false;
  const [home] = storing;
  return [...live].every((block) => block !== home && tree.dominates(home, block));
}

/** Walks down the dominator tree with each variable's current value. */
function rename(
  tree: DominatorTree,
  variables: ReadonlyMap<Value, Variable>,
  phis: ReadonlyMap<Operation, Variable>,
): void {
  const pending: (Block | readonly [Variable, Value])[] = [tree.blocks[0]];
  const assign = (variable: Variable, value: Value, before: Operation): void => {
    pending.push([variable, variable.current]);
    variable.current = value;
    for (const declaration of variable.declarations) describeValue(declaration, value, before);
  };
  for (let item = pending.pop(); item !== undefined; item = pending.pop()) {
    if (!('kind' in item)) {
      item[0].current = item[1];
      continue;
    }
    const block = item;
    for (const op of block.operations) {
      const access = MemoryAccess.of(op);
      const variable = access ? variables.get(access.pointer) : phis.get(op);
      if (variable === undefined) continue;
      if (access === undefined) assign(variable, op.result, op);
      else if (access.isStore) assign(variable, access.value, op);
      else op.result.replaceAllUsesWith(variable.current);
      if (access !== undefined) op.erase();
    }
    for (const next of block.successors)
      for (const phi of Phi.allIn(next)) if (phis.has(phi.op)) phi.addEntry(phis.get(phi.op)!.current, block);
    for (const child of tree.children(block).toReversed()) pending.push(child);
  }
}
