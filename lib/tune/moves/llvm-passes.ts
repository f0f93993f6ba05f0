/* The passes of LLVM that `tune` tries. */
import { llvm } from '../../external/passes/llvm-pass.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Toolset } from '../toolset.js';

const COMBINE = 'instcombine<no-verify-fixpoint>';
const MERGE_BRANCHES = 'simplifycfg<hoist-common-insts;sink-common-insts>';

/** What LLVM's own size pipeline does to a caller after inlining, without its passes on loops and on whole stores. */
const CLEAN_UP = `sroa,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg,${COMBINE},gvn,sccp,adce,${MERGE_BRANCHES},${COMBINE}`;

/**
 * LLVM's passes, by the name that reports give them. Each runs in Clang's `-Oz`, or only changes the form of what is there,
 * as `reg2mem` and `lower-switch` do. These are left out for faults that LLVM 22 still has:
 *
 * - `separate-const-offset-from-gep` takes a narrow index that wraps for one that does not.
 * - `nary-reassociate` marks an address `inbounds` that need not be.
 * - `sink` moves an array of variable length to where the stack is freed too early.
 * - `loop-reduce` can make a loop depend on poison.
 * - `memcpyopt` can give two objects one address, and `dse` can drop a store before a `musttail` call.
 * - LLVM itself keeps `newgvn`, `gvn-hoist` and `gvn-sink` switched off.
 */
const LLVM_PASSES: Readonly<Record<string, string>> = {
  'clean-up': CLEAN_UP,
  'slp-vectorizer': 'slp-vectorizer',
  reg2mem: 'reg2mem,sroa',
  'lower-switch': 'lower-switch',
  reassociate: 'reassociate',
  'jump-threading': 'jump-threading',
  simplifycfg: MERGE_BRANCHES,
  gvn: 'gvn',
  'break-crit-edges': 'break-crit-edges',
  scalarizer: 'scalarizer<load-store>',
  licm: 'loop-mssa(licm)',
  'loop-rotate': 'loop(loop-rotate),instsimplify,simplifycfg',
};

/** Each version before this one had faults in `slp-vectorizer` that plain C shows. `scalarizer` has been tried with no other. */
const FIRST_LLVM_FOR_VECTORS = 22;

export const CLEAN_UP_NAME = 'llvm:clean-up';

export function llvmPassesOf({ opt, version }: Toolset): IrPass[] {
  if (opt === undefined) return [];
  const isSafe = (name: string): boolean =>
    !['slp-vectorizer', 'scalarizer'].includes(name) || version! >= FIRST_LLVM_FOR_VECTORS;
  const entries = Object.entries(LLVM_PASSES).filter(([name]) => isSafe(name));
  return entries.map(([name, passes]) => ({ ...llvm(passes, opt), name: `llvm:${name}` }));
}
