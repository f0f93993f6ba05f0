/* How a program says whether a change has kept what it does. */
import type { Change } from '../core/stream/change.js';

/** One input on which the old and the new code do different things. Each member is in words for a user. */
export interface Difference {
  /** What was run, such as `f(3, 4)`. */
  readonly inputs: string;
  /** What the old code did, such as `returns 7`. */
  readonly before: string;
  /** What the new code did. */
  readonly after: string;
}

/** What came of running the old and the new code. */
export type CompareResult =
  | {
      /** They did the same on all that was tried. */
      readonly kind: 'same';
      /** @internal How many inputs were compared. */
      readonly runs?: number;
      /** @internal How many of the places that the change touched were run, and how many there are. */
      readonly reach?: readonly [reached: number, touched: number];
    }
  | (Difference & {
      /** The change is wrong. */
      readonly kind: 'different';
    })
  | {
      /** Nothing could be compared. */
      readonly kind: 'unknown';
      /** Why, in words for a user. Statistics count the changes that have the same one. */
      readonly reason: string;
      /** @internal */
      readonly reach?: readonly [reached: number, touched: number];
    };

/** What a program's `compare` is handed. */
export interface CompareTools {
  /** The changes to judge. They are in place. */
  readonly changes: readonly Change[];
  /** Runs `read` in the state before the changes, and gives its result. It must not edit, nor return a promise. */
  before<Result>(read: () => Result): Result;
  /** The seed of the pipeline, for inputs that are made up. */
  readonly seed: number;
  /** @internal The changes of each pass that has made any. Without them, the changes count as those of a pass on the root. */
  readonly passes?: readonly PassEdit[];
}

/** @internal */
export interface PassEdit {
  readonly changes: readonly Change[];
  readonly isOnRoot: boolean;
}

/** Runs the old and the new code of a subject. It may give several answers, such as one for each function. */
export type Compare<Subject> = (
  subject: Subject,
  tools: CompareTools,
) => CompareResult | readonly CompareResult[] | PromiseLike<CompareResult | readonly CompareResult[]>;

/** How many comparisons `checked` has asked for, by their answers. */
export interface ComparisonCounts {
  /** Those that found no difference. */
  readonly same: number;
  /** Those that found one. */
  readonly different: number;
  /** Those that could not be made, by their reasons. */
  readonly unknown: ReadonlyMap<string, number>;
}

/** @internal */
export class ComparisonTally implements ComparisonCounts {
  same = 0;
  different = 0;
  readonly unknown = new Map<string, number>();

  add(comparison: CompareResult): void {
    if (comparison.kind === 'unknown')
      this.unknown.set(comparison.reason, (this.unknown.get(comparison.reason) ?? 0) + 1);
    else this[comparison.kind]++;
  }
}

/** @internal */
export function showDifference({ inputs, before, after }: Difference): string {
  return `it changed its meaning on ${inputs}\n  before: ${before}\n  after:  ${after}`;
}
