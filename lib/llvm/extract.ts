/* Choosing what a tool needs of a module to work on some of its functions, with the rest declared or left out. */
import type { Block } from '../ir/block.js';
import type { Operation } from '../ir/operation.js';
import type { Constant, Value } from '../ir/value.js';
import { blocksOf, operationsIn } from '../ir/walk.js';
import { assemblyOf, globalsNamedIn, moduleAssemblyOf, neededByAssembly } from './analysis/assembly.js';
import { attributeOf } from './ir/attributes.js';
import { Call } from './ir/call.js';
import {
  addressTakersOf,
  findGlobal,
  GlobalVariable,
  isDeclaration,
  isDiscardable,
  linkageOf,
  membersOf,
} from './ir/globals.js';
import { holderOf } from './ir/holders.js';
import type { MetadataNode } from './ir/metadata.js';
import { nodesUsedBy } from './ir/used-metadata.js';
import { namedMetadataOf } from './syntax/print.js';
import { printPart, type Form, type Selection } from './syntax/print-part.js';

/** Intrinsics that look into the globals which they are given. */
const NEEDS_DEFINITIONS = /^llvm\.(localrecover|eh\.recoverfp|coro\.id|icall\.branch\.funnel)/;

/**
 * The text of a module that holds these functions, and declares what they refer to, or defines it where LLVM demands
 * that. It takes time in proportion to the functions, not to their module, and changes nothing. A global without a name gets
 * one, by which `reconcile` knows it again.
 */
export function extract(functions: readonly Operation[]): string {
  return printPart(new Extraction(functions, { isCodeOnly: false, mergesVariables: false }).selection);
}

interface Purpose {
  /** Whether the text is only to be compiled and measured. */
  readonly isCodeOnly: boolean;
  /** Whether the code generator may lay out variables side by side, to reach them all from one address. */
  readonly mergesVariables: boolean;
}

/** @internal */
export class Extraction {
  private readonly module: Operation;
  private readonly wanted: ReadonlySet<Operation>;
  private readonly defined: Set<Operation>;
  private readonly referenced = new Set<Operation>();
  private readonly namedInAssembly = new Set<Operation>();
  private readonly seenNodes = new Set<MetadataNode>();
  private hasDebugInfo = false;
  private assemblyUserCount = 0;

  constructor(
    functions: readonly Operation[],
    private readonly purpose: Purpose,
  ) {
    const module = functions[0]?.parent;
    if (!module || !functions.every((op) => op.name === 'function' && op.parent === module))
      throw new TypeError('extract() takes one or more functions of one module');
    this.module = module;
    this.wanted = new Set(functions);
    // A directive such as `.symver` needs its symbol defined.
    this.defined = new Set([...functions, ...globalsNamedIn(moduleAssemblyOf(module), module)]);
    this.addNeedsOfAssembly(moduleAssemblyOf(module));
    // The loop also reaches what it adds.
    for (const global of this.defined) this.addNeedsOf(global);
  }

  get selection(): Selection {
    const { module, wanted, defined } = this;
    const companions = [...defined].filter((op) => !wanted.has(op));
    // An assembler must meet a macro before its uses.
    const isOrderFixed = this.assemblyUserCount > 1;
    const ordered = isOrderFixed ? membersOf(module).filter((op) => defined.has(op)) : [...companions, ...wanted];
    const members = new Map<Operation, Form>(ordered.map((op) => [op, this.isExposed(op) ? 'exposed' : 'whole']));
    for (const op of this.referenced) if (!defined.has(op)) members.set(op, 'declared');
    return { module, members, namedMetadata: this.namedMetadata(), isCodeOnly: this.purpose.isCodeOnly };
  }

  private addNeedsOf(global: Operation): void {
    const { defined, module } = this;
    // In COFF, a comdat cannot do without the global that it is named after.
    const comdat = attributeOf(global, 'comdat');
    const key = comdat === undefined ? undefined : findGlobal(module, comdat);
    if (key) defined.add(key);
    if (!this.purpose.isCodeOnly) for (const op of companionsOf(global, this.seenNodes)) defined.add(op);
    const statements: string[] = [];
    for (const op of [global, ...operationsIn(blocksOf(global))]) {
      const statement = assemblyOf(op);
      if (statement !== undefined) statements.push(statement);
      this.hasDebugInfo ||= op.attribute('!dbg') !== undefined;
      const found = needsDefinitions(op) ? defined : this.referenced;
      for (let index = 0; index < op.operandCount; index++) this.addGlobalsIn(op.operand(index), found);
    }
    this.addNeedsOfAssembly(statements);
    if (statements.length > 0) this.assemblyUserCount++;
  }

  private addGlobalsIn(node: Value | Block, found: Set<Operation>): void {
    // A function whose block has its address taken cannot be only declared.
    if (node.kind === 'block') this.defined.add(node.parent!);
    else if (node.kind === 'constant') for (const each of (node as Constant).references) this.addGlobalsIn(each, found);
    else if (node.block?.parent === this.module)
      (this.isMerged(node.definition!) ? this.defined : found).add(node.definition!);
  }

  private addNeedsOfAssembly(statements: readonly string[]): void {
    for (const op of neededByAssembly(statements, this.module)) {
      this.defined.add(op);
      this.namedInAssembly.add(op);
    }
  }

  private isMerged(global: Operation): boolean {
    return this.purpose.mergesVariables && GlobalVariable.of(global)?.isConstant === false && !isDeclaration(global);
  }

  /** A tool could drop a discardable definition as unused. */
  private isExposed(global: Operation): boolean {
    // A code generator drops nothing, and where it puts a variable depends on its linkage.
    if (this.purpose.isCodeOnly && global.name === 'global') return false;
    const isLinkageInSymbol = linkageOf(global) === 'private' && this.namedInAssembly.has(global);
    return isDiscardable(global) && (this.wanted.has(global) || !isLinkageInSymbol);
  }

  /** A back end may need named metadata of its own, such as `!hipe.literals`. The entries about globals stay behind. */
  private namedMetadata(): Map<string, MetadataNode[]> {
    const all = namedMetadataOf(this.module);
    const needsUnits = this.hasDebugInfo && !this.purpose.isCodeOnly;
    const ofLlvm = ['!llvm.module.flags', ...(needsUnits ? ['!llvm.dbg.cu'] : [])].filter((name) => all.has(name));
    const kept = new Map(ofLlvm.map((name) => [name, all.get(name)!]));
    for (const [name, nodes] of all) {
      const own = name.startsWith('!llvm.') ? [] : nodes.filter(isSelfContained);
      if (own.length > 0) kept.set(name, own);
    }
    return kept;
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
