/* Moves that change how a function is called. */
import type { Operation } from '../../ir/operation.js';
import { blocksOf, operationsIn } from '../../ir/walk.js';
import { callsOf } from '../inlining/heuristics.js';
import { isInTailPosition } from '../inlining/legality.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { formOf } from '../ir/constants.js';
import { functionAttributesOf } from '../ir/function-attributes.js';
import { LlvmFunction, moduleOf } from '../ir/globals.js';
import { isOrdinary, randomEdit, returnsTwice, type Move } from './random-edit.js';

const SAVES_MOST = 'preserve_mostcc';
/** The targets where that convention passes values as C does, and was tried. */
const TARGETS = /^x86_64-.*(linux|bsd|darwin|macos)(?!.*x32)/;
/** Values that go in one register, or none. */
const PLAIN_TYPE = /^(void|ptr|float|double|i(1|8|16|32|64))$/;
const SPECIAL_PARAMETER = /\b(sret|byval|byref|inalloca|preallocated|nest|inreg|swift\w+)\b/;
/** These run code before the prologue, or let a tracer put some there. That code uses registers that are not yet saved. */
const EARLY_CODE = /^"(split-stack|fentry-call|patchable-function[\w-]*|function-instrument|xray-[\w-]+)"/;

function callsMadeBy(fn: Operation): Call[] {
  return operationsIn(blocksOf(fn)).flatMap((op) => Call.of(op) ?? []);
}

/**
 * Whether a chain of tail calls could lead from a function back to it. Such a loop runs in constant space only while all
 * of its calls stay jumps. A call through a pointer could lead anywhere.
 */
function mayLoopByTailCalls(fn: Operation): boolean {
  const reached = new Set([fn]);
  for (const each of reached) {
    for (const { op, calledFunction } of callsMadeBy(each)) {
      if (op.attribute('tail') === undefined || !isInTailPosition(op)) continue;
      if (calledFunction === undefined || calledFunction.op === fn) return true;
      reached.add(calledFunction.op);
    }
  }
  return false;
}

/** It keeps meaning because `tail` only permits a jump, and no loop depends on this one. A jump needs its own epilogue. */
export const dropTail = randomEdit({
  name: 'drop-tail',
  description: 'make a tail call an ordinary call',
  suits: (op) => op.attribute('tail') === 'tail' && hasUsualConvention(op) && isInTailPosition(op),
  edit(op) {
    if (mayLoopByTailCalls(op.parent!)) return false;
    op.setAttribute('tail', undefined);
    return true;
  },
});

function hasUsualConvention(op: Operation): boolean {
  return /^(ccc|fastcc|preserve_mostcc)$/.test(attributeOf(op, 'callingConvention') ?? 'ccc');
}

/** The calls of a function whose convention is this module's own business, or undefined if it is not. */
export function privateCallsOf(op: Operation): Call[] | undefined {
  const fn = LlvmFunction.of(op)!;
  const module = moduleOf(op)!;
  const isLocal = fn.linkage === 'internal' || fn.linkage === 'private';
  // Assembly can call a function by its name.
  if (!isLocal || module.attribute('assembly') || !TARGETS.test(attributeOf(module, 'triple') ?? '')) return undefined;
  const calls = callsOf(fn);
  const hasOtherUses = fn.address.uses.filter(({ role }) => role !== 'debug').length > calls.length;
  if (hasOtherUses || calls.length === 0 || !hasPlainSignature(fn) || !hasUsualConvention(op)) return undefined;
  // An unwinder restores only the registers that C saves, so no caller may catch what the function throws.
  const isPlainCall = (call: Call): boolean =>
    call.op.name === 'call' &&
    call.type === fn.type &&
    call.op.attribute('callingConvention') === op.attribute('callingConvention') &&
    call.op.attribute('tail') !== 'musttail' &&
    call.bundles.length === 0 &&
    isOrdinary(call.op.parent!) &&
    !LlvmFunction.of(call.op.parent)!.hasAttribute('optnone');
  return calls.every(isPlainCall) && isOrdinary(op) && hasPlainFrame(op) ? calls : undefined;
}

function hasPlainSignature(fn: LlvmFunction): boolean {
  const { returnType, parameters, variadic } = fn.type;
  const hasSpecial = parameters.some((_, index) => SPECIAL_PARAMETER.test(fn.parameterAttributes(index)));
  return !variadic && !hasSpecial && [returnType, ...parameters].every((type) => PLAIN_TYPE.test(String(type)));
}

function hasPlainFrame(fn: Operation): boolean {
  const hasPrologueData = attributeOf(fn, 'operandRoles')?.includes('prologue');
  if (hasPrologueData || functionAttributesOf(fn).some((each) => EARLY_CODE.test(each))) return false;
  return !callsMadeBy(fn).some(dependsOnFrame);
}

function dependsOnFrame(call: Call): boolean {
  const isUnusual = formOf(call.callee) === 'asm' || call.calleeName?.startsWith('llvm.eh.sjlj');
  return isUnusual || call.op.attribute('tail') === 'musttail' || returnsTwice(call.op);
}

/**
 * Whether inlining this call would give a handler to a call that `convention` has changed. The handler would expect
 * registers that no unwinder restores.
 */
export function wouldCatchFromSaver(site: Call): boolean {
  const mayThrowFromSaver = (call: Call): boolean =>
    call.op.attribute('callingConvention') === SAVES_MOST && !call.hasAttribute('nounwind');
  return site.unwindDestination !== undefined && callsMadeBy(site.calledFunction!.op).some(mayThrowFromSaver);
}

/**
 * It keeps meaning because every call of the function is in sight, and changes with it. A callee that saves nearly all
 * registers once spares each caller from moving its values out of the way. It edits the callers too.
 */
export const convention: Move = {
  name: 'convention',
  description: 'let a local function save nearly all registers for its callers, or stop doing so',
  run(op) {
    const calls = privateCallsOf(op);
    if (calls === undefined || mayLoopByTailCalls(op)) return;
    const other = op.attribute('callingConvention') === SAVES_MOST ? 'fastcc' : SAVES_MOST;
    op.setAttribute('callingConvention', other);
    for (const call of calls) call.op.setAttribute('callingConvention', other);
  },
};
