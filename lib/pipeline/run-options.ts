import type { PipelineObserver } from './attempt.js';

/** Options of `runPipeline`. */
export interface PipelineOptions<Subject> {
  /** A pass that makes more changes than this to one subject is stopped and rolled back: five million by default. */
  readonly changeBudget?: number;
  /** Measures the cost around every attempt, for statistics and observers. */
  readonly measureCost?: boolean;
  /** Seeds the `random` that passes are handed: 1 by default. */
  readonly seed?: number;
  /** They hear of each attempt as it starts, is decided and is settled. */
  readonly observers?: readonly PipelineObserver<Subject>[];
}

/** @internal */
export const PIPELINE_OPTIONS = ['changeBudget', 'measureCost', 'seed', 'observers'] as const;
