/* What a search decides by. */
import type { Verdict } from './stage-tools.js';

/** @internal What a unit, or several together, come to by each of the search's costs. */
export interface Score {
  readonly cost: number;
  readonly constraint: number;
  readonly tie: number;
  readonly hazards: readonly string[];
}

/** @internal A verdict with the costs that led to it. */
export type Judged = Verdict & Required<Pick<Verdict, 'cost'>>;

const NOTHING: Score = { cost: 0, constraint: 0, tie: 0, hazards: [] };

/** @internal */
export function sumOf<Unit>(units: readonly Unit[], scores: ReadonlyMap<Unit, Score>): Score {
  const sum = { ...NOTHING, hazards: units.flatMap((unit) => scores.get(unit)?.hazards ?? []) };
  for (const unit of units) {
    const { cost, constraint, tie } = scores.get(unit) ?? NOTHING;
    sum.cost += cost;
    sum.constraint += constraint;
    sum.tie += tie;
  }
  return sum;
}

/** @internal */
export function costOf(scores: ReadonlyMap<unknown, Score>): number {
  let sum = 0;
  for (const { cost } of scores.values()) sum += cost;
  return sum;
}

/** @internal */
export function judge(
  before: Score,
  after: Score,
  foreignHazards: readonly string[],
  ifConstraintRose = 'the constraint rose',
): Judged {
  const cost = [before.cost, after.cost] as const;
  const figures = `${before.cost} to ${after.cost}`;
  if (after.cost > before.cost) return { keep: false, reason: `the cost rose: ${figures}`, cost };
  if (after.constraint > before.constraint)
    return { keep: false, reason: `${ifConstraintRose}: ${before.constraint} to ${after.constraint}`, cost };
  const known = new Set([...before.hazards, ...foreignHazards]);
  const hazard = after.hazards.find((each) => !known.has(each));
  if (hazard !== undefined) return { keep: false, reason: `it adds ${hazard}`, cost };
  if (after.cost < before.cost) return { keep: true, reason: `the cost fell: ${figures}`, cost };
  const keep = after.constraint < before.constraint || after.tie <= before.tie;
  return { keep, reason: `the cost stayed at ${before.cost}${keep ? '' : ', and the tie-breaker rose'}`, cost };
}
