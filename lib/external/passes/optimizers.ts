import type { Dialect } from '../../ir/dialect.js';
import type { Operation } from '../../ir/operation.js';
import type { Combinator } from '../../pipeline/pass.js';
import type { ToolOptions } from '../toolchain.js';
import { llvmOptimizer } from './llvm-pass.js';
import { mlirOptimizer } from './mlir-pass.js';
import type { Optimizer } from './optimizer.js';

/** @internal */
export const OPTIMIZERS = [llvmOptimizer, mlirOptimizer];

/** @internal */
export function optimizerOf(dialect: Dialect | undefined): Optimizer | undefined {
  return OPTIMIZERS.find(({ language }) => language.dialect === dialect);
}

/** Lets pipeline text say `llvm(PASSES)`, when it is among a program's `passes`. `opt` is looked for once it is named. */
export function llvmCombinator(options: ToolOptions = {}): Combinator<Operation, Operation> {
  return combinatorOf(llvmOptimizer, options);
}

/** Lets pipeline text say `mlir(PASSES)`, likewise. */
export function mlirCombinator(options: ToolOptions = {}): Combinator<Operation, Operation> {
  return combinatorOf(mlirOptimizer, options);
}

/** @internal Pipeline text calls an optimizer by the name of its dialect. */
export function combinatorOf(optimizer: Optimizer, options: ToolOptions): Combinator<Operation, Operation> {
  return {
    name: optimizer.language.dialect!.name,
    description: `run these passes of ${optimizer.tool}`,
    takesText: true,
    combine: (_pipelines, _options, text) => optimizer.pass(text!, options),
  };
}
