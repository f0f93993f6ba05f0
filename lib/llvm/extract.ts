import type { Block } from '../ir/block.js';
import { Operation } from '../ir/operation.js';
import type { Constant, Value } from '../ir/value.js';
import { blocksOf, operationsIn } from '../ir/walk.js';
import { assemblyOf, globalsNamedIn, moduleAssemblyOf, neededByAssembly } from './analysis/assembly.js';
import { attributeOf } from './ir/attributes.js';
import { Call } from './ir/call.js';
import { llvm } from './ir/dialect.js';
import {
  addressTakersOf,
  findGlobal,
  GlobalVariable,
  hasLocalLinkage,
  isDeclaration,
  isInterposable,
  linkageOf,
  LlvmFunction,
  membersOf,
} from './ir/globals.js';
import { holderOf } from './ir/holders.js';
import type { MetadataNode } from './ir/metadata.js';
import { createModule } from './ir/module.js';
import { travellingName } from './ir/stand-in-names.js';
import type { StructType } from './ir/types.js';
import { nodesUsedBy } from './ir/used-metadata.js';
import { printExcerpt, printHead } from './syntax/print.js';
import { spellName, unescape } from './syntax/strings.js';

const KEPT_BY_MODULE = [
  'sourceFilename',
  'dataLayout',
  'triple',
  'assembly',
  'typeAliases',
  'comdats',
  '!llvm.module.flags',
];
/** Intrinsics that look into the globals which they are given. */
const NEEDS_DEFINITIONS = /^llvm\.(localrecover|eh\.recoverfp|coro\.id|icall\.branch\.funnel)/;
const KEPT_BY_DECLARATION = [
  'callingConvention',
  'returnAttributes',
  'functionAttributes',
  'threadLocal',
  'unnamedAddress',
  'align',
  'visibility',
  'section',
  'code_model',
  'implicit',
];

/**
 * The text of a module that holds these functions, and declares what they refer to, or defines it where LLVM demands
 * that. It takes time in proportion to the functions, not to their module, and changes nothing. A global without a name gets
 * one, by which `reconcile` knows it again.
 */
export function extract(functions: readonly Operation[]): string {
  return extractWith(functions, undefined);
}

/** @internal What a code generator needs to see, beyond the functions, to compile them as it does in their module. */
export interface CodeOptions {
  /** It may lay out variables side by side, to reach them all from one address. */
  readonly mergesVariables: boolean;
}

/**
 * @internal As `extract`, but only to be compiled and measured. It has no debug information, which takes long to compile
 * and adds nothing to the code, and its constants take no room.
 */
export function extractCode(functions: readonly Operation[], options: CodeOptions): string {
  return extractWith(functions, options);
}

function extractWith(functions: readonly Operation[], code: CodeOptions | undefined): string {
  const isCodeOnly = code !== undefined;
  const module = functions[0]?.parent;
  if (!module || !functions.every((op) => op.name === 'function' && op.parent === module)) {
    throw new TypeError('extract() takes one or more functions of one module');
  }
  const { chosen, referenced, keptPrivate, hasDebugInfo } = findParts(functions, module, code);
  // What is made here uses nothing of the original, so nobody can tell that it was made.
  return module.context.silently(() => {
    const shell = createModule(module.context);
    for (const name of KEPT_BY_MODULE) shell.setAttribute(name, module.attribute(name));
    if (hasDebugInfo && !isCodeOnly) shell.setAttribute('!llvm.dbg.cu', module.attribute('!llvm.dbg.cu'));
    copyTargetMetadata(module, shell);
    const standIns = new Map(referenced.map((op) => [op.result, declarationOf(op, { isCodeOnly })]));
    const names = new Map<Value, string>();
    for (const op of [...chosen, ...referenced]) {
      if (op.soleResult === null || op.result.name !== undefined) continue;
      names.set((standIns.get(op.result) ?? op).result, travellingName(op));
    }
    const excerpt = { members: [...chosen, ...standIns.values()], standIns, names, keptPrivate, isCodeOnly };
    const body = printExcerpt(shell, excerpt);
    shell.setAttribute('types', typesUsedBy(`${module.attribute('typeAliases') ?? ''}\n${body}`, module));
    return [printHead(shell), body].filter((part) => part !== '').join('\n');
  });
}

/** A back end may need named metadata of its own, such as `!hipe.literals`. The entries about globals stay behind. */
function copyTargetMetadata(module: Operation, copy: Operation): void {
  for (const [name, nodes] of module.attributes) {
    if (!name.startsWith('!') || name.startsWith('!llvm.')) continue;
    const kept = ([nodes].flat() as MetadataNode[]).filter(isSelfContained);
    if (kept.length > 0) copy.setAttribute(name, kept);
  }
}

/** Whether a node leads to no global and to no debug information. */
function isSelfContained(root: MetadataNode): boolean {
  const nodes = new Set([root]);
  for (const node of nodes) {
    if (node.kind !== '' || node._parts.some((part) => typeof part === 'number')) return false;
    for (const child of node.children) nodes.add(child);
  }
  return true;
}

/** The globals to define, with those that only come along first, and the globals to declare. */
function findParts(
  functions: readonly Operation[],
  module: Operation,
  code: CodeOptions | undefined,
): { chosen: Operation[]; referenced: Operation[]; keptPrivate: Set<Operation>; hasDebugInfo: boolean } {
  const wanted = new Set(functions);
  // A directive such as `.symver` needs its symbol defined.
  const assembly = moduleAssemblyOf(module);
  const chosen = new Set([...wanted, ...globalsNamedIn(assembly, module)]);
  const keptPrivate = new Set<Operation>();
  const addNeedsOf = (statements: readonly string[]): void => {
    for (const op of neededByAssembly(statements, module)) {
      chosen.add(op);
      if (linkageOf(op) === 'private' && !wanted.has(op)) keptPrivate.add(op);
    }
  };
  addNeedsOf(assembly);
  const referenced = new Set<Operation>();
  const seenNodes = new Set<MetadataNode>();
  const isMerged = (op: Operation): boolean =>
    code?.mergesVariables === true && GlobalVariable.of(op)?.isConstant === false && !isDeclaration(op);
  let hasDebugInfo = false;
  let assemblyUserCount = 0;
  // The loop also reaches what it adds.
  for (const global of chosen) {
    // In COFF, a comdat cannot do without the global that it is named after.
    const key = global.attribute('comdat') && findGlobal(module, String(global.attribute('comdat')));
    if (key) chosen.add(key);
    if (code === undefined) for (const op of companionsOf(global, seenNodes)) chosen.add(op);
    const statements: string[] = [];
    for (const op of [global, ...operationsIn(blocksOf(global))]) {
      const statement = assemblyOf(op);
      if (statement !== undefined) statements.push(statement);
      hasDebugInfo ||= op.attribute('!dbg') !== undefined;
      const found = needsDefinitions(op) ? chosen : referenced;
      const note = (node: Value | Block): void => {
        // A function whose block has its address taken cannot be only declared.
        if (node.kind === 'block') chosen.add(node.parent!);
        else if (node.kind === 'constant') (node as Constant).references.forEach(note);
        else if (node.block?.parent === module) (isMerged(node.definition!) ? chosen : found).add(node.definition!);
      };
      for (let index = 0; index < op.operandCount; index++) note(op.operand(index));
    }
    addNeedsOf(statements);
    if (statements.length > 0) assemblyUserCount++;
  }
  const companions = [...chosen].filter((op) => !wanted.has(op));
  // An assembler must meet a macro before its uses.
  const isOrderFixed = assemblyUserCount > 1;
  return {
    chosen: isOrderFixed ? membersOf(module).filter((op) => chosen.has(op)) : [...companions, ...wanted],
    referenced: [...referenced].filter((op) => !chosen.has(op)),
    keptPrivate,
    hasDebugInfo,
  };
}

/** What a tool must see to edit a global rightly: what takes its blocks' addresses, and the globals in its metadata. */
function companionsOf(global: Operation, seenNodes: Set<MetadataNode>): Operation[] {
  const companions = [...addressTakersOf(global)].map((user) => (user.block!.holdsGlobals ? user : user.parent!));
  for (const node of nodesUsedBy(global, () => true, seenNodes)) {
    seenNodes.add(node);
    const holder = holderOf(node, global.parent!);
    if (holder !== undefined) companions.push(holder);
  }
  return companions.filter((op) => op?.parent === global.parent);
}

function needsDefinitions(op: Operation): boolean {
  return op.name === 'alias' || op.name === 'ifunc' || NEEDS_DEFINITIONS.test(Call.of(op)?.calleeName ?? '');
}

function declarationOf(op: Operation, { isCodeOnly }: { isCodeOnly: boolean }): Operation {
  const view = LlvmFunction.of(op);
  const type = view?.type ?? attributeOf(op, 'valueType')!;
  const variable = GlobalVariable.of(op);
  const initializer =
    variable?.isConstant && !isInterposable(op) ? (variable.initializer as Constant | undefined) : undefined;
  // A plain constant stays, since code may be folded with it.
  const operands = initializer?.references?.length === 0 ? [initializer] : [];
  const keptLinkage = op.attribute('linkage') === 'extern_weak' ? 'extern_weak' : undefined;
  const attributes = {
    ...Object.fromEntries(KEPT_BY_DECLARATION.map((name) => [name, op.attribute(name)])),
    linkage: isCodeOnly && operands.length > 0 ? 'available_externally' : keptLinkage,
    preemption: isReachedDirectly(op) ? 'dso_local' : op.attribute('preemption'),
    dllStorage: op.attribute('dllStorage') === 'dllimport' && operands.length === 0 ? 'dllimport' : undefined,
    ...(type.kind === 'function'
      ? {
          functionType: type,
          parameterAttributes: type.parameters.map((_, index) => view?.parameterAttributes(index) ?? ''),
        }
      : { valueType: type, constant: op.attribute('constant') }),
  };
  const isFunction = type.kind === 'function';
  const declaration = Operation.create(op.context, llvm, isFunction ? 'function' : 'global', {
    operands,
    attributes,
    resultTypes: [op.result.type],
    regions: isFunction ? 1 : 0,
  });
  declaration.result.setName(op.result.name);
  return declaration;
}

/** Whether code reaches a global without a table, though it is not marked so. Mach-O lets no definition be overridden. */
function isReachedDirectly(global: Operation): boolean {
  const isMachO = attributeOf(global.parent!, 'dataLayout')?.includes('m:o') === true;
  return hasLocalLinkage(global) || (isMachO && global.attribute('linkage') === undefined && !isDeclaration(global));
}

/** Text that is kept as it was written may have quotes that a name does not need, or lack some that we print. */
function usualSpelling(name: string): string {
  return /^%(\d+|[-a-zA-Z._][-\w.]*)$/.test(name) ? name : `%${spellName(unescape(name.slice(1).replaceAll('"', '')))}`;
}

/** A module's list of types is immutable, so it is indexed once. */
const typesByName = new WeakMap<readonly StructType[], Map<string, StructType>>();

/** The module's named structs that `text` needs. Attributes name types in text, so text is what is searched. */
export function typesUsedBy(text: string, module: Operation): StructType[] {
  const types = attributeOf(module, 'types') ?? [];
  const byName = typesByName.get(types) ?? new Map(types.map((type) => [type.text, type]));
  typesByName.set(types, byName);
  const namesIn = (each: string): string[] => [...new Set(each.match(/%(?:"[^"]*"|[-\w$.]+)/g))].map(usualSpelling);
  const used = new Set(namesIn(text.replace(/^%\S.* = type [<{o].*$/gm, '')));
  for (const name of used) for (const inner of namesIn(byName.get(name)?.fields?.join() ?? '')) used.add(inner);
  return types.filter((type) => used.has(type.text));
}
