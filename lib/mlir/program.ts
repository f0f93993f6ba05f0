import { defineLanguage, irProgram } from '../ir/language/ir-language.js';
import type { IrProgram, ProgramOptions } from '../ir/language/ir-program.js';
import type { Operation } from '../ir/operation.js';
import { earlyCse } from '../ir/passes/cse.js';
import { dce } from '../ir/passes/dce.js';
import { blocksOf } from '../ir/walk.js';
import { mlir, symbolNameOf } from './dialect.js';
import { extract } from './extract.js';
import { journalCodec } from './journal-codec.js';
import { parse } from './parse.js';
import { print } from './print.js';
import { MLIR_REDUCTIONS } from './reductions.js';
import { mlirRules, verify } from './verify.js';

/** @internal MLIR, as tools and the command see it. */
export const language = defineLanguage({
  dialect: mlir,
  parse,
  print,
  extract,
  verify,
  rules: mlirRules,
  journalCodec,
  isModule: (op) => op.name === 'builtin.module',
  units(module) {
    const outermost = outsideFunctions(module);
    if (outermost.some((op) => op.results.length > 0)) return [module];
    return outermost.filter((op) => op.traits.function && blocksOf(op).length > 0);
  },
  nameOf: (unit) => `@${symbolNameOf(unit) ?? '<unnamed>'}`,
  passes: [dce, earlyCse],
  reductions: MLIR_REDUCTIONS,
});

/** A module as `runPipeline` takes it. Its units are its functions or, if it has code outside any, the module itself. */
export function asProgram(module: Operation, options: ProgramOptions = {}): IrProgram {
  if (module?.dialect !== mlir) throw new TypeError('asProgram() takes a module of MLIR');
  return irProgram(language, module, options);
}

/** The functions in `op`, and all else that is in none. */
function outsideFunctions(op: Operation): Operation[] {
  return blocksOf(op).flatMap((block) =>
    block.operations.flatMap((each) => (each.traits.function ? each : [each, ...outsideFunctions(each)])),
  );
}
