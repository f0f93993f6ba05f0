import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import { language } from '../../llvm/program.js';
import { reconcile } from '../../llvm/reconcile/reconcile.js';
import { print } from '../../llvm/syntax/print.js';
import { PipelineError } from '../../pipeline/pass.js';
import { askTool, runOnLlvmIr, runTool } from '../run-tool.js';
import { findTool, type Tool, type ToolOptions } from '../toolchain.js';
import { functionPass } from './function-pass.js';
import { OptOnFunctions } from './llvm-functions.js';
import { readOutput, type Optimizer } from './optimizer.js';
import { outermostItems } from './pass-text.js';

/** What `opt` calls a module that comes from its standard input and does not name its source. */
const NAMELESS = '<stdin>';
const SPELL_OUT = ['-print-pipeline-passes', '-disable-output', '-disable-verify'];

/**
 * `llvm(PASSES)`: a pass that runs `opt -passes=PASSES`, and makes what that did as ordinary edits. It runs on each
 * function if all of `passes` do, and otherwise on the module. It needs `runPipelineAsync`. It throws a
 * `MissingToolError` if there is no `opt`, and a `PipelineError` if `opt` refuses the passes or the arguments.
 */
export function llvm(passes: string, options: ToolOptions = {}): IrPass {
  if (typeof passes !== 'string' || passes.trim() === '')
    throw new PipelineError("llvm() needs some of LLVM's passes, as in llvm(gvn)");
  const opt = findTool('opt', options);
  const name = `llvm(${passes})`;
  // LLVM allows no space around a pass, and our own pipeline text does.
  const passesFlag = `-passes=${passes.trim().replace(/\s*([,()])\s*/g, '$1')}`;
  const run = (text: string): Promise<Buffer> => runOnLlvmIr(opt, 'opt', ['-S', passesFlag], text);
  if (areFunctionPasses(opt, passesFlag)) return functionPass(new OptOnFunctions(name, opt.jobs, run));
  return {
    name,
    scope: 'root',
    run: async (module) => adopt(module, readOutput(language, await run(print(module)))),
  };
}

/** `opt` knows best, also about a plugin's passes. It spells a pipeline out with `function(...)` around such passes. */
function areFunctionPasses(opt: Tool, passesFlag: string): boolean {
  const { stdout, refusal } = askTool(opt, [passesFlag, ...SPELL_OUT]);
  // It also checks that it can read what it has spelt out, which fails for many a plugin's pass that runs well.
  if (refusal !== undefined && !refusal.startsWith('Could not parse dumped')) throw new PipelineError(refusal);
  return outermostItems(stdout).every((item) => /^function[<(]/.test(item));
}

function adopt(module: Operation, output: Operation): void {
  if (module.attribute('sourceFilename') === undefined && output.attribute('sourceFilename') === NAMELESS)
    output.setAttribute('sourceFilename', undefined);
  reconcile(module, output);
}

/** @internal */
export const llvmOptimizer: Optimizer = {
  language,
  tool: 'opt',
  pass: llvm,
  adopt,
  toText: (bitcode, opt) => runTool(opt, ['-S'], bitcode),
  binary: { extension: '.bc', encode: (text, opt) => runTool(opt, ['-f', '-o', '-'], text) },
};
