/* The only place that starts a process. */
import { spawn, spawnSync, type ChildProcess, type SpawnSyncReturns } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { guardAgainstSignals } from './interrupt.js';

export interface ProcessOptions {
  readonly timeoutSeconds: number;
  /** Its standard input, which is otherwise empty. */
  readonly input?: string | Uint8Array;
  readonly env?: NodeJS.ProcessEnv;
  /** Whether `program` is text for the system's shell. */
  readonly shell?: boolean;
  /** Is given all that it reports, as that comes. */
  onReport?(text: string): void;
}

export interface ProcessOutcome {
  /** Null if a signal ended it. */
  readonly status: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly timedOut: boolean;
  /** Whether it printed more than is kept, so that `stdout` is only the start. */
  readonly isTruncated: boolean;
  readonly stdout: Buffer;
  /** The end of what it reported. */
  readonly stderr: string;
  /** The start of what it reported, which is where a compiler gives the cause. */
  readonly stderrStart: string;
}

const MAX_OUTPUT_BYTES = 2 ** 28;
const MAX_START_LENGTH = 65_536;
const MAX_END_LENGTH = 2000;
/** A time limit is counted out in at least so many ticks, and none is longer than a second. */
const LEAST_TICKS = 10;
/** A program that is only asked a question hangs if it takes longer than this. */
const SECONDS_TO_REPLY = 20;
const HAS_PROCESS_GROUPS = process.platform !== 'win32';

/**
 * Runs a program in a process group of its own. The whole group is killed when the program exits, at the time limit, and
 * when this process ends. Any number may run at once. It rejects with the system's error if the program cannot start, and
 * with `Interrupted` after a signal that this process survives.
 */
export function runProcess(
  program: string,
  args: readonly string[],
  { timeoutSeconds, input, env, shell, onReport }: ProcessOptions,
): Promise<ProcessOutcome> {
  return guardAgainstSignals(async (ending) => {
    const child = spawn(program, args, { env, shell, detached: HAS_PROCESS_GROUPS });
    // A program need not read its input.
    child.stdin.on('error', () => {});
    child.stdin.end(input);
    const output = collectStart(child.stdout);
    const report = collectReport(child.stderr);
    if (onReport) child.stderr.on('data', onReport);

    let hasExited = false;
    child.on('exit', () => {
      hasExited = true;
      killGroup(child);
    });
    const stop = (): void => {
      if (!hasExited) killGroup(child);
      // A process that has left the group may still hold the pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
    };
    ending.addEventListener('abort', stop);
    let timedOut = false;
    const onTimeLimit = (): void => {
      timedOut = !hasExited;
      stop();
    };
    const timer = afterRunningFor(timeoutSeconds, onTimeLimit);
    try {
      const [status, signal] = (await once(child, 'close')) as [number | null, NodeJS.Signals | null];
      ending.throwIfAborted();
      return { status, signal, timedOut, ...output(), ...report() };
    } finally {
      clearInterval(timer);
    }
  });
}

/** Waits for a program's short reply, for a caller that cannot await one. The status is null if there is none. */
export function askProcess(
  program: string,
  args: readonly string[],
  input = '',
): Pick<ProcessOutcome, 'status' | 'stderr'> & { stdout: string } {
  const limits = { timeout: SECONDS_TO_REPLY * 1000, killSignal: 'SIGKILL', maxBuffer: MAX_OUTPUT_BYTES } as const;
  const run = (): SpawnSyncReturns<string> => spawnSync(program, args, { input, encoding: 'utf8', ...limits });
  const first = run();
  // This limit goes by the clock, which runs on while the command is suspended, so the program gets a second chance.
  const hasTimedOut = (first.error as NodeJS.ErrnoException | undefined)?.code === 'ETIMEDOUT';
  const { status, stdout, stderr } = hasTimedOut ? run() : first;
  return { status, stdout: stdout ?? '', stderr: stderr ?? '' };
}

/**
 * A timer that counts only the time in which this process runs. While it is suspended, as by Ctrl-Z, it neither feeds its
 * child nor reads from it. That makes one tick late, and a late tick counts as any other.
 */
function afterRunningFor(seconds: number, action: () => void): NodeJS.Timeout {
  const tickSeconds = Math.min(seconds / LEAST_TICKS, 1);
  let ticksLeft = Math.ceil(seconds / tickSeconds);
  return setInterval(() => {
    ticksLeft--;
    if (ticksLeft === 0) action();
  }, tickSeconds * 1000);
}

function killGroup({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  try {
    process.kill(HAS_PROCESS_GROUPS ? -pid : pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

function collectStart(stream: Readable): () => Pick<ProcessOutcome, 'stdout' | 'isTruncated'> {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size <= MAX_OUTPUT_BYTES) chunks.push(chunk);
  });
  return () => ({ stdout: Buffer.concat(chunks), isTruncated: size > MAX_OUTPUT_BYTES });
}

function collectReport(stream: Readable): () => Pick<ProcessOutcome, 'stderr' | 'stderrStart'> {
  let start = '';
  let end = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    start += text.slice(0, MAX_START_LENGTH - start.length);
    end = (end + text).slice(-MAX_END_LENGTH);
  });
  return () => ({ stderr: end.trimEnd(), stderrStart: start.trimEnd() });
}
