import type { Attempt, Mutable, PassStatistics } from './attempt.js';

const NONE: readonly Attempt<unknown>[] = [];

/** @internal Adds up the statistics of a run. */
export class Tally {
  private readonly rows = new Map<string, Mutable<PassStatistics>>();
  /** The kept attempts that a running one may still take back, in order. */
  private readonly provisional: Attempt<unknown>[] = [];

  get statistics(): PassStatistics[] {
    return [...this.rows.values()];
  }

  /** Returns a mark to pass to `end`. */
  start({ pass }: Attempt<unknown>): number {
    if (!this.rows.has(pass))
      this.rows.set(pass, { pass, attempts: 0, kept: 0, reverted: 0, changes: 0, cost: undefined, milliseconds: 0 });
    return this.provisional.length;
  }

  /** Returns the attempts whose fate this has settled. */
  end(attempt: Attempt<unknown>, mark: number): readonly Attempt<unknown>[] {
    const row = this.rows.get(attempt.pass)!;
    row.attempts++;
    if (attempt.cost) row.cost ??= 0;
    row.changes += attempt.changeCount;
    row.milliseconds += attempt.milliseconds;
    if (attempt.outcome === 'unchanged') return NONE;
    this.provisional.push(attempt);
    const isKept = attempt.outcome === 'kept';
    if (isKept && attempt.parent !== undefined) return NONE;
    // Nothing can take this attempt back any more, so it settles the fate of all that were kept inside it.
    const settled = this.provisional.splice(mark);
    for (const { pass, cost } of settled) {
      const each = this.rows.get(pass)!;
      if (isKept) each.kept++;
      else each.reverted++;
      if (isKept && cost) each.cost! += cost[1] - cost[0];
    }
    return settled;
  }

  /** The changes of these attempts, which were settled as reverted, have been made again. */
  revive(attempts: readonly Attempt<unknown>[]): void {
    for (const attempt of attempts) {
      this.rows.get(attempt.pass)!.reverted--;
      this.provisional.push(attempt);
    }
  }
}
