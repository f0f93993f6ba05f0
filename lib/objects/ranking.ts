/*
 * Objects, Maps and Sets can only add an entry at the end. To put one back where it was, each entry has a rank, which
 * rises along the container and which a revert restores. A container gets its ranking when it first loses an entry.
 */
import type { Context } from '../core/stream/context.js';
import { putOff, type Chore } from './backlog.js';

/** Where an entry stands. A change shares it with its inverse: a removal notes the rank, and an insertion takes it. */
export interface Place {
  rank: number | undefined;
  /** Set for an entry that an edit added, which is the newest whenever that edit is taken back. */
  readonly isLast: boolean;
}

/** How the order of one kind of container is read and written. */
export interface Ordering<Container> {
  /**
   * The keys whose order depends on when they were added, as the container has them now. A Map or a Set has one such
   * sequence. An object has two, since it lists its strings before its symbols.
   */
  sequences(container: Container): unknown[][];
  moveToEnd(container: Container, key: unknown): void;
}

class Ranking<Container extends object> implements Chore {
  private readonly ranks = new Map<unknown, number>();
  private nextRank = 0;
  /** No entry that is there has a higher rank. */
  private ceiling = -1;
  /** The entries from this rank up may be out of order. */
  private firstMisplaced = Infinity;

  constructor(
    private readonly ordering: Ordering<Container>,
    private readonly raw: Container,
  ) {
    this.refresh();
  }

  rankOf(key: unknown): number | undefined {
    return this.ranks.get(key);
  }

  /** Takes the container's present order for the true one, after writes that were not tracked. Ranks that fit are kept. */
  refresh(): void {
    this.run();
    for (const keys of this.ordering.sequences(this.raw)) {
      let previous = -1;
      for (const key of keys) {
        const known = this.ranks.get(key);
        const rank = known !== undefined && known > previous ? known : this.takeRank();
        this.ranks.set(key, rank);
        this.ceiling = Math.max(this.ceiling, rank);
        previous = rank;
      }
    }
  }

  /** Notes an entry that has been added at the end, and sees to it that it gets to its place. */
  enter(context: Context, key: unknown, place: Place): void {
    const rank = place.rank ?? this.takeRank();
    this.ranks.set(key, rank);
    if (rank >= this.ceiling && rank < this.firstMisplaced) {
      this.ceiling = rank;
      return;
    }
    this.ceiling = Math.max(this.ceiling, rank);
    this.firstMisplaced = Math.min(this.firstMisplaced, rank);
    putOff(context, this.raw, this);
  }

  /** Notes an entry that is being removed. */
  leave(key: unknown, place: Place): void {
    const rank = this.ranks.get(key);
    if (rank === undefined) return;
    place.rank = rank;
    if (rank === this.ceiling) this.ceiling--;
    this.ranks.delete(key);
  }

  /** Puts the entries in the order of their ranks. One that has no rank was added untracked, and goes last. */
  run(): void {
    const { ordering, raw, ranks, firstMisplaced, nextRank } = this;
    if (firstMisplaced === Infinity) return;
    const moving: { readonly key: unknown; readonly rank: number }[] = [];
    for (const keys of ordering.sequences(raw)) {
      for (const key of keys) {
        const rank = ranks.get(key) ?? nextRank;
        if (rank >= firstMisplaced) moving.push({ key, rank });
      }
    }
    moving.sort((left, right) => left.rank - right.rank);
    for (const { key } of moving) ordering.moveToEnd(raw, key);
    if (moving.length > 0) this.ceiling = Math.min(moving[moving.length - 1].rank, nextRank - 1);
    this.firstMisplaced = Infinity;
  }

  /** A rank above all that have been given out. */
  private takeRank(): number {
    return this.nextRank++;
  }
}

/** The rankings of one kind of container. */
export class Rankings<Container extends object> {
  private readonly known = new WeakMap<Container, Ranking<Container>>();

  constructor(private readonly ordering: Ordering<Container>) {}

  find(raw: Container): Ranking<Container> | undefined {
    return this.known.get(raw);
  }

  /** The container's ranking, which is made or refreshed if it does not have `key`. */
  including(raw: Container, key: unknown): Ranking<Container> {
    let ranking = this.known.get(raw);
    if (ranking === undefined) {
      ranking = new Ranking(this.ordering, raw);
      this.known.set(raw, ranking);
    } else if (ranking.rankOf(key) === undefined) {
      ranking.refresh();
    }
    return ranking;
  }
}
