/* Compares the old and the new code of one function, on as many inputs as it is worth. */
import type { CompareResult } from '../../pipeline/comparison.js';
import { Dice } from '../../pipeline/dice.js';
import { seededRandom } from '../../pipeline/random.js';
import type { Input } from './input.js';
import { Search, type Aim } from './search.js';
import type { OldRun, Trials } from './trial.js';

/** How much work one function gets. All of it is counted in instructions and runs, so that a seed gives one result. */
export interface Effort {
  /** The instructions that it may run: so many at least, and so many more for each point that is to be reached. */
  readonly steps: number;
  readonly stepsPerPoint: number;
  readonly mostSteps: number;
  /** Once all points have been reached, it ends after so many compared runs. */
  readonly runs: number;
  /** It gives up the points that are left after so many runs in a row that reach nothing new. */
  readonly patience: number;
}

export const THOROUGH: Effort = { steps: 60_000, stepsPerPoint: 600, mostSteps: 500_000, runs: 64, patience: 150 };

export const QUICK: Effort = { steps: 40_000, stepsPerPoint: 500, mostSteps: 400_000, runs: 32, patience: 24 };

/** To start and to judge a run takes about as long as this many instructions. */
const STEPS_PER_RUN = 100;

export interface Examination {
  readonly comparison: CompareResult;
  /** The inputs that reached new blocks, and the one that showed a difference. */
  readonly findings: readonly Input[];
  readonly steps: number;
}

export function stepsFor({ points }: Aim, effort: Effort): number {
  return Math.min(effort.steps + effort.stepsPerPoint * points.size, effort.mostSteps);
}

export function examine(
  trials: Trials,
  aim: Aim,
  earlier: readonly Input[],
  effort: Effort,
  seed: number,
): Examination {
  const search = new Search(trials.routine, aim, earlier, trials.palette, new Dice(seededRandom(seed)));
  const obstacles = new Map<string, number>();
  const note = (obstacle: string): unknown => obstacles.set(obstacle, (obstacles.get(obstacle) ?? 0) + 1);
  const compared = new Set<number>();
  const allowance = stepsFor(aim, effort);
  let stepsLeft = allowance;
  const conclude = (comparison: CompareResult, ...inputs: Input[]): Examination => ({
    comparison,
    findings: [...new Set([...search.findings, ...inputs])],
    steps: allowance - stepsLeft,
  });
  let runs = 0;
  const isDone = (): boolean =>
    !search.hasOpeningsLeft && (search.missing.size === 0 ? runs >= effort.runs : search.idleRuns >= effort.patience);
  while (stepsLeft > 0 && !isDone()) {
    const input = search.next();
    const old = trials.runOld(input.stepLimit > stepsLeft ? { ...input, stepLimit: Math.max(stepsLeft, 1000) } : input);
    stepsLeft -= STEPS_PER_RUN + old.machine.stepCount;
    if (!search.note(old)) {
      note(obstacleTo(old));
      continue;
    }
    const finding = trials.compare(old);
    stepsLeft -= STEPS_PER_RUN + finding.steps;
    if (finding.kind === 'different') return conclude({ kind: 'different', ...finding.difference }, input);
    if (finding.kind === 'unjudged') note(`the interpreter lacks ${finding.lack}`);
    if (finding.kind === 'unjudged') continue;
    runs++;
    for (const point of old.trace.points) if (aim.points.has(point) && old.shows(point)) compared.add(point);
  }
  if (runs > 0) return conclude({ kind: 'same', runs, reach: [compared.size, aim.points.size] });
  return conclude({ kind: 'unknown', reason: mainObstacle(obstacles), reach: [0, aim.points.size] });
}

const NOT_REACHED = 'no input was found that reaches the change';

function obstacleTo({ halt }: OldRun): string {
  if (halt?.kind === 'unsupported') return `the interpreter lacks ${halt.what}`;
  if (halt?.kind === 'step-limit') return 'the runs took too long';
  return halt?.kind === 'undefined-behaviour'
    ? 'the old code had undefined behaviour on the inputs that were tried'
    : NOT_REACHED;
}

/** Some runs of most functions end early, so that is the reason only if it is so for many. */
function mainObstacle(obstacles: ReadonlyMap<string, number>): string {
  const weightOf = ([obstacle, count]: readonly [string, number]): number =>
    obstacle === NOT_REACHED ? count / 2 : count;
  return [...obstacles].sort((left, right) => weightOf(right) - weightOf(left))[0][0];
}
