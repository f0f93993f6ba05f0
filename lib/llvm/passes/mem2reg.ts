import { dominatorsOf } from '../../ir/analysis/cache.js';
import type { DominatorTree } from '../../ir/analysis/dominators.js';
import type { Block } from '../../ir/block.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { isCastForMarkers, isLifetimeMarker } from '../analysis/effects.js';
import { eraseWithUses, insertPhi } from '../cfg/edges.js';
import { liveFrontier } from '../cfg/frontiers.js';
import { declarationsOf, describeValue } from '../debug-info.js';
import { Constants, integerOf, poisonFor } from '../ir/constants.js';
import { Alloca, MemoryAccess, Phi } from '../ir/instructions.js';
import { simplifyPhi } from '../simplify/simplify.js';

/** Turns stack slots that are only loaded and stored into SSA values. */
export const mem2reg: IrPass = {
  name: 'mem2reg',
  description: 'turn stack slots that are only loaded and stored into SSA values',
  isTrusted: true,
  isRepeatable: true,

  run(unit: Operation) {
    // A slot whose address was kept in another becomes promotable once that one is gone.
    for (;;) {
      const slots = promotableSlots(unit.regions[0].first!);
      if (slots.length === 0) return;
      promote(slots, dominatorsOf(unit.regions[0]));
    }
  },
};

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
  for (let use = op.result.firstUse; use !== null; use = use.next) {
    if (use.role === 'debug') continue;
    const access = MemoryAccess.of(use.user);
    const isPlainAccess = access?.isSimple && access.type === allocatedType && access.value !== op.result;
    if (!isPlainAccess && !isLifetimeMarker(use.user) && !isCastForMarkers(use.user)) return false;
  }
  return true;
}

interface Variable {
  readonly slot: Alloca;
  readonly declarations: readonly Operation[];
  /** Its value at the point that renaming has reached. */
  current: Value;
}

/** That a variable has been given a new value, and the one that it had before. */
interface Assignment {
  readonly kind: 'assignment';
  readonly variable: Variable;
  readonly earlier: Value;
}

/** The variables that are being promoted, each by the address of its slot. */
type Variables = ReadonlyMap<Value, Variable>;
/** The phis that have been placed, each with its variable. */
type Phis = ReadonlyMap<Operation, Variable>;

function promote(slots: readonly Alloca[], tree: DominatorTree): void {
  const constants = Constants.of(slots[0].op.context);
  const variables = new Map<Value, Variable>();
  const phis = new Map<Operation, Variable>();
  for (const slot of slots) {
    const address = slot.op.result;
    const variable = { slot, declarations: declarationsOf(address), current: constants.undef(slot.allocatedType) };
    variables.set(address, variable);
    if (isSetBeforeAll(address, tree)) continue;
    for (const block of blocksNeedingPhi(address, tree))
      phis.set(insertPhi(block, slot.allocatedType, address.name), variable);
  }
  new Renamer(variables, phis).renameAll(tree);
  for (const op of phis.keys()) completePhi(Phi.of(op)!, tree);
  for (const variable of variables.values()) eraseSlot(variable);
  dropNeedlessPhis(phis);
}

/** Renaming never comes to an unreachable predecessor, which needs an entry all the same. */
function completePhi(phi: Phi, tree: DominatorTree): void {
  for (const block of phi.op.block!.predecessors)
    if (!tree.isReachable(block)) phi.addEntry(poisonFor(phi.result), block);
}

function eraseSlot({ slot, declarations }: Variable): void {
  for (const op of declarations) op.erase();
  // What is left is markers, and accesses that never run.
  for (const user of slot.op.result.users) {
    if (user.name === 'bitcast') for (const marker of user.result.users) marker.erase();
    eraseWithUses(user);
  }
  slot.op.erase();
}

function dropNeedlessPhis(phis: Phis): void {
  const pending = new Set(phis.keys());
  for (const op of pending) {
    pending.delete(op);
    const same = op.erased ? undefined : simplifyPhi(op);
    if (same === undefined) continue;
    for (const user of op.result.users) if (phis.has(user)) pending.add(user);
    op.replaceWith(same);
  }
}

/** Most variables are set in one block, which comes before all that read them. Those need no phi. */
function isSetBeforeAll(address: Value, tree: DominatorTree): boolean {
  let firstStore: Operation | undefined;
  for (let use = address.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if (user.name !== 'store') continue;
    if (firstStore !== undefined && firstStore.block !== user.block) return false;
    if (firstStore === undefined || user.isBefore(firstStore)) firstStore = user;
  }
  if (firstStore === undefined) return false;
  const home = firstStore.block!;
  for (let use = address.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if (user.name !== 'load') continue;
    const isSet = user.block === home ? firstStore.isBefore(user) : tree.dominates(home, user.block!);
    if (!isSet) return false;
  }
  return true;
}

/** The iterated dominance frontier of the stores, where the variable is live. */
function blocksNeedingPhi(address: Value, tree: DominatorTree): Block[] {
  const firstAccess = new Map<Block, Operation>();
  const storing = new Set<Block>();
  for (let use = address.firstUse; use !== null; use = use.next) {
    const op = use.user;
    if (op.name !== 'load' && op.name !== 'store') continue;
    if (op.name === 'store') storing.add(op.block!);
    const earlier = firstAccess.get(op.block!);
    if (earlier === undefined || op.isBefore(earlier)) firstAccess.set(op.block!, op);
  }
  const reading = new Set<Block>();
  for (const op of firstAccess.values()) if (op.name === 'load') reading.add(op.block!);
  return reading.size === 0 ? [] : liveFrontier(tree, storing, reading);
}

/** Walks down the dominator tree with each variable's current value, which takes the place of its loads. */
class Renamer {
  /** The blocks to visit, the next one last. Below each block's children lie the assignments to take back after them. */
  private readonly pending: (Block | Assignment)[] = [];

  constructor(
    private readonly variables: Variables,
    private readonly phis: Phis,
  ) {}

  renameAll(tree: DominatorTree): void {
    const { pending } = this;
    pending.push(tree.blocks[0]);
    while (pending.length > 0) {
      const item = pending.pop()!;
      if (item.kind === 'assignment') {
        item.variable.current = item.earlier;
        continue;
      }
      this.renameBlock(item);
      const children = tree.children(item);
      for (let index = children.length - 1; index >= 0; index--) pending.push(children[index]);
    }
  }

  private renameBlock(block: Block): void {
    let op = block.first;
    while (op !== null) {
      const { next } = op;
      this.renameOperation(op);
      op = next;
    }
    for (const successor of block.successors) this.addEntries(block, successor);
  }

  private renameOperation(op: Operation): void {
    const access = MemoryAccess.of(op);
    if (access === undefined && op.name !== 'phi') return;
    const variable = access ? this.variables.get(access.pointer) : this.phis.get(op);
    if (variable === undefined) return;
    if (access === undefined) return this.assign(variable, op.result, op);
    if (access.isStore) this.assign(variable, access.value, op);
    else op.result.replaceAllUsesWith(variable.current);
    op.erase();
  }

  private assign(variable: Variable, value: Value, before: Operation): void {
    this.pending.push({ kind: 'assignment', variable, earlier: variable.current });
    variable.current = value;
    for (const declaration of variable.declarations) describeValue(declaration, value, before);
  }

  private addEntries(from: Block, to: Block): void {
    for (let op = to.first; op?.name === 'phi'; op = op.next) {
      const variable = this.phis.get(op);
      if (variable !== undefined) Phi.of(op)!.addEntry(variable.current, from);
    }
  }
}
