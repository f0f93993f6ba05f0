/* The words that a dialect's table is written in, and what TypeScript infers from them. */
import type { Block } from '../../ir/block.js';
import type { Traits } from '../../ir/dialect.js';
import type { Operation } from '../../ir/operation.js';
import type { Type } from '../../ir/type.js';
import type { Value } from '../../ir/value.js';

/** A type of a dialect, whose values are `Datum` while a program runs. */
export interface ValueType<Text extends string = string, Datum = unknown> {
  /** Tells it from the other parts of a table. */
  readonly kind: 'type';
  /** As MLIR writes it, such as `i32` or `!toy.pair`. */
  readonly text: Text;
  /** The values that tests try. Include those at which code tends to go wrong. */
  readonly examples: readonly Datum[];
}

/** One of several types, or of several values of an attribute. Within an operation, it stands for the same type everywhere. */
export interface OneOf<Option = unknown> {
  /** Tells it from the other parts of a table. */
  readonly kind: 'one-of';
  /** What it may be. */
  readonly options: readonly Option[];
}

/** Any number of values. Within an operation, it stands for the same list of types everywhere. */
export interface ListOf<Item = unknown> {
  /** Tells it from the other parts of a table. */
  readonly kind: 'list';
  /** What each may be; undefined for any type. */
  readonly item: Item;
}

/** What an operand, a result or an argument may be. Only the last of each may be a list. */
export type ValueRule = ValueType | OneOf<ValueType> | ListOf<ValueType | OneOf<ValueType> | undefined>;

/** Rules by the names of the values, in order. */
export type ValueRules = Readonly<Record<string, ValueRule>>;

/** What the attributes of each plain kind are in JavaScript. */
export interface AttributeKinds {
  /** An integer or a float. */
  number: number;
  /** An integer of any size. */
  bigint: bigint;
  /** True or false. */
  boolean: boolean;
  /** Any text. */
  string: string;
  /** The name of a function. */
  symbol: string;
  /** A type. */
  type: Type;
}

/** What an attribute may be: a plain kind, a value of a type, one of some strings or numbers, or a list. */
export type AttributeRule =
  keyof AttributeKinds | ValueType | OneOf<ValueType> | OneOf<string | number> | AttributeList;

/** A list as an attribute. */
export interface AttributeList {
  /** Tells it from the other parts of a table. */
  readonly kind: 'list';
  /** What each item may be. */
  readonly item: AttributeRule;
}

/** What a region takes, and what the operation with the role `yield` gives at its end. */
export interface RegionRule {
  /** Those of its first block. */
  readonly arguments?: ValueRules;
  /** What it yields. */
  readonly results?: ValueRules;
}

/** The named parts of an operation. No two may share a name. */
export interface Parts {
  /** The values that it uses. */
  readonly operands?: ValueRules;
  /** The values that it gives. */
  readonly results?: ValueRules;
  /** All are required. */
  readonly attributes?: Readonly<Record<string, AttributeRule>>;
  /** The code that it holds. */
  readonly regions?: Readonly<Record<string, RegionRule>>;
  /** The blocks that it can go to. It passes each a value for each of its arguments. */
  readonly successors?: readonly string[];
}

/** What `evaluate` can do besides giving a result. */
export interface Effects {
  /** Notes something that the outside sees, such as output. No pass may change what is noted, nor its order. */
  emit(...values: readonly unknown[]): void;
  /** Says that the program has gone wrong, as by a division by zero. A pass may do anything to such a run. */
  refuse(reason: string): never;
}

/** A value that TypeScript knows to have one of these types. A plain `Value` can stand for any. */
export type ValueOf<Text extends string> = Value & {
  /** It is never there, and serves only the compiler. */
  readonly typeText?: Text;
};

/** What a rule allows while a program runs. */
export type DatumOf<Rule> = Rule extends keyof AttributeKinds
  ? AttributeKinds[Rule]
  : Rule extends ValueType<string, infer Datum>
    ? Datum
    : Rule extends OneOf<infer Option>
      ? Option extends ValueType<string, infer Datum>
        ? Datum
        : Option
      : Rule extends ListOf<infer Item>
        ? readonly DatumOf<Item>[]
        : unknown;

/** What a rule allows in the IR. A result whose type varies is a plain `Value`. */
export type IrOf<Rule, Side = 'given'> =
  Rule extends ValueType<infer Text>
    ? ValueOf<Text>
    : Rule extends ListOf<infer Item>
      ? readonly IrOf<Item, Side>[]
      : [Rule, Side] extends [OneOf<ValueType<infer Text>>, 'taken']
        ? ValueOf<Text>
        : Value;

/** The data of some named rules. */
export type Data<Rules> = { readonly [Name in keyof Rules]: DatumOf<Rules[Name]> };

/** Nothing for no results, the value itself for one, and else an object of them. */
export type Answer<Rules, Name extends keyof Rules = keyof Rules> = [Name] extends [never]
  ? void
  : Name extends unknown
    ? [keyof Rules] extends [Name]
      ? DatumOf<Rules[Name]>
      : Data<Rules>
    : never;

/** One kind of part of an operation, which is empty if it has none. */
export type PartOf<Shape, Kind extends string> = Shape extends { readonly [Key in Kind]: infer Rules } ? Rules : object;

/** The names of an operation's successors. */
export type SuccessorsOf<Shape> =
  PartOf<Shape, 'successors'> extends readonly (infer Name extends string)[] ? Name : never;

/** What `evaluate` is given: its operands, its attributes, and for each region a function that runs it. */
export type Inputs<Shape> = Data<PartOf<Shape, 'operands'>> &
  Data<PartOf<Shape, 'attributes'>> & {
    readonly [Name in keyof PartOf<Shape, 'regions'>]: (
      args: Data<PartOf<PartOf<Shape, 'regions'>[Name], 'arguments'>>,
    ) => Answer<PartOf<PartOf<Shape, 'regions'>[Name], 'results'>>;
  };

/** Where a terminator can go, and what it passes there. */
export interface Destination {
  /** The block. */
  readonly block: Block;
  /** One value for each of its arguments. */
  readonly arguments: readonly Value[];
}

/** An operation's parts by their names, as they are now. A region is shown by its first block. */
export type View<Shape> = {
  /** The operation itself, through which it is edited. */
  readonly op: Operation;
} & { readonly [Name in keyof PartOf<Shape, 'operands'>]: IrOf<PartOf<Shape, 'operands'>[Name]> } & {
  readonly [Name in keyof PartOf<Shape, 'results'>]: IrOf<PartOf<Shape, 'results'>[Name]>;
} & Data<PartOf<Shape, 'attributes'>> & { readonly [Name in keyof PartOf<Shape, 'regions'>]: Block } & {
    readonly [Name in SuccessorsOf<Shape>]: Destination;
  };

/** What a builder is given for an operation. Its regions each get one empty block. */
export type Fields<Shape> = {
  readonly [Name in keyof PartOf<Shape, 'operands'>]: IrOf<PartOf<Shape, 'operands'>[Name], 'taken'>;
} & Data<PartOf<Shape, 'attributes'>> & { readonly [Name in SuccessorsOf<Shape>]: Block | Destination };

/** What an operation is like, besides its parts. */
export interface Behaviour<Shape> {
  /** What passes may assume of it. One with successors is a terminator without saying so. */
  readonly traits?: Traits;
  /** What is wrong with it, if anything. Its parts have been checked by then. */
  verify?(view: View<Shape>): string | undefined;
  /** Gives its results or, if it has successors, the name of the one to go to. */
  evaluate?(
    inputs: Inputs<Shape>,
    effects: Effects,
  ): [SuccessorsOf<Shape>] extends [never] ? Answer<PartOf<Shape, 'results'>> : SuccessorsOf<Shape>;
}

/** An entry of a table, from `operation`. */
export interface OperationRule<Shape extends Parts = Parts> {
  /** Its parts. */
  readonly parts: Shape;
  /** @internal */
  readonly behaviour: UntypedBehaviour;
}

/** @internal */
export interface UntypedBehaviour {
  readonly traits?: Traits;
  verify?(view: object): string | undefined;
  evaluate?(inputs: object, effects: Effects): unknown;
}

/** The parts of the operations that a table need only name by their roles. */
export interface RoleParts {
  /** A function. Its parameters are the arguments of its body. */
  function: Record<'attributes', Record<'sym_name', 'string'> & Record<'result_types', ListOf<'type'>>> &
    Record<'regions', Record<'body', object>>;
  /** A call of a function of the same module. */
  call: Record<'attributes', Record<'callee', 'symbol'>> &
    AnyValues<'operands', 'arguments'> &
    AnyValues<'results', 'results'>;
  /** The end of a function. */
  return: AnyValues<'operands', 'values'>;
  /** The end of any other region. */
  yield: AnyValues<'operands', 'values'>;
}

/** Operands or results that are one list of any types. */
export type AnyValues<Kind extends string, Name extends string> = Record<Kind, Record<Name, ListOf<undefined>>>;

/** A dialect's operations by their names. */
export type Table = Readonly<Record<string, OperationRule | keyof RoleParts>>;

/** The parts of an entry of a table. */
export type ShapeOf<Entry> = Entry extends keyof RoleParts
  ? RoleParts[Entry]
  : Entry extends OperationRule<infer Shape>
    ? Shape
    : never;

/** A type for a table. TypeScript takes the type of its values from the `examples`, of which there must be some. */
export function valueType<const Text extends string, Datum>(
  text: Text,
  examples: readonly Datum[],
): ValueType<Text, Datum> {
  if (typeof text !== 'string' || !Array.isArray(examples) || examples.length === 0)
    throw new TypeError(
      "valueType() takes the text of a type and some of its values, as in valueType('i1', [false, true])",
    );
  return { kind: 'type', text, examples };
}

/** One of these types, or of these strings or numbers. */
export function oneOf<const Options extends readonly ValueType[] | readonly (string | number)[]>(
  ...options: Options
): OneOf<Options[number]> {
  if (options.length === 0) throw new TypeError('oneOf() takes one or more options');
  return { kind: 'one-of', options };
}

/** A list of values or, as an attribute, of items. Without `item`, the values may have any types. */
export function listOf<const Item extends AttributeRule | undefined = undefined>(item?: Item): ListOf<NoInfer<Item>> {
  return { kind: 'list', item: item as Item };
}

/** An entry of a table. It takes two arguments so that TypeScript knows the parts before it reads the functions. */
export function operation<const Shape extends Parts>(
  parts: Shape,
  behaviour: NoInfer<Behaviour<Shape>> = {},
): OperationRule<Shape> {
  return { parts, behaviour: behaviour as UntypedBehaviour };
}
