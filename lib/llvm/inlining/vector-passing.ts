/*
 * On x86, a vector of 512 bits goes in one register if its function is tuned for those or says that it needs them, and
 * otherwise in two. So these attributes are part of how a function calls and is called.
 */
import { callsMadeBy } from '../ir/call.js';
import { stringAttributeOf } from '../ir/function-attributes.js';
import type { LlvmFunction } from '../ir/globals.js';
import type { FunctionType, LlvmType } from '../ir/types.js';

export const VECTOR_WIDTH = '"min-legal-vector-width"';

/** Vectors of up to this many bits are passed in one way. */
const SETTLED_WIDTH = 256;
const POINTER_WIDTH = 64;

/** The caller must be given room for the vectors of the code that it takes in. */
export function mergeVectorWidth(caller: LlvmFunction, callee: LlvmFunction): void {
  const needed = vectorWidthOf(callee);
  if (needed === Infinity) caller.removeAttribute(VECTOR_WIDTH);
  else if (needed > vectorWidthOf(caller)) caller.addAttribute(`${VECTOR_WIDTH}="${needed}"`);
}

/** Whether each function would go on passing its vectors as it does, once the callee's code is in the caller. */
export function passVectorsAlike(caller: LlvmFunction, callee: LlvmFunction): boolean {
  const [callerIsWide, calleeIsWide] = [caller, callee].map((fn) => vectorWidthOf(fn) > SETTLED_WIDTH);
  if (calleeIsWide) return callerIsWide || !(hasWideVector(caller.type) || callsWithWideVector(caller));
  const areTunedAlike = stringAttributeOf(caller.op, 'tune-cpu') === stringAttributeOf(callee.op, 'tune-cpu');
  return (areTunedAlike && !callerIsWide) || !callsWithWideVector(callee);
}

/** A function that does not say may need vectors of any width. */
function vectorWidthOf({ op }: LlvmFunction): number {
  const bits = parseInt(stringAttributeOf(op, 'min-legal-vector-width') ?? '', 10);
  return Number.isNaN(bits) ? Infinity : bits;
}

function callsWithWideVector({ op }: LlvmFunction): boolean {
  return callsMadeBy(op).some((call) => !call.isIntrinsic && hasWideVector(call.type));
}

function hasWideVector({ returnType, parameters }: FunctionType): boolean {
  return [returnType, ...parameters].some(holdsWideVector);
}

function holdsWideVector(type: LlvmType): boolean {
  if (type.kind === 'struct') return type.fields?.some(holdsWideVector) ?? false;
  if (type.kind === 'array') return holdsWideVector(type.element);
  if (type.kind !== 'vector') return false;
  const laneWidth = 'width' in type.element ? type.element.width : POINTER_WIDTH;
  return type.length * laneWidth > SETTLED_WIDTH;
}
