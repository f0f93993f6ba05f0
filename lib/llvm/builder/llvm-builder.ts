import { checkOptions } from '../../core/options.js';
import { EditError } from '../../core/stream/edit-error.js';
import {
  immutableCopy,
  NO_ATTRIBUTES,
  withAttribute,
  type AttributeList,
  type AttributeValue,
} from '../../ir/attributes.js';
import type { Block } from '../../ir/block.js';
import { Operation } from '../../ir/operation.js';
import type { Type } from '../../ir/type.js';
import { Result, Value } from '../../ir/value.js';
import { Call } from '../ir/call.js';
import { llvm } from '../ir/dialect.js';
import { LlvmFunction, moduleOf } from '../ir/globals.js';
import { Phi, Switch } from '../ir/instructions.js';
import type { BinaryOpcode, CastOpcode, Flag, FloatPredicate, IntegerPredicate, Ordering } from '../ir/opcodes.js';
import { gepResultType, memberAt, shuffleResultType } from '../ir/result-types.js';
import { scalarOf, typeOf, type FunctionType, type LlvmType } from '../ir/types.js';
import { whyInvalid } from '../verify/instruction-rules.js';
import { ModuleBuilder } from './module-builder.js';

/** Options for any instruction with a result. */
export interface InstructionOptions {
  /** A hint for the name of the result. */
  readonly name?: string;
  /** Such as `nsw` or `inbounds`. One that the instruction cannot have is refused. */
  readonly flags?: readonly Flag[];
}

/** Options for a load or a store. */
export interface AccessOptions {
  /** A hint for the name of the result. */
  readonly name?: string;
  /** In bytes, and a power of two. */
  readonly align?: number;
  /** Whether no pass may drop, add or reorder the access. */
  readonly volatile?: boolean;
  /** Makes the access atomic. It then needs `align`. */
  readonly ordering?: Ordering;
}

/** Options for a call. A call through a pointer needs its `type` unless it returns void and has fixed arguments. */
export interface CallOptions extends InstructionOptions {
  /** The signature to call with. By default it is the callee's own. */
  readonly type?: FunctionType;
}

/** What an instruction has besides its flags and its location. An `undefined` one is left out. */
type Attributes = Readonly<Record<string, AttributeValue | undefined>>;

/** Builds LLVM IR. Each method checks its operands first; one that returns a `Value` may have folded it. */
export class LlvmBuilder extends ModuleBuilder {
  /** An arithmetic or bitwise instruction, such as `add` or `fmul`, on two operands of one type. */
  binary(opcode: BinaryOpcode, left: Value, right: Value, options?: InstructionOptions): Value {
    return this.value(opcode, [left, right], typeIn(left), options);
  }

  /** Negates a floating-point value. */
  fneg(operand: Value, options?: InstructionOptions): Value {
    return this.value('fneg', [operand], typeIn(operand), options);
  }

  /** Compares integers or pointers. The result is `i1`, or a vector of that. */
  icmp(predicate: IntegerPredicate, left: Value, right: Value, options?: InstructionOptions): Value {
    const type = this.types.shapedLike(typeIn(left), this.types.i1);
    return this.value('icmp', [left, right], type, options, { predicate });
  }

  /** Compares floating-point values. The result is `i1`, or a vector of that. */
  fcmp(predicate: FloatPredicate, left: Value, right: Value, options?: InstructionOptions): Value {
    const type = this.types.shapedLike(typeIn(left), this.types.i1);
    return this.value('fcmp', [left, right], type, options, { predicate });
  }

  /** A cast to the type that the value has already is the value. */
  cast(opcode: CastOpcode, operand: Value, type: Type, options?: InstructionOptions): Value {
    return typeIn(operand) === type ? operand : this.value(opcode, [operand], type, options);
  }

  /** Picks one of two values of one type. */
  select(condition: Value, whenTrue: Value, whenFalse: Value, options?: InstructionOptions): Value {
    return this.value('select', [condition, whenTrue, whenFalse], typeIn(whenTrue), options);
  }

  /** The operand or, if that is poison or undefined, some fixed value. */
  freeze(operand: Value, options?: InstructionOptions): Value {
    return this.value('freeze', [operand], typeIn(operand), options);
  }

  /** Entries can be given now, or added later with `addEntry`. */
  phi(type: Type, entries: Phi['entries'] = [], options?: InstructionOptions): Phi {
    const values = entries.map((each) => each.value);
    const blocks = entries.map((each) => each.block);
    return Phi.of(this.insert(this.make('phi', values, type, options, undefined, blocks)))!;
  }

  /** The member of a struct or an array that `indices` lead to. */
  extractValue(aggregate: Value, indices: readonly number[], options?: InstructionOptions): Value {
    return this.value('extractvalue', [aggregate], memberAt(typeIn(aggregate), indices), options, { indices });
  }

  /** The aggregate, with `member` where `indices` lead. */
  insertValue(aggregate: Value, member: Value, indices: readonly number[], options?: InstructionOptions): Value {
    return this.value('insertvalue', [aggregate, member], typeIn(aggregate), options, { indices });
  }

  /** One lane of a vector. */
  extractElement(vector: Value, index: Value, options?: InstructionOptions): Value {
    return this.value('extractelement', [vector, index], scalarOf(typeIn(vector)), options);
  }

  /** The vector, with `element` in one lane. */
  insertElement(vector: Value, element: Value, index: Value, options?: InstructionOptions): Value {
    return this.value('insertelement', [vector, element, index], typeIn(vector), options);
  }

  /** -1 in the mask gives a poison lane. */
  shuffleVector(left: Value, right: Value, mask: readonly number[], options?: InstructionOptions): Value {
    const { types, constants } = this;
    const type = types.vector(mask.length, types.i32);
    const indices = mask.map((lane) => (lane < 0 ? constants.poison(types.i32) : constants.integer(types.i32, lane)));
    const lanes = constants.aggregate(type, indices);
    return this.value('shufflevector', [left, right, lanes], shuffleResultType(types, typeIn(left), type), options);
  }

  /** Stack memory for one value, or for `count` of them, in the address space that the module's layout gives. */
  alloca(
    type: Type,
    options: {
      /** The result's name, without its `%`. By default it is numbered. */
      readonly name?: string;
      /** The alignment in bytes. By default none is written, which leaves it to the target. */
      readonly align?: number;
      /** An integer that says how many values to make room for; one by default. */
      readonly count?: Value;
    } = {},
  ): Value {
    checkOptions('alloca()', options, ['name', 'align', 'count']);
    const address = this.pointerIn(moduleOf(this.insertionPoint?.block.parent ?? null), type as LlvmType, 'A');
    const { name, align, count } = options;
    return this.value('alloca', count ? [count] : [], address, { name }, { allocatedType: type, align });
  }

  /** Reads a value of `type` through a pointer. */
  load(type: Type, pointer: Value, options: AccessOptions = {}): Value {
    return this.value('load', [pointer], type, { name: options.name }, accessAttributes(options));
  }

  /** Writes a value through a pointer. */
  store(value: Value, pointer: Value, options: AccessOptions = {}): Operation {
    return this.effect('store', [value, pointer], undefined, accessAttributes(options));
  }

  /** `getelementptr`. A number among the indices is an `i32`. */
  gep(sourceType: LlvmType, pointer: Value, indices: readonly (Value | number)[], options?: InstructionOptions): Value {
    const operands = [
      pointer,
      ...indices.map((each) => (typeof each === 'number' ? this.constants.integer(this.types.i32, each) : each)),
    ];
    operands.forEach(typeIn);
    const type = gepResultType(this.types, sourceType, operands);
    return this.value('getelementptr', operands, type, options, { sourceType });
  }

  /** `operation` is `add`, `xchg`, `umax` or the like. */
  atomicRmw(operation: string, pointer: Value, value: Value, ordering: Ordering, options?: InstructionOptions): Value {
    return this.value('atomicrmw', [pointer, value], typeIn(value), options, { operation, ordering });
  }

  /** An atomic compare and exchange. The result holds the old value, and whether it was `expected`. */
  cmpxchg(
    pointer: Value,
    expected: Value,
    replacement: Value,
    ordering: Ordering,
    failureOrdering: Ordering,
    options?: InstructionOptions,
  ): Value {
    const type = this.types.struct([typeIn(expected), this.types.i1]);
    return this.value('cmpxchg', [pointer, expected, replacement], type, options, { ordering, failureOrdering });
  }

  /** Orders the memory accesses around it. */
  fence(ordering: Ordering): Operation {
    return this.effect('fence', [], undefined, { ordering });
  }

  /** Calls a function or a pointer. Arguments that do not fit the signature are refused. */
  call(callee: LlvmFunction | Value, args: readonly Value[], options: CallOptions = {}): Call {
    return this.callLike('call', callee, args, options);
  }

  /** A call that ends its block: it goes on at `normal`, or at `unwind` after an exception. */
  invoke(
    callee: LlvmFunction | Value,
    args: readonly Value[],
    normal: Block,
    unwind: Block,
    options: CallOptions = {},
  ): Call {
    return this.callLike('invoke', callee, args, options, [normal, unwind]);
  }

  /** A clause that is an array filters, and any other catches. */
  landingPad(
    type: Type,
    clauses: readonly Value[],
    options: {
      /** The result's name, without its `%`. By default it is numbered. */
      readonly name?: string;
      /** Whether the pad is also entered for an exception that no clause matches. */
      readonly cleanup?: boolean;
    } = {},
  ): Value {
    checkOptions('landingPad()', options, ['name', 'cleanup']);
    return this.value('landingpad', clauses, type, { name: options.name }, { cleanup: options.cleanup || undefined });
  }

  /** Passes on an exception that a landing pad has caught. */
  resume(exception: Value): Operation {
    return this.effect('resume', [exception]);
  }

  /** Returns. A value that is not of the function's return type is refused. */
  ret(value?: Value): Operation {
    const expected = LlvmFunction.of(this.insertionPoint?.block.parent)?.returnType;
    const actual = value === undefined ? this.types.void : typeIn(value);
    if (expected && expected !== actual)
      throw new EditError('type-mismatch', `cannot build 'ret': the function returns ${expected}, not ${actual}`);
    return this.effect('ret', value ? [value] : []);
  }

  /** Jumps to a block. The caller updates its phis. */
  br(destination: Block): Operation {
    return this.effect('br', [], [destination]);
  }

  /** Jumps to one of two blocks, by an `i1`. The caller updates their phis. */
  condBr(condition: Value, whenTrue: Block, whenFalse: Block): Operation {
    return this.effect('br', [condition], [whenTrue, whenFalse]);
  }

  /** Cases can be given now, or added later with `addCase`. */
  switch(condition: Value, defaultDestination: Block, cases: Switch['cases'] = []): Switch {
    const successors = [defaultDestination, ...cases.map((each) => each.destination)];
    return Switch.of(this.effect('switch', [condition, ...cases.map((each) => each.value)], successors))!;
  }

  /** Ends a block that control never gets to the end of. */
  unreachable(): Operation {
    return this.effect('unreachable', []);
  }

  private callLike(
    opcode: string,
    callee: LlvmFunction | Value,
    args: readonly Value[],
    options: CallOptions,
    successors?: Block[],
  ): Call {
    checkOptions(opcode, options, ['name', 'flags', 'type']);
    const address = callee instanceof LlvmFunction ? callee.address : callee;
    const target = LlvmFunction.of(address?.definition);
    const given = args.map(typeIn);
    const type = options.type ?? target?.type ?? this.types.function(this.types.void, given);
    const hasTooMany = !type.variadic && given.length > type.parameters.length;
    if (hasTooMany || type.parameters.some((each, index) => each !== given[index]))
      throw new EditError('type-mismatch', `cannot build '${opcode}': ${type} does not take (${given.join(', ')})`);
    const attributes = {
      callingConvention: target?.op.attribute('callingConvention'),
      functionType: type.variadic ? type : undefined,
    };
    const rest = { name: options.name, flags: options.flags };
    const result = type.returnType.kind === 'void' ? null : type.returnType;
    return new Call(this.insert(this.make(opcode, [...args, address], result, rest, attributes, successors)));
  }

  private value(
    opcode: string,
    operands: readonly Value[],
    type: Type | undefined,
    options?: InstructionOptions,
    attributes?: Attributes,
  ): Value {
    if (type === undefined) refuseIndices(opcode, operands);
    return this.insertOrFold(this.make(opcode, operands, type, options, attributes));
  }

  private effect(
    opcode: string,
    operands: readonly Value[],
    successors?: readonly Block[],
    attributes?: Attributes,
  ): Operation {
    return this.insert(this.make(opcode, operands, null, undefined, attributes, successors));
  }

  /** A checked, detached instruction. */
  private make(
    opcode: string,
    operands: readonly Value[],
    type: Type | null,
    options: InstructionOptions | undefined,
    attributes: Attributes | undefined,
    successors?: readonly Block[],
  ): Operation {
    if (options !== undefined) checkOptions(opcode, options, ['name', 'flags']);
    const { context, location } = this;
    const isBare = attributes === undefined && options?.flags === undefined && location === undefined;
    const list = isBare ? NO_ATTRIBUTES : this.listAttributes(options?.flags, attributes);
    const result = type === null ? null : new Result(type);
    if (result !== null && options?.name) result.initName(options.name);
    const op = Operation.checked(context, llvm, opcode, operands, result, list, successors);
    const cause = whyInvalid(op);
    if (cause !== undefined) throw new EditError('type-mismatch', `cannot build '${opcode}': ${cause}`);
    return op;
  }

  /** The flags, the attributes and the location, in that order. It makes no object on the way, since it runs so often. */
  private listAttributes(flags: readonly Flag[] | undefined, attributes: Attributes | undefined): AttributeList {
    let list = NO_ATTRIBUTES;
    if (flags !== undefined) for (const flag of flags) list = withAttribute(list, flag, true);
    for (const name in attributes) list = this.withChecked(list, name, attributes[name]);
    return this.withChecked(list, '!dbg', this.location);
  }

  private withChecked(list: AttributeList, name: string, value: AttributeValue | undefined): AttributeList {
    return value === undefined ? list : withAttribute(list, name, immutableCopy(this.context, name, value));
  }
}

/** The type of an operand that comes from a user. */
function typeIn(operand: Value): LlvmType {
  return operand instanceof Value ? typeOf(operand) : refuseOperand(operand);
}

/** An operation, or a view such as a `Call`, in place of its result is an easy mistake. */
function refuseOperand(operand: unknown): never {
  const given = (operand as { op?: unknown } | undefined)?.op ?? operand;
  const hint = given instanceof Operation ? ': use its result' : '';
  throw new EditError('invalid-argument', `expected a value, not ${given}${hint}`);
}

function refuseIndices(opcode: string, operands: readonly Value[]): never {
  const types = operands.map(typeIn).join(', ');
  throw new EditError('type-mismatch', `cannot build '${opcode}': its indices do not fit (${types})`);
}

function accessAttributes(options: AccessOptions): Attributes {
  checkOptions('a load or a store', options, ['name', 'align', 'volatile', 'ordering']);
  const { align, volatile, ordering } = options;
  if (ordering !== undefined && align === undefined)
    throw new EditError('invalid-argument', 'an atomic access needs an alignment');
  return { volatile: volatile || undefined, ordering, align };
}
