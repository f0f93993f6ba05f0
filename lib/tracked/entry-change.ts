import { asChange, type Change, type Origin } from '../stream/change.js';
import type { Context } from '../stream/context.js';
import { ABSENT, type Entries } from './entries.js';
import type { Place } from './ranking.js';
import { isSame, type Membrane } from './raw.js';

/** Sets, inserts or, with `ABSENT`, removes an entry. */
export function writeEntry<Container extends object>(
  membrane: Membrane,
  entries: Entries<Container>,
  raw: Container,
  key: unknown,
  value: unknown,
): void {
  const from = entries.read(raw, key);
  if (!isSame(from, value)) membrane.context.commit(WriteEntry.edit(membrane, entries, raw, key, from, value));
}

class WriteEntry<Container extends object> {
  constructor(
    readonly origin: Origin,
    private readonly membrane: Membrane,
    private readonly entries: Entries<Container>,
    private readonly raw: Container,
    private readonly rawKey: unknown,
    private readonly before: unknown,
    private readonly after: unknown,
    /** Where an inserted or removed entry stands. */
    private readonly place: Place | null,
  ) {}

  static edit<Container extends object>(
    membrane: Membrane,
    entries: Entries<Container>,
    raw: Container,
    key: unknown,
    from: unknown,
    to: unknown,
  ): Change {
    const place = from === ABSENT || to === ABSENT ? { rank: undefined, isLast: from === ABSENT } : null;
    return asChange(new WriteEntry('edit', membrane, entries, raw, key, from, to, place));
  }

  get context(): Context {
    return this.membrane.context;
  }
  get kind(): string {
    return this.before === ABSENT ? 'insert' : this.after === ABSENT ? 'remove' : 'set';
  }
  get target(): string {
    return this.entries.target;
  }
  get node(): Container {
    return this.membrane.wrap(this.raw);
  }
  get key(): unknown {
    return this.membrane.wrap(this.rawKey);
  }
  get from(): unknown {
    return this.before === ABSENT ? undefined : this.membrane.wrap(this.before);
  }
  get to(): unknown {
    return this.after === ABSENT ? undefined : this.membrane.wrap(this.after);
  }

  apply(): void {
    const { entries, raw, rawKey, after, place } = this;
    if (place === null) entries.set(raw, rawKey, after);
    else if (after === ABSENT) entries.remove(raw, rawKey, place);
    else entries.insert(raw, rawKey, after, place, this.context);
  }

  inverse(origin: Origin): Change {
    return asChange(
      new WriteEntry(origin, this.membrane, this.entries, this.raw, this.rawKey, this.after, this.before, this.place),
    );
  }

  again(): Change | null {
    const { entries, raw, rawKey, after } = this;
    const before = entries.read(raw, rawKey);
    return isSame(before, this.before) ? WriteEntry.edit(this.membrane, entries, raw, rawKey, before, after) : null;
  }
}
