import type { Operation } from '../ir/operation.js';
import { dce } from '../transforms/dce.js';
import { irProgram, type IrProgram, type ProgramOptions } from '../transforms/ir-program.js';
import { LlvmFunction } from './ir/globals.js';
import { print } from './syntax/print.js';
import { llvmRules } from './verify/verify.js';

/** To add a pass, write its file and list it here. */
const PASSES: IrProgram['passes'] = [dce];

const OPTNONE = 'marked optnone: compile with -Xclang -disable-O0-optnone, or with -O1 -Xclang -disable-llvm-passes';

/** A module as `runPipeline` takes it. Its units are the functions that have a body. */
export function asProgram(module: Operation, options: ProgramOptions = {}): IrProgram {
  if (module?.name !== 'module') throw new TypeError('asProgram() takes a module of LLVM IR');
  return irProgram(
    module,
    llvmRules,
    {
      units: () => LlvmFunction.allIn(module).flatMap((each) => (each.entry === null ? [] : each.op)),
      nameOf: (unit) => `@${unit.result.name ?? '<unnamed>'}`,
      whySkipped: (unit) => (LlvmFunction.of(unit)?.hasAttribute('optnone') ? OPTNONE : undefined),
      print: (subject) => print(subject),
      passes: PASSES,
    },
    options,
  );
}
