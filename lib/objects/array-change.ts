import { asChange, type Change, type Origin } from '../core/stream/change.js';
import type { Context } from '../core/stream/context.js';
import { EditError } from '../core/stream/edit-error.js';
import { catchUp } from './backlog.js';
import { isSame, RawRecord, type Membrane } from './raw.js';
import { queueSplice, writeSplice, type Splice } from './splices.js';

const NONE: readonly unknown[] = [];

/** Puts raw `items` in place of `count` items: one change, or a removal and an insertion. Holes stay holes. */
export function spliceArray(
  membrane: Membrane,
  raw: unknown[],
  index: number,
  count: number,
  items: readonly unknown[],
  isMove = false,
): void {
  const removed = count === 0 ? NONE : slice(raw, index, count);
  if (sameItems(removed, items)) return;
  if (!Object.isExtensible(raw))
    throw new EditError('invalid-argument', 'cannot track a change to an array that is sealed or frozen');
  if (membrane.divert?.(raw)) return writeSplice(raw, { index, count, items, hasShifted: false });
  const { context } = membrane;
  const { length } = raw;
  if (count === 0 || items.length === 0 || count === items.length) {
    return context.commit(asChange(new SpliceArray('edit', membrane, raw, index, removed, items, length, isMove)));
  }
  context.batch(() => {
    context.commit(asChange(new SpliceArray('edit', membrane, raw, index, removed, NONE, length, false)));
    context.commit(asChange(new SpliceArray('edit', membrane, raw, index, NONE, items, length - count, false)));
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
    private readonly isMove: boolean,
  ) {
    super();
  }

  get context(): Context {
    return this.membrane.context;
  }
  get kind(): string {
    if (this.before.length === 0) return 'insert';
    if (this.after.length === 0) return 'remove';
    return this.isMove ? 'move' : 'set';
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

  apply(): void {
    if (this.origin !== 'edit') return queueSplice(this.context, this.raw, this);
    catchUp(this.raw);
    writeSplice(this.raw, this);
  }

  inverse(origin: Origin): Change {
    const { before, after } = this;
    return asChange(
      new SpliceArray(
        origin,
        this.membrane,
        this.raw,
        this.index,
        after,
        before,
        this.length + after.length - before.length,
        this.isMove,
      ),
    );
  }

  again(): Change | null {
    const { raw, index, before, after, length } = this;
    catchUp(raw);
    const now = slice(raw, index, before.length);
    // An index means something else once the array has grown or shrunk.
    if (raw.length !== length || !sameItems(now, before)) return null;
    return asChange(new SpliceArray('edit', this.membrane, raw, index, now, after, length, this.isMove));
  }
}
