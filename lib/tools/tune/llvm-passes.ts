/* The passes of LLVM that `tune` tries. */
import type { Operation } from '../../ir/operation.js';
import { PipelineError } from '../../pipeline/pass.js';
import type { IrPass } from '../../transforms/ir-program.js';
import { askTool } from '../run-tool.js';
import { llvm } from '../steps/llvm-step.js';
import { findTool, type ToolOptions } from '../toolchain.js';

/** Before LLVM 18, `instcombine` has no such option, and needs none. */
const NO_VERIFYING = '<no-verify-fixpoint>';
const COMBINE = `instcombine${NO_VERIFYING}`;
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

export const CLEAN_UP_NAME = 'llvm:clean-up';

/** Those that the installed `opt` has. There are none if it would turn the module's typed pointers into opaque ones. */
export function llvmPassesFor(module: Operation, options: ToolOptions): IrPass[] {
  const { stdout, refusal } = askTool(findTool('opt', options), ['-S'], 'declare void @f(i8*)');
  if (refusal !== undefined) throw new PipelineError(refusal);
  if (module.attribute('typedPointers') && !stdout.includes('i8*')) return [];
  return Object.entries(LLVM_PASSES).flatMap(([name, passes]) => {
    const pass = passIfKnown(passes, options) ?? passIfKnown(passes.replaceAll(NO_VERIFYING, ''), options);
    return pass === undefined ? [] : { ...pass, name: `llvm:${name}` };
  });
}

function passIfKnown(passes: string, options: ToolOptions): IrPass | undefined {
  try {
    return llvm(passes, options);
  } catch (error) {
    if (error instanceof PipelineError) return undefined;
    throw error;
  }
}
