import { Console } from 'node:console';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Operation } from '../ir/operation.js';
import type { OperationTable } from '../mlir/dialect.js';
import { showThrown } from '../pipeline/run.js';
import { checkPass } from '../pipeline/stage.js';
import { Context } from '../stream/context.js';
import type { IrPass, IrProgram, ProgramOptions } from '../transforms/ir-program.js';
import { EXIT, Failure } from './failure.js';
import type { DialectApi } from './input.js';
import { stderr } from './terminal.js';

export interface PipelineFlags {
  readonly passes?: string;
  readonly plugin?: readonly string[];
}

export interface Plugins {
  readonly passes: readonly IrPass[];
  /** Makes a module into a program that knows the plugins' passes and operations. */
  asProgram(dialect: DialectApi, module: Operation, options?: ProgramOptions): IrProgram;
}

interface PluginModule {
  readonly default?: IrPass | readonly IrPass[];
  readonly operations?: OperationTable;
}

/** A plugin's default export is a pass or a list of them. It may also export a table of MLIR `operations`. */
export async function loadPlugins(paths: readonly string[] = []): Promise<Plugins> {
  const modules: PluginModule[] = [];
  // A plugin may write to standard output itself, and a reader that has gone must not cost the result.
  if (paths.length > 0) process.stdout.on('error', () => {});
  for (const path of paths) modules.push(await loadPlugin(path));
  const passes = modules.flatMap((each) => each.default ?? []);
  const tables = modules.flatMap((each) => (each.operations ? [each.operations] : []));
  const mlir = tables.length > 0 ? await import('../mlir/dialect.js') : undefined;
  return {
    passes,
    asProgram(dialect, module, options) {
      for (const table of tables) mlir!.declareOperations(module.context, table);
      return dialect.asProgram(module, { ...options, passes });
    },
  };
}

async function loadPlugin(path: string): Promise<PluginModule> {
  // What a plugin logs must not end up in the IR.
  globalThis.console = new Console(stderr);
  try {
    if (/\.[cm]?ts$/.test(path)) await enableTypeScript(resolve(path));
    const plugin = (await import(pathToFileURL(resolve(path)).href)) as PluginModule;
    if (plugin.default === undefined && plugin.operations === undefined)
      throw new Error('its default export must be a pass, or a list of passes');
    for (const pass of [plugin.default ?? []].flat()) if (!('combine' in Object(pass))) checkPass(pass);
    if (plugin.operations) (await import('../mlir/dialect.js')).declareOperations(new Context(), plugin.operations);
    return plugin;
  } catch (error) {
    const needsLoader = (error as NodeJS.ErrnoException | null)?.code === 'ERR_UNKNOWN_FILE_EXTENSION';
    const advice = needsLoader ? '. For TypeScript, use Node.js 22.18 or later, or install tsx beside the plugin' : '';
    const cause = (error instanceof Error ? error.message : showThrown(error)).replace(
      / imported from \S*dist\S*$/,
      '',
    );
    throw new Failure(EXIT.badInput, `error: cannot load the plugin ${path}: ${cause}${advice}`);
  }
}

/** Where Node.js cannot read TypeScript, the user's tsx may. It is registered here, since `--import` misses worker threads. */
async function enableTypeScript(plugin: string): Promise<void> {
  if ((process.features as { typescript?: unknown }).typescript) return;
  let loader;
  try {
    // Only its build as an ES module can find the hooks.
    loader = createRequire(plugin)
      .resolve('tsx/esm/api')
      .replace(/\.cjs$/, '.mjs');
  } catch {
    return;
  }
  ((await import(pathToFileURL(loader).href)) as { register(): void }).register();
}
