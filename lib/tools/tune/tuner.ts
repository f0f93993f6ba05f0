import { setImmediate } from 'node:timers/promises';
import { instructionCount } from '../../analysis/cost.js';
import type { Operation } from '../../ir/operation.js';
import { reconcile } from '../../llvm/index.js';
import { asProgram } from '../../llvm/program.js';
import type { Stage } from '../../pipeline/pass.js';
import { search, type SearchOptions } from '../../pipeline/search.js';
import type { IrProgram } from '../../transforms/ir-program.js';
import { bytesOf, costFrom } from '../machine-code.js';
import { Meter } from '../machine-code/meter.js';
import type { Size } from '../machine-code/sizes.js';
import { tuneMoves, type TuneMove, type TuneTools } from './moves.js';

/** A search for smaller machine code, set up for one module. */
export class Tuner {
  readonly program: IrProgram;
  readonly moves: readonly TuneMove[];
  private readonly meter: Meter;

  /** It throws if `opt` or `llc` is missing. */
  constructor(module: Operation, tools: TuneTools) {
    this.meter = new Meter(module, tools.llc);
    const machineCode = costFrom(this.meter);
    // Rounds that meet only known states start no process. Without a pause, they would never let Ctrl-C be heard.
    const costs = (functions: readonly Operation[]): Promise<number[]> =>
      setImmediate().then(() => machineCode.costs(functions));
    this.program = { ...asProgram(module), ...machineCode, costs };
    this.moves = tuneMoves(module, tools);
  }

  /** No trial may add code, even to save more data, and one that saves nothing may not add instructions. */
  search(options: SearchOptions<Operation>): Stage<Operation, Operation> {
    const constraint = (fn: Operation): number => this.meter.lastSizeOf(fn).code;
    return search(this.moves, { ...options, constraint, tieBreaker: instructionCount });
  }

  /** The module compiled whole, which can differ a little from the sum of its functions. */
  size(): Promise<Size> {
    return this.meter.sizeOfModule();
  }

  /** Whether the code, or the code and data together, have grown. */
  hasGrown(before: Size, after: Size): boolean {
    return after.code > before.code || bytesOf(after) > bytesOf(before);
  }

  /** Edits the module back to a text that it once had. History does not reach that far, or memory would grow. */
  restore(text: string): void {
    reconcile(this.program.root, text);
  }
}
