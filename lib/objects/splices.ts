/* Writing splices to a raw array: one at once, or those of a whole revert together. */
import type { Context } from '../core/stream/context.js';
import { choresOf, putOff, type Chore } from './backlog.js';

/** Puts `items` in place of `count` items, from `index` on. Holes stay holes. */
export interface Splice {
  readonly index: number;
  readonly count: number;
  readonly items: readonly unknown[];
  /** Set while the later items have moved and the new ones are not all written, so that a second call can go on. */
  hasShifted: boolean;
}

/** Moving this many items costs no more than noting that they have to move. */
const SHORT_TAIL = 64;
/** The engine moves items so fast that this many splices are better made one by one. */
const FEW_SPLICES = 16;

/** Makes the splice now. It goes on from wherever an earlier call was cut short. */
export function writeSplice(raw: unknown[], splice: Splice): void {
  const { index, count, items } = splice;
  if (!splice.hasShifted && count !== items.length) shiftTail(raw, index + count, items.length - count);
  splice.hasShifted = true;
  for (let at = 0; at < items.length; at++) {
    if (at in items) raw[index + at] = items[at];
    else delete raw[index + at];
  }
  splice.hasShifted = false;
}

/** Makes the splice by the end of the revert, undo or redo that is under way. */
export function queueSplice(context: Context, raw: unknown[], splice: Splice): void {
  let queue = choresOf(raw).find((chore) => chore instanceof SpliceQueue);
  if (queue === undefined) {
    const tail = raw.length - splice.index - splice.count;
    const isCheap = splice.count === splice.items.length || tail <= SHORT_TAIL;
    if (isCheap || splice.hasShifted) return writeSplice(raw, splice);
    queue = new SpliceQueue(raw);
    putOff(context, raw, queue);
  }
  queue.splices.push(splice);
}

/** Moves the items from `start` on by `distance`, and the array's end with them. It does all of that or nothing. */
function shiftTail(raw: unknown[], start: number, distance: number): void {
  const { length } = raw;
  // The engine's own methods are much the fastest, but `splice` would call a subclass's constructor.
  if (start < length && distance <= 1 && raw.constructor === Array) {
    if (distance === 1) raw.splice(start, 0, undefined);
    else if (start === 1 && distance === -1) raw.shift();
    else raw.splice(start + distance, -distance);
    return;
  }
  if (distance > 0) raw.length = length + distance;
  try {
    if (start < length) Array.prototype.copyWithin.call(raw, start + distance, start, length);
  } catch (error) {
    raw.length = length;
    throw error;
  }
  raw.length = length + distance;
}

class SpliceQueue implements Chore {
  splices: Splice[] = [];

  constructor(private readonly raw: unknown[]) {}

  run(): void {
    while (this.splices.length > 0) {
      const isMany = this.splices.length > FEW_SPLICES;
      if (isMany && !this.splices[0].hasShifted) this.splices = [combine(this.raw, this.splices)];
      const [first, ...rest] = this.splices;
      writeSplice(this.raw, first);
      this.splices = rest;
    }
  }
}

/** A stretch of new items or, where `source` is null, of the array as it was before. */
interface Piece {
  readonly source: readonly unknown[] | null;
  readonly start: number;
  readonly end: number;
}

/** One splice with the effect of all of them. */
function combine(raw: readonly unknown[], splices: readonly Splice[]): Splice {
  const items: unknown[] = [];
  let length = 0;
  for (const piece of piecesAfter(splices, 0, splices.length)) {
    const source = piece.source ?? raw;
    const end = Math.min(piece.end, source.length);
    for (let at = piece.start; at < end; at++) {
      if (at in source) items[length] = source[at];
      length++;
    }
  }
  items.length = length;
  return { index: 0, count: raw.length, items, hasShifted: false };
}

/** What an array consists of after a range of the splices. Halving the range makes that take n log n time. */
function piecesAfter(splices: readonly Splice[], first: number, end: number): Piece[] {
  if (end - first > 1) {
    const middle = (first + end) >>> 1;
    return compose(piecesAfter(splices, first, middle), piecesAfter(splices, middle, end));
  }
  const { index, count, items } = splices[first];
  return [
    { source: null, start: 0, end: index },
    { source: items, start: 0, end: items.length },
    { source: null, start: index + count, end: Infinity },
  ];
}

/** Replaces each stretch that `later` keeps by the pieces that `earlier` had put there. */
function compose(earlier: readonly Piece[], later: readonly Piece[]): Piece[] {
  const pieces: Piece[] = [];
  let current = 0;
  /** Where the current one of the earlier pieces begins in their result. */
  let offset = 0;
  for (const kept of later) {
    if (kept.source !== null) {
      if (kept.start < kept.end) pieces.push(kept);
      continue;
    }
    for (let position = kept.start; position < kept.end;) {
      const piece = earlier[current];
      const size = piece.end - piece.start;
      if (position >= offset + size) {
        offset += size;
        current++;
        continue;
      }
      const start = piece.start + position - offset;
      const end = Math.min(piece.end, piece.start + kept.end - offset);
      pieces.push(start === piece.start && end === piece.end ? piece : { source: piece.source, start, end });
      position += end - start;
    }
  }
  return pieces;
}
