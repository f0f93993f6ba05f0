import { checkOptions } from '../core/options.js';
import type { Change } from '../core/stream/change.js';
import { EditError } from '../core/stream/edit-error.js';
import { Tracker } from '../core/tracker/tracker.js';
import { anatomyOf, type Anatomy } from '../ir/anatomy/anatomy.js';
import { isIrChange } from '../ir/changes/events.js';
import { toProgram } from '../ir/language/ir-program.js';
import type { Operation } from '../ir/operation.js';
import type { Program } from '../pipeline/program.js';
import type { Reduction } from '../pipeline/reduction.js';
import { ask, editRoot } from './ask.js';

/** What a reduction took, and what it left. */
export interface ReduceResult {
  /** How often the predicate has been asked. */
  readonly tests: number;
  /** How many instructions are left or, in a tree of your own, how many items in its arrays, Maps and Sets. */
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
  /** Called after each test, with the program at the best state so far. */
  readonly onProgress?: (progress: ReduceProgress) => void;
}

/** To drop this many at once and take that back costs more than a test, so they are tried in halves first. */
const MANY_TARGETS = 100;
/** If a test usually needs one of the targets, they are tried in halves from this many on. */
const FEW_TARGETS = 8;

type Predicate<Root> = (root: Root) => boolean | PromiseLike<boolean>;

/**
 * Shrinks a program in place for as long as `isInteresting` holds, in halving chunks to a fixed point. Each attempt is a
 * checkpoint. The predicate only sees what verifies, and what it edits is taken back. A tree of your own loses the items
 * of its arrays, Maps and Sets, unless the program has `reductions`; a predicate that throws on what is left says no.
 */
export function reduce<Root, Unit>(
  program: Program<Root, Unit>,
  isInteresting: (root: Root) => boolean | PromiseLike<boolean>,
  options?: ReduceOptions,
): Promise<ReduceResult>;
/** Shrinks a module, as it does the module's program. */
export function reduce(
  module: Operation,
  isInteresting: (module: Operation) => boolean | PromiseLike<boolean>,
  options?: ReduceOptions,
): Promise<ReduceResult>;
export async function reduce<Root, Unit>(
  program: Program<Root, Unit> | Operation,
  isInteresting: Predicate<Root>,
  options: ReduceOptions = {},
): Promise<ReduceResult> {
  checkOptions('reduce()', options, ['onProgress']);
  return new Reducer(toProgram(program, 'reduce()'), isInteresting, options).run();
}

class Reducer<Root, Unit> {
  private readonly anatomy: Anatomy;
  private readonly tracker: Tracker;
  private tests = 0;
  /** Undefined until it is asked for, after each edit that may have changed it. */
  private knownSize: number | undefined;

  constructor(
    private readonly program: Program<Root, Unit>,
    private readonly isInteresting: Predicate<Root>,
    private readonly options: ReduceOptions,
  ) {
    this.anatomy = anatomyOf(program);
    this.tracker = Tracker.of(program.context);
  }

  private get size(): number {
    this.knownSize ??= this.anatomy.sizeOf(this.program.root);
    return this.knownSize;
  }

  async run(): Promise<ReduceResult> {
    const problem = this.anatomy.findProblem();
    if (problem !== undefined) throw new RangeError(`cannot reduce a module that does not verify: ${problem}`);
    if (!(await this.test())) throw new RangeError('cannot reduce: the input is not interesting to begin with');
    await this.reachFixedPoint();
    return { tests: this.tests, instructions: this.size };
  }

  /** It ends once each reduction in turn has found nothing, which may be in the middle of a round. */
  private async reachFixedPoint(): Promise<void> {
    let lastToDrop: number | undefined;
    let hasDropped = true;
    while (hasDropped) {
      hasDropped = false;
      let position = 0;
      for (const reduction of this.program.reductions ?? this.anatomy.reductions()) {
        if (await this.exhaust(reduction)) {
          hasDropped = true;
          lastToDrop = position;
        } else if (!hasDropped && position === lastToDrop) return;
        position++;
      }
    }
  }

  /** Drops all that it can of a reduction's targets, and says whether that was anything. */
  private async exhaust(reduction: Reduction<Root>): Promise<boolean> {
    const { root } = this.program;
    const dropped = new Set<unknown>();
    const drops = async (group: readonly unknown[]): Promise<boolean> => {
      const drop = (): void => reduction.drop(group, root, dropped);
      // Our own reductions of a tree write through proxies, and need no capture.
      const edit = this.program.reductions ? () => editRoot(this.program, drop) : drop;
      const isKept = await this.attempt(reduction.name, edit);
      if (isKept) for (const target of group) dropped.add(target);
      return isKept;
    };

    // The targets are copied, since a user's reduction may give the very list that it then edits.
    const all = [...reduction.find(root)];
    if (all.length === 0) return false;
    const needed = await neededParts(all, drops, reduction);
    for (const group of needed) {
      if (group.length === 1) continue;
      const [first, second] = halvesOf(group);
      // The whole could not go. So if one half does, the other is needed, and that takes no test.
      if (await drops(first)) needed.push(second);
      else if (await drops(second)) needed.push(first);
      else needed.push(first, second);
    }
    return dropped.size > 0;
  }

  /** Keeps an edit if what it leaves is valid, and still interesting. */
  private async attempt(phase: string, edit: () => void): Promise<boolean> {
    const checkpoint = this.tracker.checkpoint(phase);
    try {
      if (!succeeds(edit) || checkpoint.changeCount === 0) return false;
      const { changes } = checkpoint;
      if (!this.anatomy.isValidAfter(changes)) return false;
      if (await this.isStillInteresting()) {
        checkpoint.accept();
        if (!changes.every(setsAttribute)) this.knownSize = undefined;
      }
    } finally {
      checkpoint[Symbol.dispose]();
    }
    const improved = checkpoint.state === 'accepted';
    this.options.onProgress?.({ tests: this.tests, instructions: this.size, phase, improved });
    return improved;
  }

  private async isStillInteresting(): Promise<boolean> {
    try {
      return await this.test();
    } catch (error) {
      if (this.anatomy.mayBreak) return false;
      throw error;
    }
  }

  private test(): Promise<boolean> {
    this.tests++;
    return ask(this.program, this.isInteresting);
  }
}

function setsAttribute(change: Change): boolean {
  return isIrChange(change) && change.target === 'attribute';
}

function halvesOf<Target>(group: readonly Target[]): [Target[], Target[]] {
  const middle = Math.floor(group.length / 2);
  return [group.slice(0, middle), group.slice(middle)];
}

/** Makes the first attempts on a reduction's targets, and gives the groups that could not go. */
async function neededParts(
  all: readonly unknown[],
  drops: (group: readonly unknown[]) => Promise<boolean>,
  { isOneUsuallyNeeded }: Pick<Reduction<unknown>, 'isOneUsuallyNeeded'>,
): Promise<(readonly unknown[])[]> {
  if (all.length < (isOneUsuallyNeeded ? FEW_TARGETS : MANY_TARGETS)) return (await drops(all)) ? [] : [all];
  const [first, second] = halvesOf(all);
  const needed = (await drops(first)) ? [] : [first];
  // If this guess is wrong, halving goes on until one target is left, and the next round drops that.
  if (isOneUsuallyNeeded && needed.length === 0) return [second];
  if (!(await drops(second))) needed.push(second);
  // Two halves that depend on each other can only go together.
  return needed.length === 2 && (await drops(all)) ? [] : needed;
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
