import type { Change } from '../core/stream/change.js';

/** The run of a pass after which a test first fails. The program is whole before and after it. */
export interface Culprit {
  /** The name of the pass, or of a combinator that makes edits of its own. */
  readonly pass: string;
  /** The unit's name; undefined for a pass on the whole program. */
  readonly unit: string | undefined;
  /** Its changes, oldest first. */
  readonly changes: readonly Change[];
  /** What it did, as a unified diff. */
  readonly diff: string;
}
