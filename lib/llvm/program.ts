import { irProgram, type DialectMembers, type IrProgram, type ProgramOptions } from '../ir/language/ir-program.js';
import type { Language } from '../ir/language/language.js';
import type { Operation } from '../ir/operation.js';
import { dce } from '../ir/passes/dce.js';
import type { Compare } from '../pipeline/comparison.js';
import { codeSize } from './analysis/code-size.js';
import { Comparer } from './comparison/comparer.js';
import { extract } from './extract.js';
import { llvm } from './ir/dialect.js';
import { LlvmFunction } from './ir/globals.js';
import { journalCodec } from './journal-codec.js';
import { earlyCse } from './passes/early-cse.js';
import { globaldce } from './passes/globaldce.js';
import { indvars } from './passes/indvars.js';
import { inlineCombinator } from './passes/inline.js';
import { instsimplify } from './passes/instsimplify.js';
import { loopDeletion } from './passes/loop-deletion.js';
import { loopSimplify } from './passes/loop-simplify.js';
import { mem2reg } from './passes/mem2reg.js';
import { simplifycfg } from './passes/simplifycfg.js';
import { LLVM_REDUCTIONS } from './reduce/reductions.js';
import { parse } from './syntax/parse.js';
import { print, printerFor } from './syntax/print.js';
import { llvmRules, verify } from './verify/verify.js';

/** To add a pass, write its file and list it here. */
const PASSES: IrProgram['passes'] = [
  mem2reg,
  instsimplify,
  earlyCse,
  simplifycfg,
  dce,
  globaldce,
  inlineCombinator,
  loopSimplify,
  indvars,
  loopDeletion,
];

const OPTNONE = 'marked optnone: compile with -Xclang -disable-O0-optnone, or with -O1 -Xclang -disable-llvm-passes';

const START =
  /^(;|\/\*|[@$^]|(define|declare|target|source_filename|attributes|module\s+asm)\b|%("[^"]*"|\S+)\s*=\s*type\b|![^=]*=\s*(distinct|!\{|!DI))/;

/** A module as `runPipeline` takes it. Its units are the functions that have a body. */
export function asProgram(module: Operation, options: ProgramOptions = {}): IrProgram {
  if (module?.name !== 'module') throw new TypeError('asProgram() takes a module of LLVM IR');
  const comparer = new Comparer(module);
  const compare: Compare<Operation> = (_, tools) => comparer.compare(tools);
  const members: DialectMembers = {
    units: () => LlvmFunction.allIn(module).flatMap((each) => (each.entry === null ? [] : each.op)),
    nameOf: (unit) => `@${unit.result.name ?? '<unnamed>'}`,
    whySkipped: (unit) => (LlvmFunction.of(unit)?.hasAttribute('optnone') ? OPTNONE : undefined),
    print,
    cost: codeSize,
    passes: PASSES,
    reductions: LLVM_REDUCTIONS,
    compare,
    compareRoot: compare,
  };
  return irProgram(module, llvmRules, members, options);
}

/** @internal */
export const language: Language<Operation, Operation> = {
  name: 'LLVM IR',
  extensions: ['.ll'],
  recognizes: (start) => START.test(start),
  dialect: llvm,
  parse,
  print,
  printerFor,
  extract,
  verify,
  journalCodec,
  asProgram: (module) => asProgram(module),
};
llvm.language = language;
