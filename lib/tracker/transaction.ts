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
  /** Asked after the body, with its edits in place. The transaction is reverted unless it says yes. */
  readonly keepIf?: (result: Result, checkpoint: Checkpoint) => Verdict;
}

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
  open(): Checkpoint;
}

/**
 * Runs asynchronous transactions, which must nest in time: one that starts while another is open must end first.
 * JavaScript does not say who is calling, so an overlap is caught at one of the two moments when it is certain.
 */
export class AsyncTransactions {
  private readonly running: Running[] = [];
  /** A body that has just suspended cannot be the caller of anything until the next microtask. */
  private justSuspended = false;

  async run<Result>(
    open: () => Checkpoint,
    body: (checkpoint: Checkpoint) => Result | PromiseLike<Result>,
    { keepIf }: TransactOptions<Result, boolean | PromiseLike<boolean>>,
  ): Promise<Result> {
    if (this.justSuspended) throw overlap();
    const checkpoint = open();
    const own: Running = { checkpoint, open };
    this.running.push(own);
    queueMicrotask(() => {
      this.justSuspended = false;
    });
    try {
      const pending = body(checkpoint);
      this.justSuspended = true;
      const result = await pending;
      const keep = keepIf === undefined || (await keepIf(result, checkpoint));
      if (this.running.at(-1) !== own || own.checkpoint !== checkpoint) throw overlap();
      if (checkpoint._isOvertaken)
        throw new TrackerError(
          'settled',
          `a checkpoint around this transaction was ${checkpoint.state} before it had ended`,
        );
      settle(checkpoint, keep);
      return result;
    } catch (error) {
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

/** The body may have settled the checkpoint itself. */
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

export function refusePromise<T>(value: T, message: string): T {
  const isPromise = typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === 'function';
  if (isPromise) throw new TrackerError('promise', message);
  return value;
}

function overlap(): TrackerError {
  return new TrackerError(
    'overlap',
    'two transactAsync() calls overlap without nesting: await one before the other starts',
  );
}
