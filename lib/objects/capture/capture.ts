import { assertContext, type Context } from '../../core/stream/context.js';
import { EditError } from '../../core/stream/edit-error.js';
import { isThenable } from '../../core/thenable.js';
import { capturedIn } from '../contexts.js';
import { kindOf } from '../kinds.js';
import { untrack } from '../raw.js';
import { assertCaptureOptions, type CaptureOptions } from './options.js';
import { Recorder, type Lease } from './recorder.js';

/**
 * Runs `body`, and puts what it wrote to the raw objects that can be reached from `root` on the stream, as the changes
 * that `track` would have made. It returns what `body` returns. If that is a promise, the changes are made when it
 * settles. If `body` throws, what it wrote so far is recorded too, so that a transaction around it reverts.
 *
 * It throws an `EditError` before `body` runs if the tree has state that it cannot see, such as `#private` fields. It throws
 * one after recording all else if a write cannot be taken back, as when `body` froze an object.
 */
export function capture<Result>(
  context: Context,
  root: object,
  body: () => Result,
  options: CaptureOptions = {},
): Result {
  assertCapturable('capture()', context, root, options);
  if (typeof body !== 'function') throw new TypeError('capture() needs a function to run, such as () => plugin(root)');
  return runCaptured(context, root, body, options);
}

export function assertCapturable(taker: string, context: Context, root: object, options: CaptureOptions): void {
  assertContext(context, taker);
  if (typeof root !== 'object' || root === null || kindOf(untrack(root)) === undefined)
    throw new TypeError(`${taker} needs a root that is an object, an array, a Map or a Set of your own`);
  assertCaptureOptions(taker, options);
  capturedIn.set(root, context);
}

const createRecorder = (context: Context): Recorder => new Recorder(context);

export function refuseStrayWrites(context: Context, lease: Lease | undefined): void {
  context.store(createRecorder).refuseStrayWrites(lease);
}

export function runCaptured<Result>(
  context: Context,
  root: object,
  body: () => Result,
  options: CaptureOptions,
  lease?: Lease,
  unit?: object,
): Result {
  const recorder = context.store(createRecorder);
  recorder.open(untrack(root), options, lease, unit);
  let result: Result;
  try {
    result = body();
    if (isThenable(result)) return closeWhenSettled(recorder, result) as Result;
  } catch (error) {
    recorder.openCount--;
    return flushAndThrow(recorder, error);
  }
  recorder.openCount--;
  recorder.flush();
  return result;
}

async function closeWhenSettled(recorder: Recorder, pending: unknown): Promise<unknown> {
  let result: unknown;
  try {
    result = await pending;
  } catch (error) {
    recorder.openCount--;
    return flushAndThrow(recorder, error);
  }
  recorder.openCount--;
  recorder.flush();
  return result;
}

function flushAndThrow(recorder: Recorder, cause: unknown): never {
  try {
    recorder.flush();
  } catch (error) {
    // A hook's error must not hide the body's. Damage to the state must.
    if (error instanceof EditError) throw Object.assign(error, { cause });
  }
  throw cause;
}
