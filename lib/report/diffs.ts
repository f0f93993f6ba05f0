import { forEachTouched } from '../analysis/touched.js';
import type { Block } from '../ir/block.js';
import { isIrChange, type IrChange } from '../ir/changes/events.js';
import type { Operation } from '../ir/operation.js';
import type { Value } from '../ir/value.js';
import * as llvm from '../llvm/syntax/print.js';
import * as mlir from '../mlir/print.js';
import type { Change } from '../stream/change.js';
import { textDiff } from '../stream/text-diff.js';
import { lookBack } from '../tracker/playback.js';

/** Shows what changes did to a module. An unnamed value keeps one number throughout, so a diff has no renumbering in it. */
export class Differ {
  private readonly numbers = new WeakMap<Value | Block, number>();
  private readonly counts = new WeakMap<Operation, number>();

  constructor(private readonly module: Operation) {}

  /** A unified diff of each function or global that the changes touch. They must be the latest. */
  diff(all: readonly Change[], context = 3): string {
    const changes = all.filter(isIrChange);
    const touched = this.touchedBy(changes);
    const before = new Map<Operation, string>();
    lookBack(this.module.context, changes, () => {
      for (const op of this.touchedBy(changes)) touched.add(op);
      for (const op of touched) before.set(op, this.print(op));
    });
    const diffs = [...touched].map((op) => {
      const [old, now] = [before.get(op)!, this.print(op)];
      const title = (now || old).split('\n', 1)[0].slice(0, 120);
      return textDiff(old, now, context).replace(/^@@.*/, (header) => `${header} ${title}`);
    });
    return diffs.filter((each) => each !== '').join('\n');
  }

  /** One line about a change, with the names that the diffs use. */
  describe(change: Change): string {
    if (!isIrChange(change)) return `${change.kind} ${change.target}`;
    const show = (thing: unknown): string => {
      const node = thing as Operation | Block | Value | null | undefined;
      if (node?.kind === 'operation') return [node.name, ...node.results.map(show)].join(' ');
      if (node?.kind !== 'result' && node?.kind !== 'argument' && node?.kind !== 'block')
        return String(thing ?? 'nothing').slice(0, 80);
      const sigil =
        node.kind === 'result' && node.definition!.traits.function
          ? '@'
          : node.kind !== 'block' && node.block?._symbols
            ? '@'
            : '%';
      return sigil + (node.name ?? this.numbers.get(node) ?? '?');
    };
    if (change.target === 'uses')
      return `replace ${change.uses.length} of the uses of ${show(change.from)} by ${show(change.to)}`;
    const subject = `${change.kind} ${change.target} ${'index' in change ? `${change.index} of ` : 'name' in change ? `${change.name} of ` : ''}${show(change.node)}`;
    return change.target === 'operation' ||
      change.target === 'block' ||
      change.target === 'argument' ||
      change.to === null
      ? subject
      : `${subject} to ${show(change.to)}`;
  }

  private touchedBy(changes: readonly IrChange[]): Set<Operation> {
    const touched = new Set<Operation>();
    const add = (start: Operation | null): void => {
      let op = start;
      while (op !== null && op.parent !== this.module) op = op.parent;
      if (op !== null) touched.add(op);
    };
    for (const change of changes) {
      forEachTouched(change, add);
      if (change.target !== 'uses' && change.node.kind !== 'operation')
        add((change.node.kind === 'block' ? change.node : change.node.block)?.parent ?? null);
    }
    return touched;
  }

  private print(op: Operation): string {
    if (op.block === null) return '';
    const numberOf = (node: Value | Block): number => {
      if (!this.numbers.has(node)) {
        this.numbers.set(node, this.counts.get(op) ?? 0);
        this.counts.set(op, this.numbers.get(node)! + 1);
      }
      return this.numbers.get(node)!;
    };
    return (op.dialect.name === 'llvm' ? llvm : mlir).print(op, { numberOf });
  }
}
