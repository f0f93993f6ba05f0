import { loopsOf } from '../../ir/analysis/loops.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { Phi } from '../ir/instructions.js';

const INCREMENTS: ReadonlySet<string> = new Set(['add', 'sub', 'getelementptr']);

export interface Induction {
  readonly start: Value;
  readonly next: Value;
  /** The instruction that gives `next`, if the phi is what it adds to. */
  readonly increment: Operation | undefined;
}

/** For a phi in a loop's header that has one value from outside and one from inside. */
export function inductionOf(value: Value): Induction | undefined {
  const phi = Phi.of(value.definition);
  const loop = phi && loopsOf(value.block!.region!).loopOf(value.block!);
  if (!phi || loop?.header !== value.block) return undefined;
  const valuesOf = (entries: Phi['entries']): Value[] => [...new Set(entries.map((entry) => entry.value))];
  const starts = valuesOf(phi.entries.filter(({ block }) => !loop!.contains(block)));
  const nexts = valuesOf(phi.entries.filter(({ block }) => loop!.contains(block)));
  if (starts.length !== 1 || nexts.length !== 1) return undefined;
  const op = nexts[0].definition;
  const addsToPhi =
    op !== null &&
    INCREMENTS.has(op.name) &&
    (op.operand(0) === value || (op.name === 'add' && op.operand(1) === value));
  return { start: starts[0], next: nexts[0], increment: addsToPhi ? op : undefined };
}

/** The increment of the induction variable of `header` that `value` is, before or after it is incremented. */
export function incrementOf(value: Value, header: Block): Operation | undefined {
  const of = (phi: Value): Operation | undefined => (phi.block === header ? inductionOf(phi)?.increment : undefined);
  return value.definition?.operands.map(of).find((each) => each === value.definition) ?? of(value);
}
