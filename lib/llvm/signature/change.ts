/* How a pass describes a new signature. */
import type { Argument, Value } from '../../ir/value.js';
import type { LlvmBuilder } from '../builder/llvm-builder.js';
import type { Call } from '../ir/call.js';
import type { LlvmFunction } from '../ir/globals.js';
import type { LlvmType } from '../ir/types.js';

/** A parameter that a function is to gain. */
export interface NewParameter {
  /** Its type, which each value from `argument` must have. */
  readonly type: LlvmType;
  /** Its name in the function's body, without the `%`. By default it is numbered. */
  readonly name?: string;
  /** As LLVM writes them, such as `noundef zeroext`. They go on the function and on each call. */
  readonly attributes?: string;
  /** What one call is to pass. The call is still the old one, and the builder stands before it. */
  argument(call: Call, builder: LlvmBuilder, parameters: readonly Argument[]): Value;
}

/** What a function is to return in place of its old result. */
export interface NewResult {
  /** `void` drops the result. */
  readonly type: LlvmType;
  /** As LLVM writes them. They go on the function and on each call. */
  readonly attributes?: string;
  /**
   * What one `ret` is to return, given what it did. The builder stands before it. For `void`, this can be left out, or
   * can put the old value elsewhere.
   */
  returned?(old: Value | undefined, builder: LlvmBuilder, parameters: readonly Argument[]): Value | void;
  /** What stands for the old result of a call, if that is used. The builder stands after the new call. */
  restore?(call: Call, builder: LlvmBuilder): Value;
}

/** What `changeSignature` is to do. What it does not mention stays. A callback's `parameters` are the new list. */
export interface SignatureChange {
  /** The new list. A number keeps the old parameter of that index, with its attributes; the other old ones are dropped. */
  readonly parameters?: readonly (number | NewParameter)[];
  /** What stands for a dropped parameter, if that is used. The builder stands at the start of the function. */
  restore?(dropped: Argument, builder: LlvmBuilder, parameters: readonly Argument[]): Value;
  /** The new result, and how returns and calls are adapted to it. */
  readonly result?: NewResult;
}

/** The new list of parameters, also for a change that leaves it as it is. */
export function newParametersOf(fn: LlvmFunction, change: SignatureChange): readonly (number | NewParameter)[] {
  return change.parameters ?? fn.type.parameters.map((_, index) => index);
}

export function droppedParametersOf(fn: LlvmFunction, change: SignatureChange): Argument[] {
  const kept = new Set(newParametersOf(fn, change));
  return fn.parameters.filter((_, index) => !kept.has(index));
}
