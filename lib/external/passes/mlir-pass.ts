import { defineIndex } from '../../ir/analysis/cache.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import { decodeSource, encodeUtf8 } from '../../ir/text/decode.js';
import { rootOf } from '../../ir/walk.js';
import { extract } from '../../mlir/extract.js';
import { mlirOutline } from '../../mlir/outline.js';
import { print } from '../../mlir/print.js';
import { language } from '../../mlir/program.js';
import { reconcile } from '../../mlir/reconcile/reconcile.js';
import { PipelineError } from '../../pipeline/pass.js';
import { askTool, runTool } from '../run-tool.js';
import { findTool, type Tool, type ToolOptions } from '../toolchain.js';
import type { Answer, Output } from './answers.js';
import { functionPass } from './function-pass.js';
import { runKeepingLocations } from './mlir-locations.js';
import { readOutput, type Optimizer } from './optimizer.js';
import { Parts } from './parts.js';
import { outermostItems } from './pass-text.js';

const GENERIC_FORM = ['--allow-unregistered-dialect', '--mlir-print-op-generic'];
const BYTECODE_MAGIC = Buffer.from('ML\xefR', 'latin1');
/** Passes that are nested under a dialect's function, as in `func.func(cse)`. */
const ON_FUNCTIONS = /^\w+\.func\s*\(/;

const partsOf = defineIndex(() => new Parts(mlirOutline));

/**
 * `mlir(PASSES)`: a pass that runs `mlir-opt` with `builtin.module(PASSES)`, and makes what that did as ordinary edits.
 * It runs on each function if all of `passes` do, as in `func.func(cse)`, and otherwise on the module. It needs
 * `runPipelineAsync`. It throws a `MissingToolError` if there is no `mlir-opt`, and a `PipelineError` if that refuses the
 * passes or the arguments.
 */
export function mlir(passes: string, options: ToolOptions = {}): IrPass {
  if (typeof passes !== 'string' || passes.trim() === '')
    throw new PipelineError("mlir() needs some of MLIR's passes, as in mlir(cse)");
  const tool = findTool('mlir-opt', options);
  const name = `mlir(${passes})`;
  const pipeline = checkPasses(tool, withoutModule(passes.trim()));

  async function run(text: string): Promise<Output> {
    const printed = await runKeepingLocations(tool, [...GENERIC_FORM, pipelineFlag(pipeline)], text);
    return { module: readOutput(language, printed), size: printed.length };
  }

  async function runOnFunctions(functions: readonly Operation[]): Promise<Map<Operation, Answer>> {
    const areNeighbours = functions.every((fn) => fn.block === functions[0].block);
    const output = await run(areNeighbours ? extract(functions) : print(rootOf(functions[0])));
    return new Map(functions.map((fn) => [fn, output]));
  }

  if (!outermostItems(pipeline).every((item) => ON_FUNCTIONS.test(item)))
    return { name, scope: 'root', run: async (module) => adopt(module, (await run(print(module))).module) };
  return functionPass({
    name,
    jobs: tool.jobs,
    questionFor: (fn) => partsOf(fn.context).questionFor(fn),
    run: runOnFunctions,
    adopt: (fn, output) => reconcile(fn, output, { keepNames: true, keepsSymbols: true }),
  });
}

/** The tool prints a number for every name, which is no reason to lose the names. */
function adopt(target: Operation, output: Operation): void {
  reconcile(target, output, { keepNames: true });
}

function pipelineFlag(passes: string): string {
  return `--pass-pipeline=builtin.module(${passes})`;
}

/** A pipeline that was copied from a command line has the module around it already. */
function withoutModule(passes: string): string {
  const inner = /^builtin\.module\s*\(([^]*)\)$/.exec(passes)?.[1];
  return inner !== undefined && outermostItems(passes).length === 1 ? inner : passes;
}

/** Returns the passes as the tool takes them. Like `opt`, this nests bare function passes where they belong. */
function checkPasses(tool: Tool, passes: string): string {
  const { refusal } = askTool(tool, [pipelineFlag(passes)]);
  // Anything else that it says is about the empty module, such as that it lacks what a pass looks for.
  if (refusal === undefined || refusal.startsWith('<stdin>')) return passes;
  const anchor = /restricted to '(\w+\.func)' on a PassManager intended to run on 'builtin\.module'/.exec(refusal)?.[1];
  const nested = `${anchor}(${passes})`;
  if (anchor !== undefined && askTool(tool, [pipelineFlag(nested)]).refusal === undefined) return nested;
  throw new PipelineError(refusal);
}

async function toText(source: Uint8Array, tool: Tool): Promise<Uint8Array> {
  if (BYTECODE_MAGIC.equals(source.subarray(0, BYTECODE_MAGIC.length)))
    return runTool(tool, [...GENERIC_FORM, '--mlir-print-debuginfo'], source);
  // The tool reads only plain UTF-8, and we read a file however it was saved.
  const text = decodeSource(source, '<input>');
  const hasRawBytes = /\p{Cs}/u.test(text);
  return runKeepingLocations(tool, GENERIC_FORM, hasRawBytes ? Buffer.from(encodeUtf8(text)) : text);
}

/** @internal */
export const mlirOptimizer: Optimizer = {
  language,
  tool: 'mlir-opt',
  pass: mlir,
  adopt,
  toText,
  binary: {
    extension: '.mlirbc',
    encode: (text, tool) => runTool(tool, ['--allow-unregistered-dialect', '--emit-bytecode'], text),
  },
};
