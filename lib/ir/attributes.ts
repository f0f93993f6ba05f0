import type { Context } from '../core/stream/context.js';
import { EditError } from '../core/stream/edit-error.js';
import type { Type } from './type.js';

/** An immutable object of a dialect that can be an attribute, such as a metadata node. */
export interface AttributeObject {
  /** The context that it belongs to. A node of another context refuses it. */
  readonly context: Context;
}

/** What an attribute can hold. All of it is immutable: an array is copied when it is set. `-0` differs from `0`, and `NaN` equals itself. */
export type AttributeValue = string | number | bigint | boolean | Type | AttributeObject | readonly AttributeValue[];

/** Attributes for a new node. An `undefined` one is left out. */
export type AttributeInit = Readonly<Record<string, AttributeValue | undefined>> | ReadonlyMap<string, AttributeValue>;

/** @internal Names and values in turn. A list is never mutated, so nodes and changes share them. */
export type AttributeList = readonly AttributeValue[];

/** @internal */
export const NO_ATTRIBUTES: AttributeList = [];

/** @internal */
export function lookUp(list: AttributeList, name: string): AttributeValue | undefined {
  for (let index = 0; index < list.length; index += 2) if (list[index] === name) return list[index + 1];
  return undefined;
}

/** @internal */
export function toMap(list: AttributeList): Map<string, AttributeValue> {
  const map = new Map<string, AttributeValue>();
  for (let index = 0; index < list.length; index += 2) map.set(list[index] as string, list[index + 1]);
  return map;
}

/** @internal */
export function toList(context: Context, init: AttributeInit | undefined): AttributeList {
  if (init === undefined) return NO_ATTRIBUTES;
  const list: AttributeValue[] = [];
  for (const [name, value] of init instanceof Map ? init : Object.entries(init)) {
    if (value !== undefined) list.push(name, immutableCopy(context, name, value));
  }
  return list;
}

/** @internal A replaced attribute keeps its place, a new one goes last, and `undefined` removes one. */
export function withAttribute(list: AttributeList, name: string, value: AttributeValue | undefined): AttributeList {
  for (let index = 0; index < list.length; index += 2) {
    if (list[index] !== name) continue;
    return value === undefined ? list.toSpliced(index, 2) : list.with(index + 1, value);
  }
  return value === undefined ? list : list.toSpliced(list.length, 0, name, value);
}

/** @internal */
export function sameAttribute(left: AttributeValue | undefined, right: AttributeValue | undefined): boolean {
  if (Object.is(left, right)) return true;
  if (!Array.isArray(left) || !Array.isArray(right) || left.length !== right.length) return false;
  return left.every((each: AttributeValue, index) => sameAttribute(each, right[index]));
}

/** @internal A user's value as an attribute can hold it, with its arrays copied and frozen. Throws if it cannot be one. */
export function immutableCopy(context: Context, name: string, value: AttributeValue): AttributeValue {
  const type = typeof value;
  if (type === 'string' || type === 'boolean' || type === 'number' || type === 'bigint') return value;
  if (Array.isArray(value))
    return Object.freeze(value.map((each: AttributeValue) => immutableCopy(context, name, each)));
  const owner = (value as Partial<AttributeObject> | null)?.context;
  // An operation, block or value would be a use that no edit follows.
  if (owner === undefined || 'erased' in (value as object)) {
    throw new EditError(
      'invalid-argument',
      `attribute '${name}' must be a string, a number, a bigint, a boolean, a type, metadata, or an array of those`,
    );
  }
  if (owner !== context) throw new EditError('foreign-context', `attribute '${name}' belongs to another context`);
  return value;
}

/** @internal The text of a value. Unlike `String`, it keeps the sign of a zero. */
export function textOfScalar(value: unknown): string {
  return Object.is(value, -0) ? '-0' : String(value);
}
