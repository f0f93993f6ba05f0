/*
 * The doubly linked list of the uses of a value or block.
 *
 * A record that a throw has cut short is applied again. So each function here leaves alone what has been done already,
 * and the two that change links make no call, so that nothing can stop them half way.
 */
import type { Block } from './block.js';
import { innerUses, NO_USES, type Use } from './use.js';
import type { Constant, Value } from './value.js';

/** The place of a constant operand: the uses inside it, and the use that each comes before in its own list. */
interface InnerPlaces {
  readonly uses: readonly Use[];
  /** A use that has no entry here goes last. */
  readonly anchors: readonly (Use | null)[];
}

/** Where a use is in its value's list: before another use or, if null, last. A revert restores the order from this. */
export type UsePlace = Use | null | InnerPlaces;

/** The place of a constant that has no value or block inside, such as a number. */
const NOWHERE: InnerPlaces = { uses: NO_USES, anchors: NO_USES };

/** Where the use is now. */
export function placeOf(use: Use): UsePlace {
  const inner = use._inner;
  if (inner === null) return use._next;
  return inner.length === 0 ? NOWHERE : innerPlacesOf(inner);
}

function innerPlacesOf(uses: readonly Use[]): InnerPlaces {
  return { uses, anchors: uses.map((each) => each._next) };
}

/** The place that `use` takes when it turns to a new value. */
export function lastPlace(use: Use, value: Value | Block): UsePlace {
  if (value.kind !== 'constant') return null;
  const uses = innerUses(use, value as Constant);
  return uses.length === 0 ? NOWHERE : { uses, anchors: NO_USES };
}

/** Puts the use into its value's list at `place`. Null is the end of the list, for the uses inside a constant too. */
export function link(use: Use, place: UsePlace): void {
  const inner = use._inner;
  if (inner === null) linkBefore(use, place as Use | null);
  else if (inner.length > 0) linkInner(inner, place as InnerPlaces | null);
}

/** Takes the use out of its value's list. */
export function unlink(use: Use): void {
  const inner = use._inner;
  if (inner === null) unlinkOne(use);
  else if (inner.length > 0) unlinkInner(inner);
}

/** Turns a use to another value. If `isLinked`, it also leaves the old value's list and joins the new one's at `place`. */
export function rebind(use: Use, value: Value | Block, place: UsePlace, isLinked: boolean): void {
  if (use._value !== value) {
    const inner = value.kind === 'constant' ? (place as InnerPlaces).uses : null;
    if (isLinked) unlink(use);
    use._value = value;
    use._inner = inner;
  }
  if (isLinked) link(use, place);
}

function linkInner(uses: readonly Use[], place: InnerPlaces | null): void {
  for (let index = 0; index < uses.length; index++) linkBefore(uses[index], place?.anchors[index] ?? null);
}

function unlinkInner(uses: readonly Use[]): void {
  for (const use of uses) unlinkOne(use);
}

function linkBefore(use: Use, next: Use | null): void {
  const value = use._value;
  const previous = next === null ? value._lastUse : next._previous;
  const isLinked = use._next !== null || previous === use;
  if (isLinked) return;
  use._previous = previous;
  use._next = next;
  if (previous === null) value._firstUse = use;
  else previous._next = use;
  if (next === null) value._lastUse = use;
  else next._previous = use;
}

function unlinkOne(use: Use): void {
  const { _value: value, _previous: previous, _next: next } = use;
  const isLinked = previous !== null || value._firstUse === use;
  if (!isLinked) return;
  if (previous === null) value._firstUse = next;
  else previous._next = next;
  if (next === null) value._lastUse = previous;
  else next._previous = previous;
  use._previous = null;
  use._next = null;
}
