/*
 * The flags of the code generator that `link` tries, and the search among them.
 *
 * Each switches an optimisation off, moves a threshold, or picks another order for blocks or instructions. The one exception
 * is the outliner on x86-64, which the other targets run at `-Oz`. `bench/link-csmith.js` runs the code that they give.
 * These are left out although they can save bytes:
 *
 * - `-enable-ipra` lets callers rely on the registers that a callee happens to keep, which has broken code for RISC-V.
 * - `-machine-outliner-reruns` outlines from outlined functions, which on Arm can overwrite a live register.
 * - `-regalloc=basic`, `-sink-insts-to-avoid-spills`, `-consthoist-gep` and `-arm-promote-constant` run code that no target does.
 */
import type { Operation } from '../../ir/operation.js';
import { attributeOf } from '../../llvm/ir/attributes.js';

/** Flags of which at most one is given. */
export type Choice = readonly string[];

type Target = 'arm' | 'aarch64' | 'riscv' | 'x86' | 'wasm';

const TRIPLES: Readonly<Record<Target, RegExp>> = {
  arm: /^(arm|thumb)v/,
  aarch64: /^aarch64-/,
  riscv: /^riscv(32|64)-/,
  x86: /^x86_64-/,
  wasm: /^wasm32\b/,
};

const NATIVE: readonly Target[] = ['arm', 'aarch64', 'riscv', 'x86'];
const ALL: readonly Target[] = [...NATIVE, 'wasm'];
const MERGING: readonly Target[] = ['arm', 'aarch64', 'riscv'];

/** Those that pay most come first, for a search that has little time. */
const CHOICES: readonly (readonly [targets: readonly Target[], ...flags: string[]])[] = [
  [ALL, '-disable-lsr', '-lsr-drop-solution'],
  [NATIVE, '-apply-ext-tsp-for-size', '-disable-block-placement'],
  [ALL, '-disable-machine-licm'],
  [['x86'], '-enable-machine-outliner=always'],
  [NATIVE, '-min-jump-table-entries=8', '-min-jump-table-entries=1000'],
  [MERGING, '-enable-global-merge=false'],
  [NATIVE, '-split-spill-mode=size'],
  [ALL, '-pre-RA-sched=source', '-pre-RA-sched=list-burr'],
  [ALL, '-join-splitedges'],
  [ALL, '-disable-phi-elim-edge-splitting', '-phi-elim-split-all-critical-edges'],
  [ALL, '-disable-machine-sink', '-machine-sink-split=false'],
  [NATIVE, '-enable-misched=false', '-misched-prera-direction=topdown'],
  [['aarch64', 'x86'], '-enable-post-misched=false'],
  [MERGING, '-global-merge-on-const'],
  [['aarch64'], '-aarch64-enable-ccmp=false'],
  [['x86'], '-x86-br-merging-base-cost=-1'],
  [['arm'], '-disable-shifter-op'],
  [NATIVE, '-disable-preheader-prot'],
  [MERGING, '-disable-type-promotion'],
  [['aarch64', 'riscv', 'x86'], '-misched-regpressure=false'],
  [ALL, '-tail-merge-size=1'],
  [ALL, '-jump-is-expensive'],
  [NATIVE, '-join-globalcopies=false'],
  [ALL, '-disable-machine-cse'],
  [ALL, '-disable-tail-duplicate'],
  [ALL, '-disable-early-taildup'],
  [NATIVE, '-twoaddr-reschedule=false'],
  [NATIVE, '-greedy-reverse-local-assignment'],
  [NATIVE, '-disable-constant-hoisting'],
];

/** The versions whose code has been run with these flags. Any other may lack one, or mean something else by it. */
const VETTED_LLVMS = [22];

const nameOf = (flag: string): string => flag.replace(/^-+|=.*/g, '');

/** What the build has set itself is left as it is. */
export function choicesFor(module: Operation, version: number, linkArgs: readonly string[]): Choice[] {
  const triple = attributeOf(module, 'triple') ?? '';
  const isGiven = (flag: string): boolean => linkArgs.some((word) => word.includes(`-${nameOf(flag)}`));
  const fitting = CHOICES.filter(
    ([targets]) => VETTED_LLVMS.includes(version) && targets.some((each) => TRIPLES[each].test(triple)),
  );
  return fitting.map(([, ...flags]) => flags).filter((flags) => !flags.some(isGiven));
}

export interface FlagSearch {
  readonly choices: readonly Choice[];
  /** The stored bytes with these flags; infinite if they will not do. */
  sizeWith(flags: readonly string[]): Promise<number>;
  readonly jobs: number;
  mustStop(): boolean;
}

/**
 * Goes once through the choices, and keeps each change that saves bytes. The next few are tried ahead, on the guess that
 * none of those before them pays, so the result is the same for any number of jobs.
 */
export async function improveFlags(
  start: readonly string[],
  { choices, sizeWith, jobs, mustStop }: FlagSearch,
): Promise<readonly string[]> {
  const all = choices.flat();
  let best = start;
  let least = await sizeWith(best);
  const toggled = (flag: string): string[] => {
    const rivals = choices.find((choice) => choice.includes(flag))!;
    return all.filter((each) => (each === flag ? !best.includes(flag) : best.includes(each) && !rivals.includes(each)));
  };
  for (let next = 0; next < all.length && !mustStop();) {
    const tries = all.slice(next, next + jobs).map(toggled);
    const sizes = await Promise.all(tries.map(sizeWith));
    const winner = sizes.findIndex((size) => size < least);
    next += winner < 0 ? tries.length : winner + 1;
    if (winner >= 0) [best, least] = [tries[winner], sizes[winner]];
  }
  return best;
}
