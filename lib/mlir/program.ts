import type { Operation } from '../ir/operation.js';
import { blocksOf } from '../ir/walk.js';
import { earlyCse } from '../transforms/cse.js';
import { dce } from '../transforms/dce.js';
import { irProgram, type IrProgram, type ProgramOptions } from '../transforms/ir-program.js';
import { symbolNameOf } from './dialect.js';
import { print } from './print.js';
import { mlirRules } from './verify.js';

const PASSES: IrProgram['passes'] = [dce, earlyCse];

/** A module as `runPipeline` takes it. Its units are its functions or, if it has code outside any, the module itself. */
export function asProgram(module: Operation, options: ProgramOptions = {}): IrProgram {
  if (module?.dialect?.name !== 'mlir') throw new TypeError('asProgram() takes a module of MLIR');
  return irProgram(
    module,
    mlirRules,
    {
      units() {
        const outermost = outsideFunctions(module);
        return outermost.some((op) => op.results.length > 0)
          ? [module]
          : outermost.filter((op) => op.traits.function && blocksOf(op).length > 0);
      },
      nameOf: (unit) => `@${symbolNameOf(unit) ?? '<unnamed>'}`,
      print: (subject) => print(subject),
      passes: PASSES,
    },
    options,
  );
}

/** The functions in `op`, and all else that is in none. */
function outsideFunctions(op: Operation): Operation[] {
  return blocksOf(op).flatMap((block) =>
    block.operations.flatMap((each) => (each.traits.function ? each : [each, ...outsideFunctions(each)])),
  );
}
