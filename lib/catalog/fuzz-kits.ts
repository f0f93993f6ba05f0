/* What `rewind-ir fuzz` needs of each language in the table. It stands apart, since only that command loads fast-check. */
import type * as fc from 'fast-check';
import { llvmModule } from '../fuzz/llvm-programs.js';
import { mlirModule } from '../fuzz/mlir-programs.js';
import { llvmChecks, passChecks, type PassUnderTest } from '../fuzz/properties.js';
import type { Operation } from '../ir/operation.js';

export interface FuzzKit {
  /** The texts of random, valid modules. */
  modules(): fc.Arbitrary<string>;
  /** The properties of a pipeline. One that compares meanings tells `onJudged` how many runs it could compare. */
  checks(
    test: Omit<PassUnderTest<string, Operation, Operation>, 'inputs'>,
    onJudged: (compared: number) => void,
  ): Record<string, (text: string) => void>;
}

export const llvmKit: FuzzKit = { modules: llvmModule, checks: llvmChecks };
export const mlirKit: FuzzKit = { modules: mlirModule, checks: passChecks };
