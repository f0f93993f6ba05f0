import type { AnyPass, Combinator, Pass, PassOptions } from '../../pipeline/pass.js';
import type { Cost, Program } from '../../pipeline/program.js';
import type { Operation } from '../operation.js';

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
