import type { Random } from './random.js';

/** How likely `recent` is to go back one more item. */
const REACH = 0.45;

/** Random choices, which follow from a seeded source. */
export class Dice {
  constructor(private readonly random: Random) {}

  /** A whole number from 0 up to, but not including, `limit`. */
  below(limit: number): number {
    return Math.floor(this.random() * limit);
  }

  /** A whole number. Both ends are included. */
  between(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  /** A whole number from 1 to about `most`, where each order of magnitude is as likely as the next. */
  amount(most: number): number {
    return Math.round(most ** this.random());
  }

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  /** One of the items, of which there must be some. */
  pick<const T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  /** One of the items, or undefined if there is none. */
  pickAny<T>(items: readonly T[]): T | undefined {
    return this.pick(items);
  }

  /** One of the words of a list. A word that is repeated is more likely. */
  word(list: string): string {
    return this.pick(list.split(' '));
  }

  /** An item that is most likely to be the last, and less so the further back it is. */
  recent<T>(items: readonly T[]): T | undefined {
    let index = items.length - 1;
    while (index > 0 && this.chance(REACH)) index--;
    return items[index];
  }

  /** Each item, with this probability. */
  some<T>(items: Iterable<T>, probability: number): T[] {
    return [...items].filter(() => this.chance(probability));
  }

  times<T>(least: number, most: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.between(least, most) }, (_, index) => make(index));
  }
}
