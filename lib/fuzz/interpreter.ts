import type { Block } from '../ir/block.js';
import { Operation } from '../ir/operation.js';
import type { Value } from '../ir/value.js';
import { DataLayout } from '../llvm/analysis/data-layout.js';
import { isLifetimeMarker } from '../llvm/analysis/effects.js';
import { Call } from '../llvm/ir/call.js';
import { formOf, integerOf, LlvmConstant } from '../llvm/ir/constants.js';
import { findGlobal, GlobalVariable, isDiscardable, LlvmFunction, membersOf } from '../llvm/ir/globals.js';
import { Alloca, MemoryAccess, Phi, Switch } from '../llvm/ir/instructions.js';
import { evaluateInstruction } from '../llvm/ir/integer-semantics.js';
import { typeOf, type IntegerType } from '../llvm/ir/types.js';
import { parseType } from '../llvm/syntax/type-reader.js';
import { halt, Halt, isInBounds, load, store, type Datum, type Pointer } from './memory.js';

/** An integer, read as signed, or poison. `undef` is treated as poison. */
export type Scalar = bigint | 'poison';

/** How a run ended. `unsupported` is for IR beyond integers, pointers into allocations, control flow and direct calls. */
export type Execution =
  | {
      readonly kind: 'returned';
      readonly value: Scalar | undefined;
      /** The calls to functions that have no body, in order. Those return 0. */
      readonly calls: readonly { readonly callee: string; readonly arguments: readonly Scalar[] }[];
      /** The bytes of each global variable that other modules can see. */
      readonly globals: ReadonlyMap<string, readonly (number | 'poison')[]>;
      /** How many instructions it ran. */
      readonly steps: number;
    }
  | { readonly kind: 'undefined-behaviour' | 'step-limit' | 'unsupported'; readonly reason: string };

/** Options of `interpret`. */
export interface InterpretOptions {
  /** How many instructions it may run: 100,000 by default. */
  readonly stepLimit?: number;
  /** What `freeze` makes of poison. Without it, such a run is `unsupported`, since it has no one result. */
  readonly frozen?: bigint;
}

const MAX_ALLOCATION = 1 << 16;
const MAX_CALL_DEPTH = 200;

/** Runs a function of the subset of LLVM IR that `llvmModule` generates, with poison and undefined behaviour. */
export function interpret(
  module: Operation,
  name: string,
  args: readonly bigint[],
  options: InterpretOptions = {},
): Execution {
  const target = LlvmFunction.of(findGlobal(module, name));
  if (!target?.entry || target.parameters.length !== args.length)
    throw new RangeError(`the module defines no @${name} of ${args.length} parameters`);
  try {
    return new Machine(module, options).run(target, args);
  } catch (error) {
    if (error instanceof Halt) return { kind: error.kind, reason: error.message };
    throw error;
  }
}

type Frame = Map<Value, Datum>;

const widthOf = (value: Value, op: Operation): number =>
  typeOf(value).kind === 'integer' ? (value.type as IntegerType).width : halt('unsupported', op, `type ${value.type}`);

class Machine {
  private readonly layout: DataLayout;
  private readonly globals = new Map<Operation, Pointer>();
  private readonly calls: { callee: string; arguments: Scalar[] }[] = [];
  private readonly stepLimit: number;
  private steps = 0;
  private depth = 0;

  constructor(
    private readonly module: Operation,
    private readonly options: InterpretOptions,
  ) {
    this.layout = DataLayout.of(module);
    this.stepLimit = options.stepLimit ?? 100_000;
    if (/(^|-)E/.test(String(module.attribute('dataLayout')))) halt('unsupported', module, 'big-endian memory');
  }

  run(target: LlvmFunction, args: readonly bigint[]): Execution {
    const value = this.call(
      target,
      args.map((each, index) => BigInt.asIntN(widthOf(target.parameters[index], target.op), each)),
    );
    const visible = membersOf(this.module).filter(
      (op) => op.name === 'global' && !isDiscardable(op) && !op.attribute('constant'),
    );
    const globals = new Map(visible.map((op) => [op.result.name ?? '', this.global(op).bytes]));
    return {
      kind: 'returned',
      value: typeof value === 'object' ? halt('unsupported', target.op, 'a pointer result') : value,
      calls: this.calls,
      globals,
      steps: this.steps,
    };
  }

  private call({ op: owner, entry, parameters }: LlvmFunction, args: readonly Datum[]): Datum | undefined {
    if (++this.depth > MAX_CALL_DEPTH) halt('step-limit', owner, 'calls nest too deeply');
    if (parameters.some((each) => String(each.attribute('attributes')).includes('byval')))
      halt('unsupported', owner, 'byval');
    const frame: Frame = new Map(parameters.map((parameter, index) => [parameter, args[index]]));
    for (let op = entry!.first!; ;) {
      if (++this.steps > this.stepLimit) halt('step-limit', op, 'it ran out of steps');
      if (op.name === 'ret') {
        this.depth--;
        return op.operandCount === 0 ? undefined : this.read(op.operand(0), frame, op);
      }
      if (op.traits.terminator) op = this.enter(this.destination(op, frame), op.block!, frame);
      else {
        const result =
          op.name === 'phi' || op.traits.debug || isLifetimeMarker(op) ? undefined : this.execute(op, frame);
        if (result !== undefined) frame.set(op.result, result);
        op = op.next!;
      }
    }
  }

  private destination(op: Operation, frame: Frame): Block {
    if (op.name !== 'br' && op.name !== 'switch')
      halt(op.name === 'unreachable' ? 'undefined-behaviour' : 'unsupported', op, 'it was reached');
    if (op.operandCount === 0) return op.successor(0);
    const condition = this.read(op.operand(0), frame, op);
    if (condition === 'poison') halt('undefined-behaviour', op, 'it branches on poison');
    const choice = Switch.of(op);
    if (choice === undefined) return op.successor(condition === 0n ? 1 : 0);
    return choice.cases.find(({ value }) => integerOf(value) === condition)?.destination ?? choice.defaultDestination;
  }

  /** Phis take their values all at once. */
  private enter(block: Block, from: Block, frame: Frame): Operation {
    const values = Phi.allIn(block).map((phi) => [phi.result, this.read(phi.valueFor(from)!, frame, phi.op)] as const);
    for (const [result, value] of values) frame.set(result, value);
    return block.first!;
  }

  private execute(op: Operation, frame: Frame): Datum | undefined {
    const call = Call.of(op);
    const operands = (call?.arguments ?? op.operands).map((each) => this.read(each, frame, op));
    const access = MemoryAccess.of(op);
    if (call) return this.executeCall(call, operands);
    if (access?.isStore) return void store(op, operands[1], widthOf(access.value, op), operands[0]);
    if (access) return load(op, operands[0], widthOf(access.value, op));
    if (op.name === 'alloca')
      return op.operandCount > 0
        ? halt('unsupported', op, 'a count')
        : this.allocate(op, Alloca.of(op)!.allocatedType, 'poison');
    if (op.name === 'getelementptr') return this.address(op, operands[0], (index) => this.read(index, frame, op));
    if (op.name === 'select') return operands[0] === 'poison' ? 'poison' : operands[operands[0] === 0n ? 2 : 1];
    if (op.name === 'freeze' && operands[0] !== 'poison') return operands[0];
    if (op.name === 'freeze')
      return BigInt.asIntN(widthOf(op.result, op), this.options.frozen ?? halt('unsupported', op, 'it freezes poison'));
    if (!op.traits.pure || operands.some((each) => typeof each === 'object'))
      halt('unsupported', op, 'this instruction');
    // Poison could be any number, so dividing it by -1 may overflow.
    const isRisky =
      /^[su](div|rem)$/.test(op.name) &&
      (operands[1] === 'poison' || operands[1] === 0n || (op.name[0] === 's' && operands[1] === -1n));
    const result = operands.includes('poison')
      ? isRisky
        ? 'undefined-behaviour'
        : 'poison'
      : evaluateInstruction(op, operands as bigint[]);
    return result === 'undefined-behaviour'
      ? halt('undefined-behaviour', op, 'the division is by zero, or overflows')
      : (result ?? halt('unsupported', op, 'this instruction'));
  }

  private executeCall(call: Call, args: readonly Datum[]): Datum | undefined {
    const { op, calledFunction: callee } = call;
    if (callee === undefined || callee.type !== call.type) return halt('unsupported', op, 'an indirect call');
    if (callee.entry !== null) return this.call(callee, args);
    if (
      callee.name?.startsWith('llvm.') ||
      call.memoryEffect !== 'write' ||
      call.hasAttribute('noreturn') ||
      args.some((each) => typeof each === 'object')
    ) {
      halt('unsupported', op, 'a call that is more than an event');
    }
    this.calls.push({ callee: callee.name ?? '', arguments: args as Scalar[] });
    return op.results.length === 0 ? undefined : BigInt.asIntN(widthOf(op.result, op), 0n);
  }

  private address(op: Operation, base: Datum, read: (index: Value) => Datum): Datum {
    const { bytes, scaled } = this.layout.offsetOf(op) ?? halt('unsupported', op, 'these types');
    const indices = scaled.map(([index]) => read(index));
    if (typeof base !== 'object' || indices.includes('poison')) return 'poison';
    const offset = BigInt.asIntN(
      64,
      scaled.reduce((sum, [, scale], at) => sum + scale * (indices[at] as bigint), base.offset + bytes),
    );
    const result = { bytes: base.bytes, offset };
    return op.attribute('inbounds') && !(isInBounds(base) && isInBounds(result)) ? 'poison' : result;
  }

  private read(value: Value, frame: Frame, user: Operation): Datum {
    const known = frame.get(value) ?? integerOf(value);
    if (known !== undefined) return known;
    if (formOf(value) === 'poison' || formOf(value) === 'undef') return 'poison';
    if (value.definition?.name === 'global') return this.global(value.definition);
    const [, inbounds, source] =
      /^getelementptr (inbounds )?\((.*), $/.exec(LlvmConstant.of(value)?.opening ?? '') ?? [];
    const sourceType = source && parseType(this.module, source);
    if (!sourceType) return halt('unsupported', user, `the operand ${value}`);
    const operands = LlvmConstant.of(value)!.elements;
    const attributes = { sourceType, inbounds: inbounds ? true : undefined };
    const gep = Operation.create(user.context, user.dialect, 'getelementptr', {
      operands,
      attributes,
      resultTypes: [value.type],
    });
    return this.address(gep, this.read(operands[0], frame, user), (index) => this.read(index, frame, user));
  }

  private global(op: Operation): Pointer {
    let pointer = this.globals.get(op);
    if (pointer === undefined) {
      const { valueType, initializer } = GlobalVariable.of(op)!;
      this.globals.set(op, (pointer = this.allocate(op, valueType, 0)));
      if (initializer === undefined) halt('unsupported', op, 'it has no initializer');
      if (formOf(initializer) !== 'zeroinitializer')
        store(op, pointer, widthOf(initializer, op), this.read(initializer, new Map(), op));
    }
    return pointer;
  }

  private allocate(op: Operation, type: GlobalVariable['valueType'], fill: 0 | 'poison'): Pointer {
    const size = this.layout.layoutOf(type)?.size ?? Infinity;
    return size > MAX_ALLOCATION
      ? halt('unsupported', op, 'its size')
      : { bytes: new Array<number | 'poison'>(size).fill(fill), offset: 0n };
  }
}
