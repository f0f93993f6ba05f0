/* Which calls are worth an attempt. Whether an attempt is kept is decided by the cost alone. */
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { codeSize } from '../analysis/code-size.js';
import { frameSizeOf } from '../analysis/frame.js';
import { nonDebugUses } from '../debug-info.js';
import { callsMadeBy, callsOf, type Call } from '../ir/call.js';
import { isGlobal } from '../ir/constants.js';
import { comdatOf, isDiscardable, membersOf, type LlvmFunction } from '../ir/globals.js';
import { groupBy } from '../../ir/group-by.js';
import { recursiveGlobals } from './call-graph.js';
import { whyNotInlinable } from './legality.js';

/** How many bytes of `codeSize` an attempt may add before its clean-up. */
export const DEFAULT_LIMIT = 400;

/** Without a constant argument there is little for the clean-up to find, so the limit is divided by this. */
const DIVISOR_WITHOUT_CONSTANTS = 10;

/** What goes with a call: the instruction and the callee's prologue and return, and a move for each operand. */
const BYTES_SAVED_PER_CALL = 10;
const BYTES_SAVED_PER_OPERAND = 2;

/** In a recursive caller, a callee's stack space would be taken once for each level. This is LLVM's bound, in bytes. */
const MAX_FRAME_IN_RECURSION = 1024;

/**
 * An attempt can take time in proportion to its caller, since blocks are split, dominators are found and the result is
 * verified. A caller with more calls than this is crowded, and gets one attempt for them all.
 */
const MAX_ATTEMPTS_PER_CALLER = 500;

/**
 * In a chain of functions that are each called once, every attempt copies all the bodies before it. So once some code in
 * a function has been copied this often, the function has to be within the limit even if it would be erased.
 */
const MAX_COPIES = 32;

/** Whether a value is the same in every function. */
export function isKnown(value: Value): boolean {
  return value.kind === 'constant' || isGlobal(value);
}

/** The direct calls in a function to functions that have a body, in order. */
export function callsIn(caller: Operation): Call[] {
  return callsMadeBy(caller).filter((call) => call.calledFunction?.entry);
}

/**
 * The order in which to inline many calls of one caller: the middle one, and then each half in the same way. From the
 * front, each split would move the rest of the block. From the back, the uses of a value that is passed along would pile
 * up, and be replaced again at each call.
 */
export function middleFirst(calls: readonly Call[]): readonly Call[] {
  if (calls.length <= 1) return calls;
  const middle = Math.floor(calls.length / 2);
  return [calls[middle], ...middleFirst(calls.slice(0, middle)), ...middleFirst(calls.slice(middle + 1))];
}

/** The heuristics for one run over a module. What needs a scan of the module is worked out once. */
export class Heuristics {
  private readonly crowded: ReadonlySet<Operation>;
  private readonly comdats: ReadonlyMap<string, readonly Operation[]>;
  /** For each function, the most times that any of its code has been copied on its way there. */
  private readonly copyCounts = new Map<Operation, number>();
  private recursive: ReadonlySet<Operation> | undefined;

  constructor(
    private readonly module: Operation,
    private readonly limit: number,
  ) {
    const members = membersOf(module);
    this.crowded = new Set(members.filter((op) => callsIn(op).length > MAX_ATTEMPTS_PER_CALLER));
    this.comdats = groupBy(members, comdatOf);
  }

  /** Whether a function has too many calls to give each an attempt in place. */
  isCrowded(caller: Operation): boolean {
    return this.crowded.has(caller);
  }

  /** Whether a function can be erased once it is unused. The linker keeps or drops a comdat whole. */
  isDisposable({ op }: LlvmFunction): boolean {
    const comdat = comdatOf(op);
    return isDiscardable(op) && (comdat === undefined || this.comdats.get(comdat)?.length === 1);
  }

  /** Whether the callee can be erased once these calls of it are gone. */
  frees(callee: LlvmFunction, calls: readonly Call[]): boolean {
    return this.isDisposable(callee) && nonDebugUses(callee.address).length === calls.length;
  }

  /** Whether to try these calls of one callee together. `freesCallee` says that the callee would go with them. */
  isWorthTrying(calls: readonly Call[], { freesCallee = false } = {}): boolean {
    // The size comes first, since it is known without a look at the callee's body.
    return this.isWithinLimit(calls, freesCallee) && calls.every((call) => this.allows(call));
  }

  /** In words for a user, for a function of which no call was worth trying. It speaks of the first call. */
  whyNotTried(callee: LlvmFunction): string {
    const [call] = callsOf(callee);
    if (call === undefined) return 'nothing calls it directly';
    if (this.isCrowded(call.op.parent!)) return 'its caller has so many calls that they are only tried together';
    if (call.hasAttribute('noinline')) return 'it is marked noinline';
    const obstacle = whyNotInlinable(call.op);
    if (obstacle !== undefined) return obstacle;
    if (!this.allows(call)) return 'its stack frame is too large for a recursive caller';
    if (this.isWithinLimit([call], false)) return 'its caller is left alone';
    return `its ${codeSize(callee.op)} estimated bytes are too many for inline<limit=${this.limit}>`;
  }

  /** Notes that the body of `callee` has been copied into `caller` for good. */
  noteInlined(callee: Operation, caller: Operation): void {
    this.copyCounts.set(caller, Math.max(this.copyCountOf(caller), this.copyCountOf(callee) + 1));
  }

  private copyCountOf(fn: Operation): number {
    return this.copyCounts.get(fn) ?? 0;
  }

  private isWithinLimit(calls: readonly Call[], freesCallee: boolean): boolean {
    const callee = calls[0].calledFunction!.op;
    const hasFreeCopy = freesCallee && this.copyCountOf(callee) < MAX_COPIES;
    const copies = hasFreeCopy ? calls.length - 1 : calls.length;
    let growth = copies * codeSize(callee);
    for (const { op } of calls) growth -= BYTES_SAVED_PER_CALL + BYTES_SAVED_PER_OPERAND * op.operandCount;
    const knowsArgument = calls.some((call) => call.arguments.some(isKnown));
    const limit = knowsArgument ? this.limit : this.limit / DIVISOR_WITHOUT_CONSTANTS;
    // More calls give the clean-up more chances, but they do not all come off.
    return growth <= limit * Math.sqrt(calls.length);
  }

  private allows(call: Call): boolean {
    if (call.hasAttribute('noinline') || whyNotInlinable(call.op) !== undefined) return false;
    if (frameSizeOf(call.calledFunction!) <= MAX_FRAME_IN_RECURSION) return true;
    // Inlining makes no new cycle, so the first answer stays safe.
    this.recursive ??= recursiveGlobals(this.module);
    return !this.recursive.has(call.op.parent!);
  }
}
