/*
 * The costs of the units need not add up to that of the program: a back end, for one, lets functions share their common
 * code, and a trial can spoil that. Then the units' costs only propose trials, and the whole program has the last word.
 */
import type { Work } from './work.js';

/** A trial that its units' costs would keep. */
interface Proposal {
  /** Whether those say that it saves anything. */
  readonly gains: boolean;
}

/** To measure the whole program takes long, so a round gives up the trials that this many measurements do not clear. */
const MAX_MEASUREMENTS = 6;

/** @internal */
export class WholeJudge {
  /** `cost` is that of the program as it is. */
  constructor(private cost: number) {}

  /** Those of the proposals that may be kept. `costWith` measures the program with some of them, and takes them back. */
  *confirm<Item extends Proposal>(
    proposals: readonly Item[],
    costWith: (chosen: ReadonlySet<Item>) => Work<number>,
  ): Work<ReadonlySet<Item>> {
    let confirmed = new Set<Item>();
    const groups = proposals.length === 0 ? [] : [proposals];
    for (let count = 0; count < MAX_MEASUREMENTS && groups.length > 0; count++) {
      const group = groups.shift()!;
      const chosen = new Set([...confirmed, ...group]);
      const cost = yield* costWith(chosen);
      const gaining = group.filter(({ gains }) => gains);
      if (gaining.length > 0 ? cost < this.cost : cost <= this.cost) {
        confirmed = chosen;
        this.cost = cost;
      } else {
        groups.push(...smallerGroups(group, gaining));
      }
    }
    return confirmed;
  }
}

/** The trials that save nothing are given up first. The others are then tried in halves. */
function smallerGroups<Item>(group: readonly Item[], gaining: readonly Item[]): (readonly Item[])[] {
  if (gaining.length === 0 || group.length === 1) return [];
  if (gaining.length < group.length) return [gaining];
  const middle = Math.ceil(group.length / 2);
  return [group.slice(0, middle), group.slice(middle)];
}
