/*
 * Running LLVM's function passes on some functions of a module. Such a pass reads no other function's body. It writes
 * outside its own function in three ways, each of which is dealt with here: it adds declarations and private constants,
 * it raises the alignment of variables, and it annotates the declarations of library functions that it starts to call.
 */
import type { Operation } from '../../ir/operation.js';
import { reconcile } from '../../llvm/reconcile/reconcile.js';
import { functionAttributesOf } from '../../llvm/ir/function-attributes.js';
import { findGlobal, GlobalVariable, isDeclaration, LlvmFunction } from '../../llvm/ir/globals.js';
import { parse } from '../../llvm/syntax/parse.js';
import { globalsNamedBy, printAmongDeclarations, printAmongStubs } from '../../llvm/syntax/print-part.js';
import { spellName } from '../../llvm/syntax/strings.js';
import { decodeUtf8 } from '../../source/decode.js';
import { ToolError } from '../run-tool.js';
import { UNCHANGED, type Answer } from './answers.js';
import { readOutput } from './bridge.js';
import type { BatchAnswers, FunctionTool, RunBatch } from './function-pass.js';
import { fingerprintOf, globalsKnownTo } from './llvm-fingerprints.js';
import { unchangedFunctions, withoutBodies } from './llvm-text.js';

export class OptOnFunctions implements FunctionTool {
  readonly fingerprintOf = fingerprintOf;

  constructor(
    readonly name: string,
    readonly jobs: number,
    private readonly opt: (text: string) => Promise<Buffer>,
  ) {}

  readonly run: RunBatch = (functions) => this.runOn(functions, printAmongStubs(functions[0].parent!, functions));

  /** A pass that fails on the mere head of a function fails on its stub too, which every batch holds. */
  async fallBack(module: Operation): Promise<RunBatch | undefined> {
    try {
      readOutput({ parse }, await this.opt(printAmongStubs(module, [])));
      return undefined;
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      await this.opt(printAmongDeclarations(module, []));
      return (functions) => this.runOn(functions, printAmongDeclarations(module, functions));
    }
  }

  adopt(fn: Operation, output: Operation): void {
    reconcile(fn, output);
  }

  private async runOn(functions: readonly Operation[], input: string): Promise<BatchAnswers> {
    const printed = decodeUtf8(await this.opt(input));
    const sameText = unchangedFunctions(input, printed);
    const unchanged = new Set(functions.map(printedName).filter((name) => sameText.has(name)));
    const changed = functions.filter((fn) => !unchanged.has(printedName(fn)));
    const answers = new Map<Operation, Answer>(functions.map((fn) => [fn, UNCHANGED]));
    if (changed.length === 0) return answers;

    const text = withoutBodies(printed, unchanged);
    const output = { module: readOutput({ parse }, text), size: text.length };
    const needs = globalsNeeded(changed, output.module);
    nameNewConstants(needs, output.module);
    for (const fn of changed) answers.set(fn, { kind: 'changed', output });
    const touched = globalsTouched(needs);
    if (functions.length === 1 || touched.size === 0) return answers;
    for (const fn of functions) if (globalsKnownTo(fn).some((global) => touched.has(global))) answers.delete(fn);
    return answers;
  }
}

/** It is empty for a function with no name, which is never taken as unchanged on its text alone. */
function printedName({ result: { name } }: Operation): string {
  return name === undefined ? '' : `@${spellName(name)}`;
}

function counterpartOf({ result: { name } }: Operation, module: Operation): Operation | undefined {
  return name === undefined ? undefined : findGlobal(module, name);
}

/** For each of our functions, the globals of the output that its counterpart names. */
type Needs = ReadonlyMap<Operation, readonly Operation[]>;

function globalsNeeded(functions: readonly Operation[], output: Operation): Needs {
  const needs = new Map<Operation, Operation[]>();
  for (const fn of functions) {
    const after = counterpartOf(fn, output);
    needs.set(fn, after ? globalsNamedBy(after) : []);
  }
  return needs;
}

/**
 * LLVM numbers new constants across the module, as in `@str.7`, so their names would depend on the batch. Each is named
 * after its function instead, as in `@str.main`.
 */
function nameNewConstants(needs: Needs, output: Operation): void {
  const isNewTo = (module: Operation, global: Operation): boolean => {
    const variable = GlobalVariable.of(global);
    return variable?.linkage === 'private' && variable.name !== undefined && !findGlobal(module, variable.name);
  };
  const stems = new Map<Operation, string>();
  for (const [fn, globals] of needs) {
    const owner = `.${fn.result.name}`;
    for (const global of globals.filter((each) => isNewTo(fn.parent!, each))) {
      const name = global.result.name!;
      const stem = name.endsWith(owner) ? name : name.replace(/\.\d+$/, '');
      stems.set(global, stem.endsWith(owner) ? stem : stem + owner);
    }
  }
  for (const global of stems.keys()) global.result.setName(undefined);
  for (const [global, stem] of stems) {
    let name = stem;
    for (let count = 1; findGlobal(output, name); count++) name = `${stem}.${count}`;
    global.result.setName(name);
  }
}

/** The globals that the passes have edited for one of these functions, so that the next may have seen them otherwise. */
function globalsTouched(needs: Needs): Set<Operation> {
  const touched = new Set<Operation>();
  for (const [fn, globals] of needs) {
    const namedBefore = new Set(globalsKnownTo(fn));
    for (const global of globals) {
      const own = counterpartOf(global, fn.parent!);
      if (own === undefined) continue;
      if (isAlignedFurther(global, own) || (!namedBefore.has(own) && isAnnotated(global, own))) touched.add(own);
    }
  }
  return touched;
}

function isAlignedFurther(after: Operation, before: Operation): boolean {
  return Number(after.attribute('align') ?? 0) > Number(before.attribute('align') ?? 0);
}

/** The attributes of an intrinsic are fixed, whatever its declaration says. */
function isAnnotated(after: Operation, before: Operation): boolean {
  if (before.name !== 'function' || !isDeclaration(before) || before.result.name!.startsWith('llvm.')) return false;
  return after.name === 'function' && attributesOf(after) !== attributesOf(before);
}

function attributesOf(fn: Operation): string {
  const view = LlvmFunction.of(fn)!;
  const parameters = view.type.parameters.map((_, index) => view.parameterAttributes(index));
  return [fn.attribute('returnAttributes'), ...parameters, ...functionAttributesOf(fn)].join();
}
