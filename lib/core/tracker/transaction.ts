import { isThenable } from '../thenable.js';
import type { Checkpoint } from './checkpoint.js';
import { RevertMismatchError, TrackerError } from './errors.js';
import type { StepMetadata } from './step.js';
import type { Tracker } from './tracker.js';

/** How `transact` and `transactAsync` name a transaction, and decide whether to keep it. */
export interface TransactOptions<Result, Verdict = boolean> {
  /** The label of its checkpoint. */
  readonly label?: string;
  /** The metadata of its checkpoint. */
  readonly metadata?: StepMetadata;
  /**
   * In milliseconds. If the last step has the same label and was made or added to less than this long ago, the changes join it,
   * as the keys of one word do. That needs an outermost transaction, and no undo in between.
   */
  readonly mergeWithin?: number;
  /** Asked after the body, with its edits in place. The transaction is reverted unless it says yes. */
  readonly keepIf?: (result: Result, checkpoint: Checkpoint) => Verdict;
}

/** Does the work of `Tracker.transact`. */
export function runTransaction<Result>(
  tracker: Tracker,
  body: (checkpoint: Checkpoint) => Result,
  { label, metadata, keepIf }: TransactOptions<Result>,
): Result {
  const checkpoint = tracker.checkpoint(label, metadata);
  try {
    const result = refusePromise(body(checkpoint), 'the body of transact() returned a promise: use transactAsync()');
    const keep = keepIf === undefined || keepIf(result, checkpoint);
    settle(checkpoint, refusePromise(keep, 'the predicate of transact() returned a promise: use transactAsync()'));
    return result;
  } catch (error) {
    try {
      return abandon(checkpoint, error);
    } finally {
      // If it is still open, there was no room on the stack to revert it. Whoever next uses the context does that.
      if (checkpoint._state === 'open') {
        checkpoint._isAbandoned = true;
        tracker.context.writer.isInterrupted = true;
      }
    }
  }
}

/** An asynchronous transaction that has not ended. */
interface Running {
  checkpoint: Checkpoint;
  /** Opens another checkpoint with the same label and metadata. */
  open(): Checkpoint;
}

/**
 * Runs asynchronous transactions, which must nest in time: one that starts while another is open must end first.
 *
 * JavaScript does not say who is calling, so a nested call looks like one from another task. An overlap is certain only
 * when a transaction starts in the tick in which another has suspended, or when one ends before a later one has.
 */
export class AsyncTransactions {
  private readonly running: Running[] = [];
  /** A body that has just suspended cannot be the caller of anything until the next microtask. */
  private justSuspended = false;

  get isRunning(): boolean {
    return this.running.length > 0;
  }

  async run<Result>(
    open: () => Checkpoint,
    body: (checkpoint: Checkpoint) => Result | PromiseLike<Result>,
    { keepIf }: TransactOptions<Result, boolean | PromiseLike<boolean>>,
  ): Promise<Result> {
    if (this.justSuspended) throw overlap();
    queueMicrotask(() => {
      this.justSuspended = false;
    });
    const checkpoint = open();
    const own: Running = { checkpoint, open };
    this.running.push(own);
    try {
      const pending = body(checkpoint);
      this.justSuspended = true;
      const result = await pending;
      const keep = keepIf === undefined || (await keepIf(result, checkpoint));
      const endsTooEarly = this.running.at(-1) !== own;
      const hasOutlivedEarlier = own.checkpoint !== checkpoint;
      if (endsTooEarly || hasOutlivedEarlier) throw overlap();
      if (checkpoint._isOvertaken)
        throw new TrackerError(
          'settled',
          `a checkpoint around this transaction was ${checkpoint.state} before it had ended`,
        );
      settle(checkpoint, keep);
      return result;
    } catch (error) {
      // The stack may have run out, which leaves no room to revert. After a wait, it is empty.
      if (error instanceof RangeError) await undefined;
      return abandon(own.checkpoint, error);
    } finally {
      this.end(own);
    }
  }

  /**
   * If a transaction ends out of turn, those that started later have been reverted with it. Their bodies cannot be stopped,
   * so each gets a new checkpoint, with which its further edits are reverted too.
   */
  private end(own: Running): void {
    const index = this.running.indexOf(own);
    this.running.splice(index, 1);
    for (const later of this.running.slice(index))
      if (later.checkpoint.state !== 'open') later.checkpoint = later.open();
  }
}

/** Accepts or reverts the checkpoint, unless the body has settled it itself. */
function settle(checkpoint: Checkpoint, keep: boolean): void {
  if (checkpoint.state !== 'open') return;
  if (keep) checkpoint.accept();
  else checkpoint.revert();
}

/** Reverts the checkpoint, and throws `cause`. */
function abandon(checkpoint: Checkpoint, cause: unknown): never {
  try {
    settle(checkpoint, false);
  } catch (error) {
    // A hook that throws again during the revert must not hide the first error. Damage to the state must.
    if (error instanceof RevertMismatchError) throw Object.assign(error, { cause });
  }
  throw cause;
}

/** Returns the value, unless it is a promise. */
export function refusePromise<T>(value: T, message: string): T {
  if (isThenable(value)) throw new TrackerError('promise', message);
  return value;
}

function overlap(): TrackerError {
  return new TrackerError(
    'overlap',
    'two transactAsync() calls overlap without nesting: await one before the other starts',
  );
}
