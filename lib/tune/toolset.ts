/*
 * Which of LLVM's tools tune a module. What is small, and even what is right, depends on the code generator, so they are
 * those of the LLVM that wrote it and will compile it.
 */
import { basename } from 'node:path';
import { llvmVersionOf, namesItsWriter } from '../external/llvm-version.js';
import { versionOf } from '../external/run-tool.js';
import {
  findTool,
  findToolOfVersion,
  isNamed,
  MissingToolError,
  type Tool,
  type ToolOptions,
} from '../external/toolchain.js';
import type { Operation } from '../ir/operation.js';
import { PipelineError } from '../pipeline/pass.js';

/** In older versions, `jump-threading` and others of the passes that we try are known to miscompile plain C. */
const FIRST_LLVM_FOR_PASSES = 19;

/** How `tune` runs LLVM's tools. */
export interface TuneTools {
  /** By default, that of the LLVM which wrote the module. Without one, LLVM's passes are not tried. */
  readonly opt?: ToolOptions;
  /** By default, that of the LLVM which wrote the module. */
  readonly llc?: ToolOptions;
}

export interface Toolset {
  readonly llc: Tool;
  /** The version of `llc`; undefined if it does not say. */
  readonly version: number | undefined;
  /** Whether the module says that this version wrote it, so that it is known to be the one that will compile it. */
  readonly isModulesOwn: boolean;
  /** It is undefined if there is none whose passes are safe. */
  readonly opt: Tool | undefined;
  /** Which tools those are, in a sentence or two for the user. */
  readonly summary: string;
}

/** It throws a `PipelineError` if there is no fitting `llc`, or if the `opt` that the user has named does not fit. */
export function chooseTools(module: Operation, options: TuneTools): Toolset {
  const written = llvmVersionOf(module);
  const llc = written === undefined ? findTool('llc', options.llc) : llcOfVersion(written, options.llc ?? {});
  const version = versionOf(llc);
  const isModulesOwn = written !== undefined && written === version;
  const opt = chooseOpt(module, version, isModulesOwn, options.opt ?? {});

  const hasOpt = typeof opt !== 'string';
  const names = (hasOpt ? [llc, opt] : [llc]).map(({ path }) => basename(path)).join(' and ');
  const origin = isModulesOwn ? ', which wrote the module' : ', so compile the result with that';
  const using = version === undefined ? `Using ${names}.` : `Using ${names}, of LLVM ${version}${origin}.`;
  const summary = hasOpt ? using : `${using} LLVM's passes are not tried, since ${opt}.`;
  return { llc, version, isModulesOwn, opt: hasOpt ? opt : undefined, summary };
}

/** The path of an `opt` that writes bitcode which the toolset's LLVM can read. It throws if there is none. */
export function bitcodeWriterFor({ version }: Toolset, options: ToolOptions): string {
  const opt = version === undefined ? findTool('opt', options) : findToolOfVersion('opt', version, options);
  if (opt !== undefined) return opt.path;
  throw new MissingToolError(
    `cannot write bitcode: there is no opt of LLVM ${version} on the PATH. Write to a .ll file`,
  );
}

function llcOfVersion(version: number, options: ToolOptions): Tool {
  const llc = findToolOfVersion('llc', version, options);
  if (llc !== undefined) return llc;
  throw new MissingToolError(
    `LLVM ${version} wrote the module, and there is no llc of that version on the PATH. Install it ('apt install ` +
      `llvm-${version}'), or name the llc of the LLVM that will compile the result with --llc-path`,
  );
}

/** The `opt` to use, or else why there is none. */
function chooseOpt(
  module: Operation,
  version: number | undefined,
  isModulesOwn: boolean,
  options: ToolOptions,
): Tool | string {
  const named = isNamed('opt', options) ? findTool('opt', options) : undefined;
  if (version === undefined) return 'llc does not say its version';
  if (named !== undefined) checkVersion(named, version);
  if (version < FIRST_LLVM_FOR_PASSES) return `they have known faults before LLVM ${FIRST_LLVM_FOR_PASSES}`;
  if (module.attribute('typedPointers')) return "they would make the module's typed pointers opaque";
  if (named !== undefined) return named;
  if (!isModulesOwn && namesItsWriter(module)) return 'the compiler that wrote the module may not read what they write';
  return findToolOfVersion('opt', version, options) ?? `there is no opt of LLVM ${version} on the PATH`;
}

function checkVersion(opt: Tool, wanted: number): void {
  const version = versionOf(opt) ?? wanted;
  if (version === wanted) return;
  throw new PipelineError(
    `${basename(opt.path)} is of LLVM ${version}, and llc of LLVM ${wanted}: name two of one version with --opt-path and --llc-path`,
  );
}
