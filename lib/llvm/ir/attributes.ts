/* What each attribute of an LLVM operation or parameter holds. Journals store these names, so none may change. */
import type { Operation } from '../../ir/operation.js';
import type { Argument } from '../../ir/value.js';
import type { Linkage } from './globals.js';
import type { AttributeGroup, MetadataNode } from './metadata.js';
import type { Flag, FloatPredicate, IntegerPredicate, Ordering } from './opcodes.js';
import type { FunctionType, LlvmType, StructType } from './types.js';

/**
 * The attributes that the reader and the builder set, by name. A flag such as `nsw` is `true` when it is set. An
 * attachment's name starts with `!`.
 */
export interface LlvmAttributes extends Readonly<Record<Flag, boolean>> {
  /** An attachment. A function or a variable can have several of one kind, and a module's named metadata is a list. */
  readonly [attachment: `!${string}`]: MetadataNode | readonly MetadataNode[];
  /** The debug location of an instruction, or the subprogram of a function. A variable can have a list here. */
  readonly '!dbg': MetadataNode;

  /** The alignment in bytes of an access, an `alloca` or a global. */
  readonly align: number;
  /** What an `alloca` makes room for. */
  readonly allocatedType: LlvmType;
  /** What a `getelementptr` indexes. */
  readonly sourceType: LlvmType;
  /** The path of an `extractvalue` or an `insertvalue`. */
  readonly indices: readonly number[];
  /** What an `icmp` or an `fcmp` tests. */
  readonly predicate: IntegerPredicate | FloatPredicate;
  /** What an `atomicrmw` does, such as `add`. */
  readonly operation: string;
  /** The ordering of an atomic instruction. */
  readonly ordering: Ordering;
  /** The ordering of a `cmpxchg` that fails. */
  readonly failureOrdering: Ordering;
  /** The scope of an atomic instruction. */
  readonly syncscope: string;

  /** The marker in front of a call. */
  readonly tail: 'tail' | 'musttail' | 'notail';
  /** The tag of each operand bundle of a call, and how many operands it has. */
  readonly bundles: readonly (readonly [tag: string, count: number])[];
  /** The convention of a call or a function, as it is written. */
  readonly callingConvention: string;
  /** The signature of a function, or of a variadic call. */
  readonly functionType: FunctionType;
  /** @internal The attributes of a call or a function, and the groups that it refers to. */
  readonly functionAttributes: readonly (string | AttributeGroup)[];
  /** The text of the attributes of a call's or a function's result. */
  readonly returnAttributes: string;
  /** The text of the attributes of each argument of a call, or of each parameter of a declaration. */
  readonly parameterAttributes: readonly string[];
  /** The text of the attributes of one parameter of a definition. */
  readonly attributes: string;

  /** How a global is linked. It is not set for `external`. */
  readonly linkage: Linkage;
  /** The name of a global's comdat. */
  readonly comdat: string;
  /** What a variable holds, or what an alias points to. */
  readonly valueType: LlvmType;
  /** What each operand of a function is. */
  readonly operandRoles: readonly ('prefix' | 'prologue' | 'personality')[];

  /** The string after a module's `target datalayout`. */
  readonly dataLayout: string;
  /** The string after a module's `target triple`. */
  readonly triple: string;
  /** The lines of a module's assembly. */
  readonly assembly: readonly string[];
  /** The name and the kind of each comdat of a module. */
  readonly comdats: readonly (readonly [name: string, kind: string])[];
  /** The named structs of a module. */
  readonly types: readonly StructType[];
  /** @internal The text of a module's other type definitions. */
  readonly typeAliases: readonly string[];
  /** @internal The text of the entries of a module's summary. */
  readonly summary: readonly string[];
  /** @internal The numbered metadata that a module was read with. */
  readonly metadata: readonly MetadataNode[];
  /** @internal The attribute groups that a module was read with. */
  readonly attributeGroups: readonly AttributeGroup[];
}

/** `node.attribute(name)`, with the type that LLVM IR gives to that name. It checks nothing as it runs. */
export function attributeOf<Name extends keyof LlvmAttributes>(
  node: Operation | Argument,
  name: Name,
): LlvmAttributes[Name] | undefined {
  return node.attribute(name) as LlvmAttributes[Name] | undefined;
}

/** @internal Whether a number is a power of two. The usual ones are tried first, since a logarithm takes long. */
export function isAlignment(bytes: number): boolean {
  return bytes === 8 || bytes === 4 || bytes === 1 || Number.isInteger(Math.log2(bytes));
}
