import type { Step } from './step.js';

/** Why the tracker refused a call. */
export type TrackerErrorCode =
  | 'checkpoint-open'
  | 'depended-on'
  | 'disposed'
  | 'overlap'
  | 'promise'
  | 'second-tracker'
  | 'settled'
  | 'unknown-step';

/** A call that the tracker cannot honour in its present state. */
export class TrackerError extends Error {
  /** Tells it from other errors where `instanceof` cannot be used. */
  override readonly name = 'TrackerError';

  /** @internal */
  constructor(
    /** Why the call was refused, for a program to test. The message says it for a person. */
    readonly code: TrackerErrorCode,
    message: string,
    /** For `depended-on`, the later step that stands in the way. */
    readonly step?: Step,
  ) {
    super(message);
  }
}

/** Under `checkReverts`, a revert did not restore the snapshot: something was written without an event. */
export class RevertMismatchError extends Error {
  /** Tells it from other errors where `instanceof` cannot be used. */
  override readonly name = 'RevertMismatchError';

  /** @internal */
  constructor(
    label: string | undefined,
    /** A unified diff from the snapshot at the checkpoint to the one after the revert. */
    readonly diff: string,
  ) {
    const checkpoint = label === undefined ? 'the checkpoint' : `checkpoint '${label}'`;
    super(`reverting ${checkpoint} did not restore its snapshot, so a write bypassed tracking:\n${diff}`);
  }
}
