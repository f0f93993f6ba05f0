import type { Operation } from '../../ir/operation.js';
import { mlir as dialect, PREAMBLE, symbolNameOf, TRAILER } from '../../mlir/dialect.js';
import { extract, symbolsUsedBy } from '../../mlir/extract.js';
import { reconcile } from '../../mlir/reconcile/reconcile.js';
import { parse } from '../../mlir/parse.js';
import { print } from '../../mlir/print.js';
import { PipelineError } from '../../pipeline/pass.js';
import { decodeSource, encodeUtf8 } from '../../source/decode.js';
import type { IrPass } from '../../transforms/ir-program.js';
import { askTool, runTool } from '../run-tool.js';
import { findTool, type Tool, type ToolOptions } from '../toolchain.js';
import type { Answer, Output } from './answers.js';
import { readOutput, type Bridge } from './bridge.js';
import { digestOf, functionPass, type BatchAnswers, type Fingerprint } from './function-pass.js';
import { runKeepingLocations } from './mlir-locations.js';
import { outermostItems } from './pass-text.js';

const GENERIC_FORM = ['--allow-unregistered-dialect', '--mlir-print-op-generic'];
const BYTECODE_MAGIC = Buffer.from('ML\xefR', 'latin1');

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
    return { module: readOutput(mlirBridge, printed), size: printed.length };
  }

  async function runOnFunctions(functions: readonly Operation[]): Promise<BatchAnswers> {
    const root = rootOf(functions[0]);
    const areNeighbours = functions.every((fn) => fn.parent === root);
    const answer: Answer = {
      kind: 'changed',
      output: await run(areNeighbours ? extract(functions) : print(root)),
    };
    return new Map(functions.map((fn) => [fn, answer]));
  }

  if (outermostItems(pipeline).every((item) => /^\w+\.func\s*\(/.test(item)))
    return functionPass({ name, jobs: tool.jobs, fingerprintOf, run: runOnFunctions, adopt });
  return { name, scope: 'root', run: async (module) => adopt(module, (await run(print(module))).module) };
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

function rootOf(op: Operation): Operation {
  return op.parent === null ? op : rootOf(op.parent);
}

/** It covers the function, where it stands, what its aliases mean, and the attributes of the symbols that it uses. */
function fingerprintOf(fn: Operation): Fingerprint {
  const used = new Set<string | undefined>(symbolsUsedBy(fn));
  const symbols = used.size === 0 ? [] : (fn.block?.operations ?? []).filter((op) => used.has(symbolNameOf(op)));
  const around: Operation[] = [];
  for (let op = fn.parent; op !== null; op = op.parent) around.push(op);
  const attributes = [...symbols, ...around].map((op) =>
    [...op.attributes].filter(([key]) => key !== PREAMBLE && key !== TRAILER),
  );
  const text = print(fn) + attributes.join('\n');
  return { digest: digestOf(text + aliasesUsedBy(text, rootOf(fn)).join('\n')), size: text.length };
}

/** The definitions, such as `#map = ...`, that a text leads to. */
function aliasesUsedBy(text: string, module: Operation): string[] {
  const lines = [PREAMBLE, TRAILER].flatMap((key) => module.attribute(key) ?? []).map(String);
  const aliasesIn = (each: string): string[] => each.match(/[#!][a-zA-Z_][\w$.-]*/g) ?? [];
  const definitions = new Map(lines.map((line) => [line.slice(0, line.search(/[\s=]/)), line]));
  const used = new Set(aliasesIn(text));
  // The loop also reaches what it adds.
  for (const alias of used) for (const inner of aliasesIn(definitions.get(alias) ?? '')) used.add(inner);
  return [...used].flatMap((alias) => definitions.get(alias) ?? []);
}

async function toText(source: Uint8Array, tool: Tool): Promise<Uint8Array> {
  if (BYTECODE_MAGIC.equals(source.subarray(0, BYTECODE_MAGIC.length)))
    return runTool(tool, [...GENERIC_FORM, '--mlir-print-debuginfo'], source);
  // The tool reads only plain UTF-8, and we read a file however it was saved.
  const text = decodeSource(source, '<input>');
  const bytes = /\p{Cs}/u.test(text) ? Buffer.from(encodeUtf8(text)) : text;
  return runKeepingLocations(tool, GENERIC_FORM, bytes);
}

/** @internal */
export const mlirBridge: Bridge = {
  dialect,
  tool: 'mlir-opt',
  stepName: 'mlir',
  step: mlir,
  print,
  parse,
  adopt,
  canConvert: ({ reason }) => /^this is MLIR bytecode|is in a custom form/.test(reason),
  toText,
};
