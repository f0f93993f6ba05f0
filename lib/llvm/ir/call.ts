import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Use } from '../../ir/use.js';
import type { Value } from '../../ir/value.js';
import { blocksOf, operationsIn } from '../../ir/walk.js';
import { attributeOf } from './attributes.js';
import { LlvmConstant } from './constants.js';
import {
  addFunctionAttribute,
  findAttribute,
  FRAME_ATTRIBUTES,
  functionAttributesOf,
  memoryEffectOf,
  removeFunctionAttribute,
} from './function-attributes.js';
import { LlvmFunction } from './globals.js';
import { typeOf, Types, type FunctionType } from './types.js';

/** @internal A bundle's tag, and how many operands it has. */
export type BundleShape = readonly [tag: string, count: number];

/** A `call`, `invoke` or `callbr`. Its operands are its arguments, then those of its bundles, then the callee. */
export class Call {
  /** @internal */
  constructor(
    /** The operation behind the view. The view keeps no state of its own, so it follows every edit and revert. */
    readonly op: Operation,
  ) {}

  /** A view of `op` if that is a `call`, an `invoke` or a `callbr`, and otherwise undefined. */
  static of(op: Operation | null | undefined): Call | undefined {
    return op && isCall(op) ? new Call(op) : undefined;
  }

  /** Throws if the callee returns void. */
  get result(): Value {
    return this.op.result;
  }

  /** What is called: a function's address, any other pointer, or inline assembly. */
  get callee(): Value {
    return this.op.operand(this.op.operandCount - 1);
  }

  /** Makes it call something else. Its arguments and attributes stay, and are not checked against the new callee. */
  setCallee(callee: Value): void {
    this.op.setOperand(this.op.operandCount - 1, callee);
  }

  /** The function that a direct call names. */
  get calledFunction(): LlvmFunction | undefined {
    return LlvmFunction.of(this.callee.definition);
  }

  /** The name of `calledFunction`, without its `@`. Undefined for an indirect call or an unnamed function. */
  get calleeName(): string | undefined {
    return this.calledFunction?.name;
  }

  /** @internal */
  get isIntrinsic(): boolean {
    return this.calleeName?.startsWith('llvm.') === true;
  }

  /** @internal Undefined unless it calls inline assembly. The `template` still has its escapes. */
  get assembly(): { readonly flags: readonly string[]; readonly template: string } | undefined {
    const callee = LlvmConstant.of(this.callee);
    if (callee?.form !== 'asm') return undefined;
    const [head, template] = callee.opening.split('"');
    return { flags: head.trim().split(' ').slice(1), template };
  }

  /** How many arguments it passes. The callee and the operands of bundles do not count. */
  get argumentCount(): number {
    let count = this.op.operandCount - 1;
    if (this.op.attribute('bundles') !== undefined) for (const shape of this.bundleShapes) count -= shape[1];
    return count;
  }

  /** What it passes, in order, as a new array. An argument's index is also its index as an operand. */
  get arguments(): Value[] {
    return this.op.operands.slice(0, this.argumentCount);
  }

  /** Its operand bundles, in the order in which they are written. Most calls have none. */
  get bundles(): {
    /** What kind of bundle it is, such as `funclet`, without the quotes. */
    readonly tag: string;
    /** The values in its brackets, in order. */
    readonly operands: Value[];
  }[] {
    let start = this.argumentCount;
    return this.bundleShapes.map(([tag, count]) => {
      const operands = this.op.operands.slice(start, start + count);
      start += count;
      return { tag, operands };
    });
  }

  /** The signature that it is called with, which need not be the callee's. */
  get type(): FunctionType {
    const { op } = this;
    const types = Types.of(op.context);
    const variadic = attributeOf(op, 'functionType');
    return variadic ?? types.function(op.soleResult ? typeOf(op.soleResult) : types.void, this.arguments.map(typeOf));
  }

  /** Where an `invoke` goes when the callee returns. */
  get normalDestination(): Block | undefined {
    return this.op.successors[0];
  }

  /** Where an `invoke` goes when the callee throws. */
  get unwindDestination(): Block | undefined {
    return this.op.name === 'invoke' ? this.op.successor(1) : undefined;
  }

  /** Whether the call, or the function that it names, has a function attribute such as `nounwind`. */
  hasAttribute(name: string): boolean {
    return functionAttributesOf(this.op).includes(name) || this.calledFunction?.hasAttribute(name) === true;
  }

  /** Adds a function attribute as LLVM writes it, such as `nounwind`, `memory(read)` or `"key"="value"`. */
  addAttribute(attribute: string): void {
    addFunctionAttribute(this.op, attribute);
  }

  /** Removes a function attribute by its first part, such as `nounwind`, `memory` or `"key"`. */
  removeAttribute(name: string): void {
    removeFunctionAttribute(this.op, name);
  }

  /** The text after an argument's attribute, here or on the callee: empty for `noundef`, `8` for `align`. */
  argumentAttribute(index: number, name: string): string | undefined {
    const own = attributeOf(this.op, 'parameterAttributes')?.[index];
    return findAttribute(own, name) ?? findAttribute(this.calledFunction?.parameterAttributes(index), name);
  }

  /** The most that its attributes let it do to memory. */
  get memoryEffect(): 'none' | 'read' | 'write' {
    const { op, callee } = this;
    if (op.attribute('bundles') && this.bundleShapes.some(([tag]) => tag !== 'funclet')) return 'write';
    if (this.assembly?.flags.includes('sideeffect')) return 'write';
    const own = memoryEffectOf(op);
    const declared = callee.definition?.name === 'function' ? memoryEffectOf(callee.definition) : 'write';
    const effect = own === 'none' || declared === 'write' ? own : declared;
    // Those attributes speak of the callee. To pass an argument in memory is the call's own doing.
    if (effect === 'write' || this.passesAny(FRAME_ATTRIBUTES)) return 'write';
    return this.passesAny(['byval']) ? 'read' : effect;
  }

  private passesAny(attributes: readonly string[]): boolean {
    return this.arguments.some(
      (argument, index) =>
        typeOf(argument).kind === 'pointer' &&
        attributes.some((name) => this.argumentAttribute(index, name) !== undefined),
    );
  }

  private get bundleShapes(): readonly BundleShape[] {
    return attributeOf(this.op, 'bundles') ?? [];
  }
}

/** The calls in a function, in order. */
export function callsMadeBy(fn: Operation): Call[] {
  return operationsIn(blocksOf(fn)).flatMap((op) => Call.of(op) ?? []);
}

/** The direct calls of a function. */
export function callsOf({ address }: LlvmFunction): Call[] {
  return address.users.flatMap((user) => Call.of(user) ?? []).filter((call) => call.callee === address);
}

/** Whether a use is what a call calls, or is inside the constant that it calls. */
export function isCallee({ user, index }: Use): boolean {
  return isCall(user) && index === user.operandCount - 1;
}

/** Passes ask this of nearly every instruction, and to compare three names is faster than to look one up. */
function isCall({ name }: Operation): boolean {
  return name === 'call' || name === 'invoke' || name === 'callbr';
}
