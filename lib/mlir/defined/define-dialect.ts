import { checkOptions } from '../../core/options.js';
import { Context } from '../../core/stream/context.js';
import { Builder } from '../../ir/builder.js';
import type { InsertionPoint } from '../../ir/insertion-point.js';
import type { Language } from '../../ir/language/language.js';
import type { Operation } from '../../ir/operation.js';
import type { ParseOptions } from '../../ir/text/parse-options.js';
import type { Type } from '../../ir/type.js';
import type { Value } from '../../ir/value.js';
import type { VisitorRegistry, VisitResult } from '../../ir/visitor/registry.js';
import { declareOperations } from '../dialect.js';
import { parse } from '../parse.js';
import { language } from '../program.js';
import { isDatumOf } from './attributes.js';
import { build, buildFunction } from './build.js';
import { Definitions, type Definition } from './definitions.js';
import { runFunction, type Evaluation } from './interpret.js';
import { builderAt, constantOf } from './passes.js';
import type { Fields, ShapeOf, Table, ValueType, View } from './table.js';
import { findFunction, parameterTypesOf, viewOf } from './views.js';

/** What the builder of a function is given. */
export interface FunctionFields {
  /** Without the `@`. */
  readonly name: string;
  /** The types of its parameters, which are the arguments of its `body`. */
  readonly parameters: readonly (ValueType | Type)[];
  /** The types of what it returns. */
  readonly results: readonly (ValueType | Type)[];
}

/**
 * A method for each operation, which inserts one and gives its view. The types of the results are needed only where neither
 * the table nor the fields tell them.
 */
export type DialectBuilder<Operations extends Table> = {
  readonly [Name in keyof Operations]: (
    fields: Operations[Name] extends 'function' ? FunctionFields : Fields<ShapeOf<Operations[Name]>>,
    resultTypes?: readonly (ValueType | Type)[],
  ) => View<ShapeOf<Operations[Name]>>;
};

/** Callbacks for some of the operations, each of which gets a view. */
export type Cases<Operations extends Table, Payload> = {
  readonly [Name in keyof Operations]?: (view: View<ShapeOf<Operations[Name]>>, payload: Payload) => VisitResult;
};

/** What `defineDialect` gives. */
export interface DefinedDialect<Operations extends Table = Table> {
  /** Its operations are called this, a dot, and their names in the table. */
  readonly name: string;
  /** For a plugin to export, so that the command works on its files. */
  readonly language: Language<Operation, Operation>;
  /** For each operation, a function that gives the view of one of that kind, and undefined for any other. */
  readonly view: {
    readonly [Name in keyof Operations]: (op: Operation | null) => View<ShapeOf<Operations[Name]>> | undefined;
  };
  /** Makes it known in a context. `parse` and `at` do that themselves. */
  declare(context: Context): void;
  /** Reads MLIR's generic form, as `parse` does. The empty text gives an empty module. */
  parse(source: string | Uint8Array, options?: ParseOptions): Operation;
  /** Builds at a point, or with a `Builder` of yours. */
  at(place: InsertionPoint | Builder): DialectBuilder<Operations>;
  /** What the constructor of a `Visitor`, or its `nest`, takes. */
  cases<Payload>(cases: Cases<Operations, Payload>): (registry: VisitorRegistry<Payload>) => void;
  /** The value that a constant of this type gives; undefined for any other value. */
  constantOf<Datum>(value: Value, type: ValueType<string, Datum>): Datum | undefined;
  /** Runs a function of a module that verifies, for at most `stepLimit` operations: 100,000 by default. */
  interpret(module: Operation, name: string, args: readonly unknown[], stepLimit?: number): Evaluation;
}

const DEFAULT_STEP_LIMIT = 100_000;

/** A dialect of MLIR, from a table of its operations. It throws a `TypeError` if that is malformed. */
export function defineDialect<const Operations extends Table>(
  name: string,
  table: Operations,
): DefinedDialect<Operations> {
  const definitions = Definitions.read(name, table);
  const forEach = <Member>(make: (definition: Definition) => Member): never =>
    Object.fromEntries(
      Object.keys(table).map((key) => [key, make(definitions.operations.get(`${name}.${key}`)!)]),
    ) as never;
  const declared = new WeakSet<Context>();

  function declare(context: Context): void {
    if (declared.has(context)) return;
    declared.add(context);
    declareOperations(
      context,
      Object.fromEntries([...definitions.operations].map(([key, { traits }]) => [key, traits])),
    );
    Definitions.of(context).add(definitions);
  }

  function parseOwn(source: string | Uint8Array, options: ParseOptions = {}): Operation {
    const { context = new Context() } = options;
    declare(context);
    return parse(source, { ...options, context });
  }

  return {
    name,
    language: { ...language, name, parse: parseOwn },
    view: forEach(
      (definition) => (op: Operation | null) => (op?.name === definition.name ? viewOf(op, definition) : undefined),
    ),
    declare,
    parse: parseOwn,
    at(place) {
      const builder = place instanceof Builder ? place : builderAt(place);
      declare(builder.context);
      return forEach(
        (definition) => (fields: never, resultTypes?: readonly ValueType[]) =>
          viewOf(buildAny(builder, definition, fields, resultTypes), definition),
      );
    },
    cases: (cases) => (registry) => {
      checkOptions(`the cases of ${name}`, cases, Object.keys(table));
      for (const [key, callback] of Object.entries(cases)) {
        const definition = definitions.operations.get(`${name}.${key}`)!;
        registry.on(definition.name, (op, payload) => callback!(viewOf(op, definition), payload));
      }
    },
    constantOf: (value, type) => (value.type.text === type.text ? (constantOf(value) as never) : undefined),
    interpret(module, key, args, stepLimit = DEFAULT_STEP_LIMIT) {
      const fn = findFunction(module, key);
      if (fn === undefined || parameterTypesOf(fn).length !== args.length)
        throw new RangeError(`the module has no function @${key} whose parameters number ${args.length}`);
      for (const [at, { text }] of parameterTypesOf(fn).entries()) {
        const type = definitions.types.get(text);
        if (type && !isDatumOf(type, args[at])) throw new TypeError(`argument ${at} of @${key} is no value of ${text}`);
      }
      return runFunction(fn, args, stepLimit);
    },
  };
}

function buildAny(
  builder: Builder,
  definition: Definition,
  fields: FunctionFields & Record<string, unknown>,
  resultTypes?: readonly ValueType[],
): Operation {
  if (definition.role !== 'function') return build(builder, definition, fields, resultTypes);
  checkOptions(definition.name, fields, ['name', 'parameters', 'results']);
  return buildFunction(builder, definition, fields.name, fields.parameters, fields.results);
}
