/* Running a tool as a filter, and saying in its own words why it failed. */
import { basename } from 'node:path';
import { askProcess, runProcess, type ProcessOutcome } from './run-process.js';
import type { Tool, ToolName } from './toolchain.js';
import { passOnWarnings } from './warnings.js';

/** An outside tool crashed, hung, refused its input, or printed what cannot be read. The message has its own words. */
export class ToolError extends Error {
  /** Always `ToolError`. */
  override readonly name = 'ToolError';
}

/** What LLVM adds to the cause of a crash: a plea for a report, its arguments, and addresses that differ in each run. */
const CRASH_NOISE = /^(PLEASE submit|Stack dump|\d+\.\tProgram arguments| *#?\d+ +(\S+ +)?0x[\da-f]+).*\n?/gm;
/** A tool starts its messages with its whole path. */
const OWN_FOLDER = /^\/\S*\/(?=(?:opt|llc|mlir-opt)[^\s/]*: )/gm;
const READING_ERROR = /<stdin>:\d+:\d+: (?:error|warning): (.*)/;
const MAX_CAUSE_LENGTH = 2000;

/** @internal What the tool prints when it is given `input`. It throws a `ToolError` unless the tool succeeds. */
export function runTool(tool: Tool, args: readonly string[], input: string | Uint8Array): Promise<Buffer> {
  const { path, timeoutSeconds } = tool;
  // Looking up the symbols for a stack trace takes LLVM far longer than the run that crashed.
  const env = { LLVM_DISABLE_SYMBOLIZATION: '1', ...process.env };
  const running = runProcess(path, [...tool.args, ...args], { input, env, timeoutSeconds });
  return outputOf(basename(path), running, tool);
}

/** @internal As `runTool`, for a tool that reads LLVM IR. Ours is well formed, so a tool that cannot read it is of another version. */
export async function runOnLlvmIr(tool: Tool, name: ToolName, args: readonly string[], text: string): Promise<Buffer> {
  try {
    return await runTool(tool, args, text);
  } catch (error) {
    const reason = error instanceof ToolError ? READING_ERROR.exec(error.message)?.[1] : undefined;
    if (reason === undefined) throw error;
    const remedy = `name the ${name} of the LLVM that wrote it with --${name}-path`;
    throw new ToolError(`${basename(tool.path)} cannot read the module (${reason}): ${remedy}`);
  }
}

/** @internal The output of a process that must succeed. `name` is what a `ToolError` calls it. */
export async function outputOf(
  name: string,
  running: Promise<ProcessOutcome>,
  { timeoutSeconds, onWarning }: Pick<Tool, 'timeoutSeconds' | 'onWarning'>,
): Promise<Buffer> {
  const { status, signal, timedOut, isTruncated, stdout, stderrStart } = await running.catch((error: Error) => {
    throw 'errno' in error ? new ToolError(`${name} could not start: ${error.message}`) : error;
  });
  if (timedOut) throw new ToolError(`${name} took over ${timeoutSeconds} s`);
  if (isTruncated) throw new ToolError(`${name} printed more than can be read`);
  const report = stderrStart.replace(OWN_FOLDER, '');
  if (status === 0) {
    passOnWarnings(name, report, onWarning);
    return stdout;
  }
  const how = status === null ? `crashed with ${signal}` : `exited ${status}`;
  const words = report
    .slice(0, MAX_CAUSE_LENGTH)
    .replace(CRASH_NOISE, '')
    .replace(/^\d+\.\t/gm, '')
    .trim();
  throw new ToolError(words === '' ? `${name} ${how}` : `${name} ${how}: ${words}`);
}

/** @internal What a tool says to some arguments, when it has an empty module to work on. */
export interface Reply {
  readonly stdout: string;
  /** Its message, if it found fault with the arguments. A crash or a hang is not that, and shows when it runs in earnest. */
  readonly refusal: string | undefined;
}

/** @internal It waits for the tool, since pipeline text is read synchronously. */
export function askTool({ path, args: own }: Tool, args: readonly string[]): Reply {
  const { status, stdout, stderr } = askProcess(path, [...own, ...args]);
  const message = stderr.trim().replaceAll(path, basename(path));
  return { stdout, refusal: status === 1 && message !== '' ? message : undefined };
}

/** @internal The major version of the LLVM that a tool is part of; undefined if it does not say. */
export function versionOf(tool: Tool): number | undefined {
  const digits = /LLVM version (\d+)/.exec(askTool({ ...tool, args: [] }, ['--version']).stdout)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
