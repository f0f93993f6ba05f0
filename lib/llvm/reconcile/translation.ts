import type { AttributeValue } from '../../ir/attributes.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Matching } from '../../ir/reconcile/matching.js';
import type { Resolve, Section, Translation } from '../../ir/reconcile/translation.js';
import { wordSet } from '../../ir/text/words.js';
import { Type } from '../../ir/type.js';
import type { Constant, Value } from '../../ir/value.js';
import { Constants, isGlobal, LlvmConstant, type ConstantPart } from '../ir/constants.js';
import { AttributeGroup, MetadataNode } from '../ir/metadata.js';
import { typeOf, type LlvmType } from '../ir/types.js';
import { GLOBAL_ORDER } from '../syntax/names.js';
import { GroupMap } from './groups.js';
import type { NodeMap } from './nodes.js';
import type { TypeMap } from './types.js';

const TABLES = wordSet('types attributeGroups metadata');
/** The attributes whose text can name a struct. */
const TYPED_TEXTS = wordSet('attributes parameterAttributes returnAttributes functionAttributes typeAliases');

/** Says the types, constants, attribute groups and metadata of one module in the terms of another. */
export class LlvmTranslation implements Translation {
  readonly nameSeparator = '.';
  readonly groups: GroupMap;
  private readonly constants: Constants;
  private readonly knownConstants = new Map<Constant, Value>();

  constructor(
    target: Operation,
    readonly types: TypeMap,
    readonly nodes: NodeMap,
  ) {
    this.constants = Constants.of(target.context);
    this.groups = new GroupMap(target, types);
  }

  /**
   * Matches the metadata and the groups that matched operations have in the same place. Many distinct nodes look alike,
   * so this comes before any search by content, which could take the wrong one.
   */
  matchByPlace(matching: Matching): void {
    for (const [op, old] of matching.operations) {
      const list = op.attributeList;
      for (let index = 0; index < list.length; index += 2) {
        const name = list[index] as string;
        if (typeof list[index + 1] === 'object' && !TABLES.has(name)) this.match(list[index + 1], old.attribute(name));
      }
      for (let index = 0; index < Math.min(op.operandCount, old.operandCount); index++) {
        const operand = op.operand(index);
        if (operand instanceof LlvmConstant && operand.form === 'metadata')
          this.match(operand._parts, LlvmConstant.of(old.operand(index))?._parts);
      }
    }
  }

  type(type: Type): Type {
    return this.types.of(type as LlvmType);
  }

  attribute(name: string, value: AttributeValue, current: AttributeValue | undefined): AttributeValue {
    if (typeof value === 'string') return TYPED_TEXTS.has(name) ? this.types.inText(value) : value;
    if (typeof value !== 'object') return value;
    if (value instanceof MetadataNode) return this.node(value, current);
    if (value instanceof Type) return this.type(value);
    if (value instanceof AttributeGroup)
      return current instanceof AttributeGroup && this.groups.match(value, current) ? current : this.groups.of(value);
    const olds: readonly AttributeValue[] = Array.isArray(current) ? current : [];
    return (value as readonly AttributeValue[]).map((each, index) => this.attribute(name, each, olds[index]));
  }

  constant(constant: Constant, current: Value | undefined, resolve: Resolve): Value {
    const known = this.knownConstants.get(constant);
    if (known !== undefined) return known;
    const { form, integer, _parts: parts } = constant as LlvmConstant;
    const oldParts = LlvmConstant.of(current)?._parts;
    const translate = (part: ConstantPart, index: number): ConstantPart => {
      if (typeof part === 'string') return this.types.inText(part);
      if (part instanceof MetadataNode) return this.node(part, oldParts?.[index]);
      return part instanceof LlvmConstant ? this.constant(part, undefined, resolve) : resolve(part);
    };
    const copy = this.constants.compose(this.type(constant.type), form, parts.map(translate), integer);
    // Which of several equal nodes is the answer depends on `current`.
    if (!parts.some((part) => part instanceof MetadataNode)) this.knownConstants.set(constant, copy);
    return copy;
  }

  hint(part: AttributeValue | ConstantPart): string {
    if (typeof part !== 'object' || part instanceof Type) return String(part);
    if (part instanceof MetadataNode) return part._parts[0] as string;
    if (part instanceof AttributeGroup) return part._attributes.join();
    if (part instanceof LlvmConstant) return typeOf(part).text + this.hint(part._parts as readonly AttributeValue[]);
    if (Array.isArray(part)) return part.map((each: AttributeValue) => this.hint(each)).join();
    const node = part as Value | Block;
    return node.kind !== 'block' && isGlobal(node) ? (node.name ?? '') : '';
  }

  symbolOf(op: Operation): string | undefined {
    return op.block?.holdsGlobals ? op.soleResult?.name : undefined;
  }

  isTable(name: string): boolean {
    return TABLES.has(name);
  }

  isOrdered(name: string): boolean {
    return name[0] === '!' && name !== '!dbg';
  }

  sectionsOf(block: Block): Section[] | undefined {
    if (!block.holdsGlobals) return undefined;
    const { operations } = block;
    const kinds = new Set([...GLOBAL_ORDER, ...operations.map((op) => op.name)]);
    return [...kinds].map((kind) => ({
      operations: operations.filter((op) => op.name === kind),
      isOrdered: kind !== 'metadata',
    }));
  }

  private node(wanted: MetadataNode, current: unknown): MetadataNode {
    return current instanceof MetadataNode && this.nodes.equality.areEqual(wanted, current)
      ? current
      : this.nodes.of(wanted);
  }

  private match(wanted: unknown, old: unknown): void {
    if (wanted instanceof MetadataNode && old instanceof MetadataNode) this.nodes.match(wanted, old);
    else if (wanted instanceof AttributeGroup && old instanceof AttributeGroup) this.groups.match(wanted, old);
    else if (Array.isArray(wanted) && Array.isArray(old)) wanted.forEach((each, index) => this.match(each, old[index]));
  }
}
