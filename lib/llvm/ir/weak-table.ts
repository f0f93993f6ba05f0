/** What a `WeakTable` can hold: an object that keeps alive an empty object of its own. */
interface Entry {
  readonly _token: object;
}

const FIRST_SWEEP = 1024;

/**
 * The most entries that go into one `WeakMap`. V8 hashes an object to about two million values, so a map with that many
 * keys spends its time on collisions.
 */
const SHARD_SIZE = 2 ** 14;

/** A weak reference to a token, with the map that leads from the token to its entry. */
class Link<Value> extends WeakRef<object> {
  constructor(
    token: object,
    readonly shard: WeakMap<object, Value>,
  ) {
    super(token);
  }
}

/**
 * A table from strings to objects that it does not keep alive.
 *
 * The language keeps the target of a `WeakRef` until the running job ends. If that were the entry, a synchronous loop over
 * many modules would hold them all. So the target is the entry's token, which leads to the entry only through this table.
 */
export class WeakTable<Value extends Entry> {
  private readonly links = new Map<string, Link<Value>>();
  private shard = new WeakMap<object, Value>();
  private added = 0;
  private nextSweep = FIRST_SWEEP;

  get(key: string): Value | undefined {
    const link = this.links.get(key);
    const token = link?.deref();
    return token && link!.shard.get(token);
  }

  set(key: string, value: Value): void {
    if (this.links.size >= this.nextSweep) this.sweep();
    this.added++;
    if (this.added % SHARD_SIZE === 0) this.shard = new WeakMap();
    this.shard.set(value._token, value);
    this.links.set(key, new Link(value._token, this.shard));
  }

  private sweep(): void {
    for (const [key, link] of this.links) if (link.deref() === undefined) this.links.delete(key);
    this.nextSweep = Math.max(FIRST_SWEEP, 2 * this.links.size);
  }
}
