import { instructionCount } from '../analysis/cost.js';
import type { DialectRules } from '../analysis/verifier.js';
import { verifyChanges } from '../analysis/verify-changes.js';
import type { Operation } from '../ir/operation.js';
import type { Combinator, Pass, PassOptions } from '../pipeline/pass.js';
import type { Cost, Program } from '../pipeline/program.js';

/** A pass on our IR: on each function or, with `scope: 'root'`, on the module. */
export type IrPass<Options = PassOptions> = Pass<Operation, Operation, Options>;

/** A module, ready for `runPipeline`. */
export type IrProgram = Program<Operation, Operation> & Required<Omit<Program<Operation, Operation>, 'edit' | 'costs'>>;

/** Options of a dialect's `asProgram`. */
export interface ProgramOptions {
  /** In place of the dialect's own. */
  readonly cost?: Cost<Operation>;
  /** Passes for pipeline text to name, beside the dialect's own. */
  readonly passes?: readonly (IrPass | Combinator<Operation, Operation>)[];
}

/** @internal What is particular to a dialect. */
export type DialectProgram = Pick<IrProgram, 'units' | 'nameOf' | 'print' | 'passes'> &
  Partial<Pick<IrProgram, 'whySkipped' | 'cost'>>;

/** @internal */
export function irProgram(
  module: Operation,
  rules: DialectRules,
  dialect: DialectProgram,
  options: ProgramOptions,
): IrProgram {
  const verify: IrProgram['verify'] = (_, changes) => verifyChanges(rules, module, changes);
  const cost = options.cost ?? dialect.cost ?? instructionCount;
  return {
    whySkipped: () => undefined,
    ...dialect,
    context: module.context,
    root: module,
    isLive: (unit) => module.contains(unit) && unit.regions.some((region) => region.first !== null),
    verify,
    verifyRoot: verify,
    cost,
    rootCost: cost,
    passes: [...dialect.passes, ...(options.passes ?? [])],
  };
}
