/* The writes that lead from one state of a container to another. */
import { diffArrays } from 'diff/lib/diff/array.js';
import { ABSENT, isIndex } from '../entries.js';
import { isFixed, isSameHeld } from './definitions.js';
import type { Listing } from './note.js';

/** Gives a key a value or, with `ABSENT`, removes it. */
export type EntryWrite = readonly [key: unknown, held: unknown];

/** Puts `items` in place of `count` items, from `index` on. */
export interface Hunk {
  readonly index: number;
  readonly count: number;
  readonly items: readonly unknown[];
  readonly isMove?: boolean;
}

/** Past this many inserted and removed items, the search for the fewest costs more than it helps. */
const MAX_EDIT_LENGTH = 200;
/** Moving a stretch of items by two splices takes this many hunks. More are taken for a sort. */
const HUNKS_OF_A_MOVE = 2;

/**
 * Removals, then new values, then insertions. An entry can only be added at the end, so once a key is new or out of its
 * old order, all after it are inserted. An object keeps its indices, its strings and its symbols in three such orders.
 */
export function entryWrites(from: Listing, to: Listing, areProperties: boolean): EntryWrite[] {
  const sets: EntryWrite[] = [];
  const write = (at: number): EntryWrite => [to.keys[at], to.values[at]];
  let common = 0;
  for (; common < from.keys.length && common < to.keys.length && from.keys[common] === to.keys[common]; common++) {
    if (!isSameHeld(from.values[common], to.values[common])) sets.push(write(common));
  }

  /** Where each of the old keys stood that is not known to stay. */
  const leaving = new Map<unknown, number>();
  for (let at = common; at < from.keys.length; at++) leaving.set(from.keys[at], at);
  const insertions: EntryWrite[] = [];
  const lastStayed = { symbols: -1, others: -1 };
  for (let at = common; at < to.keys.length; at++) {
    const key = to.keys[at];
    const old = leaving.get(key);
    const order = areProperties && typeof key === 'symbol' ? 'symbols' : 'others';
    const isOrdered = !(areProperties && isIndex(key));
    const stays = old !== undefined && (!isOrdered || old > lastStayed[order] || isFixed(from.values[old]));
    if (isOrdered) lastStayed[order] = stays ? Math.max(old, lastStayed[order]) : Infinity;
    if (!stays) {
      insertions.push(write(at));
      continue;
    }
    leaving.delete(key);
    if (!isSameHeld(from.values[old], to.values[at])) sets.push(write(at));
  }
  // Last first, so that a revert has as little order to restore as it can.
  const removals = Array.from(leaving.keys(), (key): EntryWrite => [key, ABSENT]).reverse();
  return [...removals, ...sets, ...insertions];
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
  if (!isSpliced && isPermutation(removed, items)) return [{ ...whole, isMove: true }];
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
