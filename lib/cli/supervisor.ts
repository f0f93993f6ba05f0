/*
 * V8 aborts with a native trace when its heap is full, and no code in that process can catch it; a worker thread does not
 * always survive it either. So a command that might fill the heap runs in a second process, which this one watches.
 */
import { spawn, type IOType } from 'node:child_process';
import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { Worker } from 'node:worker_threads';
import { ENDING_SIGNALS } from '../external/interrupt.js';
import { ERROR_DESCRIPTOR_VARIABLE, STANDARD_ERROR } from './descriptors.js';
import { destinationOf } from './destination.js';
import { outOfMemory } from './memory.js';

const START_OF_CRASH_REPORT = /\n?(<--- Last few GCs --->|FATAL ERROR: |#\n# Fatal )/;
const HEAP_IS_FULL = /out of memory|invalid (size|array length)|OOM/;
const ORPHAN_CHECK_MS = 500;

/**
 * Runs this command line again, and ends as that does. Descriptors that any of `paths` lead to are passed on, and so is
 * `input`, if standard input has been read already.
 */
export async function supervise(paths: readonly string[], input: Uint8Array | undefined): Promise<never> {
  const stdio: (IOType | number)[] = [input === undefined ? 'inherit' : 'pipe', 'inherit', 'pipe'];
  for (const descriptor of paths.flatMap(descriptorAt)) {
    while (stdio.length <= descriptor) stdio.push('ignore');
    if (descriptor > STANDARD_ERROR) stdio[descriptor] = descriptor;
  }
  const env = { ...process.env, [ERROR_DESCRIPTOR_VARIABLE]: String(stdio.length) };
  stdio.push(STANDARD_ERROR);

  for (const signal of ENDING_SIGNALS) process.on(signal, () => child.kill(signal));
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], { stdio, env });
  child.stdin?.on('error', () => {}).end(input);
  const crashReport = relayUpToCrash(child.stderr!);
  // After a signal there is no report to wait for, and a process that a plugin started may hold the pipe open.
  child.on('exit', (_, signal) => {
    if (ENDING_SIGNALS.some((each) => each === signal)) child.stderr!.destroy();
  });
  const [status, signal] = (await once(child, 'close')) as [number | null, NodeJS.Signals | null];
  for (const each of ENDING_SIGNALS) process.removeAllListeners(each);

  if (status !== 0 && HEAP_IS_FULL.test(crashReport())) throw outOfMemory();
  await new Promise((resolve) => process.stderr.write(crashReport(), resolve));
  if (signal !== null) process.kill(process.pid, signal);
  process.exit(status ?? 128 + constants.signals[signal!]);
}

/** Ends a supervised process if its supervisor is killed outright. It takes a thread, since a pass may hold this one. */
export function endWithSupervisor(): void {
  const watch = `setInterval(() => {
    if (process.ppid !== ${process.ppid}) process.kill(process.pid, 'SIGTERM');
  }, ${ORPHAN_CHECK_MS});`;
  new Worker(watch, { eval: true, execArgv: [], env: {} }).unref();
}

function descriptorAt(path: string): number[] {
  try {
    const destination = destinationOf(path);
    if (destination.kind !== 'descriptor') return [];
    fstatSync(destination.descriptor);
    return [destination.descriptor];
  } catch {
    // The command itself says what is wrong with the path.
    return [];
  }
}

/** Passes a stream on to standard error, but holds back all from the start of V8's report of a crash. */
function relayUpToCrash(stream: Readable): () => string {
  let report = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    const start = report === '' ? text.search(START_OF_CRASH_REPORT) : 0;
    process.stderr.write(start < 0 ? text : text.slice(0, start));
    if (start >= 0) report += text.slice(start);
  });
  return () => report;
}
