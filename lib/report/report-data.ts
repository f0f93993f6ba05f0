/** One attempt that changed something, or failed. Each text is an index into `ReportData.strings`. */
export interface ReportStep {
  /** The index of the step around it, or -1. */
  readonly parent: number;
  readonly pass: number;
  readonly unit: number;
  outcome: string;
  reason: number;
  changes: number;
  /** The module's cost before it, and with its changes in place. */
  readonly cost: [number, number];
  /** Missing if it was left out for size. */
  diff?: number[];
  events?: number[];
}

/** All that the page shows. */
export interface ReportData {
  readonly title: string;
  readonly summary: string;
  /** What was left out, if anything. */
  readonly omitted: string;
  readonly strings: readonly string[];
  /** In the order that they started. */
  readonly steps: readonly ReportStep[];
}
