/*
 * The entries of Maps and Sets. A revert puts an entry back in the middle by adding all later ones again, which a loop
 * that is under way would then meet a second time. So each entry has a rank that a revert restores, and a loop passes
 * over the ranks that it has seen. Until a collection first loses an entry, an entry's rank is its index.
 */
import { ABSENT, type Entries } from './entries.js';

export type Collection = Map<unknown, unknown> | Set<unknown>;

interface Ranking {
  readonly ranks: Map<unknown, number>;
  /** No entry that is there has a higher rank. */
  ceiling: number;
  next: number;
}

const rankings = new WeakMap<Collection, Ranking>();

/** It calls the built-in methods, since a subclass may have changed what its own do. */
export class CollectionEntries implements Entries<Collection, number> {
  readonly builtIn: Collection;

  constructor(readonly target: 'map' | 'set') {
    this.builtIn = target === 'map' ? Map.prototype : Set.prototype;
  }

  /** The keys, as a loop would meet them if nothing reverted had happened. */
  *keys(raw: Collection): Generator<unknown> {
    let seen = -1;
    for (const key of this.builtIn.keys.call(raw)) {
      const ranking = rankings.get(raw);
      const rank = ranking === undefined ? seen + 1 : ranking.ranks.get(key);
      if (rank !== undefined && rank <= seen) continue;
      seen = rank ?? seen;
      yield key;
    }
  }

  read(raw: Collection, key: unknown): unknown {
    if (!this.builtIn.has.call(raw, key)) return ABSENT;
    return this.target === 'map' ? Map.prototype.get.call(raw, key) : key;
  }

  placeOf(raw: Collection, key: unknown): number {
    if (!this.builtIn.has.call(raw, key)) return rankings.get(raw)?.next ?? Reflect.get(this.builtIn, 'size', raw);
    const { ranks, next } = this.rankingOf(raw);
    return ranks.get(key) ?? next;
  }

  insert(raw: Collection, key: unknown, value: unknown, rank: number): void {
    const ranking = rankings.get(raw);
    if (ranking === undefined) return this.set(raw, key, value);
    const keys = rank < ranking.ceiling ? [...this.builtIn.keys.call(raw)] : [];
    const later = keys.filter((each) => (ranking.ranks.get(each) ?? Infinity) > rank);
    this.set(raw, key, value);
    for (const each of later) {
      const kept = this.read(raw, each);
      this.builtIn.delete.call(raw, each);
      this.set(raw, each, kept);
    }
    ranking.ranks.set(key, rank);
    ranking.next = Math.max(ranking.next, rank + 1);
    if (later.length === 0) ranking.ceiling = rank;
  }

  set(raw: Collection, key: unknown, value: unknown): void {
    if (this.target === 'map') Map.prototype.set.call(raw, key, value);
    else Set.prototype.add.call(raw, key);
  }

  remove(raw: Collection, key: unknown): void {
    const ranking = this.rankingOf(raw);
    if (ranking.ranks.get(key) === ranking.ceiling) ranking.ceiling--;
    ranking.ranks.delete(key);
    this.builtIn.delete.call(raw, key);
  }

  private rankingOf(raw: Collection): Ranking {
    if (!rankings.has(raw)) {
      const ranks = new Map(Array.from(this.builtIn.keys.call(raw), (key, index) => [key, index]));
      rankings.set(raw, { ranks, ceiling: ranks.size - 1, next: ranks.size });
    }
    return rankings.get(raw)!;
  }
}
