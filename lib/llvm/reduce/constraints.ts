/* What a reduction must leave alone because of rules that LLVM's verifier has, and ours does not. */
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import { words, wordSet } from '../../ir/text/words.js';
import type { Argument, Value } from '../../ir/value.js';
import { Call } from '../ir/call.js';
import { isGlobal } from '../ir/constants.js';
import { functionAttributesOf } from '../ir/function-attributes.js';
import { LlvmFunction, membersOf, moduleOf } from '../ir/globals.js';
import { PADS, POISON_FLAGS } from '../ir/opcodes.js';
import { typeOf } from '../ir/types.js';

/** Intrinsics that ask more of their arguments than a type, such as being an alloca or a defined function. */
const PARTICULAR_INTRINSICS =
  /^llvm\.(gcroot|localescape|localrecover|stackprotector|(call|callbr|coro|eh|experimental\.gc|matrix|mem\w+\.element)\.)/;
/** Intrinsics whose types must match the width of a pointer. */
const LAYOUT_INTRINSICS = /^llvm\.(ptrmask|get\.dynamic\.area\.offset)/;
const NEEDED_PARAMETER_ATTRIBUTES = /elementtype|immarg|swifterror|inalloca|preallocated/;
const KINDS_WITHOUT_STAND_IN = wordSet('token metadata target');
const OPTIONAL = new Set([
  ...POISON_FLAGS,
  ...words('returnAttributes preemption visibility section comdat tail volatile'),
]);
const OPTIONAL_IN_MODULE = wordSet('sourceFilename assembly summary');

const calleeNameOf = (op: Operation | null): string => Call.of(op)?.calleeName ?? '';
const isMustTail = (op: Operation | null): boolean => op?.attribute('tail') === 'musttail';
const hasStandIn = (value: Value): boolean => !KINDS_WITHOUT_STAND_IN.has(typeOf(value).kind);

export const isAttachment = (name: string): boolean => name[0] === '!';
/** Whether it is a global such as `@llvm.used`, whose form LLVM prescribes. */
export const isSpecial = (op: Operation): boolean => op.results[0]?.name?.startsWith('llvm.') === true;

/** Whether it is a call after which its function must return its result at once. */
function mustBeReturned(op: Operation | null): boolean {
  return isMustTail(op) || calleeNameOf(op).startsWith('llvm.experimental.deoptimize');
}

/** Whether it is the `ret` after such a call, or a cast between the two. */
export function returnsTailCall({ previous }: Operation): boolean {
  return mustBeReturned(previous?.name === 'bitcast' ? previous.previous : previous);
}

/** Whether an operand must stay the value that it is. */
export function isFixedOperand(op: Operation, index: number): boolean {
  const value = op.operand(index);
  if (!hasStandIn(value) || returnsTailCall(op)) return true;
  const call = Call.of(op);
  if (call === undefined) return false;
  const name = calleeNameOf(op);
  if (index >= call.argumentCount) return isGlobal(value);
  return (
    call.argumentAttribute(index, 'swifterror') !== undefined ||
    PARTICULAR_INTRINSICS.test(name) ||
    (name.startsWith('llvm.') && isGlobal(value))
  );
}

/** Whether a value can go, with a constant or a new argument in its place. */
export function isReplaceable(value: Value): boolean {
  if (!hasStandIn(value)) return !value.isUsed;
  if (mustBeReturned(value.definition)) return true;
  return value.users.every((user) => user.operands.every((each, at) => each !== value || !isFixedOperand(user, at)));
}

/** Whether an instruction can go. Slots stay escaped for as long as another function may recover them. */
export function isErasable(op: Operation): boolean {
  if (op.traits.terminator || PADS.has(op.name)) return false;
  if (calleeNameOf(op) === 'llvm.localescape') return !mustStayDefined(op.parent!);
  return op.results.every(isReplaceable);
}

/** Whether a function must keep its body, or a variable its initializer. */
export function mustStayDefined(global: Operation): boolean {
  return global.result.users.some(
    (user) => user.name === 'alias' || user.name === 'ifunc' || PARTICULAR_INTRINSICS.test(calleeNameOf(user)),
  );
}

/** Whether something depends on a function's list of parameters, or on their attributes. */
export function hasFixedParameters(fn: LlvmFunction): boolean {
  return (
    fn.op.attribute('callingConvention') === 'x86_intrcc' ||
    functionAttributesOf(fn.op).some((attribute) => attribute.startsWith('allocsize')) ||
    fn.blocks.some((block) => returnsTailCall(block.last!) && block.operations.some(isMustTail))
  );
}

/** Whether a function can lose a parameter. With typed pointers, its users know its signature. */
export function mayLoseParameters(fn: LlvmFunction): boolean {
  return !hasFixedParameters(fn) && !(fn.op.isUsed && moduleOf(fn.op)!.attribute('typedPointers'));
}

/** Whether a function can gain a last parameter, which is the place of one that is `inalloca`. */
export function mayGainParameters(fn: LlvmFunction): boolean {
  return mayLoseParameters(fn) && !fn.parameters.some((each) => attributesOf(each).includes('inalloca'));
}

/** Whether a parameter of a function whose parameters are not fixed can do without its attributes. */
export function hasOptionalAttributes(parameter: Argument): boolean {
  const attributes = attributesOf(parameter);
  return attributes !== '' && (!attributes.includes('swifterror') || isReplaceable(parameter));
}

function attributesOf(parameter: Argument): string {
  return String(parameter.attribute('attributes') ?? '');
}

/** Whether a block can be joined to the code before it. That makes poison of a phi which has no entries. */
export function isJoinable(block: Block): boolean {
  const needsEntry = (op: Operation): boolean =>
    op.name === 'phi' && op.operandCount === 0 && !isReplaceable(op.result);
  return block.previous !== null && !startsConvergence(block) && !block.operations.some(needsEntry);
}

/** Whether a block has a token that must come before any other convergent call of its block. */
function startsConvergence(block: Block): boolean {
  return block.operations.some((op) => /^llvm\.experimental\.convergence\.(entry|loop)/.test(calleeNameOf(op)));
}

/** Whether a block has a landing pad that stands for a statepoint, and no `invoke` that leads to it. */
export function hasLostStatepoint(block: Block): boolean {
  const isTokenPad = (op: Operation): boolean => op.name === 'landingpad' && op.isUsed && !hasStandIn(op.result);
  return block.predecessors.length === 0 && block.operations.some(isTokenPad);
}

/** Whether an attribute of a module, a global or an instruction can be dropped. */
export function isOptional(name: string, op: Operation): boolean {
  if (op.name === 'module') return isOptionalInModule(name, op);
  switch (name) {
    case '!dbg':
      return op.name === 'global';
    case 'parameterAttributes':
      return (
        !NEEDED_PARAMETER_ATTRIBUTES.test(String(op.attribute(name))) &&
        !isMustTail(op) &&
        !PARTICULAR_INTRINSICS.test(calleeNameOf(op)) &&
        !(op.name === 'function' && hasFixedParameters(LlvmFunction.of(op)!))
      );
    case 'functionAttributes':
      return !needsFunctionAttributes(op);
    case 'align':
      return op.attribute('ordering') === undefined;
    case 'linkage':
      return !isSpecial(op) && op.attribute('dllStorage') === undefined;
    case 'unnamedAddress':
      return !LlvmFunction.of(op)?.hasAttribute('jumptable');
    default:
      return isAttachment(name) || OPTIONAL.has(name);
  }
}

function isOptionalInModule(name: string, module: Operation): boolean {
  if (name === '!llvm.dbg.cu' || name === '!llvm.module.flags')
    return !membersOf(module).some((each) => each.attribute('!dbg'));
  if (name === 'dataLayout' || name === 'triple')
    return ![...module.walk()].some((op) => op.name === 'ptrtoaddr' || LAYOUT_INTRINSICS.test(calleeNameOf(op)));
  return isAttachment(name) || OPTIONAL_IN_MODULE.has(name);
}

/** A bundle's token needs `convergent` or `preallocated`, and a call is `speculatable` only if its callee is. */
function needsFunctionAttributes(op: Operation): boolean {
  const takesToken = (each: Operation): boolean =>
    Call.of(each)?.bundles.some(({ tag }) => tag === 'convergencectrl' || tag === 'preallocated') === true;
  const fn = LlvmFunction.of(op);
  if (fn === undefined) return takesToken(op) || calleeNameOf(op).startsWith('llvm.call.preallocated');
  const isSpeculatable = fn.hasAttribute('speculatable') && !isSpecial(op);
  return (
    fn.blocks.some(startsConvergence) ||
    op.result.users.some((user) => takesToken(user) || (isSpeculatable && user.attribute('functionAttributes')))
  );
}
