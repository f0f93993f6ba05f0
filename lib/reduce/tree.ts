/* Reducing a tree of a user's own objects, by dropping the items of its arrays, Maps and Sets, outermost first. */
import type { Reduction } from '../pipeline/reduction.js';
import type { Context } from '../stream/context.js';
import { untrack } from '../tracked/raw.js';
import { track } from '../tracked/track.js';

/** A proxy from `track`, so that edits are changes also where the program's root is raw. */
type Container = unknown[] | Map<unknown, unknown> | Set<unknown>;

interface Item {
  readonly container: Container;
  /** Its key or, in an array, the index that it had when it was found. */
  readonly key: unknown;
}

/** One reduction for each depth. Each is made once the one before has run, so none looks into what has been dropped. */
export function* treeReductions(context: Context, root: object): Generator<Reduction<unknown, Item>> {
  let depth = 0;
  for (const containers of containersByDepth(context, root)) {
    depth++;
    const items = new Map(containers.map((container) => [container, itemsOf(container)]));
    yield {
      name: `items at depth ${depth}`,
      find: () => [...items.values()].flat(),
      drop(group, _, dropped) {
        const doomed = new Set(group);
        for (const container of new Set(group.map((item) => item.container))) {
          const present = items.get(container)!.filter((item) => !dropped.has(item));
          dropFrom(container, present, doomed);
        }
      },
    };
  }
}

/** How many items the arrays, Maps and Sets of a tree hold in all. */
export function countItems(context: Context, root: object): number {
  let count = 0;
  for (const containers of containersByDepth(context, root))
    for (const container of containers) count += Array.isArray(container) ? container.length : container.size;
  return count;
}

/** The containers that lie inside no other, then those directly inside these, and so on. Each is given once. */
function* containersByDepth(context: Context, root: object): Generator<Container[]> {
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

/** It goes by the tag, since a Map from another realm is no instance of this one's. */
function isContainer(value: unknown): value is Container {
  return /^\[object (Array|Map|Set)\]$/.test(Object.prototype.toString.call(untrack(value)));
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

function itemsOf(container: Container): Item[] {
  return Array.from<unknown, Item>(container.keys(), (key) => ({ container, key }));
}

/** `present` has an item for each that the container holds now, in order. */
function dropFrom(container: Container, present: readonly Item[], doomed: ReadonlySet<Item>): void {
  if (!Array.isArray(container)) {
    for (const item of present) if (doomed.has(item)) container.delete(item.key);
    return;
  }
  // Each run of neighbours is one splice. Going backward keeps the earlier indices true.
  let runLength = 0;
  for (let index = present.length - 1; index >= 0; index--) {
    if (!doomed.has(present[index])) continue;
    runLength++;
    if (doomed.has(present[index - 1])) continue;
    container.splice(index, runLength);
    runLength = 0;
  }
}
