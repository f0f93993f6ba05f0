/* A table after it has been checked, and the tables that a context knows. */
import { checkOptions } from '../../core/options.js';
import type { Context } from '../../core/stream/context.js';
import { TRAIT_NAMES, type Traits } from '../../ir/dialect.js';
import type { Operation } from '../../ir/operation.js';
import {
  listOf,
  type AttributeRule,
  type OperationRule,
  type Parts,
  type RoleParts,
  type Table,
  type UntypedBehaviour,
  type ValueRule,
  type ValueRules,
  type ValueType,
} from './table.js';

export type Named<Rule> = readonly (readonly [name: string, rule: Rule])[];

export interface RegionDefinition {
  readonly arguments: Named<ValueRule>;
  readonly results: Named<ValueRule>;
}

export interface Definition extends UntypedBehaviour {
  /** With the dialect's name before it. */
  readonly name: string;
  /** A `constant` has one attribute, which is its one result. A `jump` only goes to its one successor. */
  readonly role: keyof RoleParts | 'constant' | 'jump' | undefined;
  readonly operands: Named<ValueRule>;
  readonly results: Named<ValueRule>;
  readonly attributes: Named<AttributeRule>;
  readonly regions: Named<RegionDefinition>;
  readonly successors: readonly string[];
  readonly traits: Traits;
}

const ROLES: { readonly [Role in keyof RoleParts]: readonly [RoleParts[Role], Traits] } = {
  function: [
    { attributes: { sym_name: 'string', result_types: listOf('type') }, regions: { body: {} } },
    { isolated: true, function: true },
  ],
  call: [{ attributes: { callee: 'symbol' }, operands: { arguments: listOf() }, results: { results: listOf() } }, {}],
  return: [{ operands: { values: listOf() } }, { terminator: true }],
  yield: [{ operands: { values: listOf() } }, { terminator: true, pure: true }],
};
const ATTRIBUTE_KINDS: readonly unknown[] = ['number', 'bigint', 'boolean', 'string', 'symbol', 'type'];
const WORD = /^[a-zA-Z_]\w*$/;

export class Definitions {
  readonly operations = new Map<string, Definition>();
  /** By their texts. */
  readonly types = new Map<string, ValueType>();
  readonly dialects = new Set<string>();

  /** Those of all the dialects that have been declared in a context. */
  static of(context: Context): Definitions {
    return context.store(createDefinitions);
  }

  /** It throws a `TypeError` that names the entry, if the table is malformed. */
  static read(dialect: string, table: Table): Definitions {
    if (typeof dialect !== 'string' || !WORD.test(dialect) || typeof table !== 'object' || table === null)
      throw new TypeError('defineDialect() takes one word as a name, and a table of operations');
    const definitions = new Definitions();
    definitions.dialects.add(dialect);
    for (const [key, entry] of Object.entries(table)) {
      const definition = definitionOf(`${dialect}.${key}`, entry);
      definitions.operations.set(definition.name, definition);
      for (const type of rulesIn(definition).flatMap(typesIn)) definitions.types.set(type.text, type);
    }
    const hasRegions = [...definitions.operations.values()].some(
      ({ regions, role }) => regions.length > 0 && role !== 'function',
    );
    if (hasRegions && definitions.withRole('yield') === undefined)
      throw new TypeError(
        `${dialect} has operations with regions, so it needs one that ends those, as in yield: 'yield'`,
      );
    return definitions;
  }

  add(other: Definitions): void {
    for (const [name, definition] of other.operations) this.operations.set(name, definition);
    for (const [text, type] of other.types) this.types.set(text, type);
    for (const dialect of other.dialects) this.dialects.add(dialect);
  }

  withRole(role: Definition['role']): Definition | undefined {
    return [...this.operations.values()].find((each) => each.role === role);
  }
}

const createDefinitions = (): Definitions => new Definitions();

/** Undefined for an operation of no defined dialect. */
export function definitionFor(op: Operation | null): Definition | undefined {
  return op === null ? undefined : Definitions.of(op.context).operations.get(op.name);
}

export function roleOf(op: Operation | null): Definition['role'] {
  return definitionFor(op)?.role;
}

/** The types that a rule names. */
export function typesIn(rule: ValueRule | AttributeRule | number | string | undefined): ValueType[] {
  if (typeof rule !== 'object') return [];
  if (rule.kind === 'type') return [rule];
  return rule.kind === 'list' ? typesIn(rule.item) : rule.options.flatMap(typesIn);
}

function rulesIn({ operands, results, attributes, regions }: Definition): (ValueRule | AttributeRule)[] {
  const ofRegions = regions.flatMap(([, region]) => [...region.arguments, ...region.results]);
  return [...operands, ...results, ...attributes, ...ofRegions].map(([, rule]) => rule);
}

function definitionOf(name: string, entry: Table[string]): Definition {
  const refuse = (reason: string): never => {
    throw new TypeError(`cannot define ${name}: ${reason}`);
  };
  const isRole = typeof entry === 'string' && Object.hasOwn(ROLES, entry);
  if (!isRole && (entry as OperationRule)?.parts === undefined)
    refuse(`it must come from operation(), or be one of ${Object.keys(ROLES).join(', ')}`);
  const { parts, behaviour }: OperationRule =
    typeof entry === 'string' ? { parts: ROLES[entry][0], behaviour: { traits: ROLES[entry][1] } } : entry;
  checkOptions(`the parts of ${name}`, parts, ['operands', 'results', 'attributes', 'regions', 'successors']);
  checkOptions(`the behaviour of ${name}`, behaviour, ['traits', 'verify', 'evaluate']);
  checkOptions(`the traits of ${name}`, behaviour.traits ?? {}, TRAIT_NAMES);
  const valuesOf = (rules: ValueRules = {}): Named<ValueRule> =>
    Object.entries(rules).map(([key, rule], index, all) => {
      if (!isValueRule(rule)) refuse(`${key} must be a valueType(), a oneOf() of those, or a listOf()`);
      if (rule.kind === 'list' && index < all.length - 1) refuse(`the list ${key} must come last`);
      return [key, rule];
    });
  const { successors = [] } = parts;
  const [operands, results] = [valuesOf(parts.operands), valuesOf(parts.results)];
  const attributes = Object.entries(parts.attributes ?? {});
  const regions = Object.entries(parts.regions ?? {}).map(
    ([key, region]) => [key, { arguments: valuesOf(region.arguments), results: valuesOf(region.results) }] as const,
  );
  for (const [key, rule] of attributes)
    if (!isAttributeRule(rule))
      refuse(`the attribute ${key} must be one of ${ATTRIBUTE_KINDS.join(', ')}, or a type, a oneOf() or a listOf()`);
  const names = ['op', ...[...operands, ...results, ...attributes, ...regions].map(([key]) => key), ...successors];
  const repeated = names.find((key, index) => names.indexOf(key) !== index);
  if (repeated !== undefined) refuse(`the name ${repeated} is taken`);
  if (successors.length > 0 && (results.length > 0 || operands.at(-1)?.[1].kind === 'list'))
    refuse('an operation with successors has no results, and no list of operands');
  const role = typeof entry === 'string' ? entry : roleIn(parts, behaviour);
  const traits = {
    ...(successors.length > 0 && { terminator: true }),
    ...(role === 'jump' && { branch: true }),
    ...(role === 'constant' && { pure: true }),
    ...behaviour.traits,
  };
  return { ...behaviour, name, role, operands, results, attributes, regions, successors, traits };
}

function roleIn(
  { operands = {}, results = {}, attributes = {}, regions = {}, successors = [] }: Parts,
  { evaluate }: UntypedBehaviour,
): Definition['role'] {
  const [given, held] = [Object.values(results), Object.values(attributes)];
  if (evaluate !== undefined || Object.keys({ ...operands, ...regions }).length > 0) return undefined;
  if (successors.length === 1 && held.length === 0) return 'jump';
  return given.length === 1 && held.length === 1 && given[0] === held[0] && given[0].kind !== 'list'
    ? 'constant'
    : undefined;
}

function isValueRule(rule: ValueRule | undefined): boolean {
  if (rule?.kind === 'list') return rule.item === undefined || isValueRule(rule.item);
  return rule?.kind === 'type' || (rule?.kind === 'one-of' && rule.options.every((each) => each?.kind === 'type'));
}

function isAttributeRule(rule: AttributeRule | undefined): boolean {
  if (typeof rule !== 'object') return ATTRIBUTE_KINDS.includes(rule);
  return rule?.kind === 'list' ? isAttributeRule(rule.item) : ['type', 'one-of'].includes(rule?.kind);
}
