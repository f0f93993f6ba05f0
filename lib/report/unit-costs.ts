/* The figures of each function. What an attempt saved is no guide to those, since it may have moved code between functions. */
import type { CostPair, PartData } from './report-data.js';

type Costs = ReadonlyMap<unknown, number>;
type Figures = Pick<PartData, 'cost' | 'saving' | 'isUnmeasured'>;

export class UnitCosts {
  /** Set by a caller who has measured what the page may not. */
  after: Costs | undefined;
  /** The parts that an attempt has changed together with others, or without a cost. */
  private readonly blurred = new Set<unknown>();

  constructor(public before: Costs | undefined) {}

  /** An outermost attempt was kept. */
  noteKept(subject: unknown, others: readonly unknown[], hasCost: boolean): void {
    if (others.length > 0 || !hasCost) for (const part of [subject, ...others]) this.blurred.add(part);
  }

  /**
   * Gives the figures of a part, from the sum of what the attempts on it saved. `own` is what the page has just measured. The
   * root has what no unit accounts for.
   */
  figures(
    root: unknown,
    total: CostPair | undefined,
    own: Costs | undefined,
  ): (part: unknown, sum?: number) => Figures {
    const { before, after = own, blurred } = this;
    if (before === undefined || after === undefined)
      return (part, saving) => (blurred.has(part) ? { isUnmeasured: true } : { saving });
    return (part) => {
      const isUnit = before.has(part) || after.has(part);
      if (!isUnit)
        return part === root && total ? known(total[0] - total[1] - (sumOf(before) - sumOf(after))) : { saving: 0 };
      const cost = [before.get(part) ?? 0, after.get(part) ?? 0] as const;
      return known(cost[0] - cost[1], cost);
    };
  }
}

function known(saving: number, cost?: CostPair): Figures {
  return Number.isFinite(saving) ? { saving, cost } : { isUnmeasured: true };
}

function sumOf(costs: Costs): number {
  return [...costs.values()].reduce((sum, cost) => sum + cost, 0);
}
