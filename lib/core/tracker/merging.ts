/* Transactions that join the step before them, as the keystrokes of one word do. */
import type { Checkpoint } from './checkpoint.js';
import type { History } from './history.js';
import type { Step } from './step.js';
import type { TransactOptions } from './transaction.js';

/** @internal */
export class Merging {
  /** When the latest transaction with `mergeWithin` was kept, and in which step. */
  private latest: { readonly step: Step; readonly time: number } | undefined;

  constructor(private readonly history: History) {}

  /** `transact` must run the transaction, and call `mark` on its checkpoint before its body. */
  run<Result>(
    { label, mergeWithin }: TransactOptions<Result>,
    transact: (mark: (checkpoint: Checkpoint) => Checkpoint) => Result,
  ): Result {
    if (typeof mergeWithin !== 'number' || !(mergeWithin >= 0))
      throw new RangeError(`mergeWithin must be a number of milliseconds, not ${mergeWithin}`);
    let own: Checkpoint | undefined;
    const result = transact((checkpoint) => {
      const { step, time = -Infinity } = this.latest ?? {};
      checkpoint.isMerged = step === this.history.current && step.label === label && Date.now() - time < mergeWithin;
      own = checkpoint;
      return checkpoint;
    });
    const isStep = own!.depth === 0 && own!.state === 'accepted' && own!.changeCount > 0;
    if (isStep) this.latest = { step: this.history.current, time: Date.now() };
    return result;
  }
}
