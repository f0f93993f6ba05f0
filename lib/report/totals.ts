/* The figures of the page's tables. They count every attempt, also those that the page has no room to list. */
import type { CostPair, Counts, Edit, Outcome, PartId, StringId } from './report-data.js';

/** An attempt, as the recorder holds it. */
export interface Entry {
  readonly pass: string;
  readonly part: PartId;
  outcome: Outcome;
  /** By the page's own measure. */
  ownCost?: CostPair;
  /** As the run gave it. */
  runCost?: CostPair;
  /** The attempts inside it, without those in which nothing happened. */
  inner: Entry[];
  /** It is missing if the page has no room for this attempt. */
  listing?: Listing;
}

export interface Listing {
  readonly reason: StringId;
  readonly changeCount: number;
  details?: readonly [edits: readonly Edit[], events: readonly StringId[]];
}

export class Totals {
  readonly byPass = new Map<string, Counts>();
  readonly byPart = new Map<PartId, Counts>();
  /** Which of the two the page shows is known only at the end. */
  readonly own = new Savings('ownCost');
  readonly run = new Savings('runCost');

  countStart(entry: Entry): void {
    for (const counts of this.countsOf(entry)) counts.attempts++;
  }

  /** Adds an outermost attempt, whose outcome settles the fate of all inside it. */
  settle(entry: Entry): void {
    this.countOutcomes(entry, false);
    this.own.add(entry, false);
    this.run.add(entry, false);
  }

  private countOutcomes(entry: Entry, isTakenBack: boolean): void {
    const isKept = entry.outcome === 'kept' && !isTakenBack;
    for (const counts of this.countsOf(entry)) {
      if (isKept) counts.kept++;
      else if (entry.outcome !== 'unchanged') counts.reverted++;
      if (entry.outcome === 'failed') counts.failed++;
    }
    for (const inner of entry.inner) this.countOutcomes(inner, !isKept);
  }

  private countsOf({ pass, part }: Entry): Counts[] {
    if (!this.byPass.has(pass)) this.byPass.set(pass, noCounts());
    if (!this.byPart.has(part)) this.byPart.set(part, noCounts());
    return [this.byPass.get(pass)!, this.byPart.get(part)!];
  }
}

export function noCounts(): Counts {
  return { attempts: 0, kept: 0, reverted: 0, failed: 0 };
}

/** A pass's saving includes that of the passes inside it. The parts share the total: nothing is counted twice. */
export class Savings {
  readonly byPass = new Map<string, number>();
  readonly byPart = new Map<PartId, number>();
  total: number | undefined;
  /** Whether an outermost attempt was kept without a cost. */
  isPartial = false;

  constructor(readonly source: 'ownCost' | 'runCost') {}

  /** Returns what the attempt saved for good, as far as that is known. */
  add(entry: Entry, isTakenBack: boolean, isOutermost = true): number {
    const isKept = entry.outcome === 'kept' && !isTakenBack;
    const savedInside = entry.inner.reduce((sum, inner) => sum + this.add(inner, !isKept, false), 0);
    const cost = entry[this.source];
    if (cost === undefined) {
      if (isKept && isOutermost) this.isPartial = true;
      return savedInside;
    }
    const saved = isKept ? cost[0] - cost[1] : 0;
    increase(this.byPass, entry.pass, saved);
    increase(this.byPart, entry.part, saved - savedInside);
    this.total = (this.total ?? 0) + saved - savedInside;
    return saved;
  }
}

function increase<Key>(sums: Map<Key, number>, key: Key, amount: number): void {
  sums.set(key, (sums.get(key) ?? 0) + amount);
}
