import type { Operation } from '../../ir/operation.js';
import { showDifference, type CompareResult } from '../../pipeline/comparison.js';
import { PropertyFailure } from '../../pipeline/property-failure.js';
import { Addresses } from '../interpreter/addresses.js';
import { Code } from '../interpreter/code.js';
import { membersOf } from '../ir/globals.js';
import { QUICK } from './examine.js';
import { reachableIn } from './footprint.js';
import { Review } from './review.js';
import { compareVariable } from './variables.js';

/**
 * Throws a `PropertyFailure` unless `after` refines `before`: on inputs that follow from `before` alone, each function that
 * other modules can call does the same, except where it had undefined behaviour or gave poison. Returns how many runs counted.
 */
export function checkRefinement(before: Operation, after: Operation): number {
  const old = new Code(before);
  const states = { before: old, after: new Code(after), addresses: new Addresses(old.layout), isTouched: () => false };
  const review = new Review(states, { seed: 1, findings: new Map() });
  let runs = 0;
  for (const member of membersOf(before).flatMap((op) => old.memberOf(op) ?? [])) {
    const { name, isDefined, isDiscardable } = member;
    if (!isDefined || isDiscardable) continue;
    let comparison: CompareResult | undefined = review.findLoss(member);
    if (member.kind === 'variable') comparison ??= compareVariable(member, states);
    if (comparison === undefined && review.canRun(name)) {
      const aim = { points: reachableIn(review.routineOf(name)), instructions: new Set<Operation>() };
      comparison = review.compare({ name, aim, knowledge: 'module', effort: QUICK });
    }
    if (comparison?.kind === 'different') throw new PropertyFailure(showDifference(comparison));
    if (comparison?.kind === 'same') runs += comparison.runs ?? 0;
  }
  return runs;
}
