/* Moves that change how a function is called. */
import type { Operation } from '../../ir/operation.js';
import { words } from '../../ir/text/words.js';
import { frameSizeOf } from '../../llvm/analysis/frame.js';
import { mayBeJump, mayLoopByJumps } from '../../llvm/analysis/tail-calls.js';
import { nonDebugUses } from '../../llvm/debug-info.js';
import { attributeOf } from '../../llvm/ir/attributes.js';
import { callsMadeBy, callsOf, type Call } from '../../llvm/ir/call.js';
import { conventionOf, FRAME_ATTRIBUTES, functionAttributesOf } from '../../llvm/ir/function-attributes.js';
import { hasLocalLinkage, LlvmFunction, moduleOf } from '../../llvm/ir/globals.js';
import { isX86_64Unix } from '../../llvm/ir/target.js';
import { isOrdinary, randomEdit, returnsTwice, type Move } from './random-edit.js';

const SAVES_MOST = 'preserve_mostcc';
const USUAL_CONVENTIONS: ReadonlySet<string> = new Set(['ccc', 'fastcc', SAVES_MOST]);
/** Values that go in one register, or none. */
const PLAIN_TYPES: ReadonlySet<string> = new Set(words('void ptr float double i1 i8 i16 i32 i64'));
const SPECIAL_ATTRIBUTES = [...FRAME_ATTRIBUTES, ...words('sret byval byref nest inreg swiftself swiftasync')];
/**
 * The attributes in quotes that put no code into a prologue. Others may, as a stack probe or a tracer does, and that code
 * takes registers which C lets it have.
 */
const PLAIN_ATTRIBUTE =
  /^"(target-cpu|target-features|tune-cpu|frame-pointer|min-legal-vector-width|stack-protector-buffer-size|no-builtin[\w-]*|[\w-]+-math(-f32)?)"/;
/** A prologue makes room for a huge frame with the help of a register. This is far below that size, in bytes. */
const MAX_FRAME_SIZE = 2 ** 20;

/** It keeps meaning because `tail` only permits a jump, and no loop depends on this one. A jump needs its own epilogue. */
export const dropTail = randomEdit({
  name: 'drop-tail',
  description: 'make a tail call an ordinary call',
  suits: (op) => op.attribute('tail') === 'tail' && hasUsualConvention(op) && mayBeJump(op),
  edit(op) {
    if (mayLoopByJumps(op.parent!)) return false;
    op.setAttribute('tail', undefined);
    return true;
  },
});

export function hasUsualConvention(op: Operation): boolean {
  return USUAL_CONVENTIONS.has(conventionOf(op));
}

/** The calls of a function whose convention is this module's own business, or undefined if it is not. */
export function privateCallsOf(op: Operation): Call[] | undefined {
  const fn = LlvmFunction.of(op)!;
  const module = moduleOf(op)!;
  // Assembly can call a function by its name.
  const isPrivate = hasLocalLinkage(op) && module.attribute('assembly') === undefined;
  // On these targets the convention passes values as C does, and was tried.
  if (!isPrivate || !isX86_64Unix(module)) return undefined;
  const calls = callsOf(fn);
  const hasOtherUses = nonDebugUses(fn.address).length > calls.length;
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
  return calls.every(isPlainCall) && isOrdinary(op) && hasPlainFrame(fn) ? calls : undefined;
}

export function hasPlainSignature(fn: LlvmFunction): boolean {
  const { returnType, parameters, variadic } = fn.type;
  const hasSpecial = SPECIAL_ATTRIBUTES.some((name) => fn.hasParameterWith(name));
  return !variadic && !hasSpecial && [returnType, ...parameters].every((type) => PLAIN_TYPES.has(type.text));
}

function hasPlainFrame(fn: LlvmFunction): boolean {
  const hasPrologueData = attributeOf(fn.op, 'operandRoles')?.includes('prologue');
  const mayAddCode = (attribute: string): boolean => attribute.startsWith('"') && !PLAIN_ATTRIBUTE.test(attribute);
  if (hasPrologueData || functionAttributesOf(fn.op).some(mayAddCode)) return false;
  return frameSizeOf(fn) <= MAX_FRAME_SIZE && !callsMadeBy(fn.op).some(dependsOnFrame);
}

/** Whether a call is assembly, or reaches a global register variable. */
export function namesRegisters(call: Call): boolean {
  return call.assembly !== undefined || /^llvm\.\w+_register\./.test(call.calleeName ?? '');
}

function dependsOnFrame(call: Call): boolean {
  const isUnusual = namesRegisters(call) || call.calleeName?.startsWith('llvm.eh.');
  return isUnusual || call.op.attribute('tail') === 'musttail' || returnsTwice(call.op);
}

/**
 * Whether inlining this call would undo what made `convention` safe. It could give a handler to a call that has been
 * changed, which would expect registers that no unwinder restores. Or it could bring assembly into a changed function.
 */
export function wouldUpsetSaver(site: Call): boolean {
  const savesMost = (op: Operation): boolean => op.attribute('callingConvention') === SAVES_MOST;
  const mayThrowFromSaver = (call: Call): boolean => savesMost(call.op) && !call.hasAttribute('nounwind');
  const callee = site.calledFunction!;
  if (savesMost(site.op.parent!) && !hasPlainFrame(callee)) return true;
  return site.unwindDestination !== undefined && callsMadeBy(callee.op).some(mayThrowFromSaver);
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
    if (calls === undefined || mayLoopByJumps(op)) return;
    const other = op.attribute('callingConvention') === SAVES_MOST ? 'fastcc' : SAVES_MOST;
    op.setAttribute('callingConvention', other);
    for (const call of calls) call.op.setAttribute('callingConvention', other);
  },
};
