import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Use } from '../../ir/use.js';
import type { Argument, Value } from '../../ir/value.js';
import { blocksOf, operationsIn } from '../../ir/walk.js';
import { attributeOf } from './attributes.js';
import {
  addFunctionAttribute,
  functionAttributesOf,
  includesAttribute,
  removeFunctionAttribute,
} from './function-attributes.js';
import { itemsOf } from './tuples.js';
import { typeOf, Types, type FunctionType, type LlvmType } from './types.js';

export const LINKAGES = [
  'external',
  'private',
  'internal',
  'available_externally',
  'linkonce',
  'linkonce_odr',
  'weak',
  'weak_odr',
  'common',
  'appending',
  'extern_weak',
] as const;

/**
 * How a global is linked.
 * @useDeclaredType
 */
export type Linkage = (typeof LINKAGES)[number];

const DISCARDABLE = new Set<Linkage>(['private', 'internal', 'available_externally', 'linkonce', 'linkonce_odr']);
const INTERPOSABLE = new Set<Linkage>(['linkonce', 'weak', 'common', 'extern_weak']);

export function linkageOf(global: Operation): Linkage {
  return attributeOf(global, 'linkage') ?? 'external';
}

/** Whether no other module can name it. */
export function hasLocalLinkage(global: Operation): boolean {
  const linkage = linkageOf(global);
  return linkage === 'internal' || linkage === 'private';
}

/** Whether a definition may be dropped once this module has no use for it. */
export function isDiscardable(global: Operation): boolean {
  return DISCARDABLE.has(linkageOf(global));
}

/** Whether the linker may pick a definition that behaves differently. */
export function isInterposable(global: Operation): boolean {
  if (INTERPOSABLE.has(linkageOf(global))) return true;
  const isLocal =
    hasLocalLinkage(global) ||
    global.attribute('preemption') === 'dso_local' ||
    (global.attribute('visibility') ?? 'default') !== 'default';
  return !isLocal && hasModuleFlag(global, 'SemanticInterposition');
}

/** Whether the module that holds `op` sets this flag to anything but zero. */
export function hasModuleFlag(op: Operation, name: string): boolean {
  const flags = [moduleOf(op)?.attribute('!llvm.module.flags') ?? []].flat();
  return flags.map(itemsOf).some(([, key, value]) => key === name && value !== 0);
}

/** The comdat that a global is in. An alias is in that of what it points to. */
export function comdatOf(global: Operation): string | undefined {
  const chain = new Set([global]);
  for (const each of chain) {
    if (each.name !== 'alias') return attributeOf(each, 'comdat');
    for (const target of globalsUsedBy(each)) chain.add(target);
  }
  return undefined;
}

export function isDeclaration(global: Operation): boolean {
  return global.name === 'function'
    ? global.regions[0].first === null
    : global.name === 'global' && global.operandCount === 0;
}

/** The functions and globals that one of them keeps alive, in order of first use. */
export function globalsUsedBy(global: Operation): Set<Operation> {
  const used = new Set<Operation>();
  const add = ({ value, inner, role }: Use): void => {
    if (inner !== null) return inner.forEach(add);
    const owner = value.kind === 'block' ? value.parent : value.definition;
    if (role !== 'debug' && owner?.block?.holdsGlobals) used.add(owner);
  };
  for (const op of [global, ...operationsIn(blocksOf(global))])
    for (let index = 0; index < op.operandCount; index++) add(op.operandUse(index));
  return used;
}

/** The operations that use the address of one of a function's blocks. */
export function addressTakersOf(fn: Operation): Set<Operation> {
  const users = new Set<Operation>();
  for (const block of blocksOf(fn))
    for (let use = block.firstUse; use !== null; use = use.next) if (use.role === 'constant') users.add(use.user);
  return users;
}

/** The module that `op` is, or is in. */
export function moduleOf(op: Operation | null): Operation | undefined {
  while (op !== null && op.name !== 'module') op = op.parent;
  return op ?? undefined;
}

/** The function, global variable, alias or ifunc of a module that has this name, without its `@`. */
export function findGlobal(module: Operation, name: string): Operation | undefined {
  return module.regions[0]?.first?.globalNamed(name);
}

/** @internal The module's functions, global variables and other top-level operations. */
export function membersOf(module: Operation): Operation[] {
  const members: Operation[] = [];
  for (const block of module.regions[0].blocks) for (let op = block.first; op !== null; op = op.next) members.push(op);
  return members;
}

/** A function. Its parameters are the arguments of its entry block; a declaration has no blocks. */
export class LlvmFunction {
  private constructor(
    /** The operation behind the view. The view keeps no state of its own, so it follows every edit and revert. */
    readonly op: Operation,
  ) {}

  /** A view of `op` if that is a function, be that defined or declared, and otherwise undefined. */
  static of(op: Operation | null | undefined): LlvmFunction | undefined {
    return op?.name === 'function' ? new LlvmFunction(op) : undefined;
  }

  /** The functions of a module, declarations too. */
  static allIn(module: Operation): LlvmFunction[] {
    return membersOf(module)
      .filter((op) => op.name === 'function')
      .map((op) => new LlvmFunction(op));
  }

  /** Its name without the `@`; undefined if it is only numbered. */
  get name(): string | undefined {
    return this.op.result.name;
  }

  /** The pointer that calls and constants use to refer to it. Its `users` are all that do. */
  get address(): Value {
    return this.op.result;
  }

  /** How it is linked; `external` if the text does not say. */
  get linkage(): Linkage {
    return linkageOf(this.op);
  }

  /** Null for a declaration. */
  get entry(): Block | null {
    return this.op.regions[0].first;
  }

  /** Its blocks in the order of the text, as a new array that later edits leave alone. Empty for a declaration. */
  get blocks(): Block[] {
    return this.op.regions[0].blocks;
  }

  /** Empty for a declaration. */
  get parameters(): readonly Argument[] {
    return this.entry?.arguments ?? [];
  }

  /** The type that its `ret`s must give, which may be `void`. */
  get returnType(): LlvmType {
    return this.declaredType.returnType;
  }

  /** Its signature, which follows edits to its parameters. */
  get type(): FunctionType {
    const { declaredType: declared, parameters } = this;
    if (this.entry === null) return declared;
    const isUnchanged =
      parameters.length === declared.parameters.length &&
      parameters.every((each, at) => each.type === declared.parameters[at]);
    return isUnchanged
      ? declared
      : Types.of(this.op.context).function(declared.returnType, parameters.map(typeOf), declared.variadic);
  }

  /** The routine that handles its exceptions; undefined if it names none. */
  get personality(): Value | undefined {
    const index = attributeOf(this.op, 'operandRoles')?.indexOf('personality') ?? -1;
    return this.op.operands[index];
  }

  /** Whether it has a function attribute such as `noinline`, directly or in a group. */
  hasAttribute(name: string): boolean {
    return functionAttributesOf(this.op).includes(name);
  }

  /** Adds a function attribute as LLVM writes it, such as `nounwind`, `memory(read)` or `"key"="value"`. */
  addAttribute(attribute: string): void {
    addFunctionAttribute(this.op, attribute);
  }

  /** Removes a function attribute by its first part, such as `nounwind`, `memory` or `"key"`. */
  removeAttribute(name: string): void {
    removeFunctionAttribute(this.op, name);
  }

  /** The source text of a parameter's attributes. */
  parameterAttributes(index: number): string {
    if (this.entry !== null) return (this.parameters[index] && attributeOf(this.parameters[index], 'attributes')) ?? '';
    return attributeOf(this.op, 'parameterAttributes')?.[index] ?? '';
  }

  /** @internal Whether any of its parameters has an attribute such as `sret`. */
  hasParameterWith(name: string): boolean {
    return this.type.parameters.some((_, index) => includesAttribute(this.parameterAttributes(index), name));
  }

  private get declaredType(): FunctionType {
    const types = Types.of(this.op.context);
    return attributeOf(this.op, 'functionType') ?? types.function(types.void, []);
  }
}

/** A global variable. */
export class GlobalVariable {
  private constructor(
    /** The operation behind the view. The view keeps no state of its own, so it follows every edit and revert. */
    readonly op: Operation,
  ) {}

  /** A view of `op` if that is a global variable, and otherwise undefined. */
  static of(op: Operation | null | undefined): GlobalVariable | undefined {
    return op?.name === 'global' ? new GlobalVariable(op) : undefined;
  }

  /** Its name without the `@`; undefined if it is only numbered. */
  get name(): string | undefined {
    return this.op.result.name;
  }

  /** The pointer that instructions and constants use to refer to it. Its `users` are all that do. */
  get address(): Value {
    return this.op.result;
  }

  /** How it is linked; `external` if the text does not say. */
  get linkage(): Linkage {
    return linkageOf(this.op);
  }

  /** The type of what it holds. The variable itself is a pointer to that. */
  get valueType(): LlvmType {
    return attributeOf(this.op, 'valueType')!;
  }

  /** Whether it is declared `constant`, so that the program never writes to it. */
  get isConstant(): boolean {
    return this.op.attribute('constant') === true;
  }

  /** Undefined for a declaration. */
  get initializer(): Value | undefined {
    return this.op.operands[0];
  }
}
