import { describe, refuse } from '../../ir/checks.js';
import { Operation } from '../../ir/operation.js';
import type { Type } from '../../ir/type.js';
import { Value, type Argument } from '../../ir/value.js';
import { builderBefore, returnsIn } from '../cfg/edges.js';
import { splitEdge } from '../cfg/split-edge.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { llvm } from '../ir/dialect.js';
import { LlvmFunction } from '../ir/globals.js';
import { typeOf, Types, type FunctionType, type PointerType } from '../ir/types.js';
import { OutdatedAttributes } from './attributes.js';
import {
  droppedParametersOf,
  newParametersOf,
  type NewParameter,
  type NewResult,
  type SignatureChange,
} from './change.js';
import { whySignatureIsFixed } from './legality.js';

/**
 * Adds, drops, reorders or retypes the parameters and the result of a function, in its body and in all its calls, and
 * returns true. If it cannot, it changes nothing and returns false; `whySignatureIsFixed` gives the reason.
 *
 * The function and its kept parameters stay the same objects, and each call gives way to a new one. If a callback throws,
 * or gives a value of the wrong type, the edits so far are left for the transaction around it to take back.
 */
export function changeSignature(op: Operation, change: SignatureChange): boolean {
  if (whySignatureIsFixed(op, change) !== undefined) return false;
  op.context.batch(() => new SignatureEdit(LlvmFunction.of(op)!, change).run());
  return true;
}

class SignatureEdit {
  private readonly wanted: readonly (number | NewParameter)[];
  private readonly dropped: readonly Argument[];
  private readonly outdated: OutdatedAttributes;
  private readonly oldType: FunctionType;
  private readonly newType: FunctionType;
  /** The new list, once `run` has made it. */
  private parameters: readonly Argument[] = [];

  constructor(
    private readonly fn: LlvmFunction,
    private readonly change: SignatureChange,
  ) {
    this.wanted = newParametersOf(fn, change);
    this.dropped = droppedParametersOf(fn, change);
    this.outdated = new OutdatedAttributes(fn, change);
    this.oldType = fn.type;
    this.newType = Types.of(fn.op.context).function(
      change.result?.type ?? fn.returnType,
      this.wanted.map((each) => (typeof each === 'number' ? this.oldType.parameters[each] : each.type)),
      this.oldType.variadic,
    );
  }

  /** The new parameters come first and the old ones go last, so that callbacks in the body can use both. */
  run(): void {
    const { fn, change } = this;
    const calls = fn.address.users;
    for (const op of [fn.op, ...calls]) this.outdated.dropFrom(op);
    this.parameters = this.wanted.map((each) => this.parameterFor(each));
    this.retypeFunction();
    if (change.result) this.replaceReturns(change.result);
    for (const op of calls) this.replaceCall(Call.of(op)!);
    this.settleParameters();
  }

  private retypeFunction(): void {
    const { op, address } = this.fn;
    op.setAttribute('functionType', this.newType);
    const { addressSpace, pointee } = typeOf(address) as PointerType;
    if (pointee !== undefined) address.setType(Types.of(op.context).pointer(addressSpace, this.newType));
  }

  private replaceReturns(result: NewResult): void {
    for (const old of returnsIn(this.fn.blocks)) {
      const builder = builderBefore(old);
      const value = result.returned?.(old.operands[0], builder, this.parameters);
      builder.ret(result.type.kind === 'void' ? undefined : this.checked(value, result.type, 'returned'));
      old.erase();
    }
  }

  private replaceCall(old: Call): void {
    const { op } = old;
    const { returnType, variadic } = this.newType;
    const builder = builderBefore(op);
    const args = this.wanted.map((each) =>
      typeof each === 'number'
        ? op.operand(each)
        : this.checked(each.argument(old, builder, this.parameters), each.type, 'argument'),
    );
    // What follows the fixed arguments is the variable ones, the operands of bundles, and the callee.
    const rest = op.operands.slice(this.oldType.parameters.length);
    const created = Operation.create(op.context, llvm, op.name, {
      operands: [...args, ...rest],
      successors: op.successors,
      resultTypes: returnType.kind === 'void' ? [] : [returnType],
      attributes: {
        ...Object.fromEntries(op.attributes),
        functionType: variadic ? this.newType : undefined,
        parameterAttributes: this.argumentAttributes(old),
      },
    });
    created.soleResult?.setName(op.soleResult?.name);
    created.insertAfter(op);
    if (this.change.result === undefined) op.soleResult?.replaceAllUsesWith(created.result);
    else if (op.isUsed) op.result.replaceAllUsesWith(this.restoreResult(created, op.result.type));
    op.erase();
  }

  private argumentAttributes(old: Call): string[] | undefined {
    const before = attributeOf(old.op, 'parameterAttributes') ?? [];
    const texts = [
      ...this.wanted.map((each) =>
        typeof each === 'number' ? this.outdated.dropFromParameter(before[each] ?? '') : (each.attributes ?? ''),
      ),
      ...before.slice(this.oldType.parameters.length),
    ];
    return texts.some((text) => text !== '') ? texts : undefined;
  }

  private restoreResult(created: Operation, oldType: Type): Value {
    // An invoke's result exists only on its normal edge, and a phi at the end of that may be what uses it.
    const builder = builderBefore(created.name === 'invoke' ? splitEdge(created, 0)!.last! : created.next!);
    builder.location = attributeOf(created, '!dbg');
    return this.checked(this.change.result?.restore?.(Call.of(created)!, builder), oldType, 'restore');
  }

  /** Erases the dropped parameters, and puts the others in order. */
  private settleParameters(): void {
    const { change, dropped, parameters } = this;
    const entry = this.fn.entry!;
    const builder = builderBefore(entry.first!);
    for (const old of dropped.filter((each) => each.isUsed))
      old.replaceAllUsesWith(this.checked(change.restore?.(old, builder, parameters), old.type, 'restore'));
    for (const old of dropped) old.erase();
    for (const [index, parameter] of parameters.entries())
      if (parameter.index !== index) parameter.moveTo(entry, index);
  }

  /** A kept parameter, or a new one after all the others. */
  private parameterFor(wanted: number | NewParameter): Argument {
    const { fn } = this;
    if (typeof wanted === 'number') {
      const kept = fn.parameters[wanted];
      kept.setAttribute('attributes', this.outdated.dropFromParameter(fn.parameterAttributes(wanted)) || undefined);
      return kept;
    }
    const added = fn.entry!.addArgument(wanted.type);
    added.setName(wanted.name);
    added.setAttribute('attributes', wanted.attributes || undefined);
    return added;
  }

  /** What a callback gave, if it is a value of this type. */
  private checked(value: unknown, type: Type, callback: string): Value {
    if (value instanceof Value && value.type === type) return value;
    const given = value instanceof Value ? `${describe(value)}, of type ${value.type}` : String(value);
    const cause = `'${callback}' must give a value of type ${type}, and gave ${given}`;
    return refuse('type-mismatch', 'change the signature of', this.fn.op, cause);
  }
}
