/* Reducing a tree of a user's own objects, by dropping the items of its arrays, Maps and Sets, outermost first. */
import type { Context } from '../../core/stream/context.js';
import { containersByDepth, type Container } from '../../objects/containers.js';
import type { Reduction } from '../../pipeline/reduction.js';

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
