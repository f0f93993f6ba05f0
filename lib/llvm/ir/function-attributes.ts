/* Typed views of the attributes of functions, calls and parameters, which are stored as LLVM writes them. */
import { EditError } from '../../core/stream/edit-error.js';
import type { AttributeValue } from '../../ir/attributes.js';
import type { Operation } from '../../ir/operation.js';
import { attributeOf } from './attributes.js';
import { AttributeGroup, type MemoryEffect } from './metadata.js';

/** A parameter with one of these is part of a protocol between the caller's frame and the callee's. */
export const FRAME_ATTRIBUTES = ['inalloca', 'preallocated', 'swifterror'];

const ONE_ATTRIBUTE = /^(\w+(\([ !#-:<-~]*\)|\("[\w,]+"\))?|"[ !#-~]+"(="[ !#-~]*")?)$/;

/** The attributes written on a function or a call, with those of its groups. */
export function functionAttributesOf(op: Operation): readonly string[] {
  const list = attributeOf(op, 'functionAttributes');
  if (list === undefined) return [];
  if (list.length === 1 && typeof list[0] !== 'string') return list[0]._attributes;
  return list.flatMap((each) => (typeof each === 'string' ? each : each._attributes));
}

/** What tells one attribute from another: `memory` for `memory(read)`, and `"key"` for `"key"="value"`. */
export function keyOf(attribute: string): string | undefined {
  return /^(?:"[^"]*"|\w+)/.exec(attribute)?.[0];
}

function findFunctionAttribute(op: Operation, key: string): string | undefined {
  return functionAttributesOf(op).find((each) => each.startsWith(key) && keyOf(each) === key);
}

/** The value of an attribute that is written as `"key"="value"`. */
export function stringAttributeOf(op: Operation, key: string): string | undefined {
  return findFunctionAttribute(op, `"${key}"`)?.slice(`"${key}"="`.length, -1);
}

/** The calling convention of a function or a call, also where it is not written. */
export function conventionOf(op: Operation): string {
  return attributeOf(op, 'callingConvention') ?? 'ccc';
}

/** Whether a function is a coroutine that has not been split. LLVM 14 marks one with an attribute in quotes. */
export function isUnsplitCoroutine(fn: Operation): boolean {
  return functionAttributesOf(fn).some((each) => /^(presplitcoroutine|"coroutine\.presplit")/.test(each));
}

/** Groups are shared and immutable, so the operation gets a new one. An attribute with the same key gives way. */
export function addFunctionAttribute(op: Operation, attribute: string): void {
  if (typeof attribute !== 'string' || !ONE_ATTRIBUTE.test(attribute))
    throw new EditError(
      'invalid-argument',
      `expected one attribute, such as nounwind or "key"="value", not ${attribute}`,
      op,
    );
  if (!functionAttributesOf(op).includes(attribute)) regroup(op, keyOf(attribute)!, [attribute]);
}

export function removeFunctionAttribute(op: Operation, key: string): void {
  if (findFunctionAttribute(op, key) !== undefined) regroup(op, key, []);
}

function regroup(op: Operation, key: string, added: readonly string[]): void {
  const group = new AttributeGroup(op.context);
  // In a group, LLVM writes `align 8` as `align=8`.
  group._attributes = [...functionAttributesOf(op).filter((each) => keyOf(each) !== key), ...added].map((each) =>
    each.replace(/^(align|alignstack)[ (](\d+)\)?$/, '$1=$2'),
  );
  op.setAttribute('functionAttributes', group._attributes.length === 0 ? undefined : [group]);
}

/** The text after `name` in a parameter's attributes, such as `(%struct.S)` for `byval`; undefined if it is absent. */
export function findAttribute(attributes: AttributeValue | undefined, name: string): string | undefined {
  if (typeof attributes !== 'string' || !attributes.includes(name)) return undefined;
  const found = splitAttributes(attributes).find(
    (each) => each.startsWith(name) && !/^\w/.test(each.slice(name.length)),
  );
  return found?.slice(name.length).trim();
}

export function includesAttribute(attributes: AttributeValue | undefined, name: string): boolean {
  return findAttribute(attributes, name) !== undefined;
}

/** The bytes of `align 8` or `align(8)` among a parameter's attributes; 1 if there is none. */
export function alignmentIn(attributes: string | undefined): number {
  return Number(findAttribute(attributes, 'align')?.match(/\d+/)?.[0] ?? 1);
}

/** A parameter's attributes, without those that `goes` picks. */
export function withoutAttributes(attributes: string, goes: (attribute: string) => boolean): string {
  return splitAttributes(attributes)
    .filter((each) => !goes(each))
    .join(' ');
}

/** Splits at the spaces between attributes, and not at those inside one. */
export function splitAttributes(text: string): string[] {
  const attributes = [''];
  let depth = 0;
  for (const [piece] of text.matchAll(/"[^"]*"|[() ]|[^"() ]+/g)) {
    if (piece === '(') depth++;
    if (piece === ')') depth--;
    if (piece === ' ' && depth === 0 && attributes.at(-1) !== 'align') attributes.push('');
    else attributes[attributes.length - 1] += piece;
  }
  return attributes;
}

/** What the attributes of a function or a call allow it to do to memory. */
export function memoryEffectOf(op: Operation): MemoryEffect {
  const list = attributeOf(op, 'functionAttributes');
  if (list === undefined) return 'write';
  const group = list[0];
  if (list.length !== 1 || typeof group === 'string') return effectIn(functionAttributesOf(op));
  group._memoryEffect ??= effectIn(group._attributes);
  return group._memoryEffect;
}

function effectIn(attributes: readonly string[]): MemoryEffect {
  let effect: MemoryEffect = 'write';
  for (const each of attributes) {
    const isSummary = each.startsWith('memory(');
    if (each === 'readnone' || (isSummary && !/\b(read|write|readwrite)\b/.test(each))) return 'none';
    if (each === 'readonly' || (isSummary && !each.includes('write'))) effect = 'read';
  }
  return effect;
}
