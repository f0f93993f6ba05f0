/* The writes that lead from one state of a container to another. */
import { diffArrays } from 'diff/lib/diff/array.js';
import type { SwapKind } from '../array-change.js';
import { ABSENT, isIndex } from '../entries.js';
import { isFixed, isSameHeld } from './definitions.js';
import type { Listing } from './note.js';

/** Gives a key a value or, with `ABSENT`, removes it. */
type EntryWrite = readonly [key: unknown, held: unknown];

/** Puts `items` in place of `count` items, from `index` on. */
export interface Hunk {
  readonly index: number;
  readonly count: number;
  readonly items: readonly unknown[];
  readonly swapKind?: SwapKind;
}

/** Past this many inserted and removed items, the search for the fewest costs more than it helps. */
const MAX_EDIT_LENGTH = 200;
/** Moving a stretch of items by two splices takes this many hunks. More are taken for a sort. */
const HUNKS_OF_A_MOVE = 2;

/** The writes to an object's properties. It keeps its strings and its symbols in two separate orders. */
export function propertyWrites(from: Listing, to: Listing): EntryWrite[] {
  const writes: EntryWrite[] = [];
  const fromSymbols = firstSymbol(from);
  const toSymbols = firstSymbol(to);
  addWrites(writes, stretch(from, 0, fromSymbols), stretch(to, 0, toSymbols), isIndex);
  addWrites(writes, stretch(from, fromSymbols), stretch(to, toSymbols), isIndex);
  return writes;
}

/** The writes to the entries of a Map or a Set. */
export function memberWrites(from: Listing, to: Listing): EntryWrite[] {
  const writes: EntryWrite[] = [];
  addWrites(writes, stretch(from, 0), stretch(to, 0), () => false);
  return writes;
}

/** The entries of a listing from `start` up to `end`. */
interface Stretch extends Listing {
  readonly start: number;
  readonly end: number;
}

function stretch({ keys, values }: Listing, start: number, end = keys.length): Stretch {
  return { keys, values, start, end };
}

function firstSymbol({ keys }: Listing): number {
  let at = keys.length;
  while (at > 0 && typeof keys[at - 1] === 'symbol') at--;
  return at;
}

/**
 * An entry can only be added at the end, so once a key is new or out of its old order, all after it are inserted. A key
 * that `sortsItself` finds its place whenever it is added.
 */
function addWrites(writes: EntryWrite[], from: Stretch, to: Stretch, sortsItself: (key: unknown) => boolean): void {
  let old = from.start;
  let now = to.start;
  for (; old < from.end && now < to.end && from.keys[old] === to.keys[now]; old++, now++) {
    if (!isSameHeld(from.values[old], to.values[now])) writes.push([to.keys[now], to.values[now]]);
  }
  if (old === from.end || now === to.end) {
    // Removals go last first, so that a revert has as little order to restore as it can.
    for (let at = from.end - 1; at >= old; at--) writes.push([from.keys[at], ABSENT]);
    for (let at = now; at < to.end; at++) writes.push([to.keys[at], to.values[at]]);
    return;
  }

  /** Where each of the old keys stood that is not known to stay. */
  const leaving = new Map<unknown, number>();
  for (let at = old; at < from.end; at++) leaving.set(from.keys[at], at);
  const sets: EntryWrite[] = [];
  const insertions: EntryWrite[] = [];
  let lastStayed = -1;
  for (let at = now; at < to.end; at++) {
    const key = to.keys[at];
    const was = leaving.get(key);
    const isOrdered = !sortsItself(key);
    const stays = was !== undefined && (!isOrdered || was > lastStayed || isFixed(from.values[was]));
    if (isOrdered) lastStayed = stays ? Math.max(was, lastStayed) : Infinity;
    if (!stays) {
      insertions.push([key, to.values[at]]);
      continue;
    }
    leaving.delete(key);
    if (!isSameHeld(from.values[was], to.values[at])) sets.push([key, to.values[at]]);
  }
  for (const key of Array.from(leaving.keys()).reverse()) writes.push([key, ABSENT]);
  // An array's length is set before an item is added, which would change the length with no record of that.
  for (const write of [...sets, ...insertions]) writes.push(write);
}

/** The last hunk comes first, so that each index holds both in `from` and when its turn comes. `ABSENT` is a hole. */
export function hunksBetween(from: readonly unknown[], to: readonly unknown[]): Hunk[] {
  const shorter = Math.min(from.length, to.length);
  let head = 0;
  while (head < shorter && Object.is(from[head], to[head])) head++;
  let tail = 0;
  while (head + tail < shorter && Object.is(from[from.length - 1 - tail], to[to.length - 1 - tail])) tail++;
  const removed = from.slice(head, from.length - tail);
  const items = to.slice(head, to.length - tail);
  const whole = { index: head, count: removed.length, items };
  if (removed.length === 0 || items.length === 0 || removed.length + items.length === 2) return [whole];

  const hunks = fewestHunks(removed, items, head);
  const isSpliced = hunks !== undefined && hunks.length <= HUNKS_OF_A_MOVE;
  if (!isSpliced && isPermutation(removed, items)) return [{ ...whole, swapKind: 'move' }];
  return hunks?.reverse() ?? [whole];
}

function fewestHunks(from: unknown[], to: unknown[], start: number): Hunk[] | undefined {
  const parts = diffArrays(from, to, { comparator: Object.is, maxEditLength: MAX_EDIT_LENGTH });
  if (parts === undefined) return undefined;
  const hunks: Hunk[] = [];
  let index = start;
  for (const { added, removed, value } of parts) {
    const last = hunks.at(-1);
    const replacesLast = last !== undefined && last.items.length === 0 && last.index + last.count === index;
    if (added && replacesLast) hunks[hunks.length - 1] = { ...last, items: value };
    else if (added) hunks.push({ index, count: 0, items: value });
    else if (removed) hunks.push({ index, count: value.length, items: [] });
    if (!added) index += value.length;
  }
  return hunks;
}

function isPermutation(left: readonly unknown[], right: readonly unknown[]): boolean {
  if (left.length !== right.length) return false;
  const surplus = new Map<unknown, number>();
  for (const item of left) surplus.set(item, (surplus.get(item) ?? 0) + 1);
  for (const item of right) surplus.set(item, (surplus.get(item) ?? 0) - 1);
  return Array.from(surplus.values()).every((count) => count === 0);
}
