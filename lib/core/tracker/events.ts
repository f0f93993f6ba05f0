import type { Checkpoint } from './checkpoint.js';
import type { Step } from './step.js';

/** What the tracker has just done. A jump through history is an undo or a redo for each step on its way. */
export type TrackerEvent =
  | {
      /** Whether the checkpoint was opened, accepted or reverted. */
      readonly kind: 'checkpoint' | 'accept' | 'revert';
      /** The checkpoint that this happened to. */
      readonly checkpoint: Checkpoint;
    }
  | {
      /** Whether the step was taken back or made again. */
      readonly kind: 'undo' | 'redo';
      /** The step whose changes were taken back or made again. */
      readonly step: Step;
    }
  | {
      /** Whether history was cleared, or was given another limit. */
      readonly kind: 'clear' | 'limit';
      /** The oldest step that is still in reach. */
      readonly step: Step;
    };
