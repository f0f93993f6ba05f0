import { checkOptions } from '../../core/options.js';
import type { Operation } from '../../ir/operation.js';
import { GlobalVariable, isDiscardable, membersOf } from '../ir/globals.js';
import { scalarOf, type LlvmType } from '../ir/types.js';
import { Addresses } from './addresses.js';
import type { Allocation } from './allocation.js';
import { Code } from './code.js';
import { Halt, unsupported } from './halt.js';
import { checkType, packLanes } from './instructions.js';
import { Machine } from './machine.js';
import { QuietWorld } from './quiet-world.js';
import { signatureOf } from './signatures.js';
import { build, laneOf, lanesIn, NULL, Pointer, widthOf, type Datum } from './values.js';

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
  const code = new Code(module);
  const target = code.named(name);
  const types = target?.kind === 'function' ? target.terms.type.parameters : [];
  const lacksInteger = types.slice(args.length).some(({ kind }) => kind === 'integer');
  if (target?.kind !== 'function' || !target.isDefined || args.length > types.length || lacksInteger)
    throw new RangeError(`the module defines no @${name} of ${args.length} parameters`);
  const world = new QuietWorld();
  const choices = { keepsAll: false, undef: 'poison', frozen, flipsZeros: false } as const;
  const machine = new Machine(code, { addresses: new Addresses(code.layout), world, choices, stepLimit });
  const bytesOf = (object: Allocation): (number | 'poison')[] =>
    object.read(0, object.size).map((cell) => machine.memory.toByte(cell) as number | 'poison');
  const { op, terms } = target;
  try {
    const shared = machine.callerBlock(() => 0);
    const values = types.map((type, index) => {
      checkType(op, type);
      return type.kind === 'pointer'
        ? Pointer.to(shared, Number(args[index] ?? 0n))
        : fromBits(type, args[index] ?? 0n);
    });
    const result = machine.run(target, signatureOf([terms], types.length), { values: [...values, NULL], sources: [] });
    return {
      kind: 'returned',
      value: result === undefined ? undefined : toScalar(op, terms.type.returnType, result),
      calls: world.calls.map((call) => ({
        callee: call.callee?.name ?? call.name,
        arguments: call.arguments.map((each, index) => toScalar(op, call.site.argumentTypes[index], each)),
      })),
      globals: new Map(
        sharedVariables(module).map((each) => [each, bytesOf(machine.globals.pointerTo(code.named(each)!).object!)]),
      ),
      ...(types.some(({ kind }) => kind === 'pointer') && { memory: bytesOf(shared) }),
      steps: machine.stepCount,
    };
  } catch (error) {
    if (error instanceof Halt && error.kind !== 'exit') return { kind: error.kind, reason: error.reason };
    throw error;
  }
}

/** The names of the variables that other modules can read and write. */
export function sharedVariables(module: Operation): string[] {
  const variables = membersOf(module).flatMap((op) => GlobalVariable.of(op) ?? []);
  const shared = variables.filter(({ op, isConstant }) => !isConstant && !isDiscardable(op));
  return shared.flatMap(({ name }) => (name === undefined || name.startsWith('llvm.') ? [] : name));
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
  const bitsOf = ({ address, offset }: Pointer): bigint =>
    scalarOf(type).kind === 'pointer' ? BigInt(offset) : address;
  const lanes = lanesIn(datum).map((lane) => (lane instanceof Pointer ? bitsOf(lane) : lane));
  if (lanes.includes('poison')) return 'poison';
  return BigInt.asIntN(lanes.length * widthOf(type), packLanes(widthOf(type), lanes));
}
