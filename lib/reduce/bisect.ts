import { checkOptions } from '../core/options.js';
import { Tracker } from '../core/tracker/tracker.js';
import { differFor } from '../ir/anatomy/anatomy.js';
import { toProgram } from '../ir/language/ir-program.js';
import type { Pipeline, PipelineText } from '../pipeline/pass.js';
import type { Program } from '../pipeline/program.js';
import { PIPELINE_OPTIONS, type PipelineOptions } from '../pipeline/run-options.js';
import { ask } from './ask.js';
import { recordPipeline, type ChangeSet } from './change-sets.js';
import type { Culprit } from './culprit.js';

/**
 * Runs a pipeline once, and finds the pass after which `test` stops holding, in a logarithmic number of tests. It gives
 * undefined if the test holds at the end, and throws a `RangeError` if it fails at the start. However it ends, the program
 * and its history are left as they were. What the test edits is taken back, and what it throws is passed on.
 */
export async function bisect<Root, Unit>(
  program: Program<Root, Unit>,
  pipeline: Pipeline<NoInfer<Root>, NoInfer<Unit>> | PipelineText,
  test: (root: Root) => boolean | PromiseLike<boolean>,
  options: PipelineOptions<NoInfer<Root | Unit>> = {},
): Promise<Culprit | undefined> {
  const subject = toProgram(program, 'bisect()');
  if (typeof test !== 'function') throw new TypeError('bisect() takes a program, a pipeline and a test');
  checkOptions('bisect()', options, PIPELINE_OPTIONS);
  const isGood = (): Promise<boolean> => ask(subject, test);
  if (!(await isGood()))
    throw new RangeError(
      'cannot bisect: the test already fails, before any pass. It must return true for a good program',
    );
  const { changeSets } = await recordPipeline(subject, pipeline, options);
  return findCulprit(subject, changeSets, isGood);
}

/**
 * The search itself, over change sets from a recording or from steps of history. The program must be in the state before
 * the first, which is taken to be good, and is left there. `isGood` is told how many of them are in place.
 */
export async function findCulprit<Root, Unit>(
  program: Program<Root, Unit>,
  sets: readonly ChangeSet[],
  isGood: (count: number) => Promise<boolean>,
): Promise<Culprit | undefined> {
  const tracker = Tracker.of(program.context);
  // The first `good` sets stay in place, so that each probe makes only the changes that lie beyond them.
  let good = 0;
  const advanceTo = (count: number): Promise<boolean> =>
    tracker.transactAsync(
      () => {
        tracker.apply(sets.slice(good, count).flatMap((set) => set.changes));
        return isGood(count);
      },
      { keepIf: (holds) => holds },
    );

  const search = tracker.checkpoint('bisect');
  try {
    let bad = sets.length;
    if (bad === 0 || (await advanceTo(bad))) return undefined;
    while (bad - good > 1) {
      const middle = Math.floor((good + bad) / 2);
      if (await advanceTo(middle)) good = middle;
      else bad = middle;
    }
    const culprit = sets[good];
    const last = tracker.checkpoint();
    tracker.apply(culprit.changes);
    return { ...culprit, diff: differFor(program)(last.changes) };
  } finally {
    search[Symbol.dispose]();
  }
}
