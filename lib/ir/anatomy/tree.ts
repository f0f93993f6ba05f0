import type { Change } from '../../core/stream/change.js';
import { textDiff } from '../../core/text-diff.js';
import { Tracker } from '../../core/tracker/tracker.js';
import { countItems } from '../../objects/containers.js';
import { dump } from '../../objects/dump.js';
import { track } from '../../objects/track.js';
import type { Program } from '../../pipeline/program.js';
import { problemsOf } from '../../pipeline/questions.js';
import type { Reduction } from '../../pipeline/reduction.js';
import type { Anatomy } from './anatomy.js';
import { treeReductions } from './tree-reductions.js';

/** A tree of a user's own objects. Its size is the number of items in its arrays, Maps and Sets. */
export class TreeAnatomy implements Anatomy {
  readonly rootName = 'the program';
  readonly itemName = 'item';
  readonly module = undefined;
  readonly parts = undefined;
  readonly mayBreak = true;

  constructor(private readonly program: Program<unknown, unknown>) {}

  sizeOf(subject: unknown): number {
    return countItems(this.program.context, subject as object);
  }

  diff(changes: readonly Change[]): string {
    const { context, root } = this.program;
    const print = (): string => dump(track(context, root as object));
    return textDiff(Tracker.of(context).lookBack(changes, print), print());
  }

  findProblem(): string | undefined {
    return problemsOf(this.program, this.program.root, [])[0];
  }

  isValidAfter(changes: readonly Change[]): boolean {
    try {
      return problemsOf(this.program, this.program.root, changes).length === 0;
    } catch {
      return false;
    }
  }

  reductions(): Iterable<Reduction<unknown>> {
    return treeReductions(this.program.context, this.program.root as object);
  }
}
