import type * as fc from 'fast-check';

const RESOLUTION = 1 << 20;

/** Random choices, from fast-check's source, so that its seed repeats them. */
export class Dice {
  constructor(private readonly random: fc.Random) {}

  /** Both ends are included. */
  between(least: number, most: number): number {
    return this.random.nextInt(least, most);
  }

  chance(probability: number): boolean {
    return this.between(0, RESOLUTION - 1) < probability * RESOLUTION;
  }

  pick<const T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)];
  }

  /** One of the words of a list. A word that is repeated is more likely. */
  word(list: string): string {
    return this.pick(list.split(' '));
  }

  /** An item that is most likely to be the last, and less so the further back it is. */
  recent<T>(items: readonly T[]): T | undefined {
    let index = items.length - 1;
    while (index > 0 && this.chance(0.45)) index--;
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
