/* What `rewind-ir fuzz` needs of each language in the table. It stands apart, since only that command loads fast-check. */
import type * as fc from 'fast-check';
import { llvmModule } from '../fuzz/llvm-programs.js';
import { mlirModule } from '../fuzz/mlir-programs.js';
import type { Operation } from '../ir/operation.js';
import { judge, type Judgement } from '../llvm/interpreter/refinement.js';

export interface FuzzKit {
  /** The texts of random, valid modules. */
  modules(): fc.Arbitrary<string>;
  /** Throws unless `after` keeps the meaning of `before`. A language without an interpreter has none. */
  judge?(before: Operation, after: Operation): Judgement;
}

export const llvmKit: FuzzKit = { modules: llvmModule, judge };
export const mlirKit: FuzzKit = { modules: mlirModule };
