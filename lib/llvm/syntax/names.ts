import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { PrintOptions } from '../../ir/text/annotator.js';
import type { Value } from '../../ir/value.js';
import { attributeOf } from '../ir/attributes.js';
import { isGlobal, LlvmConstant } from '../ir/constants.js';
import { membersOf } from '../ir/globals.js';
import { AttributeGroup, MetadataNode } from '../ir/metadata.js';
import { travellingName } from '../ir/stand-in-names.js';
import { LocalNames } from './local-names.js';
import { spellName } from './strings.js';
import type { Holes, Reference, Speller } from './template.js';

/** The order in which LLVM prints globals, and so numbers the unnamed ones. */
export const GLOBAL_ORDER = ['global', 'alias', 'ifunc', 'function'] as const;

interface Numbered {
  readonly number?: number;
}

const tableCache = (): WeakMap<readonly Numbered[], ReadonlySet<Numbered>> => new WeakMap();

/** Numbers metadata nodes or attribute groups. Those of the module's own table keep theirs; others follow as they are met. */
export class Numbering<Item extends Numbered> {
  readonly own: readonly Item[];
  readonly added = new Map<Item, number>();
  private readonly ownSet: ReadonlySet<Numbered>;

  constructor(module: Operation | undefined, own: readonly Item[] = []) {
    this.own = own;
    // Tables are immutable, so printing one function does not have to pay for the whole module's.
    const cache = module?.context.store(tableCache);
    this.ownSet = cache?.get(this.own) ?? new Set(this.own);
    cache?.set(this.own, this.ownSet);
  }

  isOwn(item: Item): boolean {
    // Most tables have no gaps in their numbers.
    return item.number !== undefined && (this.own[item.number] === item || this.ownSet.has(item));
  }

  numberOf(item: Item): number {
    if (this.isOwn(item)) return item.number!;
    let number = this.added.get(item);
    if (number === undefined) {
      const lastOwn = this.own.at(-1)?.number ?? -1;
      number = lastOwn + 1 + this.added.size;
      this.added.set(item, number);
    }
    return number;
  }
}

/** Spells values, blocks, constants and metadata for one run of the printer. */
export class Names implements Speller {
  readonly nodes: Numbering<MetadataNode>;
  readonly groups: Numbering<AttributeGroup>;
  /** Set while a template is made. What lies outside the member is then not spelt, and gets a hole. */
  holes: Holes | undefined = undefined;
  /** The globals that a part has named so far. */
  readonly globalsSpelt = new Set<Value>();
  private function: Operation | undefined = undefined;
  /** The names in that function. They are worked out when the first is asked for. */
  private locals: LocalNames | undefined = undefined;
  private readonly globals = new Map<Value, string>();
  private readonly otherFunctions = new Map<Operation, LocalNames>();
  private readonly strays = new Map<Value | Block, number>();
  private unnamedGlobals: Map<Value, number> | undefined = undefined;

  constructor(
    private readonly module: Operation | undefined,
    private readonly numberOf: PrintOptions['numberOf'],
    /**
     * Set if only a part of the module is printed. Then only the nodes and groups that are met are numbered, and a global
     * without a name has the one that it travels by.
     */
    private readonly isPart: boolean,
  ) {
    const tables = isPart ? undefined : module;
    this.nodes = new Numbering(tables, tables && attributeOf(tables, 'metadata'));
    this.groups = new Numbering(tables, tables && attributeOf(tables, 'attributeGroups'));
  }

  enterFunction(op: Operation): void {
    this.function = op;
    this.locals = undefined;
  }

  typed(value: Value): string {
    return `${value.type.text} ${this.of(value)}`;
  }

  of(value: Value | Block): string {
    if (value instanceof LlvmConstant) return plainTextOf(value) ?? this.constant(value);
    this.locals ??= new LocalNames(this.function, this.numberOf);
    return (
      this.locals.of(value) ?? (value.kind !== 'block' && isGlobal(value) ? this.global(value) : this.stray('%', value))
    );
  }

  node(node: MetadataNode): string {
    if (isInline(node)) return this.nodeBody(node, undefined);
    return this.holes?.for(node) ?? `!${this.nodes.numberOf(node)}`;
  }

  group(group: AttributeGroup): string {
    // A text that is made for a diff must show what has changed, and a group's number does not.
    if (this.numberOf !== undefined) return String(group);
    return this.holes?.for(group) ?? `#${this.groups.numberOf(group)}`;
  }

  spell(reference: Reference): string {
    if (reference instanceof MetadataNode) return this.node(reference);
    if (reference instanceof AttributeGroup) return this.group(reference);
    return reference.kind === 'block' ? this.blockAddress(reference) : this.global(reference);
  }

  keyOf(reference: Reference): string | number {
    if (reference instanceof MetadataNode) return this.nodes.numberOf(reference);
    if (reference instanceof AttributeGroup) return this.groups.numberOf(reference);
    if (reference.kind === 'block') return NaN;
    return this.labelOf(reference) ?? NaN;
  }

  /** `holder` is the operation that uses the globals which the node names. */
  nodeBody(node: MetadataNode, holder: Operation | undefined): string {
    let text = '';
    for (const part of node._parts) {
      if (typeof part === 'string') text += part;
      else text += typeof part === 'number' ? this.held(holder?.operands[part]) : this.node(part);
    }
    return text;
  }

  /** A value as metadata names it. */
  private held(value: Value | undefined): string {
    if (value === undefined) return 'null';
    return value.type.text === 'metadata' ? this.of(value) : this.typed(value);
  }

  private constant({ _parts: parts, form }: LlvmConstant): string {
    let text = '';
    for (const part of parts) {
      if (typeof part === 'string') text += part;
      else if (part instanceof MetadataNode) text += this.node(part);
      else if (part.kind === 'block') text += this.blockAddress(part);
      else text += form === 'alias' ? this.of(part) : this.typed(part);
    }
    return text;
  }

  private blockAddress(block: Block): string {
    if (this.holes) return this.holes.for(block);
    const owner = block.parent;
    if (owner?.name !== 'function') return this.stray('%', block);
    let names = this.otherFunctions.get(owner);
    if (names === undefined) {
      names = new LocalNames(owner);
      this.otherFunctions.set(owner, names);
    }
    return `${this.global(owner.result)}, ${names.of(block)}`;
  }

  private global(value: Value): string {
    if (this.holes) return this.holes.for(value);
    let text = this.globals.get(value);
    if (text === undefined) {
      const name = this.labelOf(value);
      text = name === undefined ? this.stray('@', value) : `@${spellName(name)}`;
      this.globals.set(value, text);
    }
    return text;
  }

  /** The name or the number of a global; undefined if it has no name and is not in the module. */
  private labelOf(global: Value): string | number | undefined {
    if (this.isPart) this.globalsSpelt.add(global);
    if (global.name !== undefined) return global.name;
    if (this.isPart) return global.definition!.parent === this.module ? travellingName(global.definition!) : undefined;
    return this.numberGlobals().get(global);
  }

  private numberGlobals(): Map<Value, number> {
    if (this.unnamedGlobals === undefined) {
      const members = this.module ? membersOf(this.module) : [];
      const unnamed = members.filter((op) => op.soleResult && op.soleResult.name === undefined);
      const ordered = GLOBAL_ORDER.flatMap((kind) => unnamed.filter((op) => op.name === kind));
      this.unnamedGlobals = new Map(ordered.map((op, number) => [op.result, number]));
    }
    return this.unnamedGlobals;
  }

  /** Something that is not in the function. Its spelling does not parse, so it cannot be taken for something that is. */
  private stray(sigil: string, value: Value | Block): string {
    if (this.holes) return this.holes.spoil();
    if (value.name !== undefined) return `${sigil}<${spellName(value.name)}>`;
    if (!this.strays.has(value)) this.strays.set(value, this.strays.size);
    return `${sigil}<gone ${this.strays.get(value)}>`;
  }
}

/** The text of a constant that names nothing, as most do. */
function plainTextOf({ _parts: parts }: LlvmConstant): string | undefined {
  return parts.length === 1 && typeof parts[0] === 'string' ? parts[0] : undefined;
}

/** LLVM allows no number on an expression, so one that has none is written where it is used. */
function isInline(node: MetadataNode): boolean {
  return node.number === undefined && node.kind === 'DIExpression';
}
