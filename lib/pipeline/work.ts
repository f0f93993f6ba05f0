import { isThenable } from '../core/thenable.js';
import { PipelineError } from './pass.js';

/**
 * Work that may have to wait, and ends with a `T`. It is a generator, so that the same code runs with and without
 * promises: write `function*`, and `yield*` wherever you would `await`.
 */
export type Work<T> = Generator<PromiseLike<unknown>, T, unknown>;

const PLAIN_YIELD = 'a stage has yield where it needs yield*';

/** @internal Waits for the value if it is a promise. */
export function* awaited<T>(value: T | PromiseLike<T>): Work<T> {
  return (isThenable(value) ? yield value : value) as T;
}

/** @internal A plain function in place of a generator is an easy mistake, which would otherwise be ignored or obscure. */
export function checkWork<T>(work: Work<T>, source: string): Work<T> {
  if (typeof (work as Partial<Work<T>> | undefined)?.[Symbol.iterator] === 'function') return work;
  throw new PipelineError(`${source} must be a generator: write function*, and yield* in place of await`);
}

/** @internal Runs work to its end. Wherever it would wait, an error is thrown into it. */
export function finishNow<T>(work: Work<T>, whyNoWait: string): T {
  let state = work.next();
  while (!state.done) state = work.throw(refusal(state.value, whyNoWait));
  return state.value;
}

/** @internal Runs work to its end, and waits wherever it asks to. */
export async function finishLater<T>(work: Work<T>): Promise<T> {
  let state = work.next();
  while (!state.done) {
    if (!isThenable(state.value)) {
      state = work.throw(new PipelineError(PLAIN_YIELD));
      continue;
    }
    state = await state.value.then(
      (value) => work.next(value),
      (error: unknown) => work.throw(error),
    );
  }
  return state.value;
}

/** @internal The error of work that would wait, where it must not. */
export class WouldWait extends PipelineError {}

function refusal(yielded: PromiseLike<unknown>, whyNoWait: string): PipelineError {
  if (!isThenable(yielded)) return new PipelineError(PLAIN_YIELD);
  // Nobody will wait for the promise, so its failure must not bring the process down later.
  yielded.then(undefined, () => {});
  return new WouldWait(whyNoWait);
}
