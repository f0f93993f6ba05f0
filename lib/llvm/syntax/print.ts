import { checkOptions } from '../../core/options.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { PrintOptions, Spelling } from '../../ir/text/annotator.js';
import { Page } from '../../ir/text/page.js';
import type { Value } from '../../ir/value.js';
import { startReading } from '../../ir/walk.js';
import { attributeOf } from '../ir/attributes.js';
import { LlvmConstant } from '../ir/constants.js';
import { isDebugRecord, llvm } from '../ir/dialect.js';
import { LlvmFunction, membersOf, moduleOf } from '../ir/globals.js';
import { MetadataNode } from '../ir/metadata.js';
import { structText, typeOf, type StructType } from '../ir/types.js';
import { impliesCodeSpace, spacesOf } from './default-spaces.js';
import { InstructionPrinter, spaced } from './instruction-printer.js';
import { GLOBAL_PREFIXES, PLACEMENTS, SANITIZER_FLAGS } from './keywords.js';
import { GLOBAL_ORDER, Names } from './names.js';
import { settledLines } from './settled-lines.js';
import { quote, spellMetadataName, spellName } from './strings.js';
import { Holes, KeptText, type Template, type TemplateSource } from './template.js';

/** The attachments that can lead to debug information. */
const DEBUG_ATTACHMENTS: ReadonlySet<string> = new Set(['!dbg', '!DIAssignID', '!llvm.loop', '!heapallocsite']);

/**
 * The text of a module in LLVM's layout, or of one function, global or instruction. Unnamed values are numbered afresh,
 * and names are made unique. Invalid IR is printed too.
 */
export function print(op: Operation, options: PrintOptions = {}): string {
  startReading(op, llvm, 'print() takes an operation of LLVM IR');
  checkOptions('print()', options, ['annotators', 'positions', 'numberOf']);
  return new Printer(moduleOf(op), { options }).print(op);
}

/**
 * A function that gives what `print(module)` does, for a module that is printed again and again. For as long as you hold
 * it, it keeps the text of each function, and prints only those that have changed. It trusts that reverts are exact, so
 * check those with `print`.
 */
export function printerFor(module: Operation): () => string {
  if (module?.name !== 'module') throw new TypeError('printerFor() takes a module of LLVM IR');
  const kept = new KeptText();
  return () => {
    startReading(module, llvm, 'printerFor() takes a module of LLVM IR');
    return new Printer(module, { kept }).print(module);
  };
}

/** @internal How one text is printed. */
export interface Setup {
  readonly options?: PrintOptions;
  /** Where the text of each member is kept for later prints, and is taken from if it can be. */
  readonly kept?: KeptText;
  /** Whether only a part of the module is printed. */
  readonly isPart?: boolean;
  /** Whether debug information is left out, which takes long to compile and adds nothing to the code. */
  readonly isCodeOnly?: boolean;
}

/** @internal */
export class Printer implements Spelling {
  protected page: Page;
  protected readonly names: Names;
  protected readonly instructions: InstructionPrinter;
  private readonly templates: TemplateSource | undefined;
  private isBlank = true;

  constructor(
    module: Operation | undefined,
    protected readonly setup: Setup,
  ) {
    const { options = {}, isPart = false, isCodeOnly } = setup;
    this.page = new Page(';', this, options);
    this.names = new Names(module, options.numberOf, isPart);
    this.instructions = new InstructionPrinter(
      this.names,
      { number: spacesOf(module).get('P')!, isImplied: impliesCodeSpace(module) },
      isCodeOnly ? DEBUG_ATTACHMENTS : undefined,
    );
    const { number, isImplied } = this.instructions.codeSpace;
    this.templates = setup.kept?.templatesFor(`${isCodeOnly === true} ${number} ${isImplied}`);
  }

  nameOf(node: Value | Block): string {
    return this.names.of(node);
  }

  textOf(op: Operation): string {
    if (op.name === 'function') return `${this.functionHead(op)}(...)`;
    const node = op.attribute('node');
    if (node instanceof MetadataNode) return `${this.names.node(node)} = ${this.names.nodeBody(node, op)}`;
    return (GLOBAL_ORDER as readonly string[]).includes(op.name) ? this.variable(op) : this.instructions.print(op);
  }

  print(op: Operation): string {
    if (op.name === 'module') this.wholeModule(op);
    else if (op.name === 'function') this.function(op);
    else {
      if (op.parent?.name === 'function') this.names.enterFunction(op.parent);
      this.page.operation(op, '', this.textOf(op));
    }
    return this.page.finish();
  }

  private wholeModule(module: Operation): void {
    this.head(module, attributeOf(module, 'types') ?? []);
    this.body(module, membersOf(module), namedMetadataOf(module));
    this.section(attributeOf(module, 'summary') ?? []);
  }

  protected head(module: Operation, structs: readonly StructType[]): void {
    const header = { sourceFilename: 'source_filename', dataLayout: 'target datalayout', triple: 'target triple' };
    this.page.mark(module);
    this.section(Object.entries(header).flatMap(([name, lead]) => quoted(module, name, `${lead} = `) || []));
    this.section((attributeOf(module, 'assembly') ?? []).map((line) => `module asm ${quote(line)}`));
    this.section(typeDefinitions(module, structs));
  }

  protected body(
    module: Operation,
    members: readonly Operation[],
    named: ReadonlyMap<string, readonly MetadataNode[]>,
  ): void {
    const { page, names } = this;
    const { global, alias, ifunc, function: functions, metadata, other } = byKind(members);
    for (const line of comdatDefinitions(module, members)) this.section([line]);

    for (const body of module.regions[0].blocks) page.startBlock(body, '');
    for (const variables of [global, alias, ifunc]) {
      if (variables.length > 0) this.startSection();
      for (const op of variables) this.member(op);
    }
    for (const op of functions) {
      if (op.attribute('implicit')) continue;
      this.startSection();
      this.member(op);
    }
    if (other.length > 0) this.startSection();
    for (const op of other) page.operation(op, '', this.textOf(op));
    for (const body of module.regions[0].blocks) page.endBlock(body, '');

    const groups = [...names.groups.own, ...names.groups.added.keys()].filter((group) => group._attributes.length > 0);
    this.section(
      groups.map((group) => `attributes #${names.groups.numberOf(group)} = { ${group._attributes.join(' ')} }`),
    );
    this.namedMetadata(named);
    this.nodes(metadata);
  }

  /** Writes a function, a variable, an alias or an ifunc. */
  protected member(op: Operation, form = 'whole'): void {
    if (op.name === 'function') this.names.enterFunction(op);
    this.remember(op, form, () => {
      if (op.name === 'function') this.function(op);
      else this.page.operation(op, '', this.variable(op));
    });
  }

  /** Writes what `write` does, from a template if it can. `form` tells apart the ways in which a member is written. */
  protected remember(op: Operation, form: string, write: () => void): void {
    const template = this.templates?.(op, form, () => this.templateOf(write));
    if (template === undefined) write();
    else this.page.writeChunk(template.fill(this.names));
  }

  private templateOf(write: () => void): Template | undefined {
    const { page, names } = this;
    const holes = new Holes();
    const draft = new Page(';', this, {});
    this.page = draft;
    names.holes = holes;
    write();
    this.page = page;
    names.holes = undefined;
    return holes.templateOf(draft.finish());
  }

  protected namedMetadata(named: ReadonlyMap<string, readonly MetadataNode[]>): void {
    const spell = (nodes: readonly MetadataNode[]): string => nodes.map((node) => this.names.node(node)).join(', ');
    this.section(Array.from(named, ([name, nodes]) => `!${spellMetadataName(name.slice(1))} = !{${spell(nodes)}}`));
  }

  private nodes(holderList: readonly Operation[]): void {
    const { names, page } = this;
    const holders = new Map(holderList.map((op) => [op.attribute('node'), op]));
    const define = (node: MetadataNode): void => {
      const holder = holders.get(node);
      const line = `!${names.nodes.numberOf(node)} = ${names.nodeBody(node, holder)}`;
      if (holder) page.operation(holder, '', line);
      else page.write(`${line}\n`);
    };
    if (names.nodes.own.length + names.nodes.added.size > 0) this.startSection();
    for (const each of this.setup.kept ? settledLines(names) : names.nodes.own) {
      if (typeof each === 'string') page.writeChunk(each);
      else define(each);
    }
    // Printing a node can add more, which this loop then reaches.
    for (const node of names.nodes.added.keys()) define(node);
  }

  private variable(op: Operation): string {
    const address = typeOf(op.result);
    const [operand] = op.operands;
    const isVariable = op.name === 'global';
    let text = `${this.names.of(op.result)} =`;
    if (isVariable && operand === undefined && op.attribute('linkage') === undefined) text += ' external';
    text += this.prefixes(op) + spaced(op, 'threadLocal') + spaced(op, 'unnamedAddress');
    if (isVariable && address.kind === 'pointer' && address.addressSpace !== 0)
      text += ` addrspace(${address.addressSpace})`;
    if (op.attribute('externallyInitialized')) text += ' externally_initialized';
    text += ` ${op.attribute('constant') ? 'constant' : op.name}${spaced(op, 'valueType')}`;
    if (operand !== undefined) text += isVariable ? ` ${this.names.of(operand)}` : `, ${this.aliasee(operand)}`;
    const sanitizers = [...SANITIZER_FLAGS].filter((flag) => op.attribute(flag));
    for (const property of placements(op, sanitizers)) text += `, ${property}`;
    return text + this.instructions.attachments(op, ', ') + this.instructions.functionAttributes(op);
  }

  protected prefixes(op: Operation): string {
    let text = '';
    for (const [attribute] of GLOBAL_PREFIXES) text += this.prefix(op, attribute);
    return text;
  }

  protected prefix(op: Operation, attribute: string): string {
    return spaced(op, attribute);
  }

  private aliasee(value: Value): string {
    const text = this.names.of(value);
    const isBare = LlvmConstant.of(value) && /^(bitcast|getelementptr|addrspacecast|inttoptr) /.test(text);
    return isBare ? text : `${value.type} ${text}`;
  }

  private functionHead(op: Operation): string {
    const { entry, returnType } = LlvmFunction.of(op)!;
    const keyword = entry || op.erased ? 'define' : `declare${this.instructions.attachments(op, ' ')}`;
    return `${keyword}${this.prefixes(op)}${spaced(op, 'callingConvention')}${spaced(op, 'returnAttributes')} ${returnType} ${this.names.of(op.result)}`;
  }

  private function(op: Operation): void {
    const { page, names, instructions } = this;
    const view = LlvmFunction.of(op)!;
    const { type, entry } = view;
    const parameter = (index: number): string =>
      `${type.parameters[index]} ${view.parameterAttributes(index)}`.trimEnd();
    const unnamed = [
      ...(entry ? [] : type.parameters.map((_, index) => parameter(index))),
      ...(type.variadic ? ['...'] : []),
    ];
    names.enterFunction(op);
    page.startOperation(op, '');
    page.write(`${this.functionHead(op)}(`);
    page.arguments(view.parameters, (each) => `${parameter(each.index)} ${names.of(each)}`, '', unnamed);

    let tail = `)${spaced(op, 'unnamedAddress')}${instructions.codeAddressSpace(op, typeOf(op.result))}${instructions.functionAttributes(op)}`;
    for (const property of placements(op, [])) tail += ` ${property}`;
    tail += quoted(op, 'gc', ' gc ');
    const roles = attributeOf(op, 'operandRoles') ?? [];
    for (const [index, operand] of op.operands.entries()) tail += ` ${roles[index]} ${names.typed(operand)}`;
    page.write(entry ? `${tail}${instructions.attachments(op, ' ')} {\n` : tail);
    for (let block = entry; block !== null; block = block.next) this.block(block);
    if (entry) page.write('}');
    page.endOperation(op, '');
  }

  private block(block: Block): void {
    const { page, names } = this;
    const isEntry = block.previous === null;
    if (!isEntry) page.write('\n');
    page.startBlock(block, '');
    if (!isEntry || block.name !== undefined) page.write(`${names.of(block).slice(1)}:\n`);
    if (!isEntry && block.arguments.length > 0)
      page.write(`  <arguments ${block.arguments.map((each) => names.typed(each)).join(', ')}>\n`);
    for (let op = block.first; op !== null; op = op.next) {
      if (this.setup.isCodeOnly && op.traits.debug) continue;
      page.operation(op, isDebugRecord(op) ? '    ' : '  ', this.instructions.print(op));
    }
    page.endBlock(block, '  ');
  }

  private section(lines: readonly string[]): void {
    if (lines.length > 0) this.startSection();
    for (const line of lines) this.page.write(`${line}\n`);
  }

  private startSection(): void {
    if (!this.isBlank) this.page.write('\n');
    this.isBlank = false;
  }
}

/** @internal A module's named metadata, by the names of the attributes that hold it. */
export function namedMetadataOf(module: Operation): Map<string, MetadataNode[]> {
  const names = [...module.attributes.keys()].filter((name): name is `!${string}` => name.startsWith('!'));
  return new Map(names.map((name) => [name, [attributeOf(module, name)!].flat()]));
}

type MemberKind = (typeof GLOBAL_ORDER)[number] | 'metadata' | 'other';

/** Only an invalid module has members of the kind `other`. */
function byKind(members: readonly Operation[]): Record<MemberKind, Operation[]> {
  const kinds: Record<MemberKind, Operation[]> = {
    global: [],
    alias: [],
    ifunc: [],
    function: [],
    metadata: [],
    other: [],
  };
  for (const op of members) kinds[Object.hasOwn(kinds, op.name) ? (op.name as MemberKind) : 'other'].push(op);
  return kinds;
}

function quoted(op: Operation, name: string, lead: string): string {
  const value = op.attribute(name);
  return value === undefined ? '' : lead + quote(String(value));
}

/** A comdat that is named after its global goes without its name. */
function comdatClause(op: Operation): string {
  const comdat = attributeOf(op, 'comdat');
  if (comdat === undefined) return '';
  return comdat === op.result.name ? 'comdat' : `comdat($${spellName(comdat)})`;
}

/** @internal */
export function placements(op: Operation, sanitizers: readonly string[]): string[] {
  return [
    ...[...PLACEMENTS].map((name) => quoted(op, name, `${name} `)),
    ...sanitizers,
    comdatClause(op),
    op.attribute('align') === undefined ? '' : `align${spaced(op, 'align')}`,
  ].filter((text) => text !== '');
}

/** An alias must come before its uses, and may itself use a struct that comes later. */
function typeDefinitions(module: Operation, types: readonly StructType[]): string[] {
  const structs = types.map(
    (type) => `${type} = type ${type.fields ? structText(type.fields, type.packed) : 'opaque'}`,
  );
  return [...(attributeOf(module, 'typeAliases') ?? []), ...structs];
}

/** As in LLVM, a comdat is printed while a global is in it. */
function comdatDefinitions(module: Operation, members: readonly Operation[]): string[] {
  const used = new Set(members.map((op) => attributeOf(op, 'comdat')).filter((name) => name !== undefined));
  const kinds = new Map(attributeOf(module, 'comdats') ?? []);
  return [...new Set([...kinds.keys(), ...used])]
    .filter((name) => used.has(name))
    .map((name) => `$${spellName(name)} = comdat ${kinds.get(name) ?? 'any'}`);
}
