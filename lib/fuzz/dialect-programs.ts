/* Valid programs of a defined dialect. Each is built from a list of small numbers, so it shrinks as that does. */
import * as fc from 'fast-check';
import { checkOptions } from '../core/options.js';
import { Context } from '../core/stream/context.js';
import type { Block } from '../ir/block.js';
import { InsertionPoint } from '../ir/insertion-point.js';
import type { Language } from '../ir/language/language.js';
import type { Operation } from '../ir/operation.js';
import type { Value } from '../ir/value.js';
import { attributeText } from '../mlir/defined/attributes.js';
import { Binding, textsOf } from '../mlir/defined/binding.js';
import { blockWith, build, buildConstant, buildFunction } from '../mlir/defined/build.js';
import { Definitions, typesIn, type Definition, type Named } from '../mlir/defined/definitions.js';
import { builderAt, buildJump } from '../mlir/defined/passes.js';
import { problemWith } from '../mlir/defined/rules.js';
import type { AttributeRule, ValueRule } from '../mlir/defined/table.js';
import { byName, nameOfFunction, parameterTypesOf } from '../mlir/defined/views.js';
import { mlirType } from '../mlir/dialect.js';

/** One operation, with what it holds or branches to. */
interface Recipe {
  readonly kind: number;
  /** Its choices, in turn. Zero is the plainest. */
  readonly picks: readonly number[];
  /** It is there for a kind that has regions or successors. */
  readonly inner?: readonly (readonly Recipe[])[];
}

const MAX_DEPTH = 2;
const MAX_INNER_LENGTH = 3;
const MAX_FUNCTIONS = 3;
const MAX_LIST_LENGTH = 2;
const MAX_RESULTS = 3;
const PICK_COUNT = 8;
/** How often an operation is drawn before it is given up, if its own rule keeps refusing it. */
const MAX_DRAWS = 4;
/** Where an operand comes from. A sibling is an operand of the latest operation, which many rules of folding look for. */
const SOURCES = ['latest', 'parameter', 'constant', 'sibling', 'older', 'latest', 'constant', 'constant'] as const;
const EXAMPLES = {
  number: [0, 1, 2, 3, -1, 4, 7, 8, 0.5, 16, 31, 32, 63, 64],
  bigint: [0n, 1n, 2n, 3n, -1n, 2n ** 32n, 2n ** 63n],
  boolean: [false, true],
  string: ['', 'a'],
  symbol: ['f'],
};

function recipes(maxLength: number, depth: number): fc.Arbitrary<Recipe[]> {
  const parts = { kind: fc.nat(239), picks: fc.array(fc.nat(839), { minLength: PICK_COUNT, maxLength: PICK_COUNT }) };
  const flat = fc.record(parts);
  if (depth === 0) return fc.array(flat, { maxLength });
  const nested = fc.record({ ...parts, inner: fc.array(recipes(MAX_INNER_LENGTH, depth - 1), { maxLength: 2 }) });
  const recipe = fc.oneof({ withCrossShrink: true }, { arbitrary: flat, weight: 5 }, { arbitrary: nested, weight: 1 });
  return fc.array(recipe, { maxLength, size: 'max' });
}

/** The text of a valid module of a dialect from `defineDialect`, with calls, branches, loops and regions if it has those. */
export function dialectModule(
  dialect: {
    /** What `defineDialect` gave has it. */
    readonly language: Language<Operation, Operation>;
  },
  options: {
    /** The most operations to draw for a function's body, without those nested in them: 10 by default. */
    readonly maxOperations?: number;
  } = {},
): fc.Arbitrary<string> {
  checkOptions('dialectModule()', options, ['maxOperations']);
  const { language } = dialect;
  const createModule = (): Operation => language.parse('', { context: new Context(), filename: '<case>' });
  const definitions = Definitions.of(createModule().context);
  if (!definitions.withRole('function') || !definitions.withRole('return'))
    throw new TypeError(
      `to generate programs, ${language.name} needs operations with the roles 'function' and 'return'`,
    );
  const maxLength = definitions.withRole('call') ? MAX_FUNCTIONS : 1;
  return fc.array(recipes(options.maxOperations ?? 10, MAX_DEPTH), { minLength: 1, maxLength }).map((bodies) => {
    const module = createModule();
    for (const body of bodies) new FunctionWriter(module).write(body);
    return language.print(module);
  });
}

/** Where the next operation goes, and the values that it can use. */
interface Place {
  readonly block: Block;
  readonly values: Value[];
}

class FunctionWriter {
  private readonly definitions: Definitions;
  private readonly callees: readonly Operation[];
  private readonly fn: Operation;
  private readonly kinds: readonly Definition[];
  private picks: number[] = [];

  constructor(module: Operation) {
    const body = module.regions[0].first!;
    const definitions = Definitions.of(module.context);
    this.definitions = definitions;
    this.callees = body.operations;
    this.fn = buildFunction(
      builderAt(InsertionPoint.atEnd(body)),
      definitions.withRole('function')!,
      `f${this.callees.length}`,
      [],
      [],
    );
    this.kinds = [...definitions.operations.values()].filter(({ role, traits, successors }) => {
      if (successors.length > 0) return definitions.withRole('jump') !== undefined;
      return role === 'call' ? this.callees.length > 0 : role !== 'function' && !traits.terminator;
    });
  }

  /** It returns the latest values that nothing uses, so that a wrong one shows. */
  write(body: readonly Recipe[]): void {
    const { block, values } = this.fill({ block: this.entry, values: [] }, body);
    const unused = values.filter(({ isUsed }) => !isUsed).slice(-MAX_RESULTS);
    this.fn.setAttribute('result_types', `[${textsOf(unused).join(', ')}]`);
    build(builderAt(InsertionPoint.atEnd(block)), this.definitions.withRole('return')!, { values: unused });
  }

  private get entry(): Block {
    return this.fn.regions[0].first!;
  }

  private fill(start: Place, list: readonly Recipe[]): Place {
    let place = start;
    for (const recipe of list) {
      const kinds = this.kinds.filter(
        ({ regions, successors }) => regions.length + successors.length > 0 === 'inner' in recipe,
      );
      if (kinds.length === 0) continue;
      const definition = kinds[recipe.kind % kinds.length];
      this.picks = [...recipe.picks];
      if (definition.successors.length === 0) this.addValid(place, definition, recipe);
      else if (place.block.parent === this.fn) place = this.addBranch(place, definition, recipe);
    }
    return place;
  }

  private addValid(place: Place, definition: Definition, recipe: Recipe): void {
    for (let draw = 0; draw < MAX_DRAWS; draw++) {
      this.picks = recipe.picks.map((pick) => pick + draw * (pick + 1));
      if (this.addOperation(place, definition, recipe)) return;
    }
  }

  /** It says whether it did. One that its own rule refuses is left out. */
  private addOperation(place: Place, definition: Definition, { inner = [] }: Recipe): boolean {
    const binding = new Binding();
    const fields = definition.role === 'call' ? this.callFields(place) : this.fieldsFor(place, definition, binding);
    if (fields === undefined) return false;
    const types =
      definition.role === 'call'
        ? undefined
        : this.typesFor(definition.results, binding).map((text) => this.type(text));
    if (definition.regions.some(([, rules]) => rules.arguments.some(([, rule]) => !binding.typesOf(rule))))
      return false;
    const op = build(builderAt(InsertionPoint.atEnd(place.block)), definition, fields, types);
    for (const [at, [, rules]] of definition.regions.entries()) {
      const block = op.regions[at].first!;
      const end = this.fill({ block, values: [...place.values, ...block.arguments] }, inner[at] ?? []);
      const values = this.typesFor(rules.results, binding).map((text) => this.valueOf(end, text));
      build(builderAt(InsertionPoint.atEnd(block)), this.definitions.withRole('yield')!, { values });
    }
    const isValid = problemWith(op) === undefined;
    if (isValid) place.values.push(...op.results);
    else op.erase();
    return isValid;
  }

  /** Each successor gets a block, and all meet again with one value. Or else the first goes back, and makes a loop. */
  private addBranch(start: Place, definition: Definition, { inner = [] }: Recipe): Place {
    const [text] = this.typesFor(
      [['carried', { kind: 'one-of', options: [...this.definitions.types.values()] }]],
      new Binding(),
    );
    const newBlock = (types: readonly string[]): Block => {
      const block = blockWith(
        this.fn.context,
        types.map((each) => this.type(each)),
      );
      block.insertAtEnd(this.fn.regions[0]);
      return block;
    };
    const leave = (from: Place, block: Block): unknown => {
      const value = this.valueOf(from, text);
      return buildJump(builderAt(InsertionPoint.atEnd(from.block)), block, [value]);
    };
    const header = definition.successors.length > 1 && this.pick(4) === 3 ? newBlock([text]) : undefined;
    if (header) leave(start, header);
    const place = header
      ? this.fill({ block: header, values: [...start.values, ...header.arguments] }, inner[0] ?? [])
      : start;
    const fields = this.fieldsFor(place, definition, new Binding());
    const arms = definition.successors.map((_, at) => (header && at === 0 ? header : newBlock([])));
    const join = newBlock([text]);
    const passedTo = (block: Block): Value[] => (block === header ? [this.valueOf(place, text)] : []);
    const destinations = Object.fromEntries(
      arms.map((block, at) => [definition.successors[at], { block, arguments: passedTo(block) }]),
    );
    const op =
      fields && build(builderAt(InsertionPoint.atEnd(place.block)), definition, { ...fields, ...destinations });
    if (op === undefined || problemWith(op) !== undefined) {
      op?.erase();
      leave(place, join);
    }
    for (const [at, block] of arms.entries())
      if (block !== header) leave(this.fill({ block, values: [...place.values] }, inner[at] ?? []), join);
    return { block: join, values: [...place.values, ...join.arguments] };
  }

  private callFields(place: Place): Record<string, unknown> {
    const callee = this.pickFrom(this.callees);
    return {
      callee: nameOfFunction(callee),
      arguments: parameterTypesOf(callee).map(({ text }) => this.valueOf(place, text)),
    };
  }

  /** Undefined if no attribute can hold the examples of one of its types. */
  private fieldsFor(
    place: Place,
    { operands, attributes, results }: Definition,
    binding: Binding,
  ): Record<string, unknown> | undefined {
    const values = this.typesFor(operands, binding).map((text) => this.valueOf(place, text));
    this.typesFor(results, binding);
    const held = attributes.map(([name, rule]) => [name, this.exampleOf(rule, binding)] as const);
    const fits = held.every(([, value], at) => attributeText(attributes[at][1], value) !== undefined);
    return fits ? { ...byName(operands, values), ...Object.fromEntries(held) } : undefined;
  }

  private typesFor(rules: Named<ValueRule>, binding: Binding): string[] {
    return rules.flatMap(([, rule]) => {
      const options = typesIn(rule).length > 0 ? typesIn(rule) : [...this.definitions.types.values()];
      const draw = (): string[] =>
        Array.from(
          { length: rule.kind === 'list' ? (1 + this.pick(MAX_LIST_LENGTH + 1)) % (MAX_LIST_LENGTH + 1) : 1 },
          () => this.pickFrom(options).text,
        );
      binding.bind(rule, binding.typesOf(rule) ?? draw());
      return binding.typesOf(rule)!;
    });
  }

  private exampleOf(rule: AttributeRule, binding: Binding): unknown {
    if (rule === 'type') return this.type(this.pickFrom([...this.definitions.types.keys()]));
    if (typeof rule === 'string') return this.pickFrom<unknown>(EXAMPLES[rule]);
    if (rule.kind === 'type') return this.pickFrom(rule.examples);
    if (rule.kind === 'list')
      return Array.from({ length: this.pick(MAX_RESULTS + 2) }, () => this.exampleOf(rule.item, binding));
    const [bound] = binding.typesOf(rule as ValueRule) ?? [];
    const option = this.definitions.types.get(bound) ?? this.pickFrom<(typeof rule.options)[number]>(rule.options);
    return typeof option === 'object' ? this.pickFrom(option.examples) : option;
  }

  private valueOf({ block, values }: Place, text: string): Value {
    const type = this.type(text);
    const source = this.pickFrom(SOURCES);
    const candidates = source === 'sibling' ? (values.at(-1)?.definition?.operands ?? []) : values;
    const known = candidates.filter((value) => value.type === type).reverse();
    if (source === 'latest' && known.length > 0) return known[0];
    if ((source === 'older' || source === 'sibling') && known.length > 0) return this.pickFrom(known);
    const { examples = [] } = this.definitions.types.get(text) ?? {};
    const constant =
      source === 'constant'
        ? buildConstant(builderAt(InsertionPoint.atEnd(block)), type, this.pickFrom(examples))
        : undefined;
    if (constant !== undefined) return constant.result;
    const parameters = this.entry.arguments.filter((each) => each.type === type);
    return parameters[this.pick(2)] ?? this.entry.addArgument(type);
  }

  private type(text: string): ReturnType<typeof mlirType> {
    return mlirType(this.fn.context, text);
  }

  private pickFrom<Item>(items: readonly Item[]): Item {
    return items[this.pick(items.length)];
  }

  /** The picks come round again when they run out. */
  private pick(limit: number): number {
    const next = this.picks.shift() ?? 0;
    this.picks.push(next);
    return next % limit;
  }
}
