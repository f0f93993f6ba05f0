/* Runs functions: control flow, stack frames and calls. */
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { integerOf } from '../ir/constants.js';
import { LlvmFunction } from '../ir/globals.js';
import { MemoryAccess, Phi } from '../ir/instructions.js';
import { scalarOf, typeOf, type LlvmType } from '../ir/types.js';
import { parseType } from '../syntax/type-reader.js';
import type { Activation } from './calls-in-progress.js';
import type { Code, Instruction, Signature } from './code.js';
import { enforce, type Contract } from './contracts.js';
import { FastMath } from './floats.js';
import { alignOfVariable, Globals } from './globals.js';
import { Halt, undefinedBehaviour, unsupported } from './halt.js';
import { Memory, type Allocation, type Byte } from './memory.js';
import { mapLanes, Pointer, widthOf, type Choices, type Datum } from './values.js';
import type { World } from './world.js';

/** Something that the outside sees during a run: a call that leaves the module, or a volatile access. */
export interface Event {
  readonly kind: 'call' | 'volatile';
  /** The callee's name, or the instruction's. */
  readonly name: string;
  readonly types: readonly LlvmType[];
  readonly arguments: readonly Datum[];
  /** The memory that it reads or, for a volatile access, leaves behind. */
  readonly bytes: readonly Byte[];
  /** Whether the program may end here, so that nothing after it, even undefined behaviour, need happen. */
  readonly mayBeLast: boolean;
}

interface Frame {
  readonly values: Map<Value, Datum>;
  readonly slots: Allocation[];
  readonly firstSlot: number;
}

const MAX_CALL_DEPTH = 200;

/** The state of one run. Its methods throw a `Halt` if the run cannot go on. */
export class Machine {
  readonly memory: Memory;
  readonly globals: Globals;
  readonly events: Event[] = [];
  instructionCount = 0;

  constructor(
    readonly code: Code,
    private readonly world: World,
    choices: Choices,
    private readonly stepLimit: number,
  ) {
    this.memory = new Memory(code.layout, choices);
    this.globals = new Globals(code, this.memory, world);
  }

  /** Calls a function from outside the module. */
  run(target: LlvmFunction, args: readonly Datum[]): Datum | undefined {
    this.code.checkTarget();
    return this.call(target.op, target, target.parameters, args, (given) => this.runBody(target, given));
  }

  /** Holds a call to its attributes, whatever `body` does to compute its result. */
  private call(
    site: Operation,
    callee: LlvmFunction,
    operands: readonly Value[],
    args: readonly Datum[],
    body: (args: readonly Datum[]) => Datum | undefined,
    caller?: Frame,
  ): Datum | undefined {
    const { memory } = this;
    const { stack } = memory.calls;
    const signature = this.code.signatureOf(site, callee);
    if (signature.mismatch) undefinedBehaviour(site, signature.mismatch);
    if (stack.length >= MAX_CALL_DEPTH) throw new Halt('step-limit', site, 'calls nest too deeply');
    const firstSlot = memory.slotCount + 1;
    const { effects, willReturn, isTail } = signature;
    const firstForbiddenSlot = isTail ? caller!.firstSlot : firstSlot;
    const activation: Activation = { effects, willReturn, firstSlot, firstForbiddenSlot, loans: [] };
    const given = signature.parameters.map((contract, index) =>
      this.pass(site, contract, typeOf(operands[index]), args[index], activation),
    );
    stack.push(activation);
    const result = body(given);
    stack.pop();
    for (const [index, { byValue }] of signature.parameters.entries())
      if (byValue !== undefined) (given[index] as Pointer).object!.state = 'freed';
    if (signature.neverReturns) undefinedBehaviour(site, 'a noreturn function returns');
    if (result === undefined) return undefined;
    checkResult(site, signature, activation, given, result);
    return enforce(signature.result, site, callee.returnType, result);
  }

  /** An argument as the callee gets it. */
  private pass(site: Operation, contract: Contract, type: LlvmType, argument: Datum, activation: Activation): Datum {
    const { memory } = this;
    if (contract.byValue !== undefined) {
      const copied = parseType(this.code.module, contract.byValue) ?? unsupported(site, 'byval without a type');
      const { size } = memory.layoutOf(site, copied);
      const copy = memory.allocate(site, size, contract.align ?? alignOfVariable(site, size));
      copy.cells.splice(0, size, ...memory.read(site, argument, size, 1));
      return new Pointer(copy, 0n);
    }
    const datum = enforce(contract, site, type, argument);
    if (!(datum instanceof Pointer)) return datum;
    const { access, mayCapture, isNoalias } = contract;
    const loan = { access, mayCapture, history: isNoalias ? new Map() : undefined };
    activation.loans.push(loan);
    return new Pointer(datum.object, datum.offset, [...datum.loans, loan]);
  }

  private runBody({ entry, parameters }: LlvmFunction, args: readonly Datum[]): Datum | undefined {
    const values = new Map<Value, Datum>(parameters.map((parameter, index) => [parameter, args[index]]));
    const frame: Frame = { values, slots: [], firstSlot: this.memory.slotCount + 1 };
    for (let op = entry!.first!; ;) {
      if (++this.instructionCount > this.stepLimit) throw new Halt('step-limit', op, 'it ran out of steps');
      if (op.name === 'phi') {
        op = op.next!;
        continue;
      }
      const instruction = this.code.instructionOf(op);
      const operands: Datum[] = [];
      for (const operand of instruction.operands) operands.push(this.read(operand, frame, op));
      if (op.name === 'ret') {
        for (const slot of frame.slots) slot.state = 'freed';
        return operands[0];
      }
      const result = this.execute(op, instruction, operands, frame);
      if (result !== undefined) values.set(op.result, result);
      op = op.next ?? this.enter(destinationOf(op, operands), op.block!, frame);
    }
  }

  private read(value: Value, frame: Frame, user: Operation): Datum {
    return integerOf(value) ?? frame.values.get(value) ?? this.globals.valueOf(value, user);
  }

  /** Phis take their values all at once. */
  private enter(block: Block, from: Block, frame: Frame): Operation {
    if (block.first!.name !== 'phi') return block.first!;
    const phis = Phi.allIn(block);
    const incoming = phis.map((phi) => {
      const datum = this.read(phi.valueFor(from) ?? unsupported(phi.op, 'invalid IR'), frame, phi.op);
      const type = typeOf(phi.result);
      if (scalarOf(type).kind !== 'float') return datum;
      const math = new FastMath(phi.op);
      return mapLanes(type, datum, (lane) => math.pass(widthOf(type), lane, this.memory.choices));
    });
    phis.forEach((phi, index) => frame.values.set(phi.result, incoming[index]));
    return block.first!;
  }

  private execute(
    op: Operation,
    instruction: Instruction,
    operands: readonly Datum[],
    frame: Frame,
  ): Datum | undefined {
    if (instruction.call) return this.executeCall(instruction.call, instruction, operands, frame);
    if (op.name === 'alloca') return this.allocate(op, operands[0] ?? 1n, frame);
    const result = instruction.rule?.(operands, this.memory);
    if (instruction.isVolatile) {
      const addressIndex = op.name === 'store' ? 1 : 0;
      const type = MemoryAccess.of(op)?.type ?? typeOf(op.operand(1));
      this.noteVolatile(op, op.operand(addressIndex), operands[addressIndex] as Pointer, this.memory.sizeOf(op, type));
    }
    return result;
  }

  private noteVolatile(op: Operation, address: Value, pointer: Pointer, size: number): void {
    const start = Number(pointer.offset);
    const bytes = this.memory.toBytes(pointer.object!.cells.slice(start, start + size));
    const name = op.name === 'call' ? 'copy' : op.name;
    const types = [typeOf(address)];
    this.events.push({ kind: 'volatile', name, types, arguments: [pointer], bytes, mayBeLast: false });
  }

  private executeCall(call: Call, instruction: Instruction, args: readonly Datum[], frame: Frame): Datum | undefined {
    const { rule, operands, isVolatile } = instruction;
    const { op } = call;
    const callee = instruction.callee ?? this.calleeAt(op, this.read(call.callee, frame, op));
    const body = (given: readonly Datum[]): Datum | undefined => {
      if (rule) return rule(given, this.memory);
      return this.world.provides(callee) ? this.world.call(this, call, callee, given) : this.runBody(callee, given);
    };
    const result = this.call(op, callee, operands, args, body, frame);
    const [target, , length] = args;
    if (isVolatile && length !== 0n) this.noteVolatile(op, operands[0], target as Pointer, Number(length));
    return result;
  }

  private calleeAt(op: Operation, pointer: Datum): LlvmFunction {
    const callee = pointer instanceof Pointer && pointer.offset === 0n && LlvmFunction.of(pointer.object?.definition);
    if (!callee || pointer.object!.name !== `@${callee.name}`) undefinedBehaviour(op, 'it calls no function');
    return callee;
  }

  private allocate(op: Operation, count: Datum, frame: Frame): Pointer {
    if (typeof count !== 'bigint' || count < 0n) unsupported(op, 'an alloca of unknown size');
    const size = this.memory.layoutOf(op, attributeOf(op, 'allocatedType')!).size * Number(count);
    const slot = this.memory.allocate(op, size, alignOfVariable(op, size));
    const isMarked = op.result.users.some((user) => Call.of(user)?.calleeName?.startsWith('llvm.lifetime.start'));
    if (isMarked) slot.state = 'dormant';
    frame.slots.push(slot);
    return new Pointer(slot, 0n);
  }
}

/** Checks `returned`, and that no pointer escapes by way of the result against its attributes. */
function checkResult(
  site: Operation,
  signature: Signature,
  { loans }: Activation,
  args: readonly Datum[],
  result: Datum,
): void {
  if (result instanceof Pointer && loans.some((loan) => !loan.mayCapture && result.loans.includes(loan)))
    undefinedBehaviour(site, 'it returns a pointer that is marked as not captured');
  const promised = args[signature.parameters.findIndex((each) => each.isReturned)];
  if (typeof promised === 'bigint' && typeof result === 'bigint' && promised !== result)
    undefinedBehaviour(site, 'it does not return the argument that is marked as returned');
}

function destinationOf(op: Operation, [condition, ...cases]: readonly Datum[]): Block {
  if (op.name === 'unreachable') undefinedBehaviour(op, 'it was reached');
  if (op.name !== 'br' && op.name !== 'switch' && op.name !== 'invoke') unsupported(op, op.name);
  if (op.name === 'invoke' || condition === undefined) return op.successor(0);
  if (condition === 'poison') undefinedBehaviour(op, 'it branches on poison');
  if (condition === 'any') unsupported(op, 'a branch on a value that LLVM leaves open');
  if (op.name === 'br') return op.successor(condition === 0n ? 1 : 0);
  return op.successor(cases.indexOf(condition) + 1);
}
