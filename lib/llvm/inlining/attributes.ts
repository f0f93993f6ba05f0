/* What the attributes of two functions mean for inlining one into the other. */
import { functionAttributesOf, isUnsplitCoroutine, keyOf } from '../ir/function-attributes.js';
import type { LlvmFunction } from '../ir/globals.js';
import { mergeVectorWidth, passVectorsAlike, VECTOR_WIDTH } from './vector-passing.js';

/** These ask for code on entry to the function or on leaving it, or for none, so its body must stay in it. */
const OWN_FRAME: ReadonlySet<string> = new Set([
  'naked',
  '"aarch64_new_za"',
  '"aarch64_new_zt0"',
  '"aarch64_pstate_za_new"',
  '"aarch64_pstate_sm_body"',
  '"instrument-function-entry"',
  '"instrument-function-exit"',
]);

/** These say how a function's code is made, so they must be the same on both sides. So must every `sanitize_…`. */
const BINDING: ReadonlySet<string> = new Set([
  'ssp',
  'sspstrong',
  'sspreq',
  'safestack',
  'shadowcallstack',
  'speculative_load_hardening',
  'disable_sanitizer_instrumentation',
  'nosanitize_bounds',
  'nosanitize_coverage',
  'noprofile',
  'skipprofile',
  'strictfp',
  'noimplicitfloat',
  'null_pointer_is_valid',
  'noredzone',
  'alignstack',
  'vscale_range',
]);

/** Targets give meaning to attributes in quotes, so all of those bind, except for these. */
const NOT_BINDING: ReadonlySet<string> = new Set([
  VECTOR_WIDTH,
  '"frame-pointer"',
  '"tune-cpu"',
  '"stack-protector-buffer-size"',
]);

/** Whether a function's attributes, or data in front of its code, tie its body to it. */
export function needsOwnFrame({ op, personality }: LlvmFunction): boolean {
  const hasPrefixOrPrologue = op.operandCount > (personality ? 1 : 0);
  const isTied = (attribute: string): boolean => OWN_FRAME.has(keyOf(attribute)!);
  return hasPrefixOrPrologue || isUnsplitCoroutine(op) || functionAttributesOf(op).some(isTied);
}

/** Whether code means the same, and is protected in the same way, in either function. */
export function areCompiledAlike(caller: LlvmFunction, callee: LlvmFunction): boolean {
  if (caller.op.attribute('gc') !== callee.op.attribute('gc')) return false;
  return bindingAttributes(caller) === bindingAttributes(callee) && passVectorsAlike(caller, callee);
}

function bindingAttributes({ op }: LlvmFunction): string {
  const binds = (key: string): boolean =>
    key.startsWith('"') ? !NOT_BINDING.has(key) : key.startsWith('sanitize_') || BINDING.has(key);
  return functionAttributesOf(op)
    .filter((each) => binds(keyOf(each)!))
    .sort()
    .join();
}

/** The caller may go on promising only what the callee's code keeps to as well. */
export function mergeAttributes(caller: LlvmFunction, callee: LlvmFunction): void {
  if (!callee.hasAttribute('mustprogress')) caller.removeAttribute('mustprogress');
  mergeVectorWidth(caller, callee);
}
