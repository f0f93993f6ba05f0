import type { Operation } from '../../ir/operation.js';
import { blocksOf, operationsIn } from '../../ir/walk.js';
import { mayDefineSymbol } from '../analysis/assembly.js';
import { catchesFaults } from '../analysis/frame.js';
import { isReturnedAsItIs, jumpsIn, mayBeJump } from '../analysis/tail-calls.js';
import { firstReal, hasAddressTaken } from '../cfg/edges.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { conventionOf, FRAME_ATTRIBUTES } from '../ir/function-attributes.js';
import { findGlobal, isInterposable, LlvmFunction, moduleOf } from '../ir/globals.js';
import { Alloca } from '../ir/instructions.js';
import { isPlainLocation } from '../ir/locations.js';
import { promises } from '../promises/promises.js';
import { areCompiledAlike, needsOwnFrame } from './attributes.js';
import { byValueType, isByValue } from './by-value.js';
import { isThrowingIntrinsic } from './unwinding.js';

/** How the names start of the intrinsics that speak of the function that they are in. */
const FRAME_INTRINSICS = [
  'llvm.va_start',
  'llvm.localescape',
  'llvm.localaddress',
  'llvm.frameaddress',
  'llvm.returnaddress',
  'llvm.addressofreturnaddress',
  'llvm.sponentry',
  'llvm.stackaddress',
  'llvm.stackprotector',
  'llvm.swift.async.context.addr',
  'llvm.gcroot',
  'llvm.coro.',
  'llvm.eh.sjlj.',
  'llvm.eh.return',
  'llvm.eh.dwarf.cfa',
  'llvm.eh.unwind.init',
  'llvm.seh.',
  'llvm.icall.branch.funnel',
  'llvm.experimental.deoptimize',
  'llvm.experimental.guard',
  'llvm.experimental.convergence.',
];

const ENTRY_ONLY_INTRINSICS = ['llvm.localescape', 'llvm.gcroot', 'llvm.experimental.convergence.entry'];
const TOKEN_SOURCES = ['llvm.experimental.convergence.entry', 'llvm.experimental.convergence.anchor'];

/** Under these conventions a `tail` call in tail position takes no stack: always, or with `-tailcallopt`. */
const TAIL_CONVENTIONS = new Set(['tailcc', 'swifttailcc', 'fastcc', 'ghccc', 'cc10', 'cc 10', 'cc11', 'cc 11']);

/** On x86, a function with a slot that is aligned further than this realigns its stack, and can then make no jump. */
const STACK_ALIGNMENT = 16;

/** A function that has one of these has been put there for a reason, as code that must run from RAM has. */
const PLACES = ['section', 'partition'];

/** Their targets cannot be copied, or their exceptions cannot be sent to a landing pad. */
const IMMOVABLE: ReadonlySet<string> = new Set(['indirectbr', 'callbr', 'catchswitch', 'cleanuppad']);

/** Why `inlineCall` would decline this call; undefined if it would not. */
export function whyNotInlinable(op: Operation): string | undefined {
  const call = op.name === 'callbr' ? undefined : Call.of(op);
  const callee = call?.calledFunction;
  const caller = LlvmFunction.of(op.parent);
  if (call === undefined || caller === undefined || !callee?.entry)
    return 'it is not a direct call to a function with a body';
  return whyFunctionsClash(caller, callee) ?? whyCallStays(call, caller, callee) ?? whyBodyStays(call, caller, callee);
}

function whyFunctionsClash(caller: LlvmFunction, callee: LlvmFunction): string | undefined {
  if (callee.op === caller.op) return 'the function calls itself';
  if (isInterposable(callee.op)) return 'the linker may pick another definition';
  if (needsOwnFrame(callee)) return 'the callee needs a frame of its own';
  const isPlacedApart = (name: string): boolean =>
    callee.op.attribute(name) !== undefined && callee.op.attribute(name) !== caller.op.attribute(name);
  if (PLACES.some(isPlacedApart)) return "the callee's code would leave its section";
  if (!areCompiledAlike(caller, callee)) return 'the functions are compiled in different ways';
  if (callee.personality && caller.personality && caller.personality !== callee.personality)
    return 'the personalities differ';
  return undefined;
}

function whyCallStays(call: Call, caller: LlvmFunction, callee: LlvmFunction): string | undefined {
  const { op, unwindDestination } = call;
  if (callee.type.variadic || call.type !== callee.type) return 'the callee is variadic, or has another signature';
  if (conventionOf(op) !== conventionOf(callee.op)) return 'the calling conventions differ';
  if (!promises.allowExpand(op))
    return 'the call is musttail, has operand bundles, or has an attribute that would be lost';
  if (unwindDestination && firstReal(unwindDestination).name !== 'landingpad') return 'the call unwinds to a funclet';
  if (unwindDestination && catchesFaults(caller)) return 'the handler also catches hardware faults';
  if (!isPlainLocation(op.attribute('!dbg')) || (caller.op.attribute('!dbg') && !op.attribute('!dbg')))
    return 'the call has no plain debug location';
  for (const [index, argument] of call.arguments.entries()) {
    // Only code that never runs can do this.
    if (argument.definition === op) return 'the call is its own argument';
    if (FRAME_ATTRIBUTES.some((name) => call.argumentAttribute(index, name) !== undefined))
      return "an argument lives in the call's frame";
    if (isByValue(call, index) && byValueType(call, index) === undefined) return 'a byval argument cannot be copied';
  }
  const isCutOff = (other: Operation): boolean => other.block === op.block && op.isBefore(other);
  if (callsTo(ENTRY_ONLY_INTRINSICS, op).some(isCutOff)) return 'a later call has to stay in the entry block';
  return undefined;
}

function whyBodyStays(site: Call, caller: LlvmFunction, callee: LlvmFunction): string | undefined {
  if (callee.blocks.some(hasAddressTaken)) return 'the callee takes the address of a block';
  for (const op of operationsIn(blocksOf(callee.op))) {
    if (IMMOVABLE.has(op.name)) return `the callee has a ${op.name}`;
    if (Alloca.of(op)?.isStatic === false) return 'the callee allocates stack space as it runs';
    if (isOveraligned(op) && jumpsIn(caller.op).length > 0) return "the caller's tail calls would be lost";
    if (!isPlainLocation(op.attribute('!dbg'))) return 'the callee has a debug location that is not plain';
    if (!promises.allowInline(op)) return `the callee has a ${op.name} that has to stay in its function`;
    const inner = Call.of(op);
    const reason = inner && whyInnerCallStays(inner, site, caller);
    if (reason !== undefined) return reason;
  }
  return undefined;
}

/** Why a call in the callee cannot be made from the place of `site`. */
function whyInnerCallStays(inner: Call, site: Call, caller: LlvmFunction): string | undefined {
  if (inner.callee === site.callee) return 'the callee is recursive';
  const name = inner.calleeName ?? '';
  if (FRAME_INTRINSICS.some((start) => name.startsWith(start))) return 'the callee makes a call that needs its frame';
  if (site.unwindDestination && isThrowingIntrinsic(inner)) return 'an intrinsic in the callee would lose its handler';
  if (isGuaranteedTailCall(inner.op) && isGuaranteedTailCall(site.op)) return 'a guaranteed tail call would be lost';
  if (mayBeJump(inner.op) && mayBeJump(site.op) && !canPassOnJumps(site)) return 'a tail call would be lost';
  if (mayDefineSymbol(inner.op)) return 'the callee has assembly that may define a symbol';
  if (inner.hasAttribute('convergent') && !takesConvergentCalls(caller))
    return 'the caller is not convergent, or controls convergence with tokens';
  return undefined;
}

function isGuaranteedTailCall(call: Operation): boolean {
  return call.attribute('tail') === 'tail' && TAIL_CONVENTIONS.has(conventionOf(call)) && mayBeJump(call);
}

function isOveraligned(op: Operation): boolean {
  return op.name === 'alloca' && (attributeOf(op, 'align') ?? 0) > STACK_ALIGNMENT;
}

/**
 * Whether the calls in an inlined body may stay marked `tail`, which promises that they touch no slot of their function.
 * They must not have been handed one by the site, nor the copy of an argument that the site makes.
 */
export function keepsTailMarks(site: Call): boolean {
  return site.op.attribute('tail') === 'tail' && !site.arguments.some((_, index) => isByValue(site, index));
}

/** Whether the callee's returns can become the caller's, so that the jumps in front of them stay jumps. */
export function canPassOnJumps(site: Call): boolean {
  return keepsTailMarks(site) && isReturnedAsItIs(site.op);
}

/** The callee's convergent calls have no token, and one function cannot mix those with calls that have. */
function takesConvergentCalls(caller: LlvmFunction): boolean {
  return caller.hasAttribute('convergent') && !callsTo(TOKEN_SOURCES, caller.op).some((op) => op.parent === caller.op);
}

/** The calls to these intrinsics anywhere in the module. They are rare, so this is quicker than a scan of a function. */
function callsTo(intrinsics: readonly string[], near: Operation): Operation[] {
  const module = moduleOf(near);
  return intrinsics.flatMap((name) => (module && findGlobal(module, name)?.result.users) ?? []);
}
