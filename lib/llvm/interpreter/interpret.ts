import { checkOptions } from '../../core/options.js';
import type { Operation } from '../../ir/operation.js';
import { findGlobal, LlvmFunction } from '../ir/globals.js';
import { typeOf, type LlvmType } from '../ir/types.js';
import { Code } from './code.js';
import { Halt, unsupported } from './halt.js';
import { checkType, packLanes } from './instructions.js';
import { Machine } from './machine.js';
import type { Allocation } from './memory.js';
import { build, laneOf, lanesIn, Pointer, widthOf, type Datum } from './values.js';
import { allocateCallerMemory, CALLER_BYTES, QUIET_WORLD, sharedVariables } from './world.js';

/** An integer, read as signed, or poison. A float or a vector is given by its bits. `undef` is treated as poison. */
export type Scalar = bigint | 'poison';

/** How a run ended. `unsupported` is for IR that the interpreter does not know, and `reason` says which. */
export type Execution =
  | {
      /** The function ran to its end. */
      readonly kind: 'returned';
      /** What it returned; undefined for `void`. */
      readonly value: Scalar | undefined;
      /** The calls to functions that have no body and may write memory, in order. Those return 0. */
      readonly calls: readonly {
        /** The function's name, without its `@`. */
        readonly callee: string;
        /** What it was passed, in order. */
        readonly arguments: readonly Scalar[];
      }[];
      /** The bytes of each global variable that other modules can see. */
      readonly globals: ReadonlyMap<string, readonly (number | 'poison')[]>;
      /** The bytes that pointer arguments point into. It is absent for a function that takes no pointer. */
      readonly memory?: readonly (number | 'poison')[];
      /** How many instructions it ran. */
      readonly steps: number;
    }
  | {
      /** Whether it did what LLVM leaves undefined, ran out of `stepLimit`, or met what the interpreter lacks. */
      readonly kind: 'undefined-behaviour' | 'step-limit' | 'unsupported';
      /** Why it stopped, in words for a user. */
      readonly reason: string;
    };

/** Options of `interpret`. */
export interface InterpretOptions {
  /** How many instructions it may run: 100,000 by default. */
  readonly stepLimit?: number;
  /** What `freeze` makes of poison. Without it, such a run is `unsupported`, since it has no one result. */
  readonly frozen?: bigint;
}

export const DEFAULT_STEP_LIMIT = 100_000;

/**
 * Runs a function of LLVM IR, with poison and undefined behaviour. A float or a vector argument is given by its bits,
 * and a pointer by its offset in 256 bytes of zeros that all pointers share. Arguments after the last integer may be
 * left out, and are then 0.
 */
export function interpret(
  module: Operation,
  name: string,
  args: readonly bigint[],
  options: InterpretOptions = {},
): Execution {
  checkOptions('interpret()', options, ['stepLimit', 'frozen']);
  const { stepLimit = DEFAULT_STEP_LIMIT, frozen } = options;
  const target = LlvmFunction.of(findGlobal(module, name));
  const types = target?.parameters.map(typeOf) ?? [];
  if (!target?.entry || args.length > types.length || types.slice(args.length).some(({ kind }) => kind === 'integer'))
    throw new RangeError(`the module defines no @${name} of ${args.length} parameters`);
  const choices = { keepsAll: false, undef: 'poison', frozen, flipsZeros: false } as const;
  const machine = new Machine(new Code(module), QUIET_WORLD, choices, stepLimit);
  const bytesOf = ({ cells }: Allocation): (number | 'poison')[] => machine.memory.toBytes(cells) as number[];
  try {
    const shared = allocateCallerMemory(machine, new Array<number>(CALLER_BYTES).fill(0));
    const given = types.map((type, index) => {
      checkType(target.op, type);
      return type.kind === 'pointer' ? new Pointer(shared, args[index] ?? 0n) : fromBits(type, args[index] ?? 0n);
    });
    const result = machine.run(target, given);
    const calls = machine.events.filter(({ kind }) => kind === 'call');
    return {
      kind: 'returned',
      value: result === undefined ? undefined : toScalar(target.op, target.returnType, result),
      calls: calls.map((call) => ({
        callee: call.name,
        arguments: call.arguments.map((each, index) => toScalar(target.op, call.types[index], each)),
      })),
      globals: new Map(
        sharedVariables(module).map(({ op, name }) => [name!, bytesOf(machine.globals.allocationOf(op))]),
      ),
      ...(types.some(({ kind }) => kind === 'pointer') && { memory: bytesOf(shared) }),
      steps: machine.instructionCount,
    };
  } catch (error) {
    if (error instanceof Halt) return { kind: error.kind, reason: error.reason };
    throw error;
  }
}

function fromBits(type: LlvmType, bits: bigint): Datum {
  let rest = bits;
  return build(type, (scalar) => {
    const lane = laneOf(scalar, rest);
    rest >>= BigInt(widthOf(scalar));
    return lane;
  });
}

/** A pointer is given by its offset in whatever it points into. */
function toScalar(op: Operation, type: LlvmType, datum: Datum): Scalar {
  if (type.kind === 'struct' || type.kind === 'array') unsupported(op, 'a struct or an array as a result');
  const lanes = lanesIn(datum).map((lane) => (lane instanceof Pointer ? lane.offset : lane));
  if (lanes.includes('poison')) return 'poison';
  return BigInt.asIntN(lanes.length * widthOf(type), packLanes(widthOf(type), lanes));
}
