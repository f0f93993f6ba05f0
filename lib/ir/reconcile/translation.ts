import type { AttributeValue } from '../attributes.js';
import type { Block } from '../block.js';
import type { Operation } from '../operation.js';
import type { Type } from '../type.js';
import type { Constant, Value } from '../value.js';

export type Side = 'source' | 'target';

/** Gives the value or block of the target that stands for one of the source. */
export type Resolve = (node: Value | Block) => Value | Block;

/**
 * A dialect's share of reconciling. The source was read by itself, perhaps into another context, so each of its types,
 * constants and attributes has to be said again in the target's terms. None of these methods edits anything.
 */
export interface Translation {
  type(type: Type): Type;
  /** If `current`, which the target has in that place, means the same, then it is the answer. */
  attribute(name: string, value: AttributeValue, current: AttributeValue | undefined): AttributeValue;
  /** Likewise for a constant. A dialect that has none leaves this out. */
  constant?(constant: Constant, current: Value | undefined, resolve: Resolve): Value;
  /** Text that is equal for equal things, however each side numbers them. It only guides the matching. */
  hint(part: AttributeValue | Constant, side: Side): string;
  /** The name by which the rest of the module knows an operation, if it has one. */
  symbolOf(op: Operation): string | undefined;
  /** Whether an attribute is one of the module's tables, which the dialect brings up to date by itself. */
  isTable(name: string): boolean;
  /** Whether the text shows an attribute's place among the others of which this is true. */
  isOrdered(name: string): boolean;
  /** The lists into which the printer sorts a block's operations, if it does. Only the order within each one shows. */
  sectionsOf?(block: Block): readonly Section[] | undefined;
  /** What the printer puts before the number that makes a name unique. */
  readonly nameSeparator: string;
}

/** Operations of one block that are printed together. */
export interface Section {
  readonly operations: readonly Operation[];
  readonly isOrdered: boolean;
}
