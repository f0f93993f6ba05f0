/* An operation's parts by the names that its definition gives them. */
import type { Operation } from '../../ir/operation.js';
import type { Type } from '../../ir/type.js';
import { findSymbol } from '../reconcile/symbols.js';
import { attributeValue } from './attributes.js';
import { definitionFor, roleOf, type Definition, type Named } from './definitions.js';
import type { AttributeRule, Destination, ValueRule } from './table.js';

/** Gives each rule its item of a list, or all the rest if it is a list itself. */
export function byName<Item>(rules: Named<ValueRule>, items: readonly Item[]): Record<string, Item | readonly Item[]> {
  return Object.fromEntries(
    rules.map(([name, rule], at) => [name, rule.kind === 'list' ? items.slice(at) : items[at]]),
  );
}

/** The other way round. */
export function inOrder<Item>(rules: Named<ValueRule>, named: Readonly<Record<string, unknown>>): Item[] {
  return rules.flatMap(([name, rule]) =>
    rule.kind === 'list' && Array.isArray(named[name]) ? (named[name] as Item[]) : [named[name] as Item],
  );
}

/** Undefined if it is missing, or does not fit. One that may be of several types has the type of the result that shares its rule. */
export function readAttribute(op: Operation, name: string, rule: AttributeRule): unknown {
  const text = op.attribute(name);
  const shared = op.results[definitionFor(op)!.results.findIndex(([, each]) => each === rule)];
  const exact =
    typeof rule === 'object' &&
    rule.kind === 'one-of' &&
    rule.options.find((each) => typeof each === 'object' && each.text === shared?.type.text);
  return typeof text === 'string'
    ? attributeValue(typeof exact === 'object' ? exact : rule, text, op.context)
    : undefined;
}

export function attributesOf(op: Operation, { attributes }: Definition): Record<string, unknown> {
  return Object.fromEntries(attributes.map(([name, rule]) => [name, readAttribute(op, name, rule)]));
}

/** What it passes to its successors follows its own operands. */
export function destinationsOf(op: Operation, { operands }: Definition): Destination[] {
  const passed = op.operands.slice(operands.length);
  return op.successors.map((block) => ({ block, arguments: passed.splice(0, block.arguments.length) }));
}

export function viewOf(op: Operation, definition: Definition): Record<string, unknown> {
  const { operands, results, attributes, regions, successors } = definition;
  const view = { op };
  const show = (name: string, get: () => unknown): unknown =>
    Object.defineProperty(view, name, { get, enumerable: true });
  for (const [name] of operands) show(name, () => byName(operands, op.operands)[name]);
  for (const [name] of results) show(name, () => byName(results, op.results)[name]);
  for (const [name, rule] of attributes) show(name, () => readAttribute(op, name, rule));
  for (const [at, [name]] of regions.entries()) show(name, () => op.regions[at].first);
  for (const [at, name] of successors.entries()) show(name, () => destinationsOf(op, definition)[at]);
  return view;
}

export function parameterTypesOf(fn: Operation): Type[] {
  return fn.regions[0]?.first?.arguments.map(({ type }) => type) ?? [];
}

export function resultTypesOf(fn: Operation): Type[] {
  return (attributesOf(fn, definitionFor(fn)!).result_types as Type[] | undefined) ?? [];
}

export function nameOfFunction(fn: Operation): string {
  return readAttribute(fn, 'sym_name', 'string') as string;
}

/** The function of this name in the nearest module around an operation, or in the operation itself. */
export function findFunction(near: Operation, name: unknown): Operation | undefined {
  let module: Operation | null = near;
  while (module !== null && module.name !== 'builtin.module') module = module.parent;
  const isIt = (op: Operation | undefined): boolean =>
    op !== undefined && roleOf(op) === 'function' && nameOfFunction(op) === name;
  const body = module?.regions[0].first;
  const quick = body ? findSymbol(body, String(name)) : undefined;
  return isIt(quick) ? quick : body?.operations.find(isIt);
}

export function calleeOf(call: Operation): Operation | undefined {
  return findFunction(call, readAttribute(call, 'callee', 'symbol'));
}
