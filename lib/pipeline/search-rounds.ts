/*
 * A round of a search has three parts. One move is tried on units that have nothing to do with each other, and all of
 * them are measured in one batch. That is taken back. Then each trial is made again as an attempt of its own, with its
 * verdict known, so that history, the journal and reports see one step for each.
 *
 * Where measuring takes place elsewhere, the units are divided into two lanes, and the trials of one are made while those of
 * the other are measured. That is only for moves which keep to their unit. It does not depend on which is ready first.
 */
import type { Change } from '../core/stream/change.js';
import { EditError } from '../core/stream/edit-error.js';
import type { Stage } from './pass.js';
import type { Cost } from './program.js';
import { checkCost } from './questions.js';
import { seededRandom, type Random } from './random.js';
import type { SearchOptions } from './search.js';
import { Odds, type Outcome } from './search-odds.js';
import { costOf, judge, sumOf, type Judged, type Score } from './search-scores.js';
import { WholeJudge } from './search-whole.js';
import type { StageTools } from './stage-tools.js';
import type { Work } from './work.js';

/** @internal */
export interface Move<Root, Unit> {
  readonly name: string;
  readonly stage: Stage<Root, Unit>;
  /** Whether it reads and writes no unit but its own. */
  readonly isLocal: boolean;
  reach(unit: Unit): Iterable<Unit>;
  sources(unit: Unit): Iterable<Unit>;
}

interface Trial<Root, Unit> {
  readonly subject: Root | Unit;
  /** The units that it is judged by. */
  units: readonly Unit[];
  /** The hazards of the code that it may bring in from other units. */
  readonly foreignHazards: readonly string[];
  changes: readonly Change[];
  hasFailed: boolean;
}

interface Round {
  readonly moveIndex: number;
  readonly seed: number;
  /** The total cost at its start. */
  readonly before: number;
  /** How many of its parts have not been settled. */
  open: number;
  saved: number;
  /** The cost, and the number, of the units that it has measured. */
  measured: number;
  measuredCount: number;
}

/** Some trials of a round, which have been made and taken back. */
interface Part<Root, Unit> {
  readonly round: Round;
  readonly trials: readonly Trial<Root, Unit>[];
  readonly units: readonly Unit[];
  readonly scores: Promise<readonly Score[] | undefined>;
}

const LANE_COUNT = 2;
const SEED_RANGE = 2 ** 31;
/** More trials than this would make a round long, and the search slow to learn and to stop. */
const MAX_TRIALS = 256;

/** @internal One run of a search. */
export class Searcher<Root, Unit> {
  private readonly random: Random;
  private readonly odds: Odds<Root | Unit>;
  /** Each live unit's score in the present state. */
  private readonly scores = new Map<Unit, Score>();
  /** For each move, what its last trial on each subject came to. */
  private readonly lastResults: Map<Root | Unit, string>[];
  private readonly laneOf = new Map<Root | Unit, number>();
  /** For each lane, the part that is being measured. */
  private readonly pending: (Part<Root, Unit> | undefined)[] = new Array<undefined>(LANE_COUNT).fill(undefined);
  private wholeJudge: WholeJudge | undefined;

  constructor(
    private readonly moves: readonly Move<Root, Unit>[],
    seed: number,
    private readonly options: SearchOptions<Unit>,
    private readonly tools: StageTools<Root, Unit>,
  ) {
    this.random = seededRandom(seed);
    this.odds = new Odds(moves.length, this.random);
    this.lastResults = moves.map(() => new Map());
  }

  get totalCost(): number {
    return costOf(this.scores);
  }

  /** Measures every unit, and returns their total cost. */
  *start(): Work<number> {
    const scores = yield* this.measure([...this.tools.program.units()]);
    for (const [unit, score] of scores) this.scores.set(unit, score);
    this.assignLanes();
    if (this.options.wholeCost) this.wholeJudge = new WholeJudge(yield* this.tools.wait(this.options.wholeCost()));
    return this.totalCost;
  }

  /** Some of its trials may be left for the next round, or for `settleAll`, to settle. */
  *playRound(): Work<void> {
    // While the moves take turns, the last round says whose turn it is.
    if (this.odds.isOpening) yield* this.settleAll();
    const moveIndex = this.odds.pickMove();
    const move = this.moves[moveIndex];
    const overlaps = move.isLocal && this.options.scoresLater !== undefined;
    if (!overlaps) yield* this.settleAll();
    const seed = Math.floor(this.random() * SEED_RANGE);
    const trials = this.plan(moveIndex);
    const round = {
      moveIndex,
      seed,
      before: this.totalCost,
      open: overlaps ? LANE_COUNT : 1,
      saved: 0,
      measured: 0,
      measuredCount: 0,
    };
    if (overlaps) {
      for (let lane = 0; lane < LANE_COUNT; lane++) {
        yield* this.settleLane(lane);
        this.pending[lane] = yield* this.startPart(
          round,
          trials.filter(({ subject }) => (this.laneOf.get(subject) ?? 0) === lane),
        );
      }
      return;
    }
    const scores = yield* this.tools.preview(() => this.tryAndMeasure(move, trials, seed));
    yield* this.settleTrials(round, trials, scores);
    this.assignLanes();
  }

  *settleAll(): Work<void> {
    for (let lane = 0; lane < LANE_COUNT; lane++) yield* this.settleLane(lane);
  }

  /** Each unit, the dearest first, joins the lane that has least. No part may be pending. */
  private assignLanes(): void {
    const loads = new Array<number>(LANE_COUNT).fill(0);
    this.laneOf.clear();
    if (this.options.scoresLater === undefined) return;
    for (const [unit, { cost }] of [...this.scores].sort(([, left], [, right]) => right.cost - left.cost)) {
      const lane = loads.indexOf(Math.min(...loads));
      this.laneOf.set(unit, lane);
      loads[lane] += cost;
    }
  }

  private startPart(round: Round, trials: readonly Trial<Root, Unit>[]): Work<Part<Root, Unit>> {
    const start = function* (this: Searcher<Root, Unit>): Work<Part<Root, Unit>> {
      const units = yield* this.tryAll(this.moves[round.moveIndex], trials, round.seed);
      const scores = this.options.scoresLater!(units);
      // It is awaited later, unless the search ends with an error first.
      scores.catch(() => {});
      return { round, trials, units, scores };
    };
    return this.tools.preview(start.bind(this));
  }

  private *settleLane(lane: number): Work<void> {
    const part = this.pending[lane];
    if (part === undefined) return;
    this.pending[lane] = undefined;
    const { round, trials, units } = part;
    const known = yield* this.tools.wait(part.scores);
    const scores = known
      ? new Map(units.map((unit, at) => [unit, known[at]]))
      : yield* this.tools.preview(() => this.tryAndMeasure(this.moves[round.moveIndex], trials, round.seed));
    yield* this.settleTrials(round, trials, scores);
  }

  private *settleTrials(
    round: Round,
    trials: readonly Trial<Root, Unit>[],
    scores: ReadonlyMap<Unit, Score>,
  ): Work<void> {
    const { moveIndex, seed } = round;
    const before = this.totalCost;
    const verdicts = yield* this.verdictsOn(trials, scores);
    this.options.onSeed?.(seed);
    for (const trial of trials) {
      const outcome = trial.hasFailed
        ? yield* this.showFailure(this.moves[moveIndex], trial, seed)
        : yield* this.settle(moveIndex, trial, verdicts.get(trial), scores);
      if (this.isLive(trial.subject)) this.odds.noteTrial(moveIndex, trial.subject, outcome);
    }
    round.saved += before - this.totalCost;
    round.measured += costOf(scores);
    round.measuredCount += scores.size;
    round.open--;
    if (round.open === 0) this.noteRound(round);
  }

  private noteRound({ moveIndex, before, saved, measured, measuredCount }: Round): void {
    // A cost that is infinite, zero or less says nothing of the work that measuring takes, so the units are counted.
    const isTelling = before > 0 && measured >= 0 && Number.isFinite(before + measured);
    const share = isTelling ? measured / before : measuredCount / Math.max(this.scores.size, 1);
    const gain = saved / (Math.abs(before) || 1);
    this.odds.noteRound(moveIndex, Number.isFinite(gain) ? gain : 0, share);
  }

  /** The trials of a round. No two of them share a unit. */
  private plan(moveIndex: number): Trial<Root, Unit>[] {
    const { tools } = this;
    const move = this.moves[moveIndex];
    const all = [...this.scores.keys()];
    if (move.stage.scope === 'root') {
      return this.odds.pickSubjects(moveIndex, [tools.program.root]).map((root) => newTrial<Root, Unit>(root, all, []));
    }
    const admitted = all.filter((unit) => tools.admits(unit));
    const trials: Trial<Root, Unit>[] = [];
    const taken = new Set<Unit>();
    const picked = this.odds.pickSubjects(moveIndex, admitted) as Unit[];
    const candidates = picked.map((unit) => [...new Set([unit, ...move.reach(unit)])]);
    // A trial that needs several units would seldom find them all free after the others.
    candidates.sort((left, right) => Number(left.length === 1) - Number(right.length === 1));
    for (const units of candidates) {
      if (trials.length === MAX_TRIALS) break;
      if (units.some((each) => taken.has(each))) continue;
      for (const each of units) taken.add(each);
      const { hazards } = sumOf([...move.sources(units[0])], this.scores);
      trials.push(newTrial<Root, Unit>(units[0], units, hazards));
    }
    return trials;
  }

  private *tryAndMeasure(
    move: Move<Root, Unit>,
    trials: readonly Trial<Root, Unit>[],
    seed: number,
  ): Work<Map<Unit, Score>> {
    return yield* this.measure(yield* this.tryAll(move, trials, seed));
  }

  /** Makes all the trials, notes their changes, and gives the live units of those that changed anything. */
  private *tryAll(move: Move<Root, Unit>, trials: readonly Trial<Root, Unit>[], seed: number): Work<Unit[]> {
    const { tools } = this;
    const subjects = trials.map((trial) => trial.subject as Unit);
    yield* tools.prefetch(move.stage, subjects, { seed });
    for (const trial of trials) {
      if (hasOutgrownPlan(move, trial)) continue;
      const onFailure = (): void => {
        trial.hasFailed = true;
      };
      const isKept = yield* tools.attempt(move.name, trial.subject, function* (attempt) {
        yield* tools.execute(move.stage, trial.subject, { seed, onFailure });
        trial.changes = attempt.changes;
        return { keep: !trial.hasFailed };
      });
      if (!isKept) trial.changes = [];
      // A move on the root may have made new units.
      if (move.stage.scope === 'root') trial.units = [...new Set([...trial.units, ...tools.program.units()])];
    }
    const changed = trials.flatMap((trial) => (trial.changes.length > 0 ? trial.units : []));
    const live = move.stage.scope === 'root' ? new Set(tools.program.units()) : undefined;
    return changed.filter((unit) => live?.has(unit) ?? this.isLive(unit));
  }

  /** Each trial that changed anything is to be kept if it is no worse. */
  private *verdictsOn(
    trials: readonly Trial<Root, Unit>[],
    scores: ReadonlyMap<Unit, Score>,
  ): Work<Map<Trial<Root, Unit>, Judged>> {
    const { tools, options } = this;
    const verdicts = new Map<Trial<Root, Unit>, Judged>();
    for (const trial of trials.filter(({ changes }) => changes.length > 0))
      verdicts.set(
        trial,
        judge(
          sumOf(trial.units, this.scores),
          sumOf(trial.units, scores),
          trial.foreignHazards,
          options.ifConstraintRose,
        ),
      );
    if (this.wholeJudge === undefined) return verdicts;

    const proposals = [...verdicts].flatMap(([trial, { keep, cost }]) =>
      keep ? { trial, cost, gains: cost[1] < cost[0] } : [],
    );
    const confirmed = yield* this.wholeJudge.confirm(proposals, (chosen) =>
      tools.preview(function* () {
        for (const { trial } of proposals.filter((each) => chosen.has(each)))
          yield* tools.attempt('trial', trial.subject, () =>
            tools.wait({ keep: applyIfFits(trial.changes, trial.subject, tools) }),
          );
        return yield* tools.wait(options.wholeCost!());
      }),
    );
    for (const { trial, cost } of proposals.filter((each) => !confirmed.has(each)))
      verdicts.set(trial, { keep: false, reason: 'the whole program did not gain by it', cost });
    return verdicts;
  }

  /** Makes a trial again, with its verdict. One that changed nothing has none. */
  private *settle(
    moveIndex: number,
    { subject, units, changes }: Trial<Root, Unit>,
    verdict: Judged | undefined,
    scores: ReadonlyMap<Unit, Score>,
  ): Work<Outcome> {
    const { tools } = this;
    if (verdict === undefined) return 'unchanged';
    const [before, after] = verdict.cost;
    const isKept = yield* tools.attempt(this.moves[moveIndex].name, subject, () =>
      tools.wait(applyIfFits(changes, subject, tools) ? verdict : { keep: false }),
    );
    if (isKept) {
      for (const unit of units) this.update(unit, scores.get(unit));
      return after < before ? 'gained' : 'level';
    }
    const result = `${changes.length} ${after - before}`;
    const isRepeated = this.lastResults[moveIndex].get(subject) === result;
    this.lastResults[moveIndex].set(subject, result);
    return isRepeated ? 'repeated' : 'lost';
  }

  /** A preview hides a failure, so the move is run once more where observers and the pipeline's result can see it. */
  private *showFailure(move: Move<Root, Unit>, { subject }: Trial<Root, Unit>, seed: number): Work<Outcome> {
    const { tools } = this;
    yield* tools.attempt(move.name, subject, function* () {
      yield* tools.execute(move.stage, subject, { seed });
      return { keep: false, reason: 'one of its passes failed' };
    });
    return 'failed';
  }

  /** A unit with no score has been erased. */
  private update(unit: Unit, score: Score | undefined): void {
    if (score !== undefined) {
      this.scores.set(unit, score);
      return;
    }
    this.scores.delete(unit);
    this.odds.forget(unit);
    for (const results of this.lastResults) results.delete(unit);
  }

  private *measure(units: readonly Unit[]): Work<Map<Unit, Score>> {
    const { cost, constraint, tieBreaker, hazardsOf = () => [] } = this.options;
    const costs = cost === undefined ? yield* this.tools.costs(units) : yield* this.askEach(cost, units);
    const constraints = yield* this.askEach(constraint, units);
    const ties = yield* this.askEach(tieBreaker, units);
    return new Map(
      units.map((unit, at) => [
        unit,
        { cost: costs[at], constraint: constraints[at], tie: ties[at], hazards: hazardsOf(unit) },
      ]),
    );
  }

  private *askEach(cost: Cost<Unit> | undefined, units: readonly Unit[]): Work<number[]> {
    const answers: number[] = [];
    for (const unit of units) answers.push(cost === undefined ? 0 : checkCost(yield* this.tools.wait(cost(unit))));
    return answers;
  }

  private isLive(subject: Root | Unit): boolean {
    const { program } = this.tools;
    return subject === program.root || program.isLive?.(subject as Unit) !== false;
  }
}

function newTrial<Root, Unit>(
  subject: Root | Unit,
  units: readonly Unit[],
  foreignHazards: readonly string[],
): Trial<Root, Unit> {
  return { subject, units, foreignHazards, changes: [], hasFailed: false };
}

/** An earlier trial of the round can widen a move's reach, to units that this trial would not be judged by. */
function hasOutgrownPlan<Root, Unit>(move: Move<Root, Unit>, { subject, units }: Trial<Root, Unit>): boolean {
  if (move.stage.scope === 'root') return false;
  const planned = new Set(units);
  return [...move.reach(subject as Unit)].some((unit) => !planned.has(unit));
}

/** A trial can rest on what an earlier one of its round made, such as a declaration. If that was not kept, it is lost. */
function applyIfFits<Root, Unit>(
  changes: readonly Change[],
  subject: Root | Unit,
  tools: StageTools<Root, Unit>,
): boolean {
  try {
    tools.apply(changes);
  } catch (error) {
    if (error instanceof EditError && error.code === 'conflict') return false;
    throw error;
  }
  const { program } = tools;
  return subject === program.root || (program.verify?.(subject as Unit, changes).length ?? 0) === 0;
}
