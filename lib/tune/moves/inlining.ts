/* Inlining by trial, as moves of a search. */
import type { Operation } from '../../ir/operation.js';
import { frameSizeOf } from '../../llvm/analysis/frame.js';
import { callsIn, Heuristics } from '../../llvm/inlining/heuristics.js';
import { inlineCall } from '../../llvm/inlining/inline-call.js';
import { callsMadeBy, callsOf, type Call } from '../../llvm/ir/call.js';
import { LlvmFunction } from '../../llvm/ir/globals.js';
import { defineStage } from '../../pipeline/define-stage.js';
import { Dice } from '../../pipeline/dice.js';
import type { Pipeline } from '../../pipeline/pass.js';
import type { StageTools } from '../../pipeline/stage-tools.js';
import type { Work } from '../../pipeline/work.js';
import { isShared, type Limits } from '../limits.js';
import type { TuneMove } from './all-moves.js';
import { namesRegisters, wouldUpsetSaver } from './calls.js';
import type { Move } from './random-edit.js';

type IrPipeline = Pipeline<Operation, Operation>;
type IrTools = StageTools<Operation, Operation>;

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
  allCalls(name: string, cleanUp: IrPipeline): TuneMove {
    const pipeline = inliningStage(name, cleanUp, (callee, tools) => this.inlineAll(callee, tools), eraseIfUnused);
    return { name, pipeline, isInterprocedural: true, reach: (callee) => callersIn(this.callsThatFree(callee)) };
  }

  /** A move on a caller: it inlines its calls of one function, or just one of them, and cleans up. The callee stays. */
  someCalls(name: string, cleanUp: IrPipeline): TuneMove {
    const isWorthTrying = (call: Call): boolean => this.isWorthTrying([call]);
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
    const pipeline = inliningStage(name, cleanUp, function* (caller, tools) {
      return (yield* tools.execute(inlineSome, caller)) ? [caller] : [];
    });
    const sources = (caller: Operation): Operation[] => callsIn(caller).map((call) => call.calledFunction!.op);
    return { name, pipeline, isInterprocedural: true, sources };
  }

  /** Returns the callers that it has changed. */
  private *inlineAll(callee: Operation, tools: IrTools): Work<Operation[]> {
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
    const isPromising = this.heuristics.frees(callee, calls) && this.isWorthTrying(calls, { freesCallee: true });
    return isPromising ? calls : [];
  }

  private isWorthTrying(calls: readonly Call[], { freesCallee = false } = {}): boolean {
    const callee = calls[0].calledFunction!;
    if (!this.heuristics.isWorthTrying(calls, { freesCallee }) || calls.some(wouldUpsetSaver)) return false;
    // Assembly may need the register that a caller has been given as its frame pointer.
    const isMovable = this.limits.whyLeftAlone(callee.op) === undefined && !callsMadeBy(callee.op).some(namesRegisters);
    return isMovable && frameSizeOf(callee) <= MAX_FRAME_SIZE;
  }
}

/** A stage that calls `inlineAt`, and cleans up the callers which that gives. If there were any, it then runs `finish`. */
function inliningStage(
  name: string,
  cleanUp: IrPipeline,
  inlineAt: (fn: Operation, tools: IrTools) => Work<Operation[]>,
  finish?: Move,
): IrPipeline {
  return defineStage<Operation, Operation>({
    name,
    pipelines: [cleanUp],
    *run(fn, tools) {
      const callers = yield* inlineAt(fn, tools);
      for (const caller of callers) yield* tools.execute(cleanUp, caller);
      if (finish && callers.length > 0) yield* tools.execute(finish, fn);
    },
    prefetch: (functions, tools) =>
      tools.preview(function* () {
        const callers: Operation[] = [];
        for (const fn of functions) callers.push(...(yield* inlineAt(fn, tools)));
        yield* tools.prefetch(cleanUp, callers);
      }),
  });
}

export function callersIn(calls: readonly Call[]): Operation[] {
  return [...new Set(calls.map(({ op }) => op.parent!))];
}

const eraseIfUnused: Move = {
  name: 'erase-callee',
  run(callee) {
    if (!callee.isUsed) callee.erase();
  },
};
