import { asChange, type Change, type Origin } from '../core/stream/change.js';
import type { Context } from '../core/stream/context.js';
import { EditError } from '../core/stream/edit-error.js';
import { catchUp } from './backlog.js';
import { isSame, RawRecord, type Membrane, type Write } from './raw.js';
import { queueSplice, writeSplice, type Splice } from './splices.js';

/** The kind of a change that takes out as many items as it puts in. It is a `move` if they are the same ones. */
export type SwapKind = 'set' | 'move';

const NONE: readonly unknown[] = [];

/** Puts raw `items` in place of `count` items: one change, or a removal and an insertion. Holes stay holes. */
export function spliceArray(
  membrane: Membrane,
  raw: unknown[],
  index: number,
  count: number,
  items: readonly unknown[],
  swapKind: SwapKind = 'set',
): void {
  const removed = count === 0 ? NONE : slice(raw, index, count);
  if (sameItems(removed, items)) return;
  if (!Object.isExtensible(raw))
    throw new EditError('invalid-argument', 'cannot track a change to an array that is sealed or frozen');
  if (membrane.divert?.(raw)) return writeSplice(raw, { index, count, items, hasShifted: false });
  const { context } = membrane;
  const { length } = raw;
  if (count === 0 || items.length === 0 || count === items.length) {
    return context.commit(asChange(new SpliceArray('edit', membrane, raw, index, removed, items, length, swapKind)));
  }
  context.batch(() => {
    context.commit(asChange(new SpliceArray('edit', membrane, raw, index, removed, NONE, length, swapKind)));
    context.commit(asChange(new SpliceArray('edit', membrane, raw, index, NONE, items, length - count, swapKind)));
  });
}

/** Unlike the array's own `slice`, it does not call a subclass's constructor. */
export function slice(raw: readonly unknown[], index: number, count: number): unknown[] {
  const items = new Array<unknown>(count);
  for (let at = 0; at < count; at++) if (index + at in raw) items[at] = raw[index + at];
  return items;
}

function sameItems(left: readonly unknown[], right: readonly unknown[]): boolean {
  if (left.length !== right.length) return false;
  for (let at = 0; at < left.length; at++) {
    const isHoleInOne = at in left !== at in right;
    if (isHoleInOne || !isSame(left[at], right[at])) return false;
  }
  return true;
}

class SpliceArray extends RawRecord<unknown[]> implements Splice {
  hasShifted = false;

  constructor(
    readonly origin: Origin,
    private readonly membrane: Membrane,
    override readonly raw: unknown[],
    readonly index: number,
    private readonly before: readonly unknown[],
    private readonly after: readonly unknown[],
    /** The array's length before the change. */
    private readonly length: number,
    private readonly swapKind: SwapKind,
  ) {
    super();
  }

  get context(): Context {
    return this.membrane.context;
  }
  get kind(): string {
    if (this.before.length === 0) return 'insert';
    if (this.after.length === 0) return 'remove';
    return this.swapKind;
  }
  get target(): 'array' {
    return 'array';
  }
  get node(): unknown[] {
    return this.membrane.wrap(this.raw);
  }
  get from(): unknown[] {
    return this.before.map((each) => this.membrane.wrap(each));
  }
  get to(): unknown[] {
    return this.after.map((each) => this.membrane.wrap(each));
  }

  get count(): number {
    return this.before.length;
  }
  get items(): readonly unknown[] {
    return this.after;
  }

  get write(): Write {
    const { index, count, items, swapKind } = this;
    return { kind: 'splice', index, count, items, swapKind };
  }
  get values(): unknown[] {
    return Object.values(this.before).concat(Object.values(this.after));
  }

  apply(): void {
    if (this.origin !== 'edit') return queueSplice(this.context, this.raw, this);
    catchUp(this.raw);
    writeSplice(this.raw, this);
  }

  inverse(origin: Origin): Change {
    const { membrane, raw, index, before, after } = this;
    const length = this.length + after.length - before.length;
    return asChange(new SpliceArray(origin, membrane, raw, index, after, before, length, this.swapKind));
  }

  again(): Change | null {
    const { raw, index, before, after, length } = this;
    catchUp(raw);
    const now = slice(raw, index, before.length);
    // An index means something else once the array has grown or shrunk.
    if (raw.length !== length || !sameItems(now, before)) return null;
    return asChange(new SpliceArray('edit', this.membrane, raw, index, now, after, length, this.swapKind));
  }
}
