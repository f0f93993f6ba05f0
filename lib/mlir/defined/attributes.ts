/* MLIR keeps attributes as text. This turns that into the values of JavaScript that a rule asks for, and back. */
import type { Context } from '../../core/stream/context.js';
import { decodeUtf8, hexEscape } from '../../ir/text/decode.js';
import { Type } from '../../ir/type.js';
import { mlirType } from '../dialect.js';
import { Scanner } from '../scanner.js';
import { listOf, type AttributeKinds, type AttributeRule, type ValueType } from './table.js';

const NUMBER = /^(-?)(0x[\da-f]+|\d+(\.\d*(?:e[-+]?\d+)?)?)(?: : (\w+))?$/i;
const FLOAT_TYPE = /(^|[<x])b?f\d+>?$/;
const STRING = /^"((?:[^"\\]|\\.)*)"$/;
const BARE_SYMBOL = /^[a-zA-Z_][\w$.]*$/;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t' };
const scratch = new DataView(new ArrayBuffer(8));

/** Undefined if the value does not fit the rule. */
export function attributeText(rule: AttributeRule, value: unknown): string | undefined {
  if (typeof rule === 'string') return WRITERS[rule](value);
  if (rule.kind === 'list') {
    const items = Array.isArray(value) ? value.map((each) => attributeText(rule.item, each)) : [undefined];
    return items.includes(undefined) ? undefined : `[${items.join(', ')}]`;
  }
  if (rule.kind === 'type') return datumText(rule, value);
  const texts = rule.options.map((option) =>
    typeof option === 'object'
      ? attributeText(option, value)
      : option === value
        ? attributeText(ruleLike(option), value)
        : undefined,
  );
  return texts.find((text) => text !== undefined);
}

/** Undefined if the text does not fit the rule. */
export function attributeValue(rule: AttributeRule, text: string, context: Context): unknown {
  if (rule === 'type') return /^[a-zA-Z!(]/.test(text) ? mlirType(context, text) : undefined;
  if (typeof rule === 'string') return READERS[rule](text);
  if (rule.kind === 'list') {
    const items = itemsIn(text)?.map((each) => attributeValue(rule.item, each, context));
    return items?.includes(undefined) ? undefined : items;
  }
  if (rule.kind === 'type') {
    const value = attributeValue(ruleLike(rule.examples[0]), text, context);
    return isDatumOf(rule, value) ? value : undefined;
  }
  const valueAs = (option: (typeof rule.options)[number]): unknown => {
    if (typeof option === 'object') return attributeValue(option, text, context);
    return attributeValue(ruleLike(option), text, context) === option ? option : undefined;
  };
  return rule.options.map(valueAs).find((value) => value !== undefined);
}

/** Whether a value is of the same kind as an example of the type. If all of those are lists of one length, it needs that too. */
export function isDatumOf({ examples }: ValueType, value: unknown): boolean {
  if (!Array.isArray(value)) return examples.some((each) => typeof each === typeof value && !Array.isArray(each));
  const lengths = examples.filter(Array.isArray).map(({ length }) => length);
  return lengths.includes(value.length) || new Set(lengths).size > 1;
}

/** A whole number of a type of floats is written as a float. */
function datumText(type: ValueType, value: unknown): string | undefined {
  const text = isDatumOf(type, value) ? attributeText(ruleLike(type.examples[0]), value) : undefined;
  const isOfFloats = FLOAT_TYPE.test(type.text) && [value].flat(Infinity).every((each) => typeof each === 'number');
  return isOfFloats ? text?.replaceAll(' : i64', '.0 : f64') : text;
}

/** In words for a message. */
export function describeRule(rule: AttributeRule | string | number | undefined): string {
  if (typeof rule !== 'object') return rule === undefined ? 'value' : String(rule);
  if (rule.kind === 'type') return rule.text;
  return rule.kind === 'list' ? `list of ${describeRule(rule.item)}` : rule.options.map(describeRule).join(' or ');
}

/** An example that no attribute can hold gets a rule that nothing fits. */
function ruleLike(example: unknown): AttributeRule {
  if (Array.isArray(example)) return listOf(ruleLike(example[0] ?? 0));
  const kind = typeof example;
  return kind === 'number' || kind === 'bigint' || kind === 'boolean' || kind === 'string'
    ? kind
    : { kind: 'one-of', options: [] };
}

const WRITERS: Readonly<Record<keyof AttributeKinds, (value: unknown) => string | undefined>> = {
  number: (value) => (typeof value === 'number' ? numberText(value) : undefined),
  bigint: (value) => (typeof value === 'bigint' ? integerText(value) : undefined),
  boolean: (value) => (typeof value === 'boolean' ? String(value) : undefined),
  string: (value) => (typeof value === 'string' ? quote(value) : undefined),
  symbol: (value) => (typeof value === 'string' ? `@${BARE_SYMBOL.test(value) ? value : quote(value)}` : undefined),
  type: (value) => (value instanceof Type ? value.text : undefined),
};

const READERS: Readonly<Record<Exclude<keyof AttributeKinds, 'type'>, (text: string) => unknown>> = {
  number: readNumber,
  bigint(text) {
    const [, sign, digits, fraction, type = 'i64'] = NUMBER.exec(text) ?? [];
    return digits === undefined || fraction !== undefined || /^b?f/.test(type)
      ? undefined
      : BigInt(digits) * (sign ? -1n : 1n);
  },
  boolean: (text) => (text === 'true' || text === 'false' ? text === 'true' : undefined),
  string: unquote,
  symbol: (text) => (text.startsWith('@') ? (unquote(text.slice(1)) ?? text.slice(1)) : undefined),
};

function integerText(value: bigint): string {
  let width = 64;
  while (BigInt.asIntN(width, value) !== value) width *= 2;
  return `${value} : i${width}`;
}

function numberText(value: number): string {
  if (Object.is(value, -0)) return '-0.0 : f64';
  if (Number.isSafeInteger(value)) return integerText(BigInt(value));
  // MLIR wants a point in each float, and has only their bits for those that are not finite.
  if (Number.isFinite(value)) return `${String(value).replace(/^(-?\d+)(e|$)/, '$1.0$2')} : f64`;
  scratch.setFloat64(0, value);
  return `0x${scratch.getBigUint64(0).toString(16).toUpperCase()} : f64`;
}

function readNumber(text: string): number | undefined {
  const [, sign, digits, , type] = NUMBER.exec(text) ?? [];
  if (digits === undefined) return undefined;
  if (!digits.startsWith('0x') || (type !== 'f64' && type !== 'f32')) return Number(digits) * (sign ? -1 : 1);
  scratch.setBigUint64(0, BigInt(digits));
  return type === 'f64' ? scratch.getFloat64(0) : scratch.getFloat32(4);
}

function quote(text: string): string {
  return `"${text.replace(/[^ !#-[\]-~]+/g, hexEscape)}"`;
}

function unquote(text: string): string | undefined {
  const bytesOf = (run: string): Uint8Array =>
    Uint8Array.from(run.slice(1).split('\\'), (digits) => parseInt(digits, 16));
  const unescape = (_: string, run?: string, single?: string): string =>
    run ? decodeUtf8(bytesOf(run)) : (ESCAPES[single!] ?? single!);
  return STRING.exec(text)?.[1].replace(/((?:\\[\da-f]{2})+)|\\(.)/gi, unescape);
}

function itemsIn(text: string): string[] | undefined {
  const scanner = new Scanner(text, 'an attribute');
  try {
    return scanner.take('[') ? scanner.list(']', () => scanner.attribute()) : undefined;
  } catch {
    return undefined;
  }
}
