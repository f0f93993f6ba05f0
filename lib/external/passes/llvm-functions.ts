/*
 * Running LLVM's function passes on some functions of a module. Such a pass reads no other function's body. It writes
 * outside its own function in three ways, each of which is dealt with here: it adds declarations and private constants,
 * it raises the alignment of variables, and it annotates the declarations of library functions that it starts to call.
 */
import { defineIndex } from '../../ir/analysis/cache.js';
import type { Operation } from '../../ir/operation.js';
import { findGlobal, globalsUsedBy, hasLocalLinkage, isDeclaration } from '../../llvm/ir/globals.js';
import { travellingName } from '../../llvm/ir/stand-in-names.js';
import { llvmOutline } from '../../llvm/outline.js';
import { language } from '../../llvm/program.js';
import { reconcile } from '../../llvm/reconcile/reconcile.js';
import type { Question } from '../batch-runner.js';
import { ToolError } from '../run-tool.js';
import type { Answer } from './answers.js';
import type { FunctionTool } from './function-pass.js';
import { headOf, Lookups } from './llvm-lookups.js';
import { readOutput } from './optimizer.js';
import { Parts } from './parts.js';

const partsOf = defineIndex(() => new Parts(llvmOutline));

const TYPED_POINTERS_LOST =
  "this opt turns the module's typed pointers into opaque ones: name one that keeps them, as in --opt-path opt-14";

export class OptOnFunctions implements FunctionTool {
  private readonly lookups = new Lookups();

  constructor(
    readonly name: string,
    readonly jobs: number,
    private readonly opt: (text: string) => Promise<Buffer>,
  ) {}

  questionFor(fn: Operation): Question {
    return partsOf(fn.context).questionFor(fn, this.lookups.extrasFor(fn));
  }

  async run(functions: readonly Operation[]): Promise<Map<Operation, Answer>> {
    const module = functions[0].parent!;
    const shown = this.shownFor(module, functions);
    try {
      return await this.runOn(functions, shown, llvmOutline.print(module, shown, functions, 'stub'));
    } catch (error) {
      // A pass that fails on the mere head of a function fails on its stub too, which is no fault of its callers.
      const hasStubs = [...shown].some((op) => op !== functions[0] && op.name === 'function' && !isDeclaration(op));
      if (!(error instanceof ToolError) || functions.length > 1 || !hasStubs) throw error;
      return this.runOn(functions, shown, llvmOutline.print(module, shown, functions, 'declared'));
    }
  }

  async runOnSharedPart({ parent: module }: Operation): Promise<void> {
    await this.opt(llvmOutline.print(module!, this.shownFor(module!, []), [], 'declared'));
  }

  adopt(fn: Operation, output: Operation): void {
    if (fn.parent!.attribute('typedPointers') && !output.attribute('typedPointers'))
      throw new ToolError(TYPED_POINTERS_LOST);
    reconcile(fn, output);
  }

  private shownFor(module: Operation, functions: readonly Operation[]): Set<Operation> {
    const extras = functions.flatMap((fn) => this.lookups.extrasFor(fn));
    return partsOf(module.context).shownFor(module, functions, extras);
  }

  private async runOn(
    functions: readonly Operation[],
    shown: ReadonlySet<Operation>,
    input: string,
  ): Promise<Map<Operation, Answer>> {
    const printed = await this.opt(input);
    const output = { module: readOutput(language, printed), size: printed.length };
    const result = new BatchResult(output.module, shown, functions);
    const wasShown = (global: Operation): boolean => result.wasShown(global);
    const confirmed = functions.filter((fn) => this.lookups.confirm(fn, result.lookedUpBy(fn), wasShown));
    const touched = functions.length > 1 ? result.touchedGlobals() : new Set();
    const isSwayed = (fn: Operation): boolean => [...globalsUsedBy(fn)].some((global) => touched.has(global));
    const answered = touched.size === 0 ? confirmed : confirmed.filter((fn) => !isSwayed(fn));
    result.prepareForReconciling();
    return new Map(answered.map((fn) => [fn, output]));
  }
}

/** The module that one run of `opt` has printed, set against what it was shown. */
class BatchResult {
  /** Our own global for each one of the output that the tool was shown. */
  private readonly originals = new Map<Operation, Operation>();
  /** For each of our functions, the globals of the output that it names now, and did not before. */
  private readonly gains = new Map<Operation, Operation[]>();

  constructor(
    private readonly output: Operation,
    shown: ReadonlySet<Operation>,
    functions: readonly Operation[],
  ) {
    for (const own of shown) {
      const global = own.soleResult && findGlobal(output, travellingName(own));
      if (global) this.originals.set(global, own);
    }
    for (const fn of functions) {
      const before = globalsUsedBy(fn);
      const after = findGlobal(output, travellingName(fn));
      const named = after === undefined ? [] : [...globalsUsedBy(after)];
      const gained = named.filter((global) => !before.has(this.originals.get(global)!));
      this.gains.set(fn, gained);
    }
  }

  wasShown(global: Operation): boolean {
    return this.originals.has(global);
  }

  /** The globals that the passes may have found by name for a function. The head of an intrinsic is fixed. */
  lookedUpBy(fn: Operation): Operation[] {
    const isFindable = (global: Operation): boolean => !this.isNewAndLocal(global) && !isIntrinsic(global);
    return this.gains.get(fn)!.filter(isFindable);
  }

  /** Our globals that the passes have edited for one function, so that the next may have seen them otherwise. */
  touchedGlobals(): Set<Operation> {
    const gained = new Set([...this.gains.values()].flat());
    const touched = new Set<Operation>();
    for (const [global, own] of this.originals) {
      const mayBeAnnotated = gained.has(global) && isDeclaration(own) && !isIntrinsic(own);
      if (isAlignedFurther(global, own) || (mayBeAnnotated && headOf(global) !== headOf(own))) touched.add(own);
    }
    return touched;
  }

  /** Leaves local only what is new, so that `reconcile` need not work out which globals those are. */
  prepareForReconciling(): void {
    this.nameNewConstants();
    for (const global of this.originals.keys()) if (hasLocalLinkage(global)) global.setAttribute('linkage', undefined);
  }

  /**
   * LLVM numbers new constants across the module, as in `@str.7`, so their names would depend on the batch. Each is named
   * after its function instead, as in `@str.main`.
   */
  private nameNewConstants(): void {
    const stems = new Map<Operation, string>();
    for (const [fn, globals] of this.gains) {
      const owner = `.${fn.result.name ?? 'unnamed'}`;
      for (const global of globals.filter((each) => this.isNewAndLocal(each) && each.name === 'global')) {
        const name = global.result.name?.replace(`.${travellingName(fn)}`, () => owner);
        if (name === undefined) continue;
        const stem = name.endsWith(owner) ? name : name.replace(/\.\d+$/, '');
        stems.set(global, stem.endsWith(owner) ? stem : stem + owner);
      }
    }
    for (const global of stems.keys()) global.result.setName(undefined);
    for (const [global, stem] of stems) {
      let name = stem;
      for (let count = 1; findGlobal(this.output, name); count++) name = `${stem}.${count}`;
      global.result.setName(name);
    }
  }

  private isNewAndLocal(global: Operation): boolean {
    return !this.wasShown(global) && hasLocalLinkage(global);
  }
}

function isIntrinsic(global: Operation): boolean {
  return global.result.name?.startsWith('llvm.') === true;
}

function isAlignedFurther(after: Operation, before: Operation): boolean {
  return after.name === 'global' && Number(after.attribute('align') ?? 0) > Number(before.attribute('align') ?? 0);
}
