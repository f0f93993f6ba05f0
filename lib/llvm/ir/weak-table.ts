/** What a `WeakTable` can hold: an object that keeps alive the token that the table gives it. */
interface Entry {
  _token: object | undefined;
}

const FIRST_SWEEP = 1024;

// V8 hashes an object to one of about two million values, so a `WeakMap` with that many keys spends its time on collisions.
// So does the set in which it notes the targets of weak references. These limits keep both small.

/** The most tokens in one `WeakMap`. */
const SHARD_SIZE = 2 ** 14;
/** From this size of the table on, light entries share their tokens. */
const LARGE_TABLE = 2 ** 15;
/** The most entries that share a token. */
const GROUP_SIZE = 64;

/** A weak reference to a token, with the map that leads from the token to its entries. */
class Group<Value> extends WeakRef<object> {
  constructor(
    token: object,
    private readonly shard: WeakMap<object, Value[]>,
  ) {
    super(token);
  }

  /** Undefined once none of them is alive. */
  get entries(): Value[] | undefined {
    const token = this.deref();
    return token && this.shard.get(token);
  }
}

/**
 * A table from strings to objects that it does not keep alive.
 *
 * The language keeps the target of a `WeakRef` until the running job ends. If that were the entry, a synchronous loop over
 * many modules would hold them all. So the target is the entry's token, which leads to the entry only through this table.
 */
export class WeakTable<Value extends Entry> {
  private readonly places = new Map<string, { readonly group: Group<Value>; readonly index: number }>();
  private shard = new WeakMap<object, Value[]>();
  private groupCount = 0;
  private shared: Group<Value> | undefined;
  private nextSweep = FIRST_SWEEP;

  get(key: string): Value | undefined {
    const place = this.places.get(key);
    return place?.group.entries?.[place.index];
  }

  /** A light entry is one that holds nothing else alive. In a large table it may last as long as a few others do. */
  set(key: string, value: Value, isLight: boolean): void {
    if (this.places.size >= this.nextSweep) this.sweep();
    const mayShare = isLight && this.places.size >= LARGE_TABLE;
    const neighbours = mayShare ? this.shared?.entries : undefined;
    if (neighbours !== undefined && neighbours.length < GROUP_SIZE) {
      value._token = neighbours[0]._token;
      this.places.set(key, { group: this.shared!, index: neighbours.length });
      neighbours.push(value);
      return;
    }
    const group = this.startGroup(value);
    this.places.set(key, { group, index: 0 });
    if (mayShare) this.shared = group;
  }

  private startGroup(first: Value): Group<Value> {
    this.groupCount++;
    if (this.groupCount % SHARD_SIZE === 0) this.shard = new WeakMap();
    first._token = {};
    this.shard.set(first._token, [first]);
    return new Group(first._token, this.shard);
  }

  private sweep(): void {
    for (const [key, { group }] of this.places) if (group.deref() === undefined) this.places.delete(key);
    this.nextSweep = Math.max(FIRST_SWEEP, 2 * this.places.size);
  }
}
