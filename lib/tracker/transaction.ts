import type { Checkpoint } from './checkpoint.js';
import { RevertMismatchError, TrackerError } from './errors.js';
import type { StepMetadata } from './step.js';

/** How `transact` and `transactAsync` name a transaction, and decide whether to keep it. */
export interface TransactOptions<Result, Verdict = boolean> {
  readonly label?: string;
  readonly metadata?: StepMetadata;
  /** Asked after the body, with its edits in place. The transaction is reverted unless it says yes. */
  readonly keepIf?: (result: Result, checkpoint: Checkpoint) => Verdict;
}

export function runTransaction<Result>(
  checkpoint: Checkpoint,
  body: (checkpoint: Checkpoint) => Result,
  { keepIf }: TransactOptions<Result>,
): Result {
  try {
    const result = refusePromise(body(checkpoint), 'body');
    settle(checkpoint, keepIf === undefined || refusePromise(keepIf(result, checkpoint), 'predicate'));
    return result;
  } catch (error) {
    return abandon(checkpoint, error);
  }
}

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
    queueMicrotask(() => (this.justSuspended = false));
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

  /** Those that started later were reverted with it. Their bodies run on, so each gets a checkpoint for what is to come. */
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

function abandon(checkpoint: Checkpoint, cause: unknown): never {
  try {
    settle(checkpoint, false);
  } catch (error) {
    // A hook that throws again during the revert must not hide the first error. Damage to the state must.
    if (error instanceof RevertMismatchError) throw Object.assign(error, { cause });
  }
  throw cause;
}

function refusePromise<T>(value: T, source: string): T {
  if (typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === 'function') {
    throw new TrackerError('promise', `the ${source} of transact() returned a promise: use transactAsync()`);
  }
  return value;
}

function overlap(): TrackerError {
  return new TrackerError(
    'overlap',
    'two transactAsync() calls overlap without nesting: await one before the other starts',
  );
}
