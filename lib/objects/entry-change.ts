import { asChange, type Change, type Origin } from '../core/stream/change.js';
import type { Context } from '../core/stream/context.js';
import { ABSENT, type Entries, type Values } from './entries.js';
import type { Place } from './ranking.js';
import { RawRecord, type Membrane, type Write } from './raw.js';

/** Sets, inserts or, with `ABSENT`, removes an entry. */
export function writeEntry<Container extends object>(
  membrane: Membrane,
  entries: Entries<Container>,
  raw: Container,
  key: unknown,
  value: unknown,
): void {
  const from = entries.read(raw, key);
  if (entries.isSame(from, value)) return;
  if (membrane.divert?.(raw)) entries.overwrite(raw, key, value);
  else membrane.context.commit(WriteEntry.edit(membrane, entries, raw, key, from, value));
}

/** Replaces the value of an entry that is always there. */
export function writeValue<Container extends object>(
  membrane: Membrane,
  values: Values<Container>,
  raw: Container,
  key: unknown,
  value: unknown,
): void {
  // A record that neither inserts nor removes asks for nothing but the values.
  writeEntry(membrane, values as Entries<Container>, raw, key, value);
}

class WriteEntry<Container extends object> extends RawRecord<Container> {
  constructor(
    readonly origin: Origin,
    private readonly membrane: Membrane,
    private readonly entries: Entries<Container>,
    override readonly raw: Container,
    private readonly rawKey: unknown,
    private readonly before: unknown,
    private readonly after: unknown,
    /** Where an inserted or removed entry stands. */
    private readonly place: Place | null,
  ) {
    super();
  }

  static edit<Container extends object>(
    membrane: Membrane,
    entries: Entries<Container>,
    raw: Container,
    key: unknown,
    from: unknown,
    to: unknown,
  ): Change {
    const isInsertion = from === ABSENT;
    const isRemoval = to === ABSENT;
    const place = isInsertion || isRemoval ? { rank: undefined, isLast: isInsertion } : null;
    return asChange(new WriteEntry('edit', membrane, entries, raw, key, from, to, place));
  }

  get context(): Context {
    return this.membrane.context;
  }
  get kind(): string {
    if (this.before === ABSENT) return 'insert';
    return this.after === ABSENT ? 'remove' : 'set';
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
    return this.before === ABSENT ? undefined : this.membrane.wrap(this.entries.valueOf(this.before));
  }
  get to(): unknown {
    return this.after === ABSENT ? undefined : this.membrane.wrap(this.entries.valueOf(this.after));
  }

  get write(): Write {
    return { kind: 'entry', entries: this.entries, key: this.rawKey, held: this.after };
  }
  get values(): unknown[] {
    return [this.rawKey, this.before, this.after];
  }

  apply(): void {
    const { entries, raw, rawKey, after, place } = this;
    if (place === null) entries.set(raw, rawKey, after);
    else if (after === ABSENT) entries.remove(raw, rawKey, place);
    else entries.insert(raw, rawKey, after, place, this.context);
  }

  inverse(origin: Origin): Change {
    const { membrane, entries, raw, rawKey, before, after, place } = this;
    return asChange(new WriteEntry(origin, membrane, entries, raw, rawKey, after, before, place));
  }

  again(): Change | null {
    const { membrane, entries, raw, rawKey, before, after } = this;
    const now = entries.read(raw, rawKey);
    return entries.isSame(now, before) ? WriteEntry.edit(membrane, entries, raw, rawKey, now, after) : null;
  }
}
