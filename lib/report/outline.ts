/* A text for objects that have no printer. It has no indices in it, so that a diff of an insertion is short. */
import { untrack } from '../objects/raw.js';

type Field = readonly [label: string, value: unknown];

/** A linked list would otherwise drift to the right without end. */
const MAX_INDENT = 24;
/** An object goes on one line if it is this flat and this short. */
const MAX_INLINE_DEPTH = 2;
const MAX_INLINE_LENGTH = 100;

/** Shows all that can be reached from `start`, each object once. It does not enter the `borders`, and calls no getter. */
export function outline(start: unknown, borders: readonly unknown[] = []): string {
  const seen = new Set(borders.map((border) => untrack(border)));
  seen.delete(untrack(start));
  const lines: string[] = [];
  const pending: [Field, depth: number][] = [[['', untrack(start)], 0]];
  while (pending.length > 0) {
    const [[label, value], depth] = pending.pop()!;
    const text = inline(value, seen, MAX_INLINE_DEPTH);
    const indent = '  '.repeat(Math.min(depth, MAX_INDENT));
    lines.push(`${indent}${label}${text ?? kindOf(value as object)}`);
    if (text !== undefined) continue;
    seen.add(value);
    for (const field of fieldsOf(value as object).reverse()) pending.push([field, depth + 1]);
  }
  return lines.join('\n');
}

/** The value on one line, if it fits. */
function inline(value: unknown, seen: ReadonlySet<unknown>, depth: number): string | undefined {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function') return '<function>';
  if (typeof value !== 'object' || value === null) return String(value);
  if (seen.has(value) || ArrayBuffer.isView(value)) return `<${kindOf(value)}>`;
  if (depth === 0) return undefined;
  const isList = Array.isArray(value) || value instanceof Set;
  let text = '';
  for (const [label, field] of fieldsOf(value)) {
    const shown = inline(field, seen, depth - 1);
    if (shown === undefined) return undefined;
    text += `${text && ', '}${isList ? '' : label}${shown}`;
    if (text.length > MAX_INLINE_LENGTH) return undefined;
  }
  return isList ? `[${text}]` : `{${text}}`;
}

function fieldsOf(value: object): Field[] {
  if (Array.isArray(value) || value instanceof Set) return Array.from(value, (item) => ['- ', untrack(item)]);
  if (value instanceof Map)
    return Array.from(value, ([key, item]) => [`${inline(key, new Set(), 0) ?? '<key>'}: `, untrack(item)]);
  return Object.entries(Object.getOwnPropertyDescriptors(value))
    .filter(([, descriptor]) => 'value' in descriptor)
    .map(([key, descriptor]) => [`${key}: `, untrack(descriptor.value)]);
}

function kindOf(value: object): string {
  return (Object.getPrototypeOf(value) as object | null)?.constructor?.name ?? 'Object';
}
