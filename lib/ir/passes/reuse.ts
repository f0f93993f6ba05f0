import { dominatorsOf } from '../analysis/cache.js';
import { sameAttribute } from '../attributes.js';
import type { InsertionPoint } from '../insertion-point.js';
import type { Operation } from '../operation.js';
import type { Value } from '../value.js';
import { lookalikesOf } from './lookalikes.js';

/** Whether two operations have the same name, result types and attributes, apart from those that `ignores` names. */
export function sameKind(
  left: Operation,
  right: Operation,
  ignores: (attribute: string, owner: Operation) => boolean,
): boolean {
  if (left.name !== right.name || left.regions.length + right.regions.length > 0) return false;
  const results = left.results;
  const others = right.results;
  if (results.length !== others.length || results.some((result, index) => result.type !== others[index].type))
    return false;
  const covers = (op: Operation, other: Operation): boolean => {
    const list = op.attributeList;
    for (let index = 0; index < list.length; index += 2) {
      const name = list[index] as string;
      if (!sameAttribute(list[index + 1], other.attribute(name)) && !ignores(name, op)) return false;
    }
    return true;
  };
  return covers(left, right) && covers(right, left);
}

export function sameOperands(left: Operation, right: Operation): boolean {
  return (
    left.operandCount === right.operandCount &&
    left.operands.every((operand, index) => operand === right.operand(index))
  );
}

/** Whether an operation inserted at `point` could use `value`, which is of the same region or from outside it. */
export function isAvailableAt(value: Value, point: InsertionPoint): boolean {
  const { block, next } = point;
  const home = value.block;
  if (home === null || block.region === null || home.region !== block.region)
    return value.kind === 'constant' || home?.contains(block.parent) === true;
  const tree = dominatorsOf(block.region);
  return next === null ? tree.dominates(home, block) : tree.isAvailableAt(value, next);
}

/**
 * A folder that reuses an equal, pure operation which dominates the point. Flags count, so a plain `add` is not given an
 * `add nsw`. It checks each candidate against the present state, so it cannot hand out what a revert took away.
 */
export function reuseExisting(op: Operation, point: InsertionPoint | null): Value | undefined {
  const region = point?.block.region;
  if (!region || !op.traits.pure) return undefined;
  return lookalikesOf(op, region).find(
    (other) =>
      sameOperands(op, other) &&
      sameKind(op, other, (name) => name === op.dialect.locationAttribute) &&
      isAvailableAt(other.result, point),
  )?.result;
}
