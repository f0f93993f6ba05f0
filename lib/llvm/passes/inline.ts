import type { Operation } from '../../ir/operation.js';
import { byCost } from '../../pipeline/combinators.js';
import { PipelineError, type Combinator, type Pipeline, type Stage } from '../../pipeline/pass.js';
import type { Run } from '../../pipeline/run.js';
import { toStage } from '../../pipeline/stage.js';
import type { Work } from '../../pipeline/work.js';
import { codeSize } from '../analysis/code-size.js';
import { DataLayout } from '../analysis/data-layout.js';
import { inlineCall } from '../inlining/inline-call.js';
import { whyNotInlinable } from '../inlining/legality.js';
import { Call } from '../ir/call.js';
import { integerOf, isGlobal } from '../ir/constants.js';
import { globalsUsedBy, isDiscardable, LlvmFunction, membersOf } from '../ir/globals.js';
import { Alloca } from '../ir/instructions.js';

/** Options of `inline`. */
export interface InlineOptions {
  /**
   * An attempt that would first grow the module by more than this many bytes of `codeSize` is not made: 400 by default.
   * Without a constant argument, there is little for the clean-up to find, and a tenth of it applies.
   */
  readonly limit?: number;
}

const DEFAULT_LIMIT = 400;

/** In a recursive caller, a callee's stack space would be taken once for each level. */
const MAX_FRAME_IN_RECURSION = 1024;

type IrRun = Run<Operation, Operation>;

/**
 * `inline(P)`: inlines each call, callees first, cleans up the caller with P, and keeps that only if the cost fell,
 * counting a callee that can then be erased. It also tries all the calls of one discardable function together.
 */
export function inline(
  cleanUp: Pipeline<Operation, Operation>,
  { limit = DEFAULT_LIMIT }: InlineOptions = {},
): Stage<Operation, Operation> {
  const inner = toStage(cleanUp);
  if (inner.scope !== 'unit') throw new PipelineError('inline cleans up with passes on functions, not on the module');
  return {
    name: 'inline',
    scope: 'root',
    *execute(module, run) {
      let changed = false;
      for (const callee of bottomUp(module))
        if (!callee.op.erased && (yield* new Inliner(callee, inner, limit, run).tryCalls())) changed = true;
      return changed;
    },
  };
}

export const inlineCombinator: Combinator<Operation, Operation> = {
  name: 'inline',
  description: 'inline each call, clean up with P, and keep that if the cost fell',
  options: { limit: DEFAULT_LIMIT },
  combine: inline,
};

/** The functions with a body, each after those that it refers to, where there is no cycle. */
function bottomUp(module: Operation): LlvmFunction[] {
  const order: LlvmFunction[] = [];
  const seen = new Set<Operation>();
  const pending: (Operation | LlvmFunction)[] = membersOf(module).reverse();
  for (let item = pending.pop(); item !== undefined; item = pending.pop()) {
    if (item instanceof LlvmFunction) order.push(item);
    else if (LlvmFunction.of(item)?.entry && seen.size < seen.add(item).size)
      pending.push(LlvmFunction.of(item)!, ...globalsUsedBy(item));
  }
  return order;
}

function frameSize({ op, entry }: LlvmFunction): number {
  const layout = DataLayout.of(op);
  return entry!.operations
    .flatMap((each) => Alloca.of(each) ?? [])
    .reduce(
      (sum, { allocatedType, count }) =>
        sum + (layout.layoutOf(allocatedType)?.size ?? Infinity) * Number(integerOf(count) ?? 1),
      0,
    );
}

/** Whether a chain of references leads from a function back to it. */
function isRecursive(op: Operation): boolean {
  const reached = globalsUsedBy(op);
  for (const each of reached) for (const next of globalsUsedBy(each)) reached.add(next);
  return reached.has(op);
}

/** The attempts for the calls of one function. */
class Inliner {
  private readonly isDisposable: boolean;
  private readonly hasLargeFrame: boolean;

  constructor(
    private readonly callee: LlvmFunction,
    private readonly cleanUp: Stage<Operation, Operation>,
    private readonly limit: number,
    private readonly run: IrRun,
  ) {
    const { op } = callee;
    const comdat = op.attribute('comdat');
    const sharesComdat =
      comdat !== undefined &&
      op.block!.operations.some((other) => other !== op && other.attribute('comdat') === comdat);
    this.isDisposable = isDiscardable(op) && !sharesComdat;
    this.hasLargeFrame = frameSize(callee) > MAX_FRAME_IN_RECURSION;
  }

  *tryCalls(): Work<boolean> {
    let changed = false;
    for (const call of this.calls()) if (!call.op.erased && (yield* this.attempt([call]))) changed = true;
    const rest = this.callee.op.erased ? [] : this.calls();
    return (rest.length > 1 && this.frees(rest) && (yield* this.attempt(rest))) || changed;
  }

  private calls(): Call[] {
    const { address } = this.callee;
    return address.users
      .flatMap((user) => Call.of(user) ?? [])
      .filter(
        (call) =>
          call.callee === address &&
          !call.hasAttribute('noinline') &&
          this.run.admits(call.op.parent!) &&
          whyNotInlinable(call.op) === undefined &&
          !(this.hasLargeFrame && isRecursive(call.op.parent!)),
      );
  }

  /** Whether the callee can be erased once these calls are gone. */
  private frees(calls: readonly Call[]): boolean {
    return this.isDisposable && this.callee.address.uses.filter((use) => use.role !== 'debug').length === calls.length;
  }

  private *attempt(calls: readonly Call[]): Work<boolean> {
    const { run, callee } = this;
    const copies = calls.length - (this.frees(calls) ? 1 : 0);
    const knowsArgument = calls.some((call) =>
      call.arguments.some((each) => each.kind === 'constant' || isGlobal(each)),
    );
    const saved = calls.reduce((sum, call) => sum + 2 * call.op.operandCount + 10, 0);
    if (copies * codeSize(callee.op) - saved > (knowsArgument ? this.limit : this.limit / 10) * Math.sqrt(calls.length))
      return false;

    const callers = [...new Set(calls.map((call) => call.op.parent!))];
    const total = function* (): Work<number> {
      let sum = 0;
      for (const each of [...callers, callee.op]) if (!each.erased) sum += yield* run.cost(each);
      return sum;
    };
    const inlineAll = (): Work<void> => this.inlineAll(calls);
    const subject = callers.length === 1 ? callers[0] : run.program.root;
    return yield* run.attempt('inline', subject, function* (checkpoint) {
      const what = `${calls.length === 1 ? 'a call' : `all ${calls.length} calls`} of @${callee.name ?? '<unnamed>'}`;
      const before = yield* total();
      yield* inlineAll();
      const { keep, reason } = byCost(before, yield* total());
      const verdict = { keep, reason: `${what}: ${reason}` };
      return keep ? run.verified(checkpoint, subject, verdict) : verdict;
    });
  }

  private *inlineAll(calls: readonly Call[]): Work<void> {
    const { run, callee } = this;
    for (const call of calls) {
      const caller = call.op.parent;
      if (caller === null) continue;
      const outerFocus = run.focus;
      const focus = (run.focus = run.tracker.checkpoint());
      try {
        if (yield* run.guarded('inline-call', caller, () => inlineCall(call.op), false))
          yield* this.cleanUp.execute(caller, run);
        focus.accept();
      } finally {
        run.focus = outerFocus;
      }
    }
    if (this.isDisposable && !callee.address.isUsed) callee.op.erase();
  }
}
