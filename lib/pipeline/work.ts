import { PipelineError } from './pass.js';

/** @internal A generator that yields only to wait for a promise, so that the same code can run with or without waiting. */
export type Work<T> = Generator<PromiseLike<unknown>, T, unknown>;

/** @internal */
export function* awaited<T>(value: T | PromiseLike<T>): Work<T> {
  const isPromise = typeof (value as Partial<PromiseLike<T>> | undefined)?.then === 'function';
  return (isPromise ? yield value as PromiseLike<T> : value) as T;
}

/** @internal */
export function finishNow<T>(work: Work<T>, whyNoWait: string): T {
  let step = work.next();
  while (!step.done) {
    // Nobody will wait for the promise, so its failure must not bring the process down later.
    step.value.then(undefined, () => {});
    step = work.throw(new PipelineError(whyNoWait));
  }
  return step.value;
}

/** @internal */
export async function finishLater<T>(work: Work<T>): Promise<T> {
  let step = work.next();
  while (!step.done)
    step = await step.value.then(
      (value) => work.next(value),
      (error: unknown) => work.throw(error),
    );
  return step.value;
}
