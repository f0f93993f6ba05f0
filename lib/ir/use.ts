import { markLeaf } from '../stream/leaf.js';
import type { Block } from './block.js';
import type { Operation } from './operation.js';
import type { Constant, Value } from './value.js';

/** How an operation uses something: as it is, inside a constant operand, or for debug information only. */
export type UseRole = 'operand' | 'successor' | 'constant' | 'debug';

/** One use of a value or block: a link in its use list while the user is in a block. */
export class Use {
  static {
    markLeaf(this);
  }

  /** @internal */
  _value: Value | Block;
  /** @internal Null unless `_value` is a constant. That has no use list, so the uses inside it are linked instead. */
  _inner: readonly Use[] | null = null;
  /** @internal */
  _previous: Use | null = null;
  /** @internal */
  _next: Use | null = null;
  /** @internal */
  _index: number;
  readonly user: Operation;
  readonly role: UseRole;

  /** @internal */
  constructor(user: Operation, index: number, value: Value | Block, role: UseRole) {
    this._value = value;
    this._index = index;
    this.user = user;
    this.role = role;
  }

  /** Which operand of the user this is or is inside; for the role `successor`, which successor. */
  get index(): number {
    return this._index;
  }

  /** @internal What is used. */
  get value(): Value | Block {
    return this._value;
  }

  /** @internal The next use of the same value. */
  get next(): Use | null {
    return this._next;
  }

  /** @internal If the value is a constant, the uses of what is inside it; otherwise null. */
  get inner(): readonly Use[] | null {
    return this._inner;
  }

  /** @internal Whether it is in its value's use list. */
  get isListed(): boolean {
    const holder = this._previous === null ? this._value._firstUse : this._previous._next;
    return holder === this;
  }
}

/** @internal */
export const NO_USES: Use[] = [];

/** @internal The uses inside a constant operand, and the use that each comes before in its list. */
export class InnerPlaces {
  constructor(
    readonly uses: readonly Use[],
    readonly anchors: readonly (Use | null)[],
  ) {}
}

const NOWHERE = new InnerPlaces(NO_USES, NO_USES);

/** @internal Where a use is in its value's list: before another use, or last. Reverts restore order from this. */
export type UsePlace = Use | null | InnerPlaces;

/** @internal */
export function createUse(user: Operation, index: number, value: Value | Block, role: UseRole): Use {
  const use = new Use(user, index, value, role);
  if (value.kind === 'constant') use._inner = innerUses(use, value as Constant);
  return use;
}

function innerUses(slot: Use, constant: Constant): readonly Use[] {
  return constant.references.length === 0 ? NO_USES : createInnerUses(slot, constant);
}

// Apart from `innerUses`, since a function with a closure pays for it on every call.
function createInnerUses(slot: Use, constant: Constant): readonly Use[] {
  const role = constant._isDebug ? 'debug' : 'constant';
  return constant.references.map((each) => new Use(slot.user, slot._index, each, role));
}

/** @internal */
export function placeOf(use: Use): UsePlace {
  const inner = use._inner;
  return inner === null ? use._next : inner === NO_USES ? NOWHERE : innerPlaces(inner);
}

function innerPlaces(inner: readonly Use[]): InnerPlaces {
  return new InnerPlaces(
    inner,
    inner.map((each) => each._next),
  );
}

/** @internal The place that `use` takes when it turns to a new value. */
export function lastPlace(use: Use, value: Value | Block): UsePlace {
  if (value.kind !== 'constant') return null;
  const inner = innerUses(use, value as Constant);
  return inner === NO_USES ? NOWHERE : new InnerPlaces(inner, NO_USES);
}

/*
 * A record that was cut short is applied again. So each of the following leaves alone what has been done already, and
 * the two that change links make no call.
 */

/** @internal Links the use at `place`; null is the end of the list. */
export function link(use: Use, place: UsePlace): void {
  const inner = use._inner;
  if (inner === null) return linkBefore(use, place as Use | null);
  for (let index = 0; index < inner.length; index++) {
    linkBefore(inner[index], (place as InnerPlaces | null)?.anchors[index] ?? null);
  }
}

/** @internal */
export function unlink(use: Use): void {
  const inner = use._inner;
  if (inner === null) return unlinkOne(use);
  for (let index = 0; index < inner.length; index++) unlinkOne(inner[index]);
}

/** @internal Turns a use to another value. It is in that value's list afterwards if `isLinked`. */
export function rebind(use: Use, value: Value | Block, place: UsePlace, isLinked: boolean): void {
  if (use._value !== value) {
    const inner = place !== null && place instanceof InnerPlaces ? place.uses : null;
    if (isLinked) unlink(use);
    use._value = value;
    use._inner = inner;
  }
  if (use._inner !== null) renumber(use, use._index);
  if (isLinked) link(use, place);
}

/** @internal */
export function renumber(use: Use, index: number): void {
  use._index = index;
  const inner = use._inner;
  if (inner === null) return;
  for (let at = 0; at < inner.length; at++) inner[at]._index = index;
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
