import { NO_ATTRIBUTES, toList, type AttributeInit } from '../../ir/attributes.js';
import type { Block } from '../../ir/block.js';
import { Operation } from '../../ir/operation.js';
import type { Type } from '../../ir/type.js';
import { Result, Value } from '../../ir/value.js';
import { EditError } from '../../stream/edit-error.js';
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
  readonly name?: string;
  readonly flags?: readonly Flag[];
}

/** Options for a load or a store. */
export interface AccessOptions {
  readonly name?: string;
  readonly align?: number;
  readonly volatile?: boolean;
  readonly ordering?: Ordering;
}

/** Options for a call. A call through a pointer needs its `type` unless it returns void and has fixed arguments. */
export interface CallOptions extends InstructionOptions {
  readonly type?: FunctionType;
}

/** Builds LLVM IR. Each method checks its operands first; one that returns a `Value` may have folded it. */
export class LlvmBuilder extends ModuleBuilder {
  binary(opcode: BinaryOpcode, left: Value, right: Value, options?: InstructionOptions): Value {
    return this.value(opcode, [left, right], typeIn(left), options);
  }

  fneg(operand: Value, options?: InstructionOptions): Value {
    return this.value('fneg', [operand], typeIn(operand), options);
  }

  icmp(predicate: IntegerPredicate, left: Value, right: Value, options?: InstructionOptions): Value {
    return this.value('icmp', [left, right], this.types.shapedLike(typeIn(left), this.types.i1), options, {
      predicate,
    });
  }

  fcmp(predicate: FloatPredicate, left: Value, right: Value, options?: InstructionOptions): Value {
    return this.value('fcmp', [left, right], this.types.shapedLike(typeIn(left), this.types.i1), options, {
      predicate,
    });
  }

  /** A cast to the type that the value has already is the value. */
  cast(opcode: CastOpcode, operand: Value, type: Type, options?: InstructionOptions): Value {
    return typeIn(operand) === type ? operand : this.value(opcode, [operand], type, options);
  }

  select(condition: Value, whenTrue: Value, whenFalse: Value, options?: InstructionOptions): Value {
    return this.value('select', [condition, whenTrue, whenFalse], typeIn(whenTrue), options);
  }

  freeze(operand: Value, options?: InstructionOptions): Value {
    return this.value('freeze', [operand], typeIn(operand), options);
  }

  /** Entries can be given now, or added later with `addEntry`. */
  phi(type: Type, entries: Phi['entries'] = [], options?: InstructionOptions): Phi {
    const op = this.make(
      'phi',
      entries.map((each) => each.value),
      type,
      options,
      undefined,
      entries.map((each) => each.block),
    );
    return Phi.of(this.insert(op))!;
  }

  extractValue(aggregate: Value, indices: readonly number[], options?: InstructionOptions): Value {
    return this.value('extractvalue', [aggregate], memberAt(typeIn(aggregate), indices), options, { indices });
  }

  insertValue(aggregate: Value, member: Value, indices: readonly number[], options?: InstructionOptions): Value {
    return this.value('insertvalue', [aggregate, member], typeIn(aggregate), options, { indices });
  }

  extractElement(vector: Value, index: Value, options?: InstructionOptions): Value {
    return this.value('extractelement', [vector, index], scalarOf(typeIn(vector)), options);
  }

  insertElement(vector: Value, element: Value, index: Value, options?: InstructionOptions): Value {
    return this.value('insertelement', [vector, element, index], typeIn(vector), options);
  }

  /** -1 in the mask gives a poison lane. */
  shuffleVector(left: Value, right: Value, mask: readonly number[], options?: InstructionOptions): Value {
    const { types, constants } = this;
    const type = types.vector(mask.length, types.i32);
    const lanes = constants.aggregate(
      type,
      mask.map((lane) => (lane < 0 ? constants.poison(types.i32) : constants.integer(types.i32, lane))),
    );
    return this.value('shufflevector', [left, right, lanes], shuffleResultType(types, typeIn(left), type), options);
  }

  alloca(type: Type, options: { readonly name?: string; readonly align?: number; readonly count?: Value } = {}): Value {
    const address = this.pointerIn(moduleOf(this.insertionPoint?.block.parent ?? null), type as LlvmType, 'A');
    return this.value('alloca', options.count ? [options.count] : [], address, options, {
      allocatedType: type,
      align: options.align,
    });
  }

  load(type: Type, pointer: Value, options: AccessOptions = {}): Value {
    return this.value('load', [pointer], type, options, accessAttributes(options));
  }

  store(value: Value, pointer: Value, options: AccessOptions = {}): Operation {
    return this.effect('store', [value, pointer], [], accessAttributes(options));
  }

  /** `getelementptr`. A number among the indices is an `i32`. */
  gep(sourceType: LlvmType, pointer: Value, indices: readonly (Value | number)[], options?: InstructionOptions): Value {
    const operands = [
      pointer,
      ...indices.map((each) => (typeof each === 'number' ? this.constants.integer(this.types.i32, each) : each)),
    ];
    operands.forEach(typeIn);
    return this.value('getelementptr', operands, gepResultType(this.types, sourceType, operands), options, {
      sourceType,
    });
  }

  /** `operation` is `add`, `xchg`, `umax` or the like. */
  atomicRmw(operation: string, pointer: Value, value: Value, ordering: Ordering, options?: InstructionOptions): Value {
    return this.value('atomicrmw', [pointer, value], typeIn(value), options, { operation, ordering });
  }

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

  fence(ordering: Ordering): Operation {
    return this.effect('fence', [], [], { ordering });
  }

  call(callee: LlvmFunction | Value, args: readonly Value[], options: CallOptions = {}): Call {
    return this.callLike('call', callee, args, options, []);
  }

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
    options: { readonly name?: string; readonly cleanup?: boolean } = {},
  ): Value {
    return this.value('landingpad', clauses, type, options, { cleanup: options.cleanup || undefined });
  }

  resume(exception: Value): Operation {
    return this.effect('resume', [exception]);
  }

  ret(value?: Value): Operation {
    const expected = LlvmFunction.of(this.insertionPoint?.block.parent)?.returnType;
    const actual = value === undefined ? this.types.void : typeIn(value);
    if (expected && expected !== actual)
      throw new EditError('type-mismatch', `cannot build 'ret': the function returns ${expected}, not ${actual}`);
    return this.effect('ret', value ? [value] : []);
  }

  br(destination: Block): Operation {
    return this.effect('br', [], [destination]);
  }

  condBr(condition: Value, whenTrue: Block, whenFalse: Block): Operation {
    return this.effect('br', [condition], [whenTrue, whenFalse]);
  }

  /** Cases can be given now, or added later with `addCase`. */
  switch(condition: Value, defaultDestination: Block, cases: Switch['cases'] = []): Switch {
    const successors = [defaultDestination, ...cases.map((each) => each.destination)];
    return Switch.of(this.effect('switch', [condition, ...cases.map((each) => each.value)], successors))!;
  }

  unreachable(): Operation {
    return this.effect('unreachable', []);
  }

  private callLike(
    opcode: string,
    callee: LlvmFunction | Value,
    args: readonly Value[],
    options: CallOptions,
    successors: Block[],
  ): Call {
    const address = callee instanceof LlvmFunction ? callee.address : callee;
    const target = LlvmFunction.of(address?.definition);
    const given = args.map(typeIn);
    const type = options.type ?? target?.type ?? this.types.function(this.types.void, given);
    if (
      type.parameters.some((each, index) => each !== given[index]) ||
      (!type.variadic && given.length > type.parameters.length)
    ) {
      throw new EditError('type-mismatch', `cannot build '${opcode}': ${type} does not take (${given.join(', ')})`);
    }
    const attributes = {
      callingConvention: target?.op.attribute('callingConvention'),
      functionType: type.variadic ? type : undefined,
    };
    const result = type.returnType.kind === 'void' ? null : type.returnType;
    return new Call(this.insert(this.make(opcode, [...args, address], result, options, attributes, successors)));
  }

  private value(
    opcode: string,
    operands: readonly Value[],
    type: Type | undefined,
    options?: InstructionOptions,
    attributes?: AttributeInit,
  ): Value {
    if (type === undefined)
      throw new EditError(
        'type-mismatch',
        `cannot build '${opcode}': its indices do not fit (${operands.map(typeIn).join(', ')})`,
      );
    return this.insertOrFold(this.make(opcode, operands, type, options, attributes));
  }

  private effect(
    opcode: string,
    operands: readonly Value[],
    successors?: readonly Block[],
    attributes?: AttributeInit,
  ): Operation {
    return this.insert(this.make(opcode, operands, null, undefined, attributes, successors));
  }

  /** A checked, detached instruction. */
  private make(
    opcode: string,
    operands: readonly Value[],
    type: Type | null,
    options: InstructionOptions | undefined,
    attributes: AttributeInit | undefined,
    successors?: readonly Block[],
  ): Operation {
    const { context, location } = this;
    const isBare = attributes === undefined && options?.flags === undefined && location === undefined;
    const list = isBare
      ? NO_ATTRIBUTES
      : toList(context, { ...flagged(options?.flags), ...attributes, '!dbg': location });
    const result = type === null ? null : new Result(type);
    if (result !== null && options?.name) result.initName(options.name);
    const op = Operation.checked(context, llvm, opcode, operands, result, list, successors);
    const cause = whyInvalid(op);
    if (cause !== undefined) throw new EditError('type-mismatch', `cannot build '${opcode}': ${cause}`);
    return op;
  }
}

function typeIn(operand: Value): LlvmType {
  if (operand instanceof Value) return typeOf(operand);
  const op: unknown = (operand as { op?: unknown } | undefined)?.op ?? operand;
  throw new EditError(
    'invalid-argument',
    `expected a value, not ${op}${op instanceof Operation ? ': use its result' : ''}`,
  );
}

function accessAttributes({ align, volatile, ordering }: AccessOptions): AttributeInit {
  if (ordering !== undefined && align === undefined)
    throw new EditError('invalid-argument', 'an atomic access needs an alignment');
  return { volatile: volatile || undefined, ordering, align };
}

function flagged(flags: readonly Flag[] = []): Record<string, boolean> {
  return Object.fromEntries(flags.map((flag) => [flag, true]));
}
