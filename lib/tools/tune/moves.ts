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
import { llvm } from '../steps/llvm-step.js';
import type { ToolOptions } from '../toolchain.js';
import { callersIn, Inlining } from './inlining.js';

export interface TuneMove extends SearchMove<Operation, Operation> {
  readonly name: string;
  /** Whether its result depends on what the functions next to its subject in the call graph are like. */
  readonly isInterprocedural?: true;
}

const COMBINE = 'instcombine<no-verify-fixpoint>';
const MERGE_BRANCHES = 'simplifycfg<hoist-common-insts;sink-common-insts>';

/** What LLVM's own size pipeline does to a caller after inlining, without its loop passes. */
const CLEAN_UP = `sroa,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg,${COMBINE},gvn,sccp,memcpyopt,dse,adce,${MERGE_BRANCHES},${COMBINE}`;

/**
 * LLVM's passes, by the name that reports give them. Each runs in Clang's own pipelines for some processor, or does no
 * more than move values between registers and memory. Passes that assume a GPU, such as `structurizecfg`, and those that
 * LLVM keeps switched off for open bugs, such as `newgvn`, `gvn-hoist` and `gvn-sink`, are left out.
 */
const LLVM_PASSES: Readonly<Record<string, string>> = {
  'clean-up': CLEAN_UP,
  'slp-vectorizer': 'slp-vectorizer',
  reg2mem: 'reg2mem,sroa',
  sink: 'sink',
  'loop-reduce': 'loop(loop-reduce)',
  'lower-switch': 'lower-switch',
  reassociate: 'reassociate',
  'nary-reassociate': 'nary-reassociate',
  'separate-const-offset': 'separate-const-offset-from-gep,early-cse',
  'jump-threading': 'jump-threading',
  simplifycfg: MERGE_BRANCHES,
  gvn: 'gvn',
  licm: 'loop-mssa(licm)',
  'loop-rotate': 'loop(loop-rotate),instsimplify,simplifycfg',
};

/** The moves that reshape whole functions come first, since they would undo what the small ones had found. */
export function tuneMoves(module: Operation, options: ToolOptions): TuneMove[] {
  const cleanUp = llvm(CLEAN_UP, options);
  const inlining = new Inlining(module);
  const isInterprocedural = true;
  const reach = (fn: Operation): Operation[] => callersIn(privateCallsOf(fn) ?? []);
  const asMove = (pass: IrPass): TuneMove => ({ name: pass.name, pipeline: pass });
  return [
    asMove(minsize),
    asMove(globaldce),
    { ...inlining.allCalls('inline', cleanUp), isInterprocedural },
    { ...inlining.allCalls('inline-as-is', [instsimplify, simplifycfg, dce]), isInterprocedural },
    { ...inlining.someCalls('inline-some', cleanUp), isInterprocedural },
    ...Object.entries(LLVM_PASSES).map(([name, passes]) => ({ name: `llvm:${name}`, pipeline: llvm(passes, options) })),
    { ...asMove(convention), reach, isInterprocedural },
    // Without a frame pointer, each register that is saved takes much more unwind data.
    { name: 'convention-with-frame', pipeline: [convention, framePointer], reach, isInterprocedural },
    ...MOVES.filter((move) => move !== minsize && move !== convention).map(asMove),
  ];

}
