/*
 * The fewest insertions and removals that turn one list into another, by Myers's greedy search. The tracker and `capture`
 * both need it, and a library's would be a tenth of their bundle.
 */

/** Puts `items` in place of `count` items, from `index` on. */
export interface Hunk<Item> {
  readonly index: number;
  readonly count: number;
  readonly items: readonly Item[];
}

/** A way through both lists. After `previous` it makes one edit, and then passes all the items that the lists share. */
interface Path {
  readonly previous: Path | undefined;
  /** How many items of each list it has dealt with. */
  readonly fromEnd: number;
  readonly toEnd: number;
  /** How many items it has passed since its last edit. */
  readonly shared: number;
}

/** The hunks in their order, with indices into `from`. Undefined if more than `maxEdits` items have to come or go. */
export function fewestHunks<Item>(
  from: readonly Item[],
  to: readonly Item[],
  maxEdits: number,
): Hunk<Item>[] | undefined {
  if (Math.abs(from.length - to.length) > maxEdits) return undefined;
  const follow = (previous: Path | undefined, fromStart: number, toStart: number): Path => {
    const most = Math.min(from.length - fromStart, to.length - toStart);
    let shared = 0;
    while (shared < most && Object.is(from[fromStart + shared], to[toStart + shared])) shared++;
    return { previous, fromEnd: fromStart + shared, toEnd: toStart + shared, shared };
  };
  /** Of two paths that one more edit would bring to the same diagonal, the one that gets further makes it. */
  const extend = (removing: Path | undefined, inserting: Path | undefined): Path | undefined => {
    const canRemove = removing !== undefined && removing.fromEnd < from.length;
    const canInsert = inserting !== undefined && inserting.toEnd < to.length;
    if (canRemove && (!canInsert || removing.fromEnd >= inserting.fromEnd))
      return follow(removing, removing.fromEnd + 1, removing.toEnd);
    return canInsert ? follow(inserting, inserting.fromEnd, inserting.toEnd + 1) : undefined;
  };

  /** The furthest path for each number of removals among the edits so far. */
  let paths: (Path | undefined)[] = [follow(undefined, 0, 0)];
  for (let edits = 0; edits <= maxEdits; edits++) {
    const complete = paths.find((path) => path?.fromEnd === from.length && path.toEnd === to.length);
    if (complete !== undefined) return hunksOf(complete, to);
    const shorter = paths;
    paths = [...shorter, undefined].map((inserting, removals) => extend(shorter[removals - 1], inserting));
  }
  return undefined;
}

function hunksOf<Item>(complete: Path, to: readonly Item[]): Hunk<Item>[] {
  const hunks: Hunk<Item>[] = [];
  let after = complete;
  while (after.previous !== undefined) {
    // Edits with no shared item between them are one hunk.
    let before = after.previous;
    while (before.shared === 0 && before.previous !== undefined) before = before.previous;
    const count = after.fromEnd - after.shared - before.fromEnd;
    hunks.push({ index: before.fromEnd, count, items: to.slice(before.toEnd, after.toEnd - after.shared) });
    after = before;
  }
  return hunks.reverse();
}
