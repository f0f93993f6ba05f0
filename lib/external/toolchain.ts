/* Finding LLVM's programs, and the options that everything which runs one takes. */
import { readdirSync, realpathSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, delimiter, resolve } from 'node:path';
import which from 'which';
import { checkOptions } from '../core/options.js';
import { PipelineError } from '../pipeline/pass.js';
import { versionOf } from './run-tool.js';
import { warnOnConsole } from './warnings.js';

/** How an outside tool is run. */
export interface ToolOptions {
  /** The program, as a path or as a name on the `PATH`. By default it is looked for under its usual names. */
  readonly path?: string;
  /** More arguments for every run, such as `-load-pass-plugin=my.so`. No shell reads them. */
  readonly args?: readonly string[];
  /** How many processes may run at once. The default is one for each processor. It never changes a result. */
  readonly jobs?: number;
  /** After this long, a process counts as hanging and is killed. The default is 60. */
  readonly timeoutSeconds?: number;
  /** Is told each message that the tool writes to standard error in a run that succeeds, once. The default is `console.warn`. */
  readonly onWarning?: (message: string) => void;
}

/** The options, checked and with nothing left open. `path` is absolute. */
export type Tool = Required<ToolOptions>;

const DEFAULT_TIMEOUT_SECONDS = 60;
/** A tool whose name gives no version counts as the newest. */
const UNKNOWN_VERSION = Infinity;

const TOOLS = {
  opt: { variable: 'REWIND_IR_OPT', project: 'LLVM', debianPackage: 'llvm-22' },
  llc: { variable: 'REWIND_IR_LLC', project: 'LLVM', debianPackage: 'llvm-22' },
  'mlir-opt': { variable: 'REWIND_IR_MLIR_OPT', project: 'MLIR', debianPackage: 'mlir-22-tools' },
} as const;

export type ToolName = keyof typeof TOOLS;

/** A tool is not installed, or is not where it was said to be. The message says what to do. */
export class MissingToolError extends PipelineError {}

/**
 * Finds a tool: at `options.path`, or else where its environment variable says, or else on the `PATH`, with or
 * without a version suffix. It starts no process. It throws a `MissingToolError` if there is none, and a
 * `RangeError` for a bad option.
 */
export function findTool(name: ToolName, options: ToolOptions = {}): Tool {
  return { ...withDefaults(options), args: options.args ?? [], path: locate(name, options.path) };
}

/** As `findTool`, but of the tools on the `PATH` it takes only one of this version of LLVM, if there is one. */
export function findToolOfVersion(name: ToolName, version: number, options: ToolOptions): Tool | undefined {
  if (isNamed(name, options)) return findTool(name, options);
  const mayFit = (path: string): boolean => [version, UNKNOWN_VERSION].includes(versionInName(path));
  const candidates = allOnPath(name).flat().filter(mayFit);
  return candidates.map((path) => findTool(name, { ...options, path })).find((tool) => versionOf(tool) === version);
}

/** Whether the user has said where a tool is. */
export function isNamed(name: ToolName, options: ToolOptions): boolean {
  return options.path !== undefined || Boolean(process.env[TOOLS[name].variable]);
}

/** The options that any command can be run with, checked and with their defaults. */
export function withDefaults(options: ToolOptions): Omit<Tool, 'path' | 'args'> {
  checkOptions('a tool', options, ['path', 'args', 'jobs', 'timeoutSeconds', 'onWarning']);
  const {
    jobs = availableParallelism(),
    timeoutSeconds = DEFAULT_TIMEOUT_SECONDS,
    onWarning = warnOnConsole,
  } = options;
  if (!Number.isInteger(jobs) || jobs < 1) throw new RangeError(`jobs must be a whole number from 1 up, not ${jobs}`);
  if (!(timeoutSeconds > 0)) throw new RangeError(`timeoutSeconds must be above 0, not ${timeoutSeconds}`);
  return { jobs, timeoutSeconds, onWarning };
}

function locate(name: ToolName, given: string | undefined): string {
  const { variable, project, debianPackage } = TOOLS[name];
  const named = given ?? (process.env[variable] || undefined);
  if (named !== undefined) {
    const source = given === undefined ? `, which ${variable} names,` : '';
    const path = findProgram(named);
    if (path === undefined) throw new MissingToolError(`cannot run ${name}: '${named}'${source} is not a program`);
    return path;
  }
  const path = findOnPath(name);
  if (path !== undefined) return path;
  throw new MissingToolError(
    `cannot find ${name} on the PATH, with or without a version suffix. Install ${project} ('apt install ` +
      `${debianPackage}', or 'brew install llvm'), or say where it is with --${name}-path or ${variable}`,
  );
}

/** The absolute path of a program that is given by its path, or by its name on the `PATH`. */
export function findProgram(program: string): string | undefined {
  const path = which.sync(program, { nothrow: true });
  return path === null ? undefined : resolve(path);
}

/**
 * The first folder of the `PATH` that has the tool decides, and of several versions there the newest, since it reads the
 * most IR.
 */
export function findOnPath(name: string): string | undefined {
  const paths = allOnPath(name).find((inFolder) => inFolder.length > 0);
  return paths?.reduce((newest, path) => (versionInName(path) > versionInName(newest) ? path : newest));
}

/** The versions of a tool in each folder of the `PATH`. Debian calls a tool `opt-22`, and FreeBSD `opt22`. */
function allOnPath(name: string): string[][] {
  const pattern = new RegExp(`^${name}(-?\\d[\\d.]*)?(\\.exe)?$`);
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => folder !== '');
  return folders.map((folder) => {
    const files = filesIn(folder).filter((file) => pattern.test(file));
    return files.flatMap((file) => findProgram(resolve(folder, file)) ?? []);
  });
}

/** A plain name may be a link to an old version, as Debian's `opt` is. */
function versionInName(path: string): number {
  const match = /(\d+)/.exec(basename(path)) ?? /\bllvm-(\d+)\b/.exec(realpathSync(path));
  return match ? Number(match[1]) : UNKNOWN_VERSION;
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // A PATH often lists folders that do not exist.
    return [];
  }
}
