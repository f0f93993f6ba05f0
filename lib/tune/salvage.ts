/* Keeping as much of a search as possible when a check shows that one of its trials broke the program. */
import type { Change } from '../core/stream/change.js';
import { applyIfFits } from '../core/tracker/apply-if-fits.js';
import { Tracker } from '../core/tracker/tracker.js';
import type { IrProgram } from '../ir/language/ir-program.js';
import type { Operation } from '../ir/operation.js';
import { functionAround } from '../ir/walk.js';
import { globalsUsedBy } from '../llvm/ir/globals.js';
import type { Attempt, PipelineObserver } from '../pipeline/attempt.js';
import { findCulprit } from '../reduce/bisect.js';
import type { ChangeSet } from '../reduce/change-sets.js';
import type { Culprit } from '../reduce/culprit.js';
import type { TuneMove } from './moves/all-moves.js';
import { noteOf, type TrialNote } from './replay.js';

/** A trial that a search has kept. */
export interface Trial extends ChangeSet {
  readonly move: TuneMove;
  readonly subject: Operation;
  /** The functions that it may have changed. */
  readonly functions: readonly Operation[];
  /** In bytes. */
  readonly saving: number;
  /** How to make it again, if the log takes notes. */
  readonly note: TrialNote | undefined;
}

/** Each culprit takes a bisection. After this many, all that came later than the last is given up. */
const MAX_CULPRITS = 5;

/** Notes the trials that a search keeps. */
export class TrialLog implements PipelineObserver<Operation> {
  readonly trials: Trial[] = [];
  /** How many changes they hold. */
  changeCount = 0;
  /** That of the trials which are being made. */
  seed = 0;
  private functions: Operation[] = [];
  private note: TrialNote | undefined;

  constructor(
    private readonly moves: readonly TuneMove[],
    private readonly takesNotes: boolean,
  ) {}

  started({ pass, subject, parent }: Attempt<Operation>): void {
    if (parent !== undefined) return;
    this.functions = [subject, ...(this.moveNamed(pass).reach?.(subject) ?? [])];
    this.note = this.takesNotes ? noteOf(pass, subject, this.seed) : undefined;
  }

  decided({ pass, unit, subject, parent, outcome, cost }: Attempt<Operation>, changes: readonly Change[]): void {
    if (parent !== undefined || outcome !== 'kept') return;
    this.changeCount += changes.length;
    const saving = cost === undefined ? 0 : cost[0] - cost[1];
    const { functions, note } = this;
    this.trials.push({ pass, unit, changes, subject, saving, move: this.moveNamed(pass), functions, note });
  }

  private moveNamed(name: string): TuneMove {
    return this.moves.find((move) => move.name === name)!;
  }
}

/**
 * Those of the trials that together pass the test. The program must be in the state before the first, which must pass,
 * and is left there. The test is told whether all the trials that are left are in place, as they are in the last test.
 */
export async function salvage(
  program: IrProgram,
  trials: readonly Trial[],
  isGood: (isComplete: boolean) => Promise<boolean>,
  onCulprit: (culprit: Culprit) => void,
): Promise<readonly Trial[]> {
  let remaining = trials;
  for (let found = 1; ; found++) {
    const culprit = await findCulprit(program, remaining, (count) => isGood(count === remaining.length));
    if (culprit === undefined) return remaining;
    onCulprit(culprit);
    const index = remaining.findIndex(({ changes }) => changes === culprit.changes);
    remaining = found < MAX_CULPRITS ? without(program, remaining, index) : remaining.slice(0, index);
  }
}

/** The trials without one of them, and without the later ones that may rest on it. */
function without(program: IrProgram, trials: readonly Trial[], guilty: number): Trial[] {
  const checkpoint = Tracker.of(program.context).checkpoint();
  // These functions are no longer as the search had them.
  const diverged = new Set<Operation | null>();
  const kept: Trial[] = [];
  try {
    for (const [index, trial] of trials.entries()) {
      const premises = [...trial.functions, ...(trial.move.isInterprocedural ? neighboursOf(trial.subject) : [])];
      const stands = index !== guilty && !premises.some((fn) => diverged.has(fn));
      if (stands && tryToApply(program, trial)) kept.push(trial);
      else for (const fn of trial.functions) diverged.add(fn);
    }
  } finally {
    checkpoint[Symbol.dispose]();
  }
  return kept;
}

function neighboursOf(fn: Operation): (Operation | null)[] {
  return fn.erased ? [] : [...fn.result.users.map(functionAround), ...globalsUsedBy(fn)];
}

/** A trial can also rest on a declaration that an earlier one made, or erase a function that is now still used. */
function tryToApply({ context, root, verifyRoot }: IrProgram, { changes }: Trial): boolean {
  return applyIfFits(Tracker.of(context), changes, () => verifyRoot(root, changes).length === 0);
}
