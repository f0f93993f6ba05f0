import type { Change } from '../../core/stream/change.js';
import { textDiff } from '../../core/text-diff.js';
import { lookBack } from '../../core/tracker/playback.js';
import { forEachTouched } from '../analysis/touched.js';
import { isIrChange, type IrChange } from '../changes/events.js';
import type { Operation } from '../operation.js';
import { SteadyPrinter } from './steady-printer.js';

const MAX_TITLE_LENGTH = 120;

/** Shows what changes did to a module. */
export class IrDiffer {
  private readonly printer = new SteadyPrinter();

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
    return member.block === null ? '' : this.printer.print(member);
  }
}
