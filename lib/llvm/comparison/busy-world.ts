/* A world that does all that the module allows it, in a way that follows from the input. One serves one run. */
import type { Value } from '../../ir/value.js';
import { unknownFrom, type Byte } from '../interpreter/allocation.js';
import { READ, WRITE, type Access } from '../interpreter/calls-in-progress.js';
import type { Head, Member, Variable } from '../interpreter/code.js';
import { Halt, undefinedBehaviour, unsupported } from '../interpreter/halt.js';
import { outputOf } from '../interpreter/library/output.js';
import type { Machine } from '../interpreter/machine.js';
import { hash } from '../interpreter/noise.js';
import type { Terms } from '../interpreter/signatures.js';
import type { Need } from '../interpreter/sources.js';
import { build, laneOf, lanesIn, NULL, Pointer, type Datum } from '../interpreter/values.js';
import type { OutsideCall, VolatileEvent, World } from '../interpreter/world.js';
import type { Scene } from './input.js';
import { draw } from './openings.js';
import type { Pairing } from './pairing.js';
import type { Happening, Powers, Script } from './script.js';

const FLAG: Need = { kind: 'integer', width: 1 };

/** How many bytes a function that keeps no state reads and writes behind a pointer, and in a variable. */
const BYTES_BEHIND_POINTER = 4;
const BYTES_OF_VARIABLE = 64;

/** Where, from the place of a call, the input has its result, whether it throws, and what it writes. */
const PARTS = { result: 0, throws: -64, writes: 2 ** 14 };

const isUnknown = (value: Datum | Byte): boolean => value === 'poison' || value === 'any' || value === 'nan';

export class BusyWorld implements World {
  /** How often each function has been called. */
  private readonly turns = new Map<string, number>();
  /** How many calls may have changed the state that the module cannot see. */
  private hiddenWrites = 0;

  constructor(
    private readonly pairing: Pairing,
    readonly unknowns: Scene,
    private readonly script: Script,
    /** The variables that its functions use. */
    private readonly variables: readonly string[],
  ) {}

  isPrivate(member: Member): boolean {
    return this.pairing.isPrivate(member);
  }

  initializerOf(variable: Variable): Value | undefined {
    return this.pairing.initializerOf(variable, this.unknowns.style);
  }

  provides(callee: Head): boolean {
    return this.pairing.standsIn(callee, this.unknowns.style);
  }

  headsOf(callee: Head): readonly Terms[] {
    return this.pairing.headsOf(callee);
  }

  accessVolatile({ op, name, type, pointer, bytes }: VolatileEvent, { memory }: Machine): void {
    this.script.meet(
      { op, kind: 'volatile', name, types: [type], arguments: [pointer], bytes, mayBeLast: false },
      memory,
    );
  }

  call(call: OutsideCall, machine: Machine): Datum | undefined {
    const { site, callee, signature } = call;
    const family = callee && this.pairing.familyOf(callee.name);
    if (site.model && !callee!.isDefined)
      return family === 'allocation' ? this.allocate(call, machine) : this.runModel(call, machine);
    checkPointers(call, family === 'inexact');
    if (family === 'inexact' && !site.isResultUsed && this.print(call, machine)) return resultOf(call, 0n);
    const isEvent = signature.effects.hidden & WRITE || signature.neverReturns || callee?.isDefined;
    return isEvent ? this.act(call, machine, family !== undefined) : this.compute(call, machine, family !== undefined);
  }

  private runModel({ site, arguments: args }: OutsideCall, machine: Machine): Datum | undefined {
    machine.memory.source = undefined;
    const result = site.model!(args, machine.memory);
    machine.source = machine.memory.source;
    return result;
  }

  /** An allocation is an event, and may fail, only if the change has left all such calls alone. */
  private allocate(call: OutsideCall, machine: Machine): Datum | undefined {
    if (this.pairing.mayRewrite('allocation')) return call.site.model!(call.arguments, machine.memory);
    this.script.meet(happeningOf(call, false), machine.memory);
    if (call.site.terms.type.returnType.kind !== 'pointer') return call.site.model!(call.arguments, machine.memory);
    const result = this.chooseResult(call, this.nextPlaceFor(call), machine) as Pointer;
    return result.address === 0n ? NULL : call.site.model!(call.arguments, machine.memory);
  }

  /** Says whether the call does nothing but print a known text. */
  private print({ site, callee, arguments: args }: OutsideCall, { memory }: Machine): boolean {
    const { op, argumentTypes } = site;
    const output = outputOf({ op, memory }, callee!.name, args);
    if (output === undefined) return false;
    const streams = output.streamIndex === undefined ? [] : [output.streamIndex];
    const stream = {
      types: streams.map((index) => argumentTypes[index]),
      arguments: streams.map((index) => args[index]),
    };
    const { bytes } = output;
    if (bytes.length > 0)
      this.script.meet({ op, kind: 'print', name: '', ...stream, bytes, mayBeLast: false, isInexact: true }, memory);
    return true;
  }

  private act(call: OutsideCall, machine: Machine, isInexact: boolean): Datum | undefined {
    const { memory } = machine;
    const { site, signature } = call;
    const { parameters, effects } = signature;
    const place = this.nextPlaceFor(call);
    if (effects.hidden & WRITE) {
      memory.calls.checkHiddenWrite(site.op);
      this.hiddenWrites++;
    }
    const variables = isInexact ? [] : this.variablesOf(machine);
    const powers = {
      parameters,
      effects,
      place: place + PARTS.writes,
      variables,
      keepsPointers: !isInexact,
      wants: 'news',
    } as const;
    this.script.meet(happeningOf(call, memory.calls.mayNotReturn, powers, isInexact), memory);
    if (!signature.neverUnwinds && !isInexact && this.throws(place, machine)) return undefined;
    if (signature.neverReturns) throw new Halt('exit', site.op, 'it does not return');
    const result = this.chooseResult(call, place, machine);
    return signature.result.isNoalias && result instanceof Pointer && result.address !== 0n
      ? newMemory(call, place, machine)
      : result;
  }

  /** Where no handler waits, an exception shows nothing that the end of the program would not. So only the old run asks. */
  private throws(place: number, machine: Machine): boolean {
    const at = place + PARTS.throws;
    const isAsked = machine.memory.choices.keepsAll ? machine.handlerCount > 0 : this.unknowns.isDecided(at);
    if (!isAsked) return false;
    const choice = this.unknowns.decideAs(at, FLAG, 0n);
    machine.throwSource = choice;
    machine.isUnwinding = choice.value !== 0n;
    return machine.isUnwinding;
  }

  /** A function that keeps no state of its own is no event, and what it does follows from what it reads. */
  private compute(call: OutsideCall, machine: Machine, isInexact: boolean): Datum | undefined {
    const { memory } = machine;
    const { site, name, signature } = call;
    const places = this.placesOf(call, machine);
    const cells = places.flatMap(({ pointer, size, access }) =>
      access & READ ? memory.read(site.op, pointer, size, 1) : [],
    );
    const numbers = call.arguments.flatMap(lanesIn).filter((lane) => !(lane instanceof Pointer));
    const inputs = [...numbers, ...cells.map((cell) => memory.toByte(cell))];
    const key = hash(inputs.join(), signature.effects.hidden ? this.hiddenWrites : 0);
    const place = inputs.some(isUnknown) ? undefined : this.unknowns.placeFor(`the result of ${name}`, key);
    if (isInexact) memory.guesses.add(`${name} ${key}`);
    const contents = place === undefined ? () => 'poison' as const : unknownFrom(place + PARTS.writes);
    for (const { pointer, size, access } of places)
      if (access & WRITE)
        memory.write(
          site.op,
          pointer,
          Array.from({ length: size }, (_, at) => contents(at)),
          1,
        );
    if (place === undefined) return resultOf(call, 'poison');
    // LLVM may know that the result of an intrinsic has few bits.
    return name.startsWith('@llvm.') ? resultOf(call, BigInt(key & 1)) : this.chooseResult(call, place, machine);
  }

  /** The memory that such a function touches. */
  private placesOf(
    { signature, arguments: args }: OutsideCall,
    machine: Machine,
  ): { pointer: Pointer; size: number; access: Access }[] {
    const { parameters, effects } = signature;
    const behind = parameters.map(({ access }, index) => ({
      pointer: args[index],
      size: BYTES_BEHIND_POINTER,
      access: access & effects.arguments,
    }));
    const variables = (effects.other ? this.variablesOf(machine) : []).map((pointer) => ({
      pointer,
      size: Math.min(pointer.object!.size, BYTES_OF_VARIABLE),
      access: effects.other,
    }));
    return [...behind, ...variables].flatMap(({ pointer, size, access }) => {
      if (!(pointer instanceof Pointer) || pointer.object?.state !== 'live' || !pointer.reaches(size)) return [];
      return { pointer, size, access: pointer.object.isConstant ? access & READ : access };
    });
  }

  private chooseResult(
    { site, signature, arguments: args }: OutsideCall,
    place: number,
    machine: Machine,
  ): Datum | undefined {
    const { returnType } = site.terms.type;
    const returned = signature.parameters.findIndex(({ isReturned }) => isReturned);
    if (returnType.kind === 'void' || returned >= 0) return args[returned];
    const { value, source } = draw(returnType, signature.result, place + PARTS.result, this.unknowns, machine);
    machine.source = source;
    return value;
  }

  private nextPlaceFor({ name }: OutsideCall): number {
    const turn = this.turns.get(name) ?? 0;
    this.turns.set(name, turn + 1);
    return this.unknowns.placeFor(`the result of ${name}`, turn);
  }

  private variablesOf({ code, globals }: Machine): Pointer[] {
    return this.variables.map((name) => globals.pointerTo(code.named(name)!));
  }
}

function happeningOf(
  { site, name, arguments: args }: OutsideCall,
  mayBeLast: boolean,
  powers?: Powers,
  isInexact = false,
): Happening {
  return { op: site.op, kind: 'call', name, types: site.argumentTypes, arguments: args, powers, mayBeLast, isInexact };
}

function resultOf({ site }: OutsideCall, bits: bigint | 'poison'): Datum | undefined {
  const { returnType } = site.terms.type;
  return returnType.kind === 'void' ? undefined : build(returnType, (scalar) => laneOf(scalar, bits));
}

/** What a function with a `noalias` result gives is as private as an allocation is. */
function newMemory({ site }: OutsideCall, place: number, { memory }: Machine): Pointer {
  const size = memory.addresses.roomFor(0) / 4;
  return Pointer.to(memory.allocateOnHeap(site.op, size, 64, unknownFrom(place - size - 1024)));
}

/** LLVM knows that the C library uses the pointers that it is given, also where no attribute says so. */
function checkPointers({ site, signature, arguments: args }: OutsideCall, isOfLibrary: boolean): void {
  const { op, argumentTypes, literalNulls, terms } = site;
  for (const [index, argument] of args.entries()) {
    if (argumentTypes[index].kind !== 'pointer') continue;
    if (argument === 'poison' && signature.effects.arguments & signature.parameters[index].access)
      undefinedBehaviour(op, 'it passes a poison pointer to a function that may use it');
    const isValid = argument instanceof Pointer && (literalNulls[index] || argument.reaches(1));
    if (isOfLibrary && !isValid && index < terms.type.parameters.length)
      unsupported(op, 'a valid pointer for the C library');
  }
}
