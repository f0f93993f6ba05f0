import type { Operation } from '../../ir/operation.js';
import type { Combinator } from '../../pipeline/pass.js';
import type { ToolOptions } from '../toolchain.js';
import { combinatorOf } from './bridge.js';
import { llvmBridge } from './llvm-pass.js';
import { mlirBridge } from './mlir-pass.js';

/** Lets pipeline text say `llvm(PASSES)`, when it is among a program's `passes`. `opt` is looked for once it is named. */
export function llvmCombinator(options: ToolOptions = {}): Combinator<Operation, Operation> {
  return combinatorOf(llvmBridge, options);
}

/** Lets pipeline text say `mlir(PASSES)`, likewise. */
export function mlirCombinator(options: ToolOptions = {}): Combinator<Operation, Operation> {
  return combinatorOf(mlirBridge, options);
}
