import type { Change } from '../../core/stream/change.js';
import { textDiff } from '../../core/text-diff.js';
import { Tracker } from '../../core/tracker/tracker.js';
import { dump } from '../../objects/dump.js';
import { track } from '../../objects/track.js';
import type { Program } from '../../pipeline/program.js';
import { showThrown } from '../../pipeline/run.js';
import { languageOf } from '../language/ir-language.js';
import { Operation } from '../operation.js';
import { IrDiffer } from './ir-differ.js';

/** Shows what changes did to a program of any IR. */
export class Differ<Root, Unit> {
  private readonly ir: IrDiffer | undefined;

  constructor(private readonly program: Program<Root, Unit>) {
    if (program.root instanceof Operation) this.ir = new IrDiffer(program.root);
  }

  /** A unified diff of the changes, which must be the latest. It does not throw, however broken they left the program. */
  diff(changes: readonly Change[]): string {
    try {
      return this.diffOfUnits(changes) || (this.ir?.diff(changes) ?? this.compare(changes, () => this.dump()));
    } catch (error) {
      return `The IR is too broken to print: ${showThrown(error)}`;
    }
  }

  /** By the program's own `print`. It is empty if there is none, or if that does not show the changes. */
  private diffOfUnits(changes: readonly Change[]): string {
    const { program } = this;
    // A dialect's printer does better through the `IrDiffer`, which also shows globals and keeps numbers steady.
    const dialectPrint: unknown = program.root instanceof Operation ? languageOf(program.root)?.print : undefined;
    if (program.print === undefined || program.print === dialectPrint) return '';
    return this.compare(changes, () => Array.from(program.units(), (unit) => asLines(program.print!(unit))).join(''));
  }

  private compare(changes: readonly Change[], print: () => string): string {
    return textDiff(Tracker.of(this.program.context).lookBack(changes, print), print());
  }

  private dump(): string {
    return dump(track(this.program.context, this.program.root as object));
  }
}

function asLines(text: string): string {
  return text.endsWith('\n') ? text : `${text}\n`;
}
