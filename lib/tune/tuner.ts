import { setImmediate } from 'node:timers/promises';
import { Meter } from '../external/machine-code/meter.js';
import { bytesOf, type FunctionSize, type Size } from '../external/machine-code/sizes.js';
import { ToolError } from '../external/run-tool.js';
import { instructionCount } from '../ir/analysis/cost.js';
import type { IrProgram } from '../ir/language/ir-program.js';
import type { Operation } from '../ir/operation.js';
import { isPlainJump, jumpsIn } from '../llvm/analysis/tail-calls.js';
import { Call } from '../llvm/ir/call.js';
import { asProgram } from '../llvm/program.js';
import type { Stage } from '../pipeline/pass.js';
import type { Score } from '../pipeline/search-scores.js';
import { search, type SearchOptions } from '../pipeline/search.js';
import { Limits } from './limits.js';
import { tuneMoves, type TuneMove } from './moves/all-moves.js';
import { chooseTools, type Toolset, type TuneTools } from './toolset.js';

const UNCOMPILABLE: FunctionSize = { code: Infinity, data: 0, symbols: [] };

/** The link that a module is the whole program of. It then judges the module, and the sizes of functions only propose. */
export interface LinkGoal {
  /** The stored bytes with the module as it is now. It throws a `ToolError` that says why, if that will not do. */
  size(): Promise<number>;
  /** The functions to leave alone, each with the reason. */
  readonly spared: ReadonlyMap<Operation, string>;
  readonly keepsStack: boolean;
  readonly isRelaxed: boolean;
}

/** A search for smaller machine code, set up for one module. */
export class Tuner {
  readonly toolset: Toolset;
  readonly program: IrProgram;
  readonly moves: readonly TuneMove[];
  private readonly meter: Meter;
  private readonly limits: Limits;
  /** What each function came to when the search last asked for its cost. */
  private readonly sizes = new WeakMap<Operation, FunctionSize>();

  /** It throws if there are no tools that fit the module. */
  constructor(
    module: Operation,
    tools: TuneTools,
    readonly link?: LinkGoal,
  ) {
    this.toolset = chooseTools(module, tools);
    this.meter = new Meter(module, this.toolset.llc, link);
    this.limits = new Limits(module);
    for (const [fn, reason] of link?.spared ?? []) this.limits.leaveAlone(fn, reason);
    this.moves = tuneMoves(module, this.toolset, this.limits);
    const program = asProgram(module);
    this.program = {
      ...program,
      whySkipped: (fn) => program.whySkipped!(fn) ?? this.limits.whyLeftAlone(fn),
      cost: Object.assign(async (fn: Operation) => (await this.costs([fn]))[0], { unit: 'bytes' }),
      costs: (functions) => this.costs(functions),
      rootCost: async () => bytesOf(await this.size()),
    };
  }

  /** A trial that saves nothing may not add instructions. */
  search(options: SearchOptions<Operation>, start: Size): Stage<Operation, Operation> {
    const moves = this.moves.map(({ pipeline, name, reach, sources }) => ({ pipeline, name, reach, sources }));
    return search(moves, {
      ...options,
      constraint: (fn) => this.mustNotGrow(this.sizes.get(fn)!),
      ifConstraintRose: this.link ? 'its stack frame grew' : 'the code grew, though it may have less data',
      tieBreaker: instructionCount,
      hazardsOf: (fn) => [...referencesIn(this.sizes.get(fn)!), ...strayJumpsIn(fn)],
      scoresLater: (functions) => this.scoresLater(functions),
      wholeCost: this.meter.addsUp ? undefined : () => this.wholeCost(start),
    });
  }

  /** The module compiled whole, which can differ from the sum of its functions. It throws if `llc` fails. */
  async size(): Promise<Size> {
    return this.link ? { code: await this.link.size(), data: 0 } : this.meter.sizeOfModule();
  }

  /** In an object, no trial may add code, even to save more data. A linked program stores both alike. */
  private mustNotGrow({ code, frame = 0 }: FunctionSize): number {
    if (this.link === undefined) return code;
    return this.link.keepsStack ? frame : 0;
  }

  /** A function that `llc` cannot compile apart from its module, as it is at the start, counts for nothing and stays. */
  private async costs(functions: readonly Operation[]): Promise<number[]> {
    // Rounds that meet only known states start no process. Without a pause, they would never let Ctrl-C be heard.
    await setImmediate();
    const answers = await this.meter.sizesOf(functions);
    return functions.map((fn, index) => {
      const answer = answers[index];
      const hasFailed = answer instanceof ToolError;
      if (hasFailed && !this.sizes.has(fn)) this.limits.leaveAlone(fn, `which cannot be measured: ${answer.message}`);
      const failed = this.limits.whyLeftAlone(fn) === undefined ? UNCOMPILABLE : { ...UNCOMPILABLE, code: 0 };
      this.sizes.set(fn, hasFailed ? failed : answer);
      return bytesOf(this.sizes.get(fn)!);
    });
  }

  private async scoresLater(functions: readonly Operation[]): Promise<Score[] | undefined> {
    const facts = functions.map((fn) => ({ tie: instructionCount(fn), jumps: strayJumpsIn(fn) }));
    const [answers] = await Promise.all([this.meter.sizesLater(functions), setImmediate()]);
    return answers?.map((answer, index) => {
      const size = answer instanceof ToolError ? UNCOMPILABLE : answer;
      const { tie, jumps } = facts[index];
      return {
        cost: bytesOf(size),
        constraint: this.mustNotGrow(size),
        tie,
        hazards: [...referencesIn(size), ...jumps],
      };
    });
  }

  private async wholeCost(start: Size): Promise<number> {
    try {
      const size = await this.size();
      return hasGrown(start, size) ? Infinity : bytesOf(size);
    } catch (error) {
      if (error instanceof ToolError) return Infinity;
      throw error;
    }
  }
}

/**
 * A call is smaller than the code that it stands for, so a search would make many. But the program may have no such routine,
 * or this function may be that routine.
 */
function referencesIn({ symbols }: FunctionSize): string[] {
  return symbols.map((symbol) => `a reference to ${symbol}`);
}

/** A loop of tail calls needs each to stay where `llc` sees it as one. */
function strayJumpsIn(fn: Operation): string[] {
  const strays = jumpsIn(fn).filter((jump) => !isPlainJump(jump));
  return strays.map((jump) => `a tail call of ${Call.of(jump)!.calleeName ?? 'a pointer'} that may not jump`);
}

/** Whether the code, or the code and data together, have grown. */
export function hasGrown(before: Size, after: Size): boolean {
  return after.code > before.code || bytesOf(after) > bytesOf(before);
}
