/* The arrays, Maps and Sets of a tree of a user's own objects. */
import type { Context } from '../core/stream/context.js';
import { kindOf } from './kinds.js';
import { untrack } from './raw.js';
import { track } from './track.js';

/** A proxy from `track`, so that edits are changes also where the program's root is raw. */
export type Container = unknown[] | Map<unknown, unknown> | Set<unknown>;

/** How many items the arrays, Maps and Sets of a tree hold in all. */
export function countItems(context: Context, root: object): number {
  let count = 0;
  for (const containers of containersByDepth(context, root))
    for (const container of containers) count += Array.isArray(container) ? container.length : container.size;
  return count;
}

/** The containers that lie inside no other, then those directly inside these, and so on. Each is given once. */
export function* containersByDepth(context: Context, root: object): Generator<Container[]> {
  const seen = new Set<unknown>();
  let pending: unknown[] = [track(context, root)];
  while (pending.length > 0) {
    const containers: Container[] = [];
    for (const value of pending) {
      const isLeaf = untrack(value) === value || typeof value !== 'object';
      if (isLeaf || seen.has(value)) continue;
      seen.add(value);
      if (isContainer(value)) containers.push(value);
      else for (const field of fieldsOf(value as object)) pending.push(field);
    }
    yield containers;
    pending = containers.flatMap(contentsOf);
  }
}

function isContainer(value: unknown): value is Container {
  const kind = kindOf(untrack(value as object));
  return kind !== undefined && kind !== 'object';
}

/** No getter is run. */
function fieldsOf(object: object): unknown[] {
  const raw = untrack(object);
  const keys = Reflect.ownKeys(raw).filter((key) => 'value' in Object.getOwnPropertyDescriptor(raw, key)!);
  return keys.map((key) => Reflect.get(object, key) as unknown);
}

function contentsOf(container: Container): unknown[] {
  return Array.isArray(container) ? [...container] : [...container.keys(), ...container.values()];
}
