import { instructionCount } from '../analysis/cost.js';
import { Operation } from '../ir/operation.js';
import type { Program } from '../pipeline/program.js';
import { costOf } from '../pipeline/questions.js';
import { finishNow } from '../pipeline/work.js';
import { countItems } from '../reduce/tree.js';
import type { Context } from '../stream/context.js';

/** The cost of the whole program, if it has one that answers at once, and otherwise its size. */
export function defaultCost<Root, Unit>(program: Program<Root, Unit>): (root: Root) => number {
  const own = (): number => finishNow(costOf(program, program.root), 'the chart cannot wait for a cost');
  try {
    own();
    return own;
  } catch {
    return (root) => (root instanceof Operation ? instructionCount(root) : countItems(program.context, root as object));
  }
}

/** Measures once for each state, since most attempts change nothing. Broken IR keeps the figure of the state before. */
export function followCost(context: Context, measure: () => number): () => number {
  const clock = context.store(createClock);
  let measuredAt = clock.changes;
  let cost = measure();
  return () => {
    if (measuredAt === clock.changes) return cost;
    measuredAt = clock.changes;
    try {
      cost = measure();
    } catch {
      // Asking for the page must not change how a run ends.
    }
    return cost;
  };
}

function createClock(context: Context): { readonly changes: number } {
  const clock = { changes: 0 };
  context.watch(() => {
    clock.changes++;
  });
  return clock;
}
