/*
 * A round of a search has three parts. One move is tried on units that have nothing to do with each other, and all of
 * them are measured in one batch. That is taken back. Then each trial is made again as an attempt of its own, with its
 * verdict known, so that history, the journal and reports see one step for each.
 */
import type { Change } from '../core/stream/change.js';
import { EditError } from '../core/stream/edit-error.js';
import type { Stage } from './pass.js';
import type { Cost } from './program.js';
import { checkCost } from './questions.js';
import { seededRandom, type Random } from './random.js';
import type { SearchOptions } from './search.js';
import { Odds, type Outcome } from './search-odds.js';
import { WholeJudge } from './search-whole.js';
import type { StageTools, Verdict } from './stage-tools.js';
import type { Work } from './work.js';

/** @internal */
export interface Move<Root, Unit> {
  readonly name: string;
  readonly stage: Stage<Root, Unit>;
  reach(unit: Unit): Iterable<Unit>;
  sources(unit: Unit): Iterable<Unit>;
}

/** What a unit, or several together, come to by each of the search's costs. */
interface Score {
  readonly cost: number;
  readonly constraint: number;
  readonly tie: number;
  readonly hazards: readonly string[];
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

/** A verdict with the costs that led to it. */
type Judged = Verdict & Required<Pick<Verdict, 'cost'>>;

const NOTHING: Score = { cost: 0, constraint: 0, tie: 0, hazards: [] };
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
    return sumOf([...this.scores.keys()], this.scores).cost;
  }

  /** Measures every unit, and returns their total cost. */
  *start(): Work<number> {
    const scores = yield* this.measure([...this.tools.program.units()]);
    for (const [unit, score] of scores) this.scores.set(unit, score);
    if (this.options.wholeCost) this.wholeJudge = new WholeJudge(yield* this.tools.wait(this.options.wholeCost()));
    return this.totalCost;
  }

  *playRound(): Work<void> {
    const moveIndex = this.odds.pickMove();
    const move = this.moves[moveIndex];
    const seed = Math.floor(this.random() * SEED_RANGE);
    this.options.onSeed?.(seed);
    const trials = this.plan(moveIndex);
    const before = this.totalCost;
    const scores = yield* this.tools.preview(() => this.tryAll(move, trials, seed));
    const measured = sumOf([...scores.keys()], scores).cost;
    const verdicts = yield* this.verdictsOn(trials, scores);
    for (const trial of trials) {
      const outcome = trial.hasFailed
        ? yield* this.showFailure(move, trial, seed)
        : yield* this.settle(moveIndex, trial, verdicts.get(trial), scores);
      if (this.isLive(trial.subject)) this.odds.noteTrial(moveIndex, trial.subject, outcome);
    }
    // A cost that is infinite, zero or less says nothing of the work that measuring takes, so the units are counted.
    const isTelling = before > 0 && measured >= 0 && Number.isFinite(before + measured);
    const share = isTelling ? measured / before : scores.size / Math.max(this.scores.size, 1);
    const gain = (before - this.totalCost) / (Math.abs(before) || 1);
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

  /** Makes all the trials, notes their changes, and measures the units of those that changed anything. */
  private *tryAll(move: Move<Root, Unit>, trials: readonly Trial<Root, Unit>[], seed: number): Work<Map<Unit, Score>> {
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
    return yield* this.measure(changed.filter((unit) => live?.has(unit) ?? this.isLive(unit)));
  }

  /** Each trial that changed anything is to be kept if it is no worse. */
  private *verdictsOn(
    trials: readonly Trial<Root, Unit>[],
    scores: ReadonlyMap<Unit, Score>,
  ): Work<Map<Trial<Root, Unit>, Judged>> {
    const { tools, options } = this;
    const verdicts = new Map<Trial<Root, Unit>, Judged>();
    for (const trial of trials.filter(({ changes }) => changes.length > 0))
      verdicts.set(trial, judge(sumOf(trial.units, this.scores), sumOf(trial.units, scores), trial.foreignHazards));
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

function sumOf<Unit>(units: readonly Unit[], scores: ReadonlyMap<Unit, Score>): Score {
  const sum = { ...NOTHING, hazards: units.flatMap((unit) => scores.get(unit)?.hazards ?? []) };
  for (const unit of units) {
    const { cost, constraint, tie } = scores.get(unit) ?? NOTHING;
    sum.cost += cost;
    sum.constraint += constraint;
    sum.tie += tie;
  }
  return sum;
}

function judge(before: Score, after: Score, foreignHazards: readonly string[]): Judged {
  const cost = [before.cost, after.cost] as const;
  const figures = `${before.cost} to ${after.cost}`;
  if (after.cost > before.cost) return { keep: false, reason: `the cost rose: ${figures}`, cost };
  if (after.constraint > before.constraint)
    return { keep: false, reason: `the constraint rose: ${before.constraint} to ${after.constraint}`, cost };
  const known = new Set([...before.hazards, ...foreignHazards]);
  const hazard = after.hazards.find((each) => !known.has(each));
  if (hazard !== undefined) return { keep: false, reason: `it adds ${hazard}`, cost };
  if (after.cost < before.cost) return { keep: true, reason: `the cost fell: ${figures}`, cost };
  const keep = after.constraint < before.constraint || after.tie <= before.tie;
  return { keep, reason: `the cost stayed at ${before.cost}${keep ? '' : ', and the tie-breaker rose'}`, cost };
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
