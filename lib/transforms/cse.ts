import { dominatorsOf } from '../analysis/cache.js';
import type { Operation } from '../ir/operation.js';
import type { Value } from '../ir/value.js';
import type { IrPass } from './ir-program.js';
import { sameKind, sameOperands } from './reuse.js';
import { rewriteAfter, type Pattern } from './rewriter.js';

const KEY_MASK = 2 ** 30 - 1;

function scramble(id: number): number {
  const product = Math.imul(id + 1, 0x9e3779b1);
  return Math.imul(product ^ (product >>> 15), 0x85ebca6b);
}

/** What a dialect knows about when two operations compute the same. */
export interface Equivalence {
  /** Attributes that may differ. */
  ignores(attribute: string, op: Operation): boolean;
  isCommutative?(op: Operation): boolean;
  /** Called before `kept` takes the place of `other`, to drop what only it promises. */
  merge?(kept: Operation, other: Operation): void;
}

/** Whether `op` runs before `other` on every path, and `other` could use its results. */
export function comesFirst(op: Operation, other: Operation): boolean {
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

/** A pattern for one run of the rewriter. It merges a pure operation with an equal one that dominates it, or that it dominates. */
export function mergeEqual(equivalence: Equivalence, seesEverything: boolean): Pattern {
  const ids = new Map<Value | string, number>();
  const buckets = new Map<number, Operation[]>();
  const searched = new Set<Value>();
  const idOf = (value: Value | string): number => ids.get(value) ?? ids.set(value, ids.size).size - 1;
  const enter = (op: Operation): Operation[] => {
    let key = op.operandCount > 0 ? idOf(op.name) : idOf(`${op.name} ${String(op.attribute('value'))}`);
    // A sum is the same for swapped operands. Few that differ share one, and `isEqual` tells those apart.
    for (let index = 0; index < op.operandCount; index++) key = (key + scramble(idOf(op.operand(index)))) & KEY_MASK;
    const bucket = buckets.get(key) ?? buckets.set(key, []).get(key)!;
    if (!bucket.includes(op)) bucket.push(op);
    return bucket;
  };
  const isEqual = (op: Operation, other: Operation): boolean =>
    (sameOperands(op, other) ||
      (equivalence.isCommutative?.(op) === true &&
        op.operand(0) === other.operand(1) &&
        op.operand(1) === other.operand(0))) &&
    sameKind(op, other, (name) => equivalence.ignores(name, op));

  return (op) => {
    const { pure, terminator } = op.traits;
    if (!pure || terminator || op.regions.length > 0) return;
    // When only part of a function is visited, an equal operation in the rest is found among an operand's users.
    const anchor = seesEverything
      ? undefined
      : op.operands.findLast((operand) => operand.block?.region === op.block!.region);
    if (anchor !== undefined && !searched.has(anchor)) {
      searched.add(anchor);
      for (const { user } of anchor.uses) if (user.traits.pure) enter(user);
    }
    for (const other of enter(op)) {
      if (other === op || other.block === null) continue;
      const isSecond = comesFirst(other, op);
      if (!(isSecond || comesFirst(op, other)) || !isEqual(op, other)) continue;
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
  run(unit, { recent }) {
    rewriteAfter(unit, recent, [
      mergeEqual({ ignores: (name) => name === unit.dialect.locationAttribute }, recent === undefined),
    ]);
  },
};
