/* Inlining by trial, as moves of a search. */
import type { Operation } from '../../ir/operation.js';
import { frameSizeOf } from '../../llvm/analysis/frame.js';
import { callsIn, callsOf, Heuristics } from '../../llvm/inlining/heuristics.js';
import { inlineCall } from '../../llvm/inlining/inline-call.js';
import type { Call } from '../../llvm/ir/call.js';
import { LlvmFunction } from '../../llvm/ir/globals.js';
import { defineStage } from '../../pipeline/define-stage.js';
import { Dice } from '../../pipeline/dice.js';
import type { Pipeline } from '../../pipeline/pass.js';
import type { SearchMove } from '../../pipeline/search.js';
import type { StageTools } from '../../pipeline/stage-tools.js';
import type { Work } from '../../pipeline/work.js';
import { isShared, type Limits } from '../limits.js';
import { callsMadeBy, namesRegisters, wouldUpsetSaver } from './calls.js';
import { type Move } from './random-edit.js';

type IrPipeline = Pipeline<Operation, Operation>;
type IrMove = SearchMove<Operation, Operation> & { readonly name: string };

/** How many bytes, by the estimate, a trial may add before its clean-up. Few that add more ever pay. */
const GROWTH_LIMIT = 600;
/** An inlined frame stays while its caller makes other calls, so a larger one than this could overflow a small stack. */
const MAX_FRAME_SIZE = 1024;

/** The moves that inline, for one search of a module. */
export class Inlining {
  private readonly heuristics: Heuristics;

  constructor(
    module: Operation,
    private readonly limits: Limits,
  ) {
    this.heuristics = new Heuristics(module, GROWTH_LIMIT);
  }

  /** A move on a callee: it inlines every call of it, cleans up the callers, and erases it. */
  allCalls(name: string, cleanUp: IrPipeline): IrMove {
    const inlineAll = this.inlineAll.bind(this);
    const pipeline = defineStage<Operation, Operation>({
      name,
      pipelines: [cleanUp],
      *run(callee, tools) {
        const callers = yield* inlineAll(callee, tools);
        for (const caller of callers) yield* tools.execute(cleanUp, caller);
        if (callers.length > 0) yield* tools.execute(eraseIfUnused, callee);
      },
      prefetch: (callees, tools) =>
        tools.preview(function* () {
          const callers: Operation[] = [];
          for (const callee of callees) callers.push(...(yield* inlineAll(callee, tools)));
          yield* tools.prefetch(cleanUp, callers);
        }),
    });
    return { name, pipeline, reach: (callee) => callersIn(this.callsThatFree(callee)) };
  }

  /** A move on a caller: it inlines its calls of one function, or just one of them, and cleans up. The callee stays. */
  someCalls(name: string, cleanUp: IrPipeline): IrMove {
    const isWorthTrying = (call: Call): boolean => this.isWorthTrying([call], false);
    const inlineSome: Move = {
      name: 'inline-call',
      run(caller, { random }) {
        const dice = new Dice(random);
        const calls = callsIn(caller).filter(isWorthTrying);
        const chosen = dice.pickAny(calls);
        if (chosen === undefined) return;
        const group = dice.chance(0.5) ? [chosen] : calls.filter((call) => call.callee === chosen.callee);
        for (const { op } of group) inlineCall(op);
      },
    };
    const pipeline = defineStage<Operation, Operation>({
      name,
      pipelines: [cleanUp],
      *run(caller, tools) {
        if (yield* tools.execute(inlineSome, caller)) yield* tools.execute(cleanUp, caller);
      },
      prefetch: (callers, tools) =>
        tools.preview(function* () {
          const changed: Operation[] = [];
          for (const caller of callers) if (yield* tools.execute(inlineSome, caller)) changed.push(caller);
          yield* tools.prefetch(cleanUp, changed);
        }),
    });
    return { name, pipeline, sources: (caller) => callsIn(caller).map((call) => call.calledFunction!.op) };
  }

  /** Returns the callers that it has changed. */
  private *inlineAll(callee: Operation, tools: StageTools<Operation, Operation>): Work<Operation[]> {
    const calls = this.callsThatFree(callee);
    const callers = callersIn(calls);
    if (!callers.every((caller) => tools.admits(caller))) return [];
    for (const caller of callers) {
      const own = calls.filter(({ op }) => op.parent === caller);
      yield* tools.execute({ name: 'inline-call', run: () => own.map(({ op }) => inlineCall(op)) }, caller);
    }
    return callers;
  }

  /**
   * All calls of a function, if it would go with them and they are worth a trial; otherwise none. What a shared caller
   * saves is not sure, so it cannot make up for what the others lose.
   */
  private callsThatFree(op: Operation): Call[] {
    const callee = LlvmFunction.of(op)!;
    const calls = callsOf(callee);
    if (calls.length === 0 || !this.limits.mayErase(op) || callersIn(calls).some(isShared)) return [];
    const isPromising = this.heuristics.frees(callee, calls) && this.isWorthTrying(calls, true);
    return isPromising ? calls : [];
  }

  private isWorthTrying(calls: readonly Call[], freesCallee: boolean): boolean {
    const callee = calls[0].calledFunction!;
    if (!this.heuristics.isWorthTrying(calls, freesCallee) || calls.some(wouldUpsetSaver)) return false;
    // Assembly may need the register that a caller has been given as its frame pointer.
    const isMovable = this.limits.whyLeftAlone(callee.op) === undefined && !callsMadeBy(callee.op).some(namesRegisters);
    return isMovable && frameSizeOf(callee) <= MAX_FRAME_SIZE;
  }
}

export function callersIn(calls: readonly Call[]): Operation[] {
  return [...new Set(calls.map(({ op }) => op.parent!))];
}

const eraseIfUnused: Move = {
  name: 'erase-callee',
  run(callee) {
    if (callee.result.uses.every(({ role }) => role === 'debug')) callee.erase();
  },
};
