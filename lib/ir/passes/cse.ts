/*
 * Two operations are equal when both are pure, and have the same name, result types, operands and attributes. A dialect can
 * let operands be swapped, and let attributes differ.
 */
import { dominatorsOf } from '../analysis/cache.js';
import type { IrPass } from '../language/ir-program.js';
import type { Operation } from '../operation.js';
import type { Value } from '../value.js';
import { Buckets } from './buckets.js';
import { sameKind, sameOperands } from './reuse.js';
import { rewriteAfter, type Pattern } from './rewriter.js';

/** What a dialect knows about when two operations compute the same. */
export interface Equivalence {
  /** Whether this attribute of `op` may differ. */
  ignores(attribute: string, op: Operation): boolean;
  isCommutative?(op: Operation): boolean;
  /** Whether two operations may be merged, given what the ignored attributes say. */
  allows?(op: Operation, other: Operation): boolean;
  /** Called before `kept` takes the place of `other`, to drop what only it promises. */
  merge?(kept: Operation, other: Operation): void;
}

/** Whether `op` runs before `other` on every path, and `other` could use its results. */
function comesFirst(op: Operation, other: Operation): boolean {
  const { region } = op.block!;
  let place: Operation | null = other;
  while (place !== null && place.block?.region !== region) {
    place = place.parent;
    if (place === null || place.traits.isolated || place.traits.graph) return false;
  }
  if (place.block === op.block) return op.isBefore(place);
  const tree = dominatorsOf(region!);
  return tree.isReachable(place.block!) && tree.dominates(op.block!, place.block!);
}

export function replaceByEqual(op: Operation, kept: Operation, equivalence: Equivalence): void {
  equivalence.merge?.(kept, op);
  op.results.forEach((result, index) => result.replaceAllUsesWith(kept.results[index]));
  op.erase();
}

function areEqual(op: Operation, other: Operation, equivalence: Equivalence): boolean {
  if (!sameKind(op, other, equivalence.ignores)) return false;
  const areSwapped =
    equivalence.isCommutative?.(op) && op.operand(0) === other.operand(1) && op.operand(1) === other.operand(0);
  return (areSwapped || sameOperands(op, other)) && (equivalence.allows?.(op, other) ?? true);
}

/** A pattern for one run of the rewriter. It merges a pure operation with an equal one that dominates it, or that it dominates. */
export function mergeEqual(equivalence: Equivalence, { seesEverything }: { seesEverything: boolean }): Pattern {
  const buckets = new Buckets();
  const searched = new Set<Value>();
  return (op) => {
    const { pure, terminator } = op.traits;
    if (!pure || terminator || op.regions.length > 0) return;
    // When only part of a function is visited, an equal operation in the rest is found among an operand's users.
    const anchor = seesEverything
      ? undefined
      : op.operands.findLast((operand) => operand.block?.region === op.block!.region);
    if (anchor !== undefined && !searched.has(anchor)) {
      searched.add(anchor);
      for (const { user } of anchor.uses) if (user.traits.pure) buckets.enter(user);
    }
    for (const other of buckets.enter(op)) {
      if (other === op || other.block === null) continue;
      const isSecond = comesFirst(other, op);
      if (!(isSecond || comesFirst(op, other)) || !areEqual(op, other, equivalence)) continue;
      if (isSecond) return replaceByEqual(op, other, equivalence);
      replaceByEqual(other, op, equivalence);
    }
  };
}

/** Merges equal, pure operations, in any dialect. */
export const earlyCse: IrPass = {
  name: 'early-cse',
  description: 'merge equal, pure operations',
  isTrusted: true,
  isRepeatable: true,
  run(unit, { recent }) {
    const equivalence: Equivalence = { ignores: (name) => name === unit.dialect.locationAttribute };
    rewriteAfter(unit, recent, [mergeEqual(equivalence, { seesEverything: recent === undefined })]);
  },
};
