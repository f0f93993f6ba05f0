import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { skipN } from 'pure-rand/utils/skipN';

/** @internal Gives numbers from 0 up to, but not including, 1. */
export type Random = () => number;

/** Seeds that are close give first numbers that are close, so those are passed over. */
const WARM_UP = 16;

/** @internal */
export function seededRandom(seed: number): Random {
  const generator = xoroshiro128plus(seed);
  skipN(generator, WARM_UP);
  return () => uniformFloat64(generator);
}

/** @internal The randomness under one seed. Each subject has a sequence of its own, whatever the others draw. */
export class RandomScope<Subject> {
  private readonly sources = new Map<Subject, Random>();

  constructor(private readonly seed: number) {}

  draw(subject: Subject): number {
    let source = this.sources.get(subject);
    if (source === undefined) {
      source = seededRandom(this.seed);
      this.sources.set(subject, source);
    }
    return source();
  }
}
