/* The flags that say how outside tools are run. */
import { resolve } from 'node:path';
import type { ToolName, ToolOptions } from '../external/toolchain.js';
import { filesNamedBy, filesNamedIn } from './files.js';
import { say } from './terminal.js';

/** In seconds. */
export const DEFAULT_TIMEOUT = 60;

export interface ToolFlags {
  /** Each is `NAME=COMMAND`. */
  readonly tool?: readonly string[];
  readonly jobs?: number;
  readonly timeout?: number;
  readonly optPath?: string;
  readonly optArg?: readonly string[];
  readonly mlirOptPath?: string;
  readonly mlirOptArg?: readonly string[];
  readonly llcPath?: string;
  readonly llcArg?: readonly string[];
}

/** Each tool's flags for its path and its arguments, by the names that the parser gives them. */
const FLAGS_OF = {
  opt: ['optPath', 'optArg'],
  'mlir-opt': ['mlirOptPath', 'mlirOptArg'],
  llc: ['llcPath', 'llcArg'],
} as const;

export function optionsOf(name: ToolName, flags: ToolFlags): ToolOptions {
  const [path, args] = FLAGS_OF[name];
  return { path: flags[path], args: flags[args], jobs: flags.jobs, timeoutSeconds: flags.timeout, onWarning: say };
}

/** The name and the command in what follows `--tool`. */
export function splitTool(definition: string): [name: string, command: string] {
  const at = definition.indexOf('=');
  return [definition.slice(0, at), definition.slice(at + 1)];
}

/** The scripts and programs that the flags name, which no output may overwrite. */
export function filesOfTools(flags: ToolFlags): string[] {
  const commands = (flags.tool ?? []).map((definition) => splitTool(definition)[1]);
  const words = Object.values(FLAGS_OF).flatMap(([path, args]) => [flags[path] ?? [], flags[args] ?? []].flat());
  return [...commands.flatMap((command) => filesNamedIn(command)), ...words.flatMap(filesNamedBy)];
}

/** The words that make another command run its outside passes in the same way. */
export function repeatToolFlags(flags: ToolFlags): string[] {
  const words = (flags.tool ?? []).flatMap((definition) => ['--tool', definition]);
  for (const name of ['opt', 'mlir-opt'] as const) {
    const { path, args = [] } = optionsOf(name, flags);
    if (path !== undefined) words.push(`--${name}-path`, path.includes('/') ? resolve(path) : path);
    words.push(...args.map((argument) => `--${name}-arg=${argument}`));
  }
  if (flags.timeout !== undefined && flags.timeout !== DEFAULT_TIMEOUT) words.push('--timeout', String(flags.timeout));
  return words;
}
