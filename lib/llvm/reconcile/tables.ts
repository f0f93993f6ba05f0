/* A module's tables of structs, attribute groups and metadata. */
import type { Context } from '../../core/stream/context.js';

const NO_ITEMS: readonly never[] = [];

const createIndices = (): WeakMap<readonly unknown[], Map<unknown, unknown>> => new WeakMap();

/** What `build` makes of a table. Tables are immutable, so it runs once, and no later function pays for the whole module. */
export function indexOf<Item, Index>(
  context: Context,
  table: readonly Item[] = NO_ITEMS,
  build: (table: readonly Item[]) => Index,
): Index {
  const cache = context.store(createIndices);
  const indices = cache.get(table) ?? new Map<unknown, unknown>();
  cache.set(table, indices);
  if (!indices.has(build)) indices.set(build, build(table));
  return indices.get(build) as Index;
}

interface Numbered {
  readonly number?: number;
}

/** Builds the table that replaces a module's. What stays keeps its number, and what is new has the source's if it can. */
export class NewTable<Item extends Numbered> {
  private readonly items: Item[];
  private readonly used: Set<number | undefined>;
  private highest = -1;

  constructor(staying: readonly Item[], wanted: readonly Item[]) {
    this.items = [...staying];
    this.used = new Set(staying.map((item) => item.number));
    for (const { number = -1 } of [...staying, ...wanted]) this.highest = Math.max(this.highest, number);
  }

  add(preferred: number, create: (number: number) => Item): Item {
    if (this.used.has(preferred)) this.highest++;
    const item = create(this.used.has(preferred) ? this.highest : preferred);
    this.used.add(item.number);
    this.items.push(item);
    return item;
  }

  /** The items in the order of their numbers; undefined if there are none. */
  finish(): Item[] | undefined {
    return this.items.length === 0 ? undefined : this.items.toSorted((left, right) => left.number! - right.number!);
  }
}
