import { NO_ATTRIBUTES } from '../../ir/attributes.js';
import type { Dialect, Traits } from '../../ir/dialect.js';
import { Operation } from '../../ir/operation.js';
import { words } from '../../ir/text/words.js';
import { Call, callsOf } from './call.js';
import { renewDebugInfo } from './cloned-metadata.js';
import { isUnsplitCoroutine } from './function-attributes.js';
import { LlvmFunction, moduleOf } from './globals.js';
import { CASTS, FLOAT_BINARY, INTEGER_BINARY, TERMINATORS } from './opcodes.js';
import { typeOf } from './types.js';

/** Gives traits all of their fields. With one shape, the code that reads them stays monomorphic and fast. */
function uniform(traits: Traits): Traits {
  const { pure, removable, debug, terminator, branch, invoke, phi, isolated, graph } = traits;
  return { pure, removable, debug, terminator, branch, invoke, phi, isolated, graph, function: traits.function };
}

const EFFECTS = uniform({});
const PURE = uniform({ pure: true });
const REMOVABLE = uniform({ removable: true });
const DEBUG = uniform({ debug: true });
const PHI = uniform({ phi: true, removable: true });
const TERMINATOR = uniform({ terminator: true });
const BRANCH = uniform({ terminator: true, branch: true });

const PURE_OPCODES = [
  ...INTEGER_BINARY,
  ...FLOAT_BINARY,
  ...CASTS,
  ...words('fneg fcmp select freeze extractelement insertelement shufflevector extractvalue insertvalue'),
];

const FIXED_TRAITS = new Map<string, Traits>([
  ...PURE_OPCODES.map((name) => [name, PURE] as const),
  ...[...TERMINATORS].filter((name) => name !== 'br').map((name) => [name, TERMINATOR] as const),
  ['invoke', uniform({ terminator: true, invoke: true })],
  ['alloca', REMOVABLE],
  ['function', uniform({ function: true, isolated: true })],
  ['module', uniform({ graph: true, isolated: true })],
]);

/** Whether a load or store is neither volatile nor ordered, so that it may be dropped or forwarded. */
export function isUnordered(op: Operation): boolean {
  return op.attribute('volatile') !== true && (op.attribute('ordering') ?? 'unordered') === 'unordered';
}

function callTraits(call: Call): Traits {
  if (call.calleeName?.startsWith('llvm.dbg.')) return DEBUG;
  const { op } = call;
  if (op.soleResult === null || typeOf(op.soleResult).kind === 'token' || op.attribute('tail') === 'musttail')
    return EFFECTS;
  const { memoryEffect } = call;
  if (memoryEffect === 'write' || !call.hasAttribute('nounwind') || !call.hasAttribute('willreturn')) return EFFECTS;
  const isUnique = ['convergent', 'nomerge', 'strictfp'].some((name) => call.hasAttribute(name));
  // A coroutine that has not been split may resume on another thread, where even `memory(none)` calls differ.
  return memoryEffect === 'none' && !isUnique && !isUnsplitCoroutine(op.parent ?? op) ? PURE : REMOVABLE;
}

/** The types that an overloaded intrinsic's name ends in. */
const OVERLOAD = /(\.(p\d\w*|[if]\d+|bf16|ppcf128|(nx)?v\d+\w+|a\d+\w+|sl?_.*))+$/;

export function isOverloaded(name: string): boolean {
  return name.startsWith('llvm.') && OVERLOAD.test(name);
}

function namesOf(callee: string | undefined): string[] {
  if (callee === undefined) return [];
  return isOverloaded(callee) ? [callee, callee.replace(OVERLOAD, '')] : [callee];
}

/** LLVM IR, for `Operation.create`. */
export const llvm: Dialect = {
  name: 'llvm',
  locationAttribute: '!dbg',

  traits(op) {
    // The most frequent come first, since to compare a few names is faster than to look one up.
    switch (op.name) {
      case 'br':
        return op.operandCount === 0 ? BRANCH : TERMINATOR;
      case 'load':
        return isUnordered(op) ? REMOVABLE : EFFECTS;
      case 'getelementptr':
      case 'icmp':
        return PURE;
      case 'store':
        return EFFECTS;
      case 'phi':
        return PHI;
      case 'call':
        return op.operandCount === 0 ? EFFECTS : callTraits(new Call(op));
      default:
        return FIXED_TRAITS.get(op.name) ?? (isDebugRecord(op) ? DEBUG : EFFECTS);
    }
  },

  calleeNames: (op) => namesOf(Call.of(op)?.calleeName),

  callsTo(root, names) {
    const module = moduleOf(root);
    const declarations = (module ? LlvmFunction.allIn(module) : []).filter((each) =>
      namesOf(each.name).some((name) => names.has(name)),
    );
    return declarations.flatMap(callsOf).flatMap(({ op }) => (root.contains(op) ? op : []));
  },

  createBranch: (target) => new Operation(target.context, llvm, 'br', [], null, NO_ATTRIBUTES, [target]),

  finishClone: renewDebugInfo,
};

export function isDebugRecord(op: Operation): boolean {
  return op.name[0] === '#';
}
