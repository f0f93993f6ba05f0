import { checkOptions } from '../../core/options.js';
import type { AnyPass, Combinator, Pass, PassOptions } from '../../pipeline/pass.js';
import type { Cost, Program } from '../../pipeline/program.js';
import type { DialectRules } from '../analysis/verifier.js';
import { verifyChanges } from '../analysis/verify-changes.js';
import { Operation } from '../operation.js';

/** A pass on our IR: on each function or, with `scope: 'root'`, on the module. */
export type IrPass<Options = PassOptions> = Pass<Operation, Operation, Options>;

/** A module, ready for `runPipeline`. */
export type IrProgram = Program<Operation, Operation> &
  Required<
    Pick<
      Program<Operation, Operation>,
      'isLive' | 'nameOf' | 'whySkipped' | 'print' | 'verify' | 'verifyRoot' | 'cost' | 'rootCost' | 'passes'
    >
  >;

/** Options of a dialect's `asProgram`. */
export interface ProgramOptions {
  /** In place of the dialect's own. */
  readonly cost?: Cost<Operation>;
  /** Passes for pipeline text to name, beside the dialect's own. */
  readonly passes?: readonly (AnyPass<Operation, Operation> | Combinator<Operation, Operation>)[];
}

/** @internal The members of a program that its dialect decides. */
export type DialectMembers = Pick<
  IrProgram,
  'units' | 'nameOf' | 'whySkipped' | 'print' | 'cost' | 'passes' | 'reductions' | 'compare' | 'compareRoot'
>;

/** @internal A pass's changes are checked by the `rules`. */
export function irProgram(
  module: Operation,
  rules: DialectRules,
  members: DialectMembers,
  options: ProgramOptions,
): IrProgram {
  checkOptions('asProgram()', options, ['cost', 'passes']);
  const verify: IrProgram['verify'] = (_, changes) => verifyChanges(rules, module, changes);
  const cost = options.cost ?? members.cost;
  return {
    ...members,
    context: module.context,
    root: module,
    isLive: (unit) => module.contains(unit) && unit.regions.some((region) => region.first !== null),
    verify,
    verifyRoot: verify,
    cost,
    rootCost: cost,
    passes: [...members.passes, ...(options.passes ?? [])],
  };
}

/** @internal What a tool works on, when it takes a program or a bare module. `tool` names it in the error for anything else. */
export function toProgram<Root, Unit>(subject: Program<Root, Unit> | Operation, tool: string): Program<Root, Unit> {
  if (!(subject instanceof Operation)) {
    if (typeof subject?.units === 'function') return subject;
    throw new TypeError(`${tool} takes a module, or a program with a context, a root and units`);
  }
  if (subject.parent !== null) throw new TypeError(`${tool} takes a module, not a part of one`);
  const { context, dialect } = subject;
  const program = dialect.language?.asProgram?.(subject, context) ?? { context, root: subject, units: () => [subject] };
  return program as Program<unknown, unknown> as Program<Root, Unit>;
}
