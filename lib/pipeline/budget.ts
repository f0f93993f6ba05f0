import type { Context } from '../core/stream/context.js';

const DEFAULT_LIMIT = 5_000_000;

/** @internal Stops a pass that would edit for ever, by refusing its edits once it has made too many. */
export class Budget {
  /** How many more changes the running pass may make. Below zero, it has made too many. */
  private allowance = Infinity;

  constructor(readonly limit = DEFAULT_LIMIT) {
    if (!(limit >= 0)) throw new RangeError(`changeBudget must be 0 or more, not ${limit}`);
  }

  /** Counts the context's edits until the returned function is called. A pipeline around this one keeps its own count. */
  count(context: Context): () => void {
    const outerGuard = context.editGuard;
    context.editGuard = () => {
      outerGuard?.();
      if (this.allowance < 0) throw new Error(`the pass has made more than ${this.limit} changes`);
      this.allowance--;
    };
    return () => {
      context.editGuard = outerGuard;
    };
  }

  start(): void {
    this.allowance = this.limit;
  }

  /** Says whether the pass made too many changes since `start`. */
  stop(): boolean {
    const wasExceeded = this.allowance < 0;
    this.allowance = Infinity;
    return wasExceeded;
  }
}
