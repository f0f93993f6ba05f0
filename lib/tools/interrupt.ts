/*
 * Cleaning up when the process is told to end. A listener for a signal runs only once the event loop is free, so a pass
 * that hangs would make the process deaf to Ctrl-C. We therefore listen only while there is something to clean up. At all
 * other times the system ends the process at once.
 */
import { setImmediate } from 'node:timers/promises';

export const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** Work was cut short by a signal, which the program has chosen to survive by listening for it. */
export class Interrupted extends Error {
  override readonly name = 'Interrupted';

  constructor(readonly signal: NodeJS.Signals) {
    super(`interrupted by ${signal}`);
  }
}

/** The work in progress. Each is aborted when it must clean up. */
const guarded = new Set<AbortController>();

/**
 * Runs `work`, whose `ending` is aborted if the process exits or is told to end. Its listeners must clean up
 * synchronously. A signal then ends the process as usual, unless the program listens for that signal too; the reason of
 * `ending` is an `Interrupted`. Signals wait for synchronous code, so `work` must run none that could hang.
 */
export async function guardAgainstSignals<T>(work: (ending: AbortSignal) => T | Promise<T>): Promise<T> {
  const controller = new AbortController();
  if (guarded.size === 0) startListening();
  guarded.add(controller);
  try {
    return await work(controller.signal);
  } finally {
    await deliverPendingSignals();
    guarded.delete(controller);
    if (guarded.size === 0) stopListening();
  }
}

/** A signal is lost if its listener goes before the event loop has polled, which it does between two immediates. */
async function deliverPendingSignals(): Promise<void> {
  await setImmediate();
  await setImmediate();
}

function startListening(): void {
  // Ours goes first, so that it still sees a listener that the program added with `once`.
  for (const signal of ENDING_SIGNALS) process.prependListener(signal, onSignal);
  process.on('exit', onExit);
}

function stopListening(): void {
  for (const signal of ENDING_SIGNALS) process.off(signal, onSignal);
  process.off('exit', onExit);
}

function onExit(): void {
  abortAll(undefined);
}

/** The latest goes first, so that a tool is killed before its folder is removed. */
function abortAll(reason: Interrupted | undefined): void {
  for (const controller of [...guarded].reverse()) controller.abort(reason);
}

function onSignal(signal: NodeJS.Signals): void {
  abortAll(new Interrupted(signal));
  const programListens = process.listenerCount(signal) > 1;
  if (programListens) return;
  stopListening();
  process.kill(process.pid, signal);
}
