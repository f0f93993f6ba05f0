/*
 * Cleaning up when the process is told to end. A listener for a signal runs only once the event loop is free, so a pass
 * that hangs would make the process deaf to Ctrl-C. We therefore listen only while there is something to clean up. At all
 * other times the system ends the process at once.
 */
import { setImmediate } from 'node:timers/promises';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** One Ctrl-C can arrive twice: from the terminal, and from a parent process that passes it on. */
const ECHO_MS = 200;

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

/** What is to be done only if the process really ends. */
const lastDuties = new Set<() => void>();

/** As `guardAgainstSignals`, but a signal that the program survives leaves the work alone. `cleanUp` must be synchronous. */
export async function withCleanUpAtEnd<T>(cleanUp: () => void, work: () => Promise<T>): Promise<T> {
  lastDuties.add(cleanUp);
  try {
    return await guardAgainstSignals(work);
  } finally {
    lastDuties.delete(cleanUp);
  }
}

/** Does the work again whenever a signal that the program survives has cut it short. */
export async function despiteInterruption<T>(work: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
    }
  }
}

/** Runs `work`, whose signal the first Ctrl-C aborts. A later one ends the process as usual. */
export async function withFirstInterruptCaught<T>(work: (interruption: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const stopCatching = (): unknown => process.off('SIGINT', interrupt);
  function interrupt(): void {
    controller.abort();
    setTimeout(stopCatching, ECHO_MS).unref();
  }
  process.on('SIGINT', interrupt);
  try {
    return await work(controller.signal);
  } finally {
    if (!controller.signal.aborted) stopCatching();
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
  doLastDuties();
}

function doLastDuties(): void {
  for (const duty of [...lastDuties].reverse()) duty();
}

/** The latest goes first, so that a tool is killed before its folder is removed. */
function abortAll(reason: Interrupted | undefined): void {
  for (const controller of [...guarded].reverse()) controller.abort(reason);
}

function onSignal(signal: NodeJS.Signals): void {
  abortAll(new Interrupted(signal));
  const programListens = process.listenerCount(signal) > 1;
  if (programListens) return;
  doLastDuties();
  stopListening();
  process.kill(process.pid, signal);
}
