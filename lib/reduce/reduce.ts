import { isInstruction } from '../analysis/cost.js';
import { verifyChanges } from '../analysis/verify-changes.js';
import { Verifier } from '../analysis/verifier.js';
import type { Operation } from '../ir/operation.js';
import { blocksOf, operationsIn } from '../ir/walk.js';
import { llvmRules } from '../llvm/verify/verify.js';
import { mlirRules } from '../mlir/verify.js';
import { EditError } from '../stream/edit-error.js';
import { Tracker } from '../tracker/tracker.js';
import { LLVM_REDUCTIONS } from './llvm-reductions.js';
import { MLIR_REDUCTIONS } from './mlir-reductions.js';
import type { Reduction } from './reduction.js';

/** What a reduction took, and what it left. */
export interface ReduceResult {
  /** How often the predicate has been asked. */
  readonly tests: number;
  readonly instructions: number;
}

/** How far a reduction has come. */
export interface ReduceProgress extends ReduceResult {
  /** What it is trying to drop. */
  readonly phase: string;
  /** Whether the last attempt was kept. */
  readonly improved: boolean;
}

/** Options of `reduce`. */
export interface ReduceOptions {
  /** Called after each test, with the module at the best state so far. */
  readonly onProgress?: (progress: ReduceProgress) => void;
  /** @internal The command has verified its input already. */
  readonly isVerified?: boolean;
}

/**
 * Shrinks a module of either dialect in place for as long as `isInteresting` holds, in halving chunks to a fixed point.
 * Each attempt is a checkpoint. The predicate only sees IR that verifies, and what it edits is taken back.
 */
export async function reduce(
  module: Operation,
  isInteresting: (module: Operation) => boolean | PromiseLike<boolean>,
  { onProgress, isVerified }: ReduceOptions = {},
): Promise<ReduceResult> {
  if (!/^(builtin\.)?module$/.test(module?.name)) throw new TypeError('reduce() takes a module');
  const [rules, reductions] =
    module.dialect.name === 'llvm' ? [llvmRules, LLVM_REDUCTIONS] : [mlirRules, MLIR_REDUCTIONS];
  const tracker = Tracker.of(module.context, { historyLimit: 0 });
  let tests = 0;
  const test = async (): Promise<boolean> => {
    tests++;
    return tracker.transactAsync(() => isInteresting(module), { keepIf: () => false });
  };
  // Most attempts touch most of the module, so counting afresh costs less than following the stream.
  const countInstructions = (): number => operationsIn(blocksOf(module)).filter(isInstruction).length;
  let instructions = countInstructions();

  const attempt = async (phase: string, edit: () => void): Promise<boolean> => {
    const checkpoint = tracker.checkpoint(phase);
    try {
      if (
        !succeeds(edit) ||
        checkpoint.changeCount === 0 ||
        verifyChanges(rules, module, checkpoint.changes).length > 0
      )
        return false;
      if (await test()) checkpoint.accept();
    } finally {
      checkpoint[Symbol.dispose]();
    }
    const improved = checkpoint.state === 'accepted';
    if (improved) instructions = countInstructions();
    onProgress?.({ tests, instructions, phase, improved });
    return improved;
  };

  const exhaust = async ({ name, plan }: Reduction): Promise<boolean> => {
    const { count, make } = plan(module);
    const drops = (chunk: readonly number[]): Promise<boolean> => attempt(name, () => make(chunk));
    const all = Array.from({ length: count }, (_, index) => index);
    if (count === 0 || (await drops(all))) return count > 0;
    let hasDropped = false;
    const needed = [all];
    for (const chunk of needed) {
      if (chunk.length === 1) continue;
      const [first, second] = [chunk.slice(0, chunk.length >> 1), chunk.slice(chunk.length >> 1)];
      // The whole could not go. So if one half does, the other is needed, and that takes no test.
      if (await drops(first)) needed.push(second);
      else if (await drops(second)) needed.push(first);
      else {
        needed.push(first, second);
        continue;
      }
      hasDropped = true;
    }
    return hasDropped;
  };

  const [problem] = isVerified ? [] : new Verifier(rules).checkAll(module).problems;
  if (problem !== undefined) throw new RangeError(`cannot reduce a module that does not verify: ${problem.message}`);
  if (!(await test())) throw new RangeError('cannot reduce: the input is not interesting to begin with');
  // It ends once each reduction in turn has found nothing.
  for (let index = 0, idle = 0; idle < reductions.length; index = (index + 1) % reductions.length) {
    idle = (await exhaust(reductions[index])) ? 0 : idle + 1;
  }
  return { tests, instructions };
}

function succeeds(edit: () => void): boolean {
  try {
    edit();
    return true;
  } catch (error) {
    if (error instanceof EditError) return false;
    throw error;
  }
}
