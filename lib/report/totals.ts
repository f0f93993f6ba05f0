/* The figures of the page's tables. They count every attempt, also those that the page has no room to list. */
import type { CostPair, Counts, Edit, Outcome, PartId, StringId } from './report-data.js';

/** An attempt, as the recorder holds it. */
export interface Entry {
  readonly pass: string;
  readonly part: PartId;
  readonly parent: Entry | undefined;
  outcome: Outcome;
  /** By the page's own measure. */
  ownCost?: CostPair;
  /** As the run gave it. */
  runCost?: CostPair;
  /** The attempts inside it, without those in which nothing happened. */
  readonly inner: Entry[];
  /** It is missing if the page has no room for this attempt. */
  listing?: Listing;
  /** It is held until the attempt around it is decided, which may yet keep it. */
  attempt?: { readonly outcome: Outcome };
}

export interface Listing {
  reason: StringId;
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
    this.add(entry, 1);
  }

  /** An outermost attempt that was settled as kept has been left out of the result. */
  drop(entry: Entry): void {
    this.add(entry, -1);
    entry.outcome = 'reverted';
    this.add(entry, 1);
  }

  private add(entry: Entry, sign: 1 | -1): void {
    this.countOutcomes(entry, sign);
    this.own.add(entry, sign);
    this.run.add(entry, sign);
  }

  private countOutcomes(entry: Entry, sign: number): void {
    for (const counts of this.countsOf(entry)) {
      if (isKeptForGood(entry)) counts.kept += sign;
      else if (entry.outcome !== 'unchanged') counts.reverted += sign;
      if (entry.outcome === 'failed') counts.failed += sign;
    }
    for (const inner of entry.inner) this.countOutcomes(inner, sign);
  }

  private countsOf({ pass, part }: Entry): Counts[] {
    if (!this.byPass.has(pass)) this.byPass.set(pass, noCounts());
    if (!this.byPart.has(part)) this.byPart.set(part, noCounts());
    return [this.byPass.get(pass)!, this.byPart.get(part)!];
  }
}

function isKeptForGood({ outcome, parent }: Entry): boolean {
  return outcome === 'kept' && (parent === undefined || isKeptForGood(parent));
}

export function noCounts(): Counts {
  return { attempts: 0, kept: 0, reverted: 0, failed: 0 };
}

/** A pass's saving includes that of the passes inside it. That of a part is the sum over the attempts that ran on it. */
export class Savings {
  readonly byPass = new Map<string, number>();
  readonly byPart = new Map<PartId, number>();
  total: number | undefined;
  /** Whether an outermost attempt was kept without a cost. */
  isPartial = false;

  constructor(readonly source: 'ownCost' | 'runCost') {}

  /** Returns what the attempt saved for good, as far as that is known. */
  add(entry: Entry, sign: number): number {
    const savedInside = entry.inner.reduce((sum, inner) => sum + this.add(inner, sign), 0);
    const cost = entry[this.source];
    if (cost === undefined) {
      if (entry.parent === undefined && entry.outcome === 'kept') this.isPartial = true;
      return savedInside;
    }
    const saved = isKeptForGood(entry) ? sign * (cost[0] - cost[1]) : 0;
    increase(this.byPass, entry.pass, saved);
    increase(this.byPart, entry.part, saved - savedInside);
    this.total = (this.total ?? 0) + saved - savedInside;
    return saved;
  }
}

function increase<Key>(sums: Map<Key, number>, key: Key, amount: number): void {
  sums.set(key, (sums.get(key) ?? 0) + amount);
}
