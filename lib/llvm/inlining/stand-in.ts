import { LlvmBuilder } from '../builder/llvm-builder.js';
import type { Call } from '../ir/call.js';
import { moduleOf } from '../ir/globals.js';
import { typeOf } from '../ir/types.js';
import { isKnown } from './heuristics.js';

/**
 * Adds a function to the module that does nothing but make a call like this one, and returns that call. Constant
 * arguments stay, and the others become parameters. Inlining there shows what the call is worth, whatever the size of
 * its real caller.
 */
export function addStandIn(call: Call): Call {
  const { op } = call;
  const builder = new LlvmBuilder(op.context);
  const { types } = builder;
  const unknown = [...new Set(call.arguments)].filter((each) => !isKnown(each));
  const signature = types.function(op.isUsed ? typeOf(op.result) : types.void, unknown.map(typeOf));
  const standIn = builder.defineFunction(moduleOf(op)!, '', signature);
  for (const name of ['functionAttributes', 'gc']) standIn.op.setAttribute(name, op.parent!.attribute(name));

  const args = call.arguments.map((each) => (isKnown(each) ? each : standIn.parameters[unknown.indexOf(each)]));
  const copy = builder.call(call.callee, args);
  builder.ret(op.isUsed ? copy.result : undefined);
  return copy;
}
