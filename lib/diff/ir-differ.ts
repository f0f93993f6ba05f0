import { forEachTouched } from '../analysis/touched.js';
import type { Block } from '../ir/block.js';
import { isIrChange, type IrChange } from '../ir/changes/events.js';
import type { Operation } from '../ir/operation.js';
import type { Value } from '../ir/value.js';
import { languageOf } from '../language/ir-language.js';
import type { Change } from '../stream/change.js';
import { textDiff } from '../stream/text-diff.js';
import { lookBack } from '../tracker/playback.js';

const MAX_TITLE_LENGTH = 120;

/** Shows what changes did to a module. An unnamed value keeps one number throughout, so a diff has no renumbering in it. */
export class IrDiffer {
  private readonly numbers = new WeakMap<Value | Block, number>();
  /** How many numbers each member of the module has given out. */
  private readonly counts = new WeakMap<Operation, number>();

  constructor(private readonly module: Operation) {}

  /** A unified diff of each function or global that the changes touch. They must be the latest. */
  diff(all: readonly Change[]): string {
    const changes = all.filter(isIrChange);
    const touched = this.touchedBy(changes);
    const before = new Map<Operation, string>();
    lookBack(this.module.context, changes, () => {
      for (const op of this.touchedBy(changes)) touched.add(op);
      for (const op of touched) before.set(op, this.print(op));
    });
    const diffs = [...before].map(([op, old]) => {
      const now = this.print(op);
      const title = (now || old).split('\n', 1)[0].slice(0, MAX_TITLE_LENGTH);
      return textDiff(old, now).replace(/^@@.*/, (header) => `${header} ${title}`);
    });
    return diffs.filter((each) => each !== '').join('\n');
  }

  /** The number of an unnamed value or block, once a diff has shown it. */
  numberOf(node: Value | Block): number | undefined {
    return this.numbers.get(node);
  }

  /** The members of the module that hold what the changes touch. */
  private touchedBy(changes: readonly IrChange[]): Set<Operation> {
    const touched = new Set<Operation>();
    const add = (start: Operation | null): void => {
      let op = start;
      while (op !== null && op.parent !== this.module) op = op.parent;
      if (op !== null) touched.add(op);
    };
    for (const change of changes) {
      forEachTouched(change, add);
      if (change.target === 'uses' || change.node.kind === 'operation') continue;
      const block = change.node.kind === 'block' ? change.node : change.node.block;
      add(block?.parent ?? null);
    }
    return touched;
  }

  private print(member: Operation): string {
    if (member.block === null) return '';
    const numberOf = (node: Value | Block): number => {
      let number = this.numbers.get(node);
      if (number === undefined) {
        number = this.counts.get(member) ?? 0;
        this.numbers.set(node, number);
        this.counts.set(member, number + 1);
      }
      return number;
    };
    return languageOf(member)?.print(member, { numberOf }) ?? outline(member, numberOf);
  }
}

/** A line for each operation, for a dialect that has no printer. */
function outline(member: Operation, numberOf: (node: Value) => number): string {
  const show = (value: Value): string =>
    value.kind === 'constant' ? String(value) : `%${value.name ?? numberOf(value)}`;
  const lines = [member, ...member.walk()].map((op) => {
    const results = op.results.length > 0 ? `${op.results.map(show).join(', ')} = ` : '';
    const attributes = [...op.attributes].map(([name, value]) => ` ${name}=${String(value)}`);
    return `${results}${op.name}(${op.operands.map(show).join(', ')})${attributes.join('')}\n`;
  });
  return lines.join('');
}
