/* What the recorder hands to the viewer. Attempts are many, so they are tuples, and each text is stored once. */

/** An index into `ReportData.strings`. */
export type StringId = number;
/** An index into `ReportData.versions`, or `ABSENT`. */
export type VersionId = number;
/** An index into `ReportData.parts`. */
export type PartId = number;

/** The version of a part that does not exist, the base of a first version, and the parent of an outermost attempt. */
export const ABSENT = -1;
/** The part that stands for the whole program. */
export const WHOLE: PartId = 0;

export const OUTCOMES = ['kept', 'reverted', 'failed', 'unchanged', 'running'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export type CostPair = readonly [before: number, after: number];

/** A text, as pieces that are each one line, or a run of the lines of an earlier version. */
export type Version = readonly [base: VersionId, pieces: readonly Piece[]];
export type Piece = StringId | readonly [start: number, length: number];

/** What an attempt did to the text of one part. */
export type Edit = readonly [part: PartId, before: VersionId, after: VersionId];

/** An attempt that changed something or failed, or that has such an attempt inside it. */
export type AttemptData = readonly [
  parent: number,
  pass: StringId,
  part: PartId,
  indexOfOutcome: number,
  reason: StringId,
  changeCount: number,
  cost: CostPair | null,
  // Both are missing if the attempt's details were left out.
  edits?: readonly Edit[],
  events?: readonly StringId[],
];

/** Counted as in a pipeline's statistics: what failed, or was taken back with an attempt around it, is `reverted` too. */
export interface Counts {
  attempts: number;
  kept: number;
  reverted: number;
  failed: number;
}

/** Totals over all attempts, also those that are not listed. */
export interface Row extends Counts {
  readonly name: string;
  /** By how much the kept attempts lowered the cost. It is missing if none of the attempts has a cost. */
  readonly saving?: number;
  /** What a function cost before and after the run, where that was measured. Its `saving` is then the difference. */
  readonly cost?: CostPair;
  /** Set if it may have changed by an amount that is not known. */
  readonly isUnmeasured?: boolean;
}

/** A function, or something else that has a text of its own. */
export interface PartData extends Row {
  readonly demangled?: string;
  /** Sentences on what was not tried on it. */
  readonly remarks?: readonly string[];
  /** Whether passes run on it. A global that an attempt has changed is a part, and no unit. */
  readonly isUnit: boolean;
  /** Before and after the run. It is missing if it was left out. */
  readonly text?: readonly [before: VersionId, after: VersionId];
}

/** An amount before and after the run. */
export interface Figure {
  readonly unit: string;
  readonly amounts: CostPair;
}

export interface CostData {
  readonly unit: string;
  /** Before and after the run, if they are known. */
  readonly total?: CostPair;
  /** The sum over the kept attempts that have a cost. */
  readonly saving?: number;
  /** Whether some kept attempts have no cost, so that `saving` is only a part. */
  readonly isPartial: boolean;
}

/** All that the page shows. */
export interface ReportData {
  readonly title: string;
  /** Why the run stopped without a result, if it did. */
  readonly stop?: string;
  /** Sentences on what was left out. */
  readonly notes: readonly string[];
  readonly cost: CostData;
  readonly size?: Figure;
  readonly passes: readonly Row[];
  readonly parts: readonly PartData[];
  /** Those that are listed, in the order that they started. */
  readonly attempts: readonly AttemptData[];
  readonly strings: readonly string[];
  readonly versions: readonly Version[];
}
