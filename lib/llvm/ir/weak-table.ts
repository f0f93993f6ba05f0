/** What a `WeakTable` can hold: an object that keeps alive an empty object of its own. */
interface Entry {
  readonly _token: object;
}

const FIRST_SWEEP = 1024;

/**
 * A table from strings to objects that it does not keep alive.
 *
 * The language keeps the target of a `WeakRef` until the running job ends. If that were the entry, a synchronous loop over
 * many modules would hold them all. So the target is the entry's token, which leads to the entry only through this table.
 */
export class WeakTable<Value extends Entry> {
  private readonly tokens = new Map<string, WeakRef<object>>();
  private readonly values = new WeakMap<object, Value>();
  private nextSweep = FIRST_SWEEP;

  get(key: string): Value | undefined {
    const token = this.tokens.get(key)?.deref();
    return token && this.values.get(token);
  }

  set(key: string, value: Value): void {
    if (this.tokens.size >= this.nextSweep) this.sweep();
    this.tokens.set(key, new WeakRef(value._token));
    this.values.set(value._token, value);
  }

  private sweep(): void {
    for (const [key, token] of this.tokens) if (token.deref() === undefined) this.tokens.delete(key);
    this.nextSweep = Math.max(FIRST_SWEEP, 2 * this.tokens.size);
  }
}
