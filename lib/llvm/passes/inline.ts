import { checkOptions } from '../../core/options.js';
import type { Operation } from '../../ir/operation.js';
import { defineStage } from '../../pipeline/define-stage.js';
import { PipelineError, type Combinator, type Pipeline, type Stage, type UnitPass } from '../../pipeline/pass.js';
import { jointCostOf } from '../../pipeline/questions.js';
import { toStage } from '../../pipeline/stage.js';
import type { StageTools } from '../../pipeline/stage-tools.js';
import type { Work } from '../../pipeline/work.js';
import { bottomUp } from '../inlining/call-graph.js';
import { callsIn, DEFAULT_LIMIT, Heuristics, middleFirst } from '../inlining/heuristics.js';
import { inlineCall } from '../inlining/inline-call.js';
import { addStandIn } from '../inlining/stand-in.js';
import { callsOf, type Call } from '../ir/call.js';
import type { LlvmFunction } from '../ir/globals.js';
import { groupBy } from '../../ir/group-by.js';

/** Options of `inline`. */
export interface InlineOptions {
  /**
   * An attempt that would first grow the module by more than this many bytes of `codeSize` is not made: 400 by default.
   * Without a constant argument, there is little for the clean-up to find, and a tenth of it applies.
   */
  readonly limit?: number;
}

/**
 * `inline(P)`: inlines each call, callees first, cleans up the caller with P, and keeps that only if the cost fell,
 * counting a callee that can then be erased. It also tries all the calls of one discardable function together. In a
 * caller with over 500 calls, each is judged apart from the caller, and those that gain are tried together.
 */
export function inline(
  cleanUp: Pipeline<Operation, Operation>,
  options: InlineOptions = {},
): Stage<Operation, Operation> {
  checkOptions('inline()', options, ['limit']);
  const { limit = DEFAULT_LIMIT } = options;
  const inner = toStage(cleanUp);
  if (inner.scope !== 'unit') throw new PipelineError('inline cleans up with passes on functions, not on the module');
  return defineStage({
    name: 'inline',
    // The clean-up runs on one caller at a time, in states that nothing can foresee, so it is not listed for prefetching.
    pipelines: [],
    scope: 'root',
    run: (module, tools) => new Inliner(tools, inner, new Heuristics(module, limit)).tryAll(module),
  });
}

export const inlineCombinator: Combinator<Operation, Operation> = {
  name: 'inline',
  description: 'inline each call, clean up with P, and keep that if the cost fell',
  options: { limit: DEFAULT_LIMIT },
  combine: inline,
};

/** The attempts of one run over a module. */
class Inliner {
  private attemptCount = 0;

  constructor(
    private readonly tools: StageTools<Operation, Operation>,
    private readonly cleanUp: Stage<Operation, Operation>,
    private readonly heuristics: Heuristics,
  ) {}

  *tryAll(module: Operation): Work<void> {
    for (const each of bottomUp(module)) {
      if (each.op.erased) continue;
      if (this.heuristics.isCrowded(each.op) && this.tools.admits(each.op)) yield* this.tryCallsIn(each.op);
      yield* this.tryCallsOf(each);
    }
  }

  /** Tries each call of a function in its place, and then all that are left together. */
  private *tryCallsOf(callee: LlvmFunction): Work<void> {
    const { heuristics, tools } = this;
    const isOpen = ({ op }: Call): boolean => !heuristics.isCrowded(op.parent!) && tools.admits(op.parent!);
    const calls = callsOf(callee).filter(isOpen);
    const { attemptCount } = this;
    for (const call of calls) {
      if (call.op.erased) continue;
      const freesCallee = call === calls.at(-1) && heuristics.frees(callee, [call]);
      if (!heuristics.isWorthTrying([call], { freesCallee })) continue;
      yield* this.attempt(`a call of ${nameOf(callee)}`, [call], this.inlineInTurn([call]));
    }
    const rest = callsOf(callee).filter(isOpen);
    if (rest.length > 1 && heuristics.frees(callee, rest) && heuristics.isWorthTrying(rest, { freesCallee: true }))
      yield* this.attempt(`all ${rest.length} calls of ${nameOf(callee)}`, rest, this.inlineInTurn(rest));
    if (this.attemptCount === attemptCount)
      tools.remark(callee.op, () => `No call of it was tried for inlining: ${heuristics.whyNotTried(callee)}.`);
  }

  /** Makes one attempt for those calls in a crowded caller that gain when they are tried apart from it. */
  private *tryCallsIn(caller: Operation): Work<void> {
    const calls = callsIn(caller);
    const byCallee = groupBy(calls, (call) => call.callee);
    const gaining = new Set<Call>();
    for (const group of byCallee.values()) for (const call of yield* this.thoseThatGain(group)) gaining.add(call);
    const chosen = calls.filter((call) => gaining.has(call));
    if (chosen.length > 0) yield* this.attempt(`${chosen.length} calls`, chosen, this.inlineAtOnce(chosen, caller));
  }

  /** Of the calls of one function, those that gain alone; or all, if erasing the function pays for the others. */
  private *thoseThatGain(calls: readonly Call[]): Work<readonly Call[]> {
    const { heuristics, tools } = this;
    const callee = calls[0].calledFunction!;
    const mayTakeAll = heuristics.frees(callee, calls) && heuristics.isWorthTrying(calls, { freesCallee: true });
    const gaining: Call[] = [];
    let losses = 0;
    for (const call of calls) {
      if (!mayTakeAll && !heuristics.isWorthTrying([call])) continue;
      const gain = yield* this.gainApart(call);
      if (gain > 0) gaining.push(call);
      else losses -= gain;
    }
    return mayTakeAll && losses < (yield* tools.cost(callee.op)) ? calls : gaining;
  }

  /** By how much inlining lowers the cost of a function that makes only this call. It leaves no change. */
  private *gainApart(call: Call): Work<number> {
    const { tools } = this;
    const inlineInTurn = this.inlineInTurn.bind(this);
    let gain = 0;
    yield* tools.attempt('inline', call.op.parent!, function* () {
      const copy = addStandIn(call);
      const standIn = copy.op.parent!;
      const before = yield* tools.cost(standIn);
      yield* inlineInTurn([copy]);
      gain = before - (yield* tools.cost(standIn));
      return { keep: false, reason: `a call of ${nameOf(call.calledFunction!)}, apart from its caller, gains ${gain}` };
    });
    return gain;
  }

  /** Runs `edit`, which inlines the calls, and erases the callees that it frees. That is kept if the cost fell. */
  private *attempt(what: string, calls: readonly Call[], edit: Work<void>): Work<void> {
    const { tools, heuristics } = this;
    this.attemptCount++;
    const callers = calls.map((call) => call.op.parent!);
    const callees = calls.map((call) => call.calledFunction!);
    const involved = new Set([...callers, ...callees.map((callee) => callee.op)]);
    const total = (): Work<number> => {
      const live = [...involved].filter((each) => !each.erased);
      return jointCostOf(tools.program, live);
    };
    const subject = new Set(callers).size === 1 ? callers[0] : tools.program.root;
    yield* tools.attempt('inline', subject, function* () {
      const before = yield* total();
      yield* edit;
      for (const callee of callees)
        if (!callee.op.erased && !callee.address.isUsed && heuristics.isDisposable(callee)) callee.op.erase();
      const after = yield* total();
      const keep = after < before;
      const reason = `${what}: the cost ${keep ? 'fell' : 'did not fall'}: ${before} to ${after}`;
      return { keep, reason, cost: [before, after] };
    });
    for (const [index, { op }] of calls.entries())
      if (op.erased) heuristics.noteInlined(callees[index].op, callers[index]);
  }

  /** Inlines each call, and cleans up what that changed. */
  private *inlineInTurn(calls: readonly Call[]): Work<void> {
    for (const { op } of calls) {
      const caller = op.parent;
      if (caller !== null) yield* this.tools.execute([inlining(op), this.cleanUp], caller, { focus: true });
    }
  }

  /** Inlines the calls, and then cleans up the whole caller. */
  private *inlineAtOnce(calls: readonly Call[], caller: Operation): Work<void> {
    for (const { op } of middleFirst(calls)) yield* this.tools.execute(inlining(op), caller, { focus: true });
    yield* this.tools.execute(this.cleanUp, caller);
  }
}

/** A pass that inlines one call. */
function inlining(call: Operation): UnitPass<Operation, Operation> {
  return { name: 'inline-call', isTrusted: true, run: () => inlineCall(call) };
}

function nameOf(callee: LlvmFunction): string {
  return `@${callee.name ?? '<unnamed>'}`;
}
