/* Makes the operations of a defined dialect from their named parts. */
import { checkOptions } from '../../core/options.js';
import type { Context } from '../../core/stream/context.js';
import { EditError } from '../../core/stream/edit-error.js';
import { Block } from '../../ir/block.js';
import type { Builder } from '../../ir/builder.js';
import { Operation } from '../../ir/operation.js';
import type { Type } from '../../ir/type.js';
import { Value } from '../../ir/value.js';
import { LOCATION, mlir, mlirType } from '../dialect.js';
import { attributeText, describeRule } from './attributes.js';
import { allows, Binding, textsOf } from './binding.js';
import { Definitions, typesIn, type Definition, type Named } from './definitions.js';
import { problemWithParts } from './rules.js';
import type { Destination, ValueRule, ValueType } from './table.js';
import { findFunction, inOrder, resultTypesOf } from './views.js';

/** A type of a table, or one of the IR. */
export type AnyType = ValueType | Type;

/** It throws an `EditError`, and changes nothing, if the fields do not fit. `given` are the types of the results. */
export function build(
  builder: Builder,
  definition: Definition,
  fields: Readonly<Record<string, unknown>>,
  given?: readonly AnyType[],
): Operation {
  const { name, operands: operandRules, attributes: attributeRules, successors: successorNames } = definition;
  const { context } = builder;
  const refuse = (reason: string): never => {
    throw new EditError('invalid-argument', `cannot build ${name}: ${reason}`);
  };
  checkOptions(name, fields, [...[...operandRules, ...attributeRules].map(([key]) => key), ...successorNames]);
  const own = inOrder<Value>(operandRules, fields);
  if (!own.every((each) => each instanceof Value))
    refuse(`it needs a value for each of ${operandRules.map(([key]) => key).join(', ')}`);
  const destinations = successorNames.map((key) => destinationOf(fields[key]) ?? refuse(`it needs a block for ${key}`));
  const attributes = attributeRules.map(([key, rule]) => [
    key,
    attributeText(rule, fields[key]) ?? refuse(`${key} must be a ${describeRule(rule)}`),
  ]);

  const binding = new Binding();
  const resultTypes = given?.map(({ text }) => text) ?? calledResults(builder, definition, fields);
  const mismatch =
    binding.match(operandRules, textsOf(own), 'operand') ??
    (resultTypes && binding.match(definition.results, resultTypes, 'result'));
  if (mismatch !== undefined) refuse(mismatch);
  bindByAttributes(binding, definition, fields);
  const typesFor = (rules: Named<ValueRule>): Type[] =>
    rules
      .flatMap(
        ([key, rule]) =>
          binding.typesOf(rule) ?? refuse(`nothing tells the type of ${key}: give the types of the results too`),
      )
      .map((text) => mlirType(context, text));
  const argumentTypes = definition.regions.map(([, region]) => typesFor(region.arguments));
  const op = Operation.create(context, mlir, name, {
    operands: [...own, ...destinations.flatMap((each) => each.arguments)],
    successors: destinations.map(({ block }) => block),
    resultTypes: typesFor(definition.results),
    attributes: { ...Object.fromEntries(attributes), [LOCATION]: builder.location },
    regions: argumentTypes.length,
  });
  const problem = problemWithParts(op, definition);
  if (problem !== undefined) refuse(problem);
  return context.batch(() => {
    builder.insert(op);
    for (const [at, types] of argumentTypes.entries()) blockWith(context, types).insertAtEnd(op.regions[at]);
    return op;
  });
}

export function buildFunction(
  builder: Builder,
  definition: Definition,
  name: string,
  parameters: readonly AnyType[],
  results: readonly AnyType[],
): Operation {
  const { context } = builder;
  return context.batch(() => {
    const op = build(builder, definition, {
      sym_name: name,
      result_types: results.map(({ text }) => mlirType(context, text)),
    });
    for (const { text } of parameters) op.regions[0].first!.addArgument(mlirType(context, text));
    return op;
  });
}

/** Undefined, with nothing built, if the dialect has no constant that can hold this value of this type. */
export function buildConstant(builder: Builder, type: AnyType, value: unknown): Operation | undefined {
  const definition = constantFor(builder.context, type, value);
  return definition && build(builder, definition, { [definition.attributes[0][0]]: value }, [type]);
}

export function constantFor(context: Context, { text }: AnyType, value: unknown): Definition | undefined {
  const { operations, types } = Definitions.of(context);
  const isWritable = types.has(text) && attributeText(types.get(text)!, value) !== undefined;
  return [...operations.values()].find(
    ({ role, results }) => isWritable && role === 'constant' && allows(results[0][1], text),
  );
}

export function blockWith(context: Context, types: readonly Type[]): Block {
  return new Block(context, { argumentTypes: types });
}

function destinationOf(field: unknown): Destination | undefined {
  if (field instanceof Block) return { block: field, arguments: [] };
  const { block, arguments: values } = Object(field) as Partial<Destination>;
  return block instanceof Block && Array.isArray(values) ? { block, arguments: values } : undefined;
}

/** A call gives what its callee returns. */
function calledResults(
  { insertionPoint }: Builder,
  { role }: Definition,
  { callee }: Readonly<Record<string, unknown>>,
): string[] | undefined {
  const near = insertionPoint?.block.parent;
  const fn = role === 'call' && near ? findFunction(near, callee) : undefined;
  return fn && resultTypesOf(fn).map(({ text }) => text);
}

/** A type that is still open is the first that can hold the attribute which shares its rule. */
function bindByAttributes(
  binding: Binding,
  { attributes }: Definition,
  fields: Readonly<Record<string, unknown>>,
): void {
  for (const [key, rule] of attributes) {
    const isOpen =
      typeof rule === 'object' && rule.kind === 'one-of' && binding.typesOf(rule as ValueRule) === undefined;
    const type = isOpen ? typesIn(rule).find((each) => attributeText(each, fields[key]) !== undefined) : undefined;
    if (type !== undefined) binding.bind(rule as ValueRule, [type.text]);
  }
}
