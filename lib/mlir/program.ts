import { instructionCount } from '../ir/analysis/cost.js';
import { irProgram, type DialectMembers, type IrProgram, type ProgramOptions } from '../ir/language/ir-program.js';
import type { Language } from '../ir/language/language.js';
import type { Operation } from '../ir/operation.js';
import { earlyCse } from '../ir/passes/cse.js';
import { dce } from '../ir/passes/dce.js';
import { blocksOf } from '../ir/walk.js';
import type { Compare } from '../pipeline/comparison.js';
import { compareFunctions } from './defined/compare.js';
import { Definitions } from './defined/definitions.js';
import { DEFINED_PASSES } from './defined/passes.js';
import { DEFINED_REDUCTIONS } from './defined/reductions.js';
import { problemsAtADistance } from './defined/rules.js';
import { mlir, symbolNameOf } from './dialect.js';
import { extract } from './extract.js';
import { journalCodec } from './journal-codec.js';
import { parse } from './parse.js';
import { print } from './print.js';
import { MLIR_REDUCTIONS } from './reductions.js';
import { mlirRules, verify } from './verify.js';

const START = /^(\/\/|["%#!]|\{-#|module\b|\w+\.\w)/;

/** A module as `runPipeline` takes it. Its units are its functions or, if it has code outside any, the module itself. */
export function asProgram(module: Operation, options: ProgramOptions = {}): IrProgram {
  if (module?.dialect !== mlir) throw new TypeError('asProgram() takes a module of MLIR');
  const members: DialectMembers = {
    units: () => unitsOf(module),
    nameOf: (unit) => `@${symbolNameOf(unit) ?? '<unnamed>'}`,
    whySkipped: () => undefined,
    print,
    cost: instructionCount,
    passes: [dce, earlyCse],
    reductions: MLIR_REDUCTIONS,
  };
  const isDefined = Definitions.of(module.context).dialects.size > 0;
  return isDefined ? definedProgram(module, members, options) : irProgram(module, mlirRules, members, options);
}

/** A table from `defineDialect` says enough for more passes, for better reductions, and to run the code. */
function definedProgram(module: Operation, generic: DialectMembers, options: ProgramOptions): IrProgram {
  const compare: Compare<Operation> = (subject, tools) => compareFunctions(subject, module, tools);
  const [symbols, ...others] = MLIR_REDUCTIONS.filter(({ name }) => name !== 'operations');
  const members = {
    ...generic,
    passes: [...generic.passes, ...DEFINED_PASSES],
    reductions: [symbols, ...DEFINED_REDUCTIONS, ...others],
    compare,
    compareRoot: compare,
  };
  const program = irProgram(module, mlirRules, members, options);
  const verifyChanged: IrProgram['verify'] = (subject, changes) => {
    const problems = [...program.verify(subject, changes)];
    return problems.length > 0 ? problems : problemsAtADistance(module, changes);
  };
  return { ...program, verify: verifyChanged, verifyRoot: verifyChanged };
}

/** @internal */
export const language: Language<Operation, Operation> = {
  name: 'MLIR',
  extensions: ['.mlir'],
  recognizes: (start) => START.test(start),
  dialect: mlir,
  parse,
  print,
  extract,
  verify,
  journalCodec,
  asProgram: (module) => asProgram(module),
};
mlir.language = language;

function unitsOf(module: Operation): Operation[] {
  const outermost = outsideFunctions(module);
  if (outermost.some((op) => op.results.length > 0)) return [module];
  return outermost.filter((op) => op.traits.function && blocksOf(op).length > 0);
}

/** The functions in `op`, and all else that is in none. */
function outsideFunctions(op: Operation): Operation[] {
  return blocksOf(op).flatMap((block) =>
    block.operations.flatMap((each) => (each.traits.function ? each : [each, ...outsideFunctions(each)])),
  );
}
