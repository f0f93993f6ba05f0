/* A change as `JSON.stringify` shows it: what a listener can read of it, and nothing that only we use. */
import { isMarkedLeaf } from './leaf.js';

const FIELDS = ['origin', 'kind', 'target', 'name', 'key', 'index', 'from', 'to', 'erased', 'data'] as const;

/** `show` turns what a field holds into JSON. The node itself is left out, unless the change's family adds it. */
export function changeAsJson(change: object, show: (value: unknown) => unknown = plainJson): Record<string, unknown> {
  return Object.fromEntries(
    FIELDS.filter((field) => field in change).map((field) => [field, show(Reflect.get(change, field))]),
  );
}

/** Any value as JSON. What that cannot hold becomes text, and one of this package's objects its own text. */
export function plainJson(value: unknown, around: readonly unknown[] = []): unknown {
  if (typeof value === 'bigint' || typeof value === 'symbol') return String(value);
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  if (isMarkedLeaf(value)) return String(value);
  if (around.includes(value)) return '<cycle>';
  const inner = (each: unknown): unknown => plainJson(each, [...around, value]);
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>, inner);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, inner(each)]));
}
