import type { Change } from '../../core/stream/change.js';
import { textDiff } from '../../core/text-diff.js';
import { lookBack } from '../../core/tracker/playback.js';
import type { Program } from '../../pipeline/program.js';
import { problemsOf } from '../../pipeline/questions.js';
import type { Reduction } from '../../pipeline/reduction.js';
import { isInstruction } from '../analysis/cost.js';
import { toProgram } from '../language/ir-program.js';
import { dropUnusedOperations } from '../language/ir-reductions.js';
import type { Operation } from '../operation.js';
import { blocksOf, operationsIn } from '../walk.js';
import type { Anatomy } from './anatomy.js';
import { ModuleParts } from './module-parts.js';

const MAX_TITLE_LENGTH = 120;

/** A module of operations. What its program does not bring comes from its dialect. */
export class ModuleAnatomy implements Anatomy {
  readonly rootName = 'the module';
  readonly itemName = 'instruction';
  readonly mayBreak = false;
  readonly parts: ModuleParts | undefined;
  /** Diffs are made of these, even where the program prints its units itself. */
  private readonly ownParts: ModuleParts;

  constructor(
    private readonly program: Program<unknown, unknown>,
    readonly module: Operation,
  ) {
    this.ownParts = new ModuleParts(program, module);
    const hasOwnText = program.print !== undefined && program.print !== module.dialect.language?.print;
    this.parts = hasOwnText ? undefined : this.ownParts;
  }

  sizeOf(subject: Operation): number {
    return operationsIn(blocksOf(subject)).filter(isInstruction).length;
  }

  /** It has a section for each function or global that the changes touch. */
  diff(changes: readonly Change[]): string {
    const parts = this.ownParts;
    const touched = parts.touchedBy(changes);
    const before = lookBack(this.module.context, changes, () =>
      [...new Set([...touched, ...parts.touchedBy(changes)])].map((part) => ({ part, old: parts.print(part) })),
    );
    const diffs = before.map(({ part, old }) => {
      const now = parts.print(part);
      const title = (now || old).split('\n', 1)[0].slice(0, MAX_TITLE_LENGTH);
      return textDiff(old, now).replace(/^@@.*/, (header) => `${header} ${title}`);
    });
    return diffs.filter((each) => each !== '').join('\n');
  }

  findProblem(): string | undefined {
    const { program, module } = this;
    const verify = module.dialect.language?.verify;
    return verify ? verify(module)[0]?.message : problemsOf(program, module, [])[0];
  }

  isValidAfter(changes: readonly Change[]): boolean {
    const { program, module } = this;
    const verifier = program.verify || program.verifyRoot ? program : this.dialectsProgram();
    return problemsOf(verifier, module, changes).length === 0;
  }

  reductions(): Iterable<Reduction<unknown>> {
    return this.dialectsProgram().reductions ?? [dropUnusedOperations as Reduction<unknown>];
  }

  private dialectsProgram(): Program<unknown, unknown> {
    return toProgram(this.module, 'a tool');
  }
}
