import type { Operation } from '../operation.js';
import type { IrNode, Touches } from '../touched.js';
import { blocksOf, functionAround, operationsIn, rootOf } from '../walk.js';
import { defineIndex } from './cache.js';

/** What one operation costs. It may depend on the operation's name, attributes, operands and result types. */
export type Weigh = (op: Operation) => number;

/**
 * A cost of a function or a module: the sum of `weigh` over it and the operations in it. A module
 * is scanned once; after that the stream says what to weigh again.
 */
export function additiveCost(weigh: Weigh): (subject: Operation) => number {
  const ledgerOf = defineIndex(() => new Ledger(weigh));
  return (subject) => ledgerOf(subject.context).costOf(subject);
}

/** The number of operations, without functions, globals and debug information. */
export const instructionCount: (subject: Operation) => number = Object.assign(
  additiveCost((op) => Number(isInstruction(op))),
  { unit: 'instructions' },
);

/** @internal */
export function isInstruction(op: Operation): boolean {
  if (op.block?.holdsGlobals !== false) return false;
  const { debug, isolated } = op.traits;
  return !debug && !isolated;
}

/** Past this, the operations waiting to be weighed are weighed at once, so that dead ones do not pile up. */
const MAX_PENDING = 50_000;

interface Entry {
  readonly weight: number;
  readonly owner: Operation;
  readonly root: Operation;
}

class Ledger implements Touches {
  private readonly entries = new WeakMap<Operation, Entry>();
  /** For each scanned root, and each function in one. */
  private readonly totals = new WeakMap<Operation, number>();
  private readonly roots = new WeakSet<Operation>();
  private readonly pending = new Set<Operation>();
  private readonly note = (op: Operation): void => {
    this.pending.add(op);
  };

  constructor(private readonly weigh: Weigh) {}

  costOf(subject: Operation): number {
    const root = rootOf(subject);
    if (!this.roots.has(root)) {
      this.roots.add(root);
      [root, ...operationsIn(blocksOf(root))].forEach(this.note);
    }
    this.settle();
    if (subject === root || functionAround(subject) === subject) return this.totals.get(subject) ?? 0;
    const parts = [subject, ...operationsIn(blocksOf(subject))];
    return parts.reduce((sum, op) => sum + (this.entries.get(op)?.weight ?? 0), 0);
  }

  edited(node: IrNode): void {
    if (node.kind === 'operation') this.note(node);
    if (this.pending.size > MAX_PENDING) this.settle();
  }

  placed(node: IrNode, from: Operation | null, to: Operation | null): void {
    if (node.kind === 'block') {
      operationsIn([node]).forEach(this.note);
      for (const holder of [from, to]) if (holder !== null) this.note(holder);
    } else if (node.kind === 'operation' && node.regions.length > 0) {
      operationsIn(blocksOf(node)).forEach(this.note);
    }
    this.edited(node);
  }

  private settle(): void {
    for (const op of this.pending) {
      const old = this.entries.get(op);
      if (old !== undefined) {
        this.book(old, -old.weight);
        // Weighing broken IR may throw, and the next call must not subtract this entry again.
        this.entries.delete(op);
      }
      const root = rootOf(op);
      if (op.erased || !this.roots.has(root)) continue;
      const entry = { weight: this.weigh(op), owner: functionAround(op) ?? root, root };
      this.entries.set(op, entry);
      this.book(entry, entry.weight);
    }
    this.pending.clear();
  }

  private book({ owner, root }: Entry, amount: number): void {
    this.totals.set(owner, (this.totals.get(owner) ?? 0) + amount);
    if (root !== owner) this.totals.set(root, (this.totals.get(root) ?? 0) + amount);
  }
}
