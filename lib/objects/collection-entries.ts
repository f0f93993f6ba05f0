import type { Context } from '../core/stream/context.js';
import { catchUp } from './backlog.js';
import { ABSENT, type Entries } from './entries.js';
import type { Kind } from './kinds.js';
import { Rankings, type Ordering, type Place } from './ranking.js';
import { isSame } from './raw.js';

export type Collection = Map<unknown, unknown> | Set<unknown>;

/** The entries of Maps or of Sets. It calls the built-in methods, since a subclass may have changed what its own do. */
export class CollectionEntries implements Entries<Collection>, Ordering<Collection> {
  readonly rankings: Rankings<Collection> = new Rankings(this);
  readonly isSame = isSame;
  private readonly add: (this: Collection, key: unknown, value: unknown) => unknown;

  constructor(
    readonly target: 'map' | 'set',
    readonly builtIn: Collection,
  ) {
    this.add = 'set' in builtIn ? builtIn.set : builtIn.add;
  }

  /**
   * The keys, as a loop would meet them if nothing reverted had happened. A revert adds entries again to restore their
   * order, so the loop passes over the ranks that it has seen. Until there is a ranking, an entry's rank is its index.
   */
  *keys(raw: Collection): Generator<unknown> {
    let seen = -1;
    catchUp(raw);
    for (const key of this.builtIn.keys.call(raw)) {
      const ranking = this.rankings.find(raw);
      const rank = ranking === undefined ? seen + 1 : ranking.rankOf(key);
      if (rank !== undefined && rank <= seen) continue;
      seen = rank ?? seen;
      yield key;
      catchUp(raw);
    }
  }

  read(raw: Collection, key: unknown): unknown {
    if (!this.builtIn.has.call(raw, key)) return ABSENT;
    return this.target === 'map' ? (this.builtIn as Map<unknown, unknown>).get.call(raw, key) : key;
  }

  insert(raw: Collection, key: unknown, value: unknown, place: Place, context: Context): void {
    this.set(raw, key, value);
    this.rankings.find(raw)?.enter(context, key, place);
  }

  set(raw: Collection, key: unknown, value: unknown): void {
    this.add.call(raw, key, value);
  }

  remove(raw: Collection, key: unknown, place: Place): void {
    if (!this.builtIn.has.call(raw, key)) return;
    this.rankings.including(raw, key).leave(key, place);
    this.builtIn.delete.call(raw, key);
  }

  overwrite(raw: Collection, key: unknown, value: unknown): void {
    if (value === ABSENT) this.builtIn.delete.call(raw, key);
    else this.set(raw, key, value);
  }

  valueOf(held: unknown): unknown {
    return held;
  }

  sequences(raw: Collection): unknown[][] {
    return [Array.from(this.builtIn.keys.call(raw))];
  }

  moveToEnd(raw: Collection, key: unknown): void {
    const value = this.read(raw, key);
    // The first write changes nothing. It shows that the stack has room for the second, without which the entry is lost.
    this.add.call(raw, key, value);
    this.builtIn.delete.call(raw, key);
    this.add.call(raw, key, value);
  }
}

/** A WeakMap or a WeakSet has only those methods of its strong kind that take one key, and no order to restore. */
class WeakEntries extends CollectionEntries {
  override remove(raw: Collection, key: unknown): void {
    this.builtIn.delete.call(raw, key);
  }
}

export const MAP_ENTRIES = new CollectionEntries('map', Map.prototype);
export const SET_ENTRIES = new CollectionEntries('set', Set.prototype);
export const WEAK_MAP_ENTRIES = new WeakEntries('map', WeakMap.prototype as Collection);
export const WEAK_SET_ENTRIES = new WeakEntries('set', WeakSet.prototype as Collection);

export function entriesOf(kind: Kind): CollectionEntries {
  return kind === 'map' ? MAP_ENTRIES : SET_ENTRIES;
}
