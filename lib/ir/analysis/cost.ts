import type { Change } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import { isIrChange } from '../changes/events.js';
import type { Operation } from '../operation.js';
import { blocksOf, operationsIn } from '../walk.js';
import { forEachTouched, functionAround } from './touched.js';

/** What one operation costs. It may depend on the operation's name, attributes, operands and result types. */
export type Weigh = (op: Operation) => number;

/**
 * A cost of a function or a module: the sum of `weigh` over it and the operations in it. A module
 * is scanned once; after that the stream says what to weigh again.
 */
export function additiveCost(weigh: Weigh): (subject: Operation) => number {
  const createLedger = (context: Context): Ledger => new Ledger(context, weigh);
  return (subject) => subject.context.store(createLedger).costOf(subject);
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

class Ledger {
  private readonly entries = new WeakMap<Operation, Entry>();
  /** For each scanned root, and each function in one. */
  private readonly totals = new WeakMap<Operation, number>();
  private readonly roots = new WeakSet<Operation>();
  private readonly pending = new Set<Operation>();
  private readonly note = (op: Operation): void => {
    this.pending.add(op);
  };

  constructor(
    context: Context,
    private readonly weigh: Weigh,
  ) {
    context.watch((change) => this.hear(change));
  }

  costOf(subject: Operation): number {
    subject.context.resume();
    const root = rootOf(subject);
    if (!this.roots.has(root)) {
      this.roots.add(root);
      [root, ...operationsIn(blocksOf(root))].forEach(this.note);
    }
    this.settle();
    return this.totals.get(subject) ?? 0;
  }

  private hear(change: Change): void {
    forEachTouched(change, this.note);
    if (isIrChange(change) && change.target === 'block') {
      operationsIn([change.node]).forEach(this.note);
      for (const place of [change.from, change.to]) if (place) this.note(place.parent.parent);
    } else if (isIrChange(change) && change.target === 'operation' && change.node.regions.length > 0) {
      operationsIn(blocksOf(change.node)).forEach(this.note);
    }
    if (this.pending.size > MAX_PENDING) this.settle();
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

function rootOf(op: Operation): Operation {
  let root = op;
  while (root.parent !== null) root = root.parent;
  return root;
}
