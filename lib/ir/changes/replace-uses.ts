import type { Change, Origin } from '../../stream/change.js';
import type { Context } from '../../stream/context.js';
import type { Block } from '../block.js';
import { lastPlace, placeOf, rebind, type Use, type UsePlace } from '../use.js';
import type { Value } from '../value.js';
import { isInSlot } from '../use-slots.js';
import { isSound } from './operand-changes.js';

/** Where each use was, when only some of a list is taken, and whether this change puts them back there. */
interface Gaps {
  readonly places: UsePlace[];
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

  static all(from: Value | Block, to: Value | Block, count: number): ReplaceUses {
    if (count === 1) return new ReplaceUses('edit', from, to, from._firstUse!, null);
    const uses = new Array<Use>(count);
    let use = from._firstUse!;
    for (let index = 0; index < count; index++) {
      uses[index] = use;
      use = use._next!;
    }
    return new ReplaceUses('edit', from, to, uses, null);
  }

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

  apply(): void {
    const { moved, to, gaps } = this;
    if (!Array.isArray(moved)) return rebind(moved as Use, to, lastPlace(moved as Use, to), true);
    const uses: readonly Use[] = moved;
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

  inverse(origin: Origin): Change {
    const { gaps } = this;
    return new ReplaceUses(
      origin,
      this.to,
      this.from,
      this.moved,
      gaps && { places: gaps.places, refills: !gaps.refills },
    );
  }

  again(): Change | null {
    const { from, uses } = this;
    const fits = (use: Use): boolean => use._value === from && use.user._block !== null && isInSlot(use);
    return uses.every(fits) ? ReplaceUses.some(from, this.to, uses) : null;
  }

  settles(): boolean {
    return this.uses.every(isSound);
  }
}
