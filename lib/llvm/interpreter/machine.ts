/* Runs functions: control flow, stack frames and calls. */
import type { Operation } from '../../ir/operation.js';
import type { LlvmType } from '../ir/types.js';
import { parseType } from '../syntax/type-reader.js';
import type { Addresses } from './addresses.js';
import { unknownFrom, type Allocation, type Contents } from './allocation.js';
import { isThrough, READ_WRITE, type Activation } from './calls-in-progress.js';
import type { Code, Head } from './code.js';
import { layoutOf } from './codecs.js';
import { enforce, type Contract } from './contracts.js';
import { Globals } from './globals.js';
import { Halt, undefinedBehaviour, unsupported } from './halt.js';
import { preferredAlign } from './instructions.js';
import { Memory } from './memory.js';
import { NO_SLOT, type Edge, type Instruction, type Routine, type Segment } from './routine.js';
import type { Signature } from './signatures.js';
import type { Computation, Source } from './sources.js';
import { Pointer, type Choices, type Datum } from './values.js';
import { packFurtherArguments } from './variadic.js';
import type { World } from './world.js';

type Sources = readonly (Source | undefined)[];

/** Follows a run through one routine. Only a run that has a probe keeps track of its values' sources. */
export interface Probe {
  readonly routine: Routine;
  /** The instructions that it wants to be told of. */
  readonly focus: ReadonlySet<Operation>;
  visit(point: number): void;
  take(edge: Edge, condition: Source | undefined): void;
  compute(computation: Computation): void;
}

export interface Setting {
  readonly addresses: Addresses;
  readonly world: World;
  readonly choices: Choices;
  readonly stepLimit: number;
  readonly probe?: Probe;
}

/** What a call gets, or is made with. */
export interface Arguments {
  readonly values: readonly Datum[];
  readonly sources: Sources;
}

interface Frame {
  readonly routine: Routine;
  readonly values: (Datum | undefined)[];
  readonly sources: (Source | undefined)[] | undefined;
  /** The serial number of its first allocation. */
  readonly firstOwn: number;
  /** It is set if this is the routine that the run's probe follows. */
  readonly probe: Probe | undefined;
}

/** All that holding one call to its promises takes. */
interface Occasion {
  readonly op: Operation;
  readonly signature: Signature;
  readonly types: readonly LlvmType[];
  readonly returnType: LlvmType;
  /** For a `tail` call, the caller's first allocation. */
  readonly firstForbidden: number | undefined;
}

/** A small block of the caller's, for pointer arguments that overlap or have few bytes left. It is aligned to its size. */
export const CALLER_BLOCK = { name: 'memory', size: 256 };

const MAX_CALL_DEPTH = 200;
const NO_SOURCES: Sources = [];

/** The state of one run. Its methods throw a `Halt` if the run cannot go on. */
export class Machine {
  readonly memory: Memory;
  readonly globals: Globals;
  /** Whether an exception is on its way to a landing pad. */
  isUnwinding = false;
  /** How many of the calls in progress are invokes. */
  handlerCount = 0;
  /** Where the result of the latest call came from. */
  source: Source | undefined;
  /** What decided whether the latest call that might have thrown did. */
  throwSource: Source | undefined;
  /** Those of the operands of the latest instruction. After a halt, they are the first suspects. */
  latestSources: Sources = NO_SOURCES;
  private block: Allocation | undefined;
  /** The condition of the latest branch that depended on the input. */
  private latestCondition: Omit<Source & { kind: 'selection' }, 'kind'> | undefined;

  constructor(
    readonly code: Code,
    private readonly setting: Setting,
  ) {
    const { addresses, choices, world, stepLimit } = setting;
    this.memory = new Memory(addresses, choices, world.unknowns, (name) => this.allocationNamed(name));
    this.memory.stepsLeft = stepLimit;
    this.globals = new Globals(code, this.memory, world);
  }

  get stepCount(): number {
    return this.setting.stepLimit - Math.max(this.memory.stepsLeft, 0);
  }

  callerBlock(given?: Contents): Allocation {
    if (this.block !== undefined) return this.block;
    const { name, size } = CALLER_BLOCK;
    const contents = given ?? unknownFrom(this.memory.unknowns!.placeFor(name));
    const description = {
      kind: 'global',
      name,
      size,
      align: size,
      isPrivate: false,
      isConstant: false,
      contents,
    } as const;
    this.block = this.memory.allocate(this.code.module, description);
    return this.block;
  }

  /** Calls a function from outside the module. A variadic one takes a pointer to its further arguments as the last. */
  run(target: Head, signature: Signature, { values, sources }: Arguments): Datum | undefined {
    const { op, terms } = target;
    if (this.code.isBigEndian) unsupported(this.code.module, 'big-endian memory');
    const { parameters: types, returnType } = terms.type;
    const occasion = { op, signature, types, returnType, firstForbidden: undefined };
    const further = values.slice(types.length);
    return this.hold(occasion, values, (given) => this.runBody(target, [...given, ...further], sources));
  }

  private allocationNamed(name: string): Allocation | undefined {
    if (name === CALLER_BLOCK.name) return this.callerBlock();
    const member = this.code.named(name.slice(1));
    return member && !this.setting.world.isPrivate(member) ? this.globals.pointerTo(member).object : undefined;
  }

  /** Holds a call to its attributes, whatever `body` does to compute its result. */
  private hold(
    occasion: Occasion,
    args: readonly Datum[],
    body: (args: readonly Datum[]) => Datum | undefined,
  ): Datum | undefined {
    const { op, signature, types } = occasion;
    const { memory } = this;
    const { stack } = memory.calls;
    if (stack.length >= MAX_CALL_DEPTH) throw new Halt('step-limit', op, 'calls nest too deeply');
    const { effects, willReturn, parameters } = signature;
    const firstOwn = memory.allocationCount + 1;
    const slotCount = memory.slots.length;
    const activation: Activation = {
      effects,
      willReturn,
      firstOwn,
      firstForbidden: occasion.firstForbidden ?? firstOwn,
      loans: [],
    };
    const given = parameters.map((contract, index) => this.pass(op, contract, types[index], args[index], activation));
    stack.push(activation);
    const result = body(given);
    stack.pop();
    memory.freeSlots(slotCount);
    if (this.isUnwinding)
      return signature.neverUnwinds ? undefinedBehaviour(op, 'a nounwind function unwinds') : undefined;
    if (signature.neverReturns) undefinedBehaviour(op, 'a noreturn function returns');
    if (result === undefined) return undefined;
    checkResult(op, signature, activation, given, result);
    return enforce(signature.result, op, occasion.returnType, result);
  }

  /** An argument as the callee gets it. */
  private pass(op: Operation, contract: Contract, type: LlvmType, argument: Datum, activation: Activation): Datum {
    if (contract.byValue !== undefined) return this.copyOf(op, contract, argument);
    const datum = enforce(contract, op, type, argument);
    if (type.kind !== 'pointer' || !(datum instanceof Pointer) || datum.loans === 'unknown') return datum;
    const { access, mayCapture, isNoalias } = contract;
    const { effects, loans } = activation;
    if (access === READ_WRITE && mayCapture && !isNoalias && effects.arguments === effects.other) return datum;
    const loan = { access, mayCapture, history: isNoalias ? new Map() : undefined };
    loans.push(loan);
    return new Pointer(datum.object, datum.address, [...datum.loans, loan]);
  }

  private copyOf(op: Operation, { byValue, align }: Contract, original: Datum): Pointer {
    const { memory, code } = this;
    const { size } = layoutOf(
      op,
      code.layout,
      parseType(code.module, byValue!) ?? unsupported(op, 'byval without a type'),
    );
    memory.spendOnBytes(op, size);
    const cells = memory.read(op, original, size, 1);
    const copy = memory.allocateSlot(op, size, align ?? preferredAlign(size));
    copy.write(0, cells, true);
    return Pointer.to(copy);
  }

  private runBody(callee: Head, args: readonly Datum[], argumentSources: Sources): Datum | undefined {
    const { memory } = this;
    const routine = this.code.routineOf(callee);
    const values = routine.initial.slice();
    for (let index = 0; index < args.length; index++) values[index] = args[index];
    const { probe } = this.setting;
    const sources = probe && new Array<Source | undefined>(values.length);
    if (sources) for (let index = 0; index < args.length; index++) sources[index] = argumentSources[index];
    const firstOwn = memory.allocationCount + 1;
    const frame: Frame = { routine, values, sources, firstOwn, probe: probe?.routine === routine ? probe : undefined };
    for (let segment = routine.segments[0]; ;) {
      const { phis, body, terminator } = segment;
      memory.spend(terminator.op, phis.length + body.length + 1);
      frame.probe?.visit(segment.point);
      for (const instruction of body) {
        this.execute(instruction, frame);
        if (this.isUnwinding) return undefined;
      }
      if (terminator.name === 'ret') return this.resultOf(terminator, frame);
      const edge = terminator.name === 'invoke' ? this.invoke(segment, frame) : this.branch(segment, frame);
      if (edge === undefined) return undefined;
      this.enter(edge, frame);
      segment = edge.to;
    }
  }

  private execute(instruction: Instruction, frame: Frame): void {
    const { memory } = this;
    const { rule, result } = instruction;
    const operands = this.operandsOf(instruction, frame);
    const sources = this.latestSources;
    memory.source = sources[0];
    memory.claims?.current.push(instruction.claim);
    const datum = rule ? rule(operands, memory) : this.call(instruction, { values: operands, sources }, frame);
    memory.claims?.current.pop();
    if (instruction.volatile) this.noteVolatile(instruction, operands);
    if (result === NO_SLOT) return;
    frame.values[result] = datum;
    if (frame.sources === undefined) return;
    const direct = rule === undefined ? this.source : instruction.name === 'load' ? memory.source : undefined;
    frame.sources[result] =
      direct ?? (sources.length > 0 ? { kind: 'computation', instruction, operands, sources } : undefined);
  }

  /** It also sets `latestSources`, which is empty unless some operand depends on the input. */
  private operandsOf(instruction: Instruction, frame: Frame): Datum[] {
    const { operands: slots, op } = instruction;
    const operands: Datum[] = [];
    for (const slot of slots) operands.push(frame.values[slot] ?? this.constantIn(slot, frame, op));
    const known = frame.sources;
    if (known === undefined) return operands;
    let sources: (Source | undefined)[] | undefined;
    for (let index = 0; index < slots.length; index++) {
      const source = known[slots[index]];
      if (source !== undefined) (sources ??= new Array<Source | undefined>(slots.length))[index] = source;
    }
    this.latestSources = sources ?? NO_SOURCES;
    if (sources && frame.probe?.focus.has(op))
      frame.probe.compute({ kind: 'computation', instruction, operands, sources });
    return operands;
  }

  private constantIn(slot: number, { routine, values }: Frame, user: Operation): Datum {
    values[slot] = this.globals.valueOf(routine.values[slot] ?? unsupported(user, 'invalid IR'), user);
    return values[slot];
  }

  private resultOf(terminator: Instruction, frame: Frame): Datum | undefined {
    const [result] = this.operandsOf(terminator, frame);
    terminator.rule?.([], this.memory);
    this.source = this.latestSources[0] ?? this.selection(frame);
    return result;
  }

  /** Undefined if it leaves the function, with an exception. */
  private branch({ terminator, edges }: Segment, frame: Frame): Edge | undefined {
    const { op, name } = terminator;
    if (name === 'br' && edges.length === 1) return edges[0];
    if (name === 'unreachable') undefinedBehaviour(op, 'it was reached');
    this.isUnwinding = name === 'resume';
    if (this.isUnwinding) return undefined;
    if (name !== 'br' && name !== 'switch') unsupported(op, name);
    const [operand] = this.operandsOf(terminator, frame);
    const value = operand instanceof Pointer ? this.memory.numberOf(operand, terminator.width) : operand;
    if (value === 'poison') undefinedBehaviour(op, 'it branches on poison');
    if (value === 'any') unsupported(op, 'a branch on a value that LLVM leaves open');
    const edge = edges.find(({ condition }) => condition === value) ?? edges[0];
    const [condition] = this.latestSources;
    if (condition !== undefined) this.latestCondition = { condition, value };
    frame.probe?.take(edge, condition);
    return edge;
  }

  /** Undefined if an exception passes it by. */
  private invoke({ terminator, edges: [normal, unwinding] }: Segment, frame: Frame): Edge | undefined {
    const isHandled = unwinding.to.pad !== undefined;
    this.throwSource = undefined;
    if (isHandled) this.handlerCount++;
    this.execute(terminator, frame);
    if (isHandled) this.handlerCount--;
    const edge = this.isUnwinding ? unwinding : normal;
    if (this.isUnwinding && !isHandled) unsupported(terminator.op, 'unwinding to a funclet or a filter');
    if (this.isUnwinding && unwinding.to.pad === 'passes') return undefined;
    this.isUnwinding = false;
    frame.probe?.take(edge, this.throwSource);
    return edge;
  }

  /** Phis take their values all at once. */
  private enter({ to: { phis }, incoming, point }: Edge, frame: Frame): void {
    const { values, sources } = frame;
    frame.probe?.visit(point);
    if (phis.length === 0) return;
    const data = incoming.map((slot, index) => values[slot] ?? this.constantIn(slot, frame, phis[index].op));
    const origins = sources && incoming.map((slot) => sources[slot] ?? this.selection(frame));
    for (let index = 0; index < phis.length; index++) {
      const { rule, result } = phis[index];
      values[result] = rule ? rule([data[index]], this.memory) : data[index];
      if (sources) sources[result] = origins![index];
    }
  }

  private selection({ sources }: Frame): Source | undefined {
    return sources && this.latestCondition && { kind: 'selection', ...this.latestCondition };
  }

  private noteVolatile({ op, volatile }: Instruction, operands: readonly Datum[]): void {
    const { name, addressIndex, addressType: type, size = Number(operands[2]) } = volatile!;
    if (size === 0) return;
    const pointer = operands[addressIndex] as Pointer;
    const bytes = pointer.object!.read(pointer.offset, size).map((cell) => this.memory.toByte(cell));
    this.setting.world.accessVolatile({ op, name, type, pointer, bytes }, this);
  }

  private call(instruction: Instruction, args: Arguments, frame: Frame): Datum | undefined {
    const { world } = this.setting;
    const site = instruction.site!;
    const { op, terms, argumentTypes: types } = site;
    const address = instruction.callee === NO_SLOT ? undefined : this.calleeOf(instruction, frame);
    const callee = address && this.globals.functionAt(address);
    if (callee !== undefined) checkFit(op, terms, callee.terms);
    else if (address && address.object?.kind !== 'outside') undefinedBehaviour(op, 'it calls no function');
    const isInside = callee !== undefined && !world.provides(callee);
    const signature = site.signatureWith(callee === undefined ? [] : isInside ? [callee.terms] : world.headsOf(callee));
    const firstForbidden = site.isTail ? frame.firstOwn : undefined;
    const occasion = { op, signature, types, returnType: terms.type.returnType, firstForbidden };
    this.source = undefined;
    return this.hold(occasion, args.values, (given) => {
      if (isInside) return this.runBody(callee, packFurtherArguments(site, given, this), args.sources);
      const name = site.assembly ?? (callee ? `@${callee.name}` : `the function at ${showAddress(address!.address)}`);
      return world.call({ site, callee, name, signature, arguments: given }, this);
    });
  }

  private calleeOf({ op, callee: slot }: Instruction, frame: Frame): Pointer {
    const pointer = frame.values[slot] ?? this.constantIn(slot, frame, op);
    const source = frame.sources?.[slot];
    if (source !== undefined) this.latestSources = [source];
    if (pointer === 'any') unsupported(op, 'an address that LLVM leaves open');
    return pointer instanceof Pointer ? pointer : undefinedBehaviour(op, 'it calls no function');
  }
}

export function showAddress(address: bigint | number): string {
  return `0x${address.toString(16)}`;
}

function checkFit(op: Operation, call: Head['terms'], callee: Head['terms']): void {
  if (call.type !== callee.type) undefinedBehaviour(op, `it calls ${callee.type} as ${call.type}`);
  if (call.convention !== callee.convention) undefinedBehaviour(op, "its calling convention is not the callee's");
}

/** Checks `returned`, and that no pointer escapes by way of the result against its attributes. */
function checkResult(
  op: Operation,
  signature: Signature,
  { loans }: Activation,
  args: readonly Datum[],
  result: Datum,
): void {
  if (result instanceof Pointer && loans.some((loan) => !loan.mayCapture && isThrough(result, loan)))
    undefinedBehaviour(op, 'it returns a pointer that is marked as not captured');
  const promised = args[signature.parameters.findIndex((each) => each.isReturned)];
  if (typeof promised === 'bigint' && typeof result === 'bigint' && promised !== result)
    undefinedBehaviour(op, 'it does not return the argument that is marked as returned');
}
