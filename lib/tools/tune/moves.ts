/* All that `tune` tries. A search finds every bug that makes code smaller, so nothing joins this list without a reason. */
import type { Operation } from '../../ir/operation.js';
import { convention, privateCallsOf } from '../../llvm/moves/calls.js';
import { framePointer, minsize } from '../../llvm/moves/hints.js';
import { MOVES } from '../../llvm/moves/index.js';
import { globaldce } from '../../llvm/passes/globaldce.js';
import { instsimplify } from '../../llvm/passes/instsimplify.js';
import { simplifycfg } from '../../llvm/passes/simplifycfg.js';
import type { SearchMove } from '../../pipeline/search.js';
import { dce } from '../../transforms/dce.js';
import type { IrPass } from '../../transforms/ir-program.js';
import { askTool } from '../run-tool.js';
import { findTool, type ToolOptions } from '../toolchain.js';
import { callersIn, Inlining } from './inlining.js';
import { CLEAN_UP_NAME, llvmPassesFor } from './llvm-passes.js';

export interface TuneMove extends SearchMove<Operation, Operation> {
  readonly name: string;
  /** Whether its result depends on what the functions next to its subject in the call graph are like. */
  readonly isInterprocedural?: true;
}

export interface TuneTools {
  readonly opt: ToolOptions;
  readonly llc: ToolOptions;
}

/** Before this version, a `preserve_mostcc` function restores the register that holds its result, and so loses that. */
const FIRST_LLVM_FOR_CONVENTION = 17;

/** The moves that reshape whole functions come first, since they would undo what the small ones had found. */
export function tuneMoves(module: Operation, tools: TuneTools): TuneMove[] {
  const llvmPasses = llvmPassesFor(module, tools.opt);
  const tidy = [instsimplify, simplifycfg, dce];
  const cleanUp = llvmPasses.find(({ name }) => name === CLEAN_UP_NAME) ?? tidy;
  const inlining = new Inlining(module);
  const isInterprocedural = true;
  const reach = (fn: Operation): Operation[] => callersIn(privateCallsOf(fn) ?? []);
  const asMove = (pass: IrPass): TuneMove => ({ name: pass.name, pipeline: pass });
  const conventions: TuneMove[] = [
    { ...asMove(convention), reach, isInterprocedural },
    // Without a frame pointer, each register that is saved takes much more unwind data.
    { name: 'convention-with-frame', pipeline: [convention, framePointer], reach, isInterprocedural },
  ];
  return [
    asMove(minsize),
    asMove(globaldce),
    { ...inlining.allCalls('inline', cleanUp), isInterprocedural },
    { ...inlining.allCalls('inline-as-is', tidy), isInterprocedural },
    { ...inlining.someCalls('inline-some', cleanUp), isInterprocedural },
    ...llvmPasses.map(asMove),
    ...(versionOfLlc(tools.llc) >= FIRST_LLVM_FOR_CONVENTION ? conventions : []),
    ...MOVES.filter((move) => move !== minsize && move !== convention).map(asMove),
  ];
}

/** Its major version, or 0 if it does not say. */
function versionOfLlc(options: ToolOptions): number {
  const { stdout } = askTool(findTool('llc', options), ['--version']);
  return Number(/LLVM version (\d+)/.exec(stdout)?.[1] ?? 0);
}
