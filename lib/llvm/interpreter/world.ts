/* All that lies outside a module: the functions that it only declares, and whatever ran before it was called. */
import type { Operation } from '../../ir/operation.js';
import type { Call } from '../ir/call.js';
import {
  findGlobal,
  GlobalVariable,
  isDeclaration,
  isDiscardable,
  isInterposable,
  LlvmFunction,
  membersOf,
} from '../ir/globals.js';
import { typeOf } from '../ir/types.js';
import { READ, WRITE, type Access } from './calls-in-progress.js';
import type { Code, Signature } from './code.js';
import { contractOf, effectsOf } from './contracts.js';
import { undefinedBehaviour, unsupported } from './halt.js';
import type { Machine } from './machine.js';
import type { Allocation, Byte } from './memory.js';
import { hash, noise } from './noise.js';
import { build, laneOf, lanesIn, Pointer, type Datum, type Lane } from './values.js';

export interface World {
  /** The bytes that a variable starts with in place of its initializer, if any. The name has its `@`. */
  preset(name: string, size: number): readonly number[] | undefined;
  /** Whether calls of this function leave the module. */
  provides(callee: LlvmFunction): boolean;
  call(machine: Machine, call: Call, callee: LlvmFunction, args: readonly Datum[]): Datum | undefined;
}

/** An optimiser knows what these do, and may replace them, so a stand-in would raise false alarms. */
const C_LIBRARY =
  /^(_Z[nd][wla]|__cxa_|__\w+_chk$|(mem|str|stp|wcs)[a-z]+$|(bcmp|bcopy|bzero|free|l*abs|ato[ilf]l?|ffsl*|is(digit|ascii)|toascii|f?put[sc]|putchar|fwrite|\w*printf|\w*alloc|(sqrt|pow|exp2?|log(2|10)?|a?(sin|cos|tan)h?|fabs|floor|ceil|round|trunc|fm(in|ax|od)|ldexp)[fl]?)$)/;

/** The size of the memory that pointer arguments point into. It is aligned to that, too. */
export const CALLER_BYTES = 256;
export const CALLER_NAME = 'memory';

/** How many bytes an outside function touches behind a pointer, and at most in a variable. */
const BYTES_BEHIND_POINTER = 4;
const BYTES_OF_VARIABLE = 64;
const MAX_VARIABLES = 8;

/** Makes the memory that pointer arguments point into. */
export function allocateCallerMemory(machine: Machine, bytes: readonly number[]): Allocation {
  return machine.memory.allocate(machine.code.module, CALLER_BYTES, CALLER_BYTES, CALLER_NAME, bytes);
}

/** The variables that other modules can read and write. */
export function sharedVariables(module: Operation): GlobalVariable[] {
  return membersOf(module)
    .flatMap((op) => GlobalVariable.of(op) ?? [])
    .filter(({ op, name, isConstant }) => !isConstant && !isDiscardable(op) && name?.startsWith('llvm.') === false);
}

function checkCallable({ op }: Call, callee: LlvmFunction): void {
  if (C_LIBRARY.test(callee.name ?? '')) unsupported(op, `the library function ${callee.name}`);
  if (callee.returnType.kind === 'pointer') unsupported(op, 'pointers from functions without a body');
  if (callee.hasAttribute('noreturn')) unsupported(op, 'calls that do not return');
}

const isUnknown = (value: Datum | Byte): boolean => value === 'poison' || value === 'any' || value === 'nan';

function resultOf(callee: LlvmFunction, bits: Lane): Datum | undefined {
  return callee.returnType.kind === 'void' ? undefined : build(callee.returnType, (scalar) => laneOf(scalar, bits));
}

/** A world in which nothing has run before, and functions without a body touch no memory and return zero. */
export const QUIET_WORLD: World = {
  preset: () => undefined,
  provides: (callee) => callee.entry === null,
  call(machine, call, callee, args) {
    checkCallable(call, callee);
    const types = call.arguments.map(typeOf);
    const name = callee.name ?? '';
    if (call.memoryEffect === 'write')
      machine.events.push({ kind: 'call', name, types, arguments: args, bytes: [], mayBeLast: false });
    return resultOf(callee, 0n);
  },
};

/** Some memory that an outside function touches. */
type Place = { readonly pointer: Pointer; readonly size: number; readonly access: Access };

/** How an outside function behaves. */
type Behaviour = Pick<Signature, 'effects' | 'parameters' | 'willReturn'>;

/** What the declarations in a pass's input allow the outside to do. The output meets the same, whatever it declares. */
export class Outside {
  readonly variables: readonly GlobalVariable[];
  private readonly behaviours = new Map<string, Behaviour>();

  constructor(readonly code: Code) {
    this.variables = sharedVariables(code.module);
  }

  behaviourOf(call: Call, callee: LlvmFunction): Behaviour {
    const name = callee.name ?? '';
    let behaviour = this.behaviours.get(name);
    if (behaviour === undefined) {
      checkCallable(call, callee);
      const original = LlvmFunction.of(findGlobal(this.code.module, name));
      if (original === undefined) unsupported(callee.op, `the function ${name}, which only the output declares`);
      behaviour = {
        effects: effectsOf(original.op),
        parameters: original.type.parameters.map((_, index) => contractOf([original.parameterAttributes(index)])),
        willReturn: original.hasAttribute('willreturn'),
      };
      this.behaviours.set(name, behaviour);
    }
    return behaviour;
  }
}

/** A world that does all that the module allows it, in a way that follows from the seed. One serves one run. */
export class BusyWorld implements World {
  /** The last pointer that an outside function was allowed to keep. */
  private kept: Pointer | undefined;
  private callCount = 0;

  constructor(
    private readonly outside: Outside,
    private readonly seed: number,
    /** Whether shared variables have been written before the call, and the linker has replaced weak definitions. */
    private readonly hasMeddled: boolean,
  ) {}

  preset(name: string, size: number): number[] | undefined {
    const variable = GlobalVariable.of(findGlobal(this.outside.code.module, name.slice(1)));
    if (variable === undefined || (variable.initializer && !this.hasMeddled)) return undefined;
    const { op, valueType } = variable;
    const mayDiffer = isInterposable(op) || this.outside.variables.some((each) => each.op === op);
    const holdsPointers = /\bptr\b|\*/.test(valueType.text);
    const isPreset = isDeclaration(op) || (mayDiffer && !holdsPointers);
    return isPreset ? noise(hash(this.seed, name), size) : undefined;
  }

  provides(callee: LlvmFunction): boolean {
    return callee.entry === null || (this.hasMeddled && callee.linkage === 'weak');
  }

  call(machine: Machine, call: Call, callee: LlvmFunction, args: readonly Datum[]): Datum | undefined {
    const { op } = call;
    const { memory } = machine;
    const name = callee.name ?? '';
    const behaviour = this.outside.behaviourOf(call, callee);
    const passesPoison = args.some((each, at) => isUnknown(each) && typeOf(op.operand(at)).kind === 'pointer');
    if (behaviour.effects.arguments && passesPoison)
      undefinedBehaviour(op, 'it passes a poison pointer to a function that may use it');
    const places = this.placesFor(machine, behaviour, args);
    const bytes: Byte[] = [];
    for (const { pointer, size, access } of places)
      if (access & READ) bytes.push(...memory.toBytes(memory.read(op, pointer, size, 1)));

    // A function that keeps no state of its own is no event, and what it does follows from what it reads.
    let seed: number | 'poison';
    if (behaviour.effects.hidden & WRITE) {
      memory.calls.checkHiddenWrite(op);
      const mayBeLast = !behaviour.willReturn && !memory.calls.stack.some((each) => each.willReturn);
      machine.events.push({ kind: 'call', name, types: call.arguments.map(typeOf), arguments: args, bytes, mayBeLast });
      this.keepPointer(behaviour, args);
      this.callCount++;
      seed = hash(this.seed, this.callCount);
    } else {
      const inputs = [...args.flatMap(lanesIn).filter((lane) => !(lane instanceof Pointer)), ...bytes];
      const hiddenState = behaviour.effects.hidden ? this.callCount : 0;
      seed = inputs.some(isUnknown) ? 'poison' : hash(name, inputs.join(), hiddenState);
    }
    for (const { pointer, size, access } of places) {
      if (!(access & WRITE) || pointer.object!.isConstant) continue;
      memory.write(op, pointer, seed === 'poison' ? new Array<Byte>(size).fill(seed) : noise(seed, size), 1);
    }
    return resultOf(callee, seed === 'poison' ? seed : BigInt((seed | 0) >> (seed % 32)));
  }

  private keepPointer({ parameters }: Behaviour, args: readonly Datum[]): void {
    const index = args.findIndex((each, at) => each instanceof Pointer && parameters[at]?.mayCapture);
    if (index >= 0) this.kept = args[index] as Pointer;
  }

  /** The memory that a call touches. */
  private placesFor({ code, globals }: Machine, { effects, parameters }: Behaviour, args: readonly Datum[]): Place[] {
    const places: Place[] = [];
    const add = (pointer: Datum | undefined, access: Access, size = BYTES_BEHIND_POINTER): void => {
      if (pointer instanceof Pointer && pointer.object?.state === 'live' && pointer.reaches(size))
        places.push({ pointer, size, access });
    };
    parameters.forEach(({ access }, index) => add(args[index], access & effects.arguments));
    if (effects.other === 0) return places;
    add(this.kept, effects.other);
    for (const { name, valueType } of this.outside.variables.slice(0, MAX_VARIABLES)) {
      const variable = findGlobal(code.module, name!);
      if (variable === undefined) continue;
      const object = globals.allocationOf(variable);
      // Noise in place of a pointer would only end the run.
      const access = valueType.kind === 'pointer' ? effects.other & READ : effects.other;
      add(new Pointer(object, 0n), access, Math.min(object.cells.length, BYTES_OF_VARIABLE));
    }
    return places;
  }
}
