/* Running a tool as a filter, and saying in its own words why it failed. */
import { spawnSync } from 'node:child_process';
import { basename } from 'node:path';
import { runProcess, type ProcessOutcome } from './run-process.js';
import type { Tool } from './toolchain.js';

/** An outside tool crashed, hung, refused its input, or printed what cannot be read. The message has its own words. */
export class ToolError extends Error {
  /** Always `ToolError`. */
  override readonly name = 'ToolError';
}

/** What LLVM adds to the cause of a crash: a plea for a report, its arguments, and addresses that differ in each run. */
const CRASH_NOISE = /^(PLEASE submit|Stack dump|\d+\.\tProgram arguments| *#?\d+ +(\S+ +)?0x[\da-f]+).*\n?/gm;

/** What the tool prints when it is given `input`. It throws a `ToolError` unless the tool succeeds. */
export function runTool(tool: Tool, args: readonly string[], input: string | Uint8Array): Promise<Buffer> {
  const { path, timeoutSeconds } = tool;
  // Looking up the symbols for a stack trace takes LLVM far longer than the run that crashed.
  const env = { LLVM_DISABLE_SYMBOLIZATION: '1', ...process.env };
  const running = runProcess(path, [...tool.args, ...args], { input, env, timeoutSeconds });
  return outputOf(basename(path), running, timeoutSeconds);
}

/** The output of a process that must succeed. `name` is what a `ToolError` calls it. */
export async function outputOf(
  name: string,
  running: Promise<ProcessOutcome>,
  timeoutSeconds: number,
): Promise<Buffer> {
  const { status, signal, timedOut, isTruncated, stdout, stderrStart } = await running.catch((error: Error) => {
    throw 'errno' in error ? new ToolError(`${name} could not start: ${error.message}`) : error;
  });
  if (timedOut) throw new ToolError(`${name} took over ${timeoutSeconds} s`);
  if (isTruncated) throw new ToolError(`${name} printed more than can be read`);
  if (status === 0) return stdout;
  const how = status === null ? `crashed with ${signal}` : `exited ${status}`;
  const words = stderrStart
    .replace(CRASH_NOISE, '')
    .replace(/^\d+\.\t/gm, '')
    .trim();
  throw new ToolError(words === '' ? `${name} ${how}` : `${name} ${how}: ${words}`);
}

/** The reply decides how a step runs, so a tight time limit on a busy machine must not cut it off. */
const LEAST_SECONDS_TO_REPLY = 10;

/** What a tool says to some arguments, when it has an empty or a tiny module to work on. */
export interface Reply {
  readonly stdout: string;
  /** Its message, if it found fault with the arguments. A crash or a hang is not that, and shows when it runs in earnest. */
  readonly refusal: string | undefined;
}

/** It waits for the tool, since pipeline text is read synchronously. */
export function askTool({ path, args: own, timeoutSeconds }: Tool, args: readonly string[], input = ''): Reply {
  const seconds = Math.max(timeoutSeconds, LEAST_SECONDS_TO_REPLY);
  const { status, stdout, stderr } = spawnSync(path, [...own, ...args], {
    input,
    encoding: 'utf8',
    timeout: Number.isFinite(seconds) ? Math.ceil(seconds * 1000) : undefined,
    killSignal: 'SIGKILL',
  });
  const message = (stderr ?? '').trim().replaceAll(path, basename(path));
  return { stdout: stdout ?? '', refusal: status === 1 && message !== '' ? message : undefined };
}
