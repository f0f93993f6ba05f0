import type { Change, Origin } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import type { Block } from '../block.js';
import type { Use } from '../use.js';
import { lastPlace, placeOf, rebind, type UsePlace } from '../use-list.js';
import { isInSlot } from '../use-slots.js';
import type { Value } from '../value.js';
import { irChangeAsJson } from './as-json.js';
import { isSound } from './operand-changes.js';

/** What it takes to restore a use list of which only some uses were taken. */
interface Gaps {
  /** Where each use was in that list. A change shares this array with its inverse. */
  readonly places: UsePlace[];
  /** Whether this change puts the uses back there. If not, it takes them out and notes the places. */
  readonly refills: boolean;
}

/** Turns linked operands or successors to another value, which has no references inside. */
export class ReplaceUses {
  private constructor(
    readonly origin: Origin,
    readonly from: Value | Block,
    readonly to: Value | Block,
    /** Most values have one use, which needs no array. */
    private readonly moved: Use | readonly Use[],
    /** Null when the whole list moves: appending the uses in order then restores it. */
    private readonly gaps: Gaps | null,
  ) {}

  /** The edit that turns every use of `from`, which has at least one. */
  static all(from: Value | Block, to: Value | Block): ReplaceUses {
    const first = from._firstUse!;
    return new ReplaceUses('edit', from, to, first._next === null ? first : listFrom(first), null);
  }

  /** The edit that turns these uses of `from`. */
  static some(from: Value | Block, to: Value | Block, uses: readonly Use[]): ReplaceUses {
    return new ReplaceUses('edit', from, to, uses, { places: [], refills: false });
  }

  get context(): Context {
    return this.from.context;
  }
  get kind(): 'replace' {
    return 'replace';
  }
  get target(): 'uses' {
    return 'uses';
  }
  get uses(): readonly Use[] {
    return Array.isArray(this.moved) ? this.moved.slice() : [this.moved as Use];
  }

  toJSON(): object {
    return irChangeAsJson(this);
  }

  apply(): void {
    const { moved, to } = this;
    if (Array.isArray(moved)) this.moveEach(moved);
    else rebind(moved as Use, to, lastPlace(moved as Use, to), true);
  }

  inverse(origin: Origin): Change {
    const gaps = this.gaps === null ? null : { places: this.gaps.places, refills: !this.gaps.refills };
    return new ReplaceUses(origin, this.to, this.from, this.moved, gaps);
  }

  again(): Change | null {
    const { from, uses } = this;
    const fits = (use: Use): boolean => use._value === from && use.user._block !== null && isInSlot(use);
    return uses.every(fits) ? ReplaceUses.some(from, this.to, uses) : null;
  }

  settles(): boolean {
    return this.uses.every(isSound);
  }

  private moveEach(uses: readonly Use[]): void {
    const { to, gaps } = this;
    if (gaps?.refills) {
      for (let index = uses.length - 1; index >= 0; index--) rebind(uses[index], to, gaps.places[index], true);
      return;
    }
    const place = lastPlace(uses[0], to);
    for (let index = 0; index < uses.length; index++) {
      // Each place is noted once, just before its use leaves it.
      if (gaps?.places.length === index) gaps.places.push(placeOf(uses[index]));
      rebind(uses[index], to, place, true);
    }
  }
}

/** A use and those after it. They are counted first, since an array that grows keeps room to spare. */
function listFrom(first: Use): Use[] {
  let count = 0;
  for (let use: Use | null = first; use !== null; use = use._next) count++;
  const uses = new Array<Use>(count);
  uses[0] = first;
  for (let index = 1; index < count; index++) uses[index] = uses[index - 1]._next!;
  return uses;
}
