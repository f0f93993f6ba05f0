/* When a function's signature may be changed. */
import { checkOptions } from '../../core/options.js';
import { checkPartner, describe, refuse } from '../../ir/checks.js';
import type { Operation } from '../../ir/operation.js';
import { nonDebugUses } from '../debug-info.js';
import { Call, callsMadeBy, isCallee } from '../ir/call.js';
import { conventionOf, FRAME_ATTRIBUTES, includesAttribute, isUnsplitCoroutine } from '../ir/function-attributes.js';
import { hasLocalLinkage, LlvmFunction } from '../ir/globals.js';
import { Types } from '../ir/types.js';
import { promises } from '../promises/promises.js';
import { droppedParametersOf, newParametersOf, type SignatureChange } from './change.js';

const ACTION = 'change the signature of';

/** The conventions of interrupt handlers and of kernels, which the hardware or a driver calls. */
const RIGID_CONVENTIONS = /intrcc|signalcc|kernel|^amdgpu_/;
/** LLVM wants an `sret` parameter first or second. */
const LAST_SRET_INDEX = 1;

/**
 * Why `changeSignature` would decline, or undefined if it would not. Without a change, it gives only the reasons that
 * hold for every change. A change that makes no sense, such as one that keeps a parameter twice, throws an `EditError`.
 */
export function whySignatureIsFixed(op: Operation, change: SignatureChange = {}): string | undefined {
  checkPartner(op, ACTION, op, 'operation');
  const fn = LlvmFunction.of(op) ?? refuse('invalid-argument', ACTION, op, 'it is not a function');
  checkChange(fn, change);
  return whyFixedByItself(fn) ?? whyFixedByUses(fn) ?? whyStillNeeded(fn, change) ?? whyBadSret(fn, change);
}

function checkChange(fn: LlvmFunction, change: SignatureChange): void {
  checkOptions('a change of signature', change, ['parameters', 'restore', 'result']);
  if (change.result) checkOptions('a new result', change.result, ['type', 'attributes', 'returned', 'restore']);
  for (const parameter of [change.parameters].flat())
    if (typeof parameter === 'object' && parameter !== null)
      checkOptions('a new parameter', parameter, ['type', 'name', 'attributes', 'argument']);
  const { type, op } = fn;
  const parameters = newParametersOf(fn, change);
  const parameterTypes = parameters.map((each, index) => {
    if (typeof each !== 'number') {
      if (typeof each?.argument === 'function') return each.type;
      refuse('invalid-argument', ACTION, op, `the new parameter ${index} needs an 'argument' function`);
    }
    if (parameters.indexOf(each) !== index) refuse('invalid-argument', ACTION, op, `parameter ${each} is kept twice`);
    return type.parameters[each] ?? refuse('out-of-range', ACTION, op, `it has no parameter ${each}`);
  });
  const { result } = change;
  // This throws for a type that a signature cannot hold.
  Types.of(op.context).function(result ? result.type : type.returnType, parameterTypes);
  if (result && result.type.kind !== 'void' && result.returned === undefined)
    refuse('invalid-argument', ACTION, op, "the new result needs a 'returned' function");
}

function whyFixedByItself(fn: LlvmFunction): string | undefined {
  if (fn.entry === null) return 'it has no body';
  if (!hasLocalLinkage(fn.op)) return `it has ${fn.linkage} linkage, so other modules may call it`;
  if (fn.hasAttribute('naked')) return 'it is naked, so assembly may read its parameters';
  if (isUnsplitCoroutine(fn.op)) return 'it is a coroutine that has not been split';
  const convention = conventionOf(fn.op);
  if (RIGID_CONVENTIONS.test(convention)) return `its calling convention, ${convention}, dictates its signature`;
  const attribute = FRAME_ATTRIBUTES.find((name) => fn.hasParameterWith(name));
  if (attribute) return `it has a parameter that is ${attribute}`;
  const makesMustTail = callsMadeBy(fn.op).some(({ op }) => op.attribute('tail') === 'musttail');
  return makesMustTail ? 'it makes a musttail call' : undefined;
}

function whyFixedByUses(fn: LlvmFunction): string | undefined {
  for (const use of nonDebugUses(fn.address)) {
    if (use.role !== 'operand' || !isCallee(use)) return `its address is taken by ${describe(use.user)}`;
    const call = Call.of(use.user)!;
    if (call.type !== fn.type) return `${describe(call.op)} calls it as ${call.type}`;
    if (call.op.attribute('tail') === 'musttail') return 'it is the target of a musttail call';
    if (!promises.allowReplace(call.op)) return `${describe(call.op)} has an attribute that is not understood`;
    const bundle = call.bundles.find(({ tag }) => tag !== 'funclet' && tag !== 'deopt');
    if (bundle) return `${describe(call.op)} has a "${bundle.tag}" bundle`;
  }
  return undefined;
}

function whyStillNeeded(fn: LlvmFunction, change: SignatureChange): string | undefined {
  const used = droppedParametersOf(fn, change).find((each) => each.isUsed);
  if (used && change.restore === undefined) return `parameter ${used.index} is used, and nothing restores it`;
  const { result } = change;
  if (result === undefined || result.restore !== undefined) return undefined;
  // A recursive call may hand its result to a `ret` that is about to lose its operand.
  const goesAway = (user: Operation): boolean =>
    user.name === 'ret' && user.parent === fn.op && result.returned === undefined;
  const call = fn.address.users.find((each) => each.isUsed && !each.result.users.every(goesAway));
  return call && `the result of ${describe(call)} is used, and nothing restores it`;
}

function whyBadSret(fn: LlvmFunction, change: SignatureChange): string | undefined {
  const index = newParametersOf(fn, change).findIndex((each) =>
    includesAttribute(typeof each === 'number' ? fn.parameterAttributes(each) : each.attributes, 'sret'),
  );
  if (index > LAST_SRET_INDEX) return 'an sret parameter must be first or second';
  const { kind } = change.result?.type ?? fn.returnType;
  return index >= 0 && kind !== 'void' ? 'a function with an sret parameter must return void' : undefined;
}
