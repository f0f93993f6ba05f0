import { Console } from 'node:console';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Context } from '../core/stream/context.js';
import type { Language } from '../ir/language/language.js';
import type { OperationTable } from '../mlir/dialect.js';
import type { Combinator, Pass } from '../pipeline/pass.js';
import type { Program } from '../pipeline/program.js';
import { checkPass } from '../pipeline/stage.js';
import { EXIT, Failure } from './failure.js';
import { adoptLanguage, messageOf } from './plugin-language.js';

export interface PipelineFlags {
  readonly passes?: string;
  readonly plugin?: readonly string[];
}

/** A plugin's passes are taken to fit whichever language the input has. */
type AnyPass = Pass<unknown, unknown> | Combinator<unknown, unknown>;

export interface Plugins {
  readonly passes: readonly AnyPass[];
  readonly languages: readonly Language[];
  /** A copy of the program that knows the plugins' passes, and what they declare. */
  extend<Root, Unit>(program: Program<Root, Unit>): Program<Root, Unit>;
}

interface Plugin {
  readonly passes: readonly AnyPass[];
  readonly languages: readonly Language[];
  readonly declarations: readonly ((context: Context) => void)[];
}

/** A plugin exports a pass or a list of them by default, a `language`, or MLIR's `operations`. */
export async function loadPlugins(paths: readonly string[] = []): Promise<Plugins> {
  const plugins: Plugin[] = [];
  // A plugin may write to standard output itself, and a reader that has gone must not cost the result.
  if (paths.length > 0) process.stdout.on('error', () => {});
  for (const path of paths) plugins.push(await loadPlugin(path));
  const passes = plugins.flatMap((plugin) => plugin.passes);
  return {
    passes,
    languages: plugins.flatMap((plugin) => plugin.languages),
    extend(program) {
      for (const declare of plugins.flatMap((plugin) => plugin.declarations)) declare(program.context);
      return { ...program, passes: [...(program.passes ?? []), ...passes] as typeof program.passes };
    },
  };
}

async function loadPlugin(path: string): Promise<Plugin> {
  // What a plugin logs must not end up in the IR.
  globalThis.console = new Console(process.stderr);
  try {
    if (/\.[cm]?ts$/.test(path)) await enableTypeScript(resolve(path));
    return await readExports((await import(pathToFileURL(resolve(path)).href)) as Record<string, unknown>);
  } catch (error) {
    const needsLoader = (error as NodeJS.ErrnoException | null)?.code === 'ERR_UNKNOWN_FILE_EXTENSION';
    const advice = needsLoader ? '. For TypeScript, use Node.js 22.18 or later, or install tsx beside the plugin' : '';
    // Node.js names the importer, which is our own file and of no use to the user.
    const cause = messageOf(error).replace(/ imported from \S*dist\S*$/, '');
    throw new Failure(EXIT.badInput, `error: cannot load the plugin ${path}: ${cause}${advice}`);
  }
}

async function readExports(exported: Record<string, unknown>): Promise<Plugin> {
  const passes = [exported.default ?? []].flat() as AnyPass[];
  for (const pass of passes) if (!('combine' in Object(pass))) checkPass(pass);
  // An export of this name that is no object, such as a label, is the plugin's own affair.
  const languages = typeof exported.language === 'object' ? [adoptLanguage(exported.language)] : [];
  const declarations = exported.operations ? [await declarationOf(exported.operations as OperationTable)] : [];
  if (exported.default === undefined && languages.length === 0 && declarations.length === 0)
    throw new Error('its default export must be a pass, or a list of passes, unless it exports a language');
  return { passes, languages, declarations };
}

async function declarationOf(operations: OperationTable): Promise<(context: Context) => void> {
  const { declareOperations } = await import('../mlir/dialect.js');
  // A trial finds a malformed export while the plugin can still be named.
  declareOperations(new Context(), operations);
  return (context) => declareOperations(context, operations);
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
