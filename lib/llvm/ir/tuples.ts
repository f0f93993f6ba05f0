/* Typed views of the metadata tuples that passes read. A tuple is stored as text, and passes ask here what it says. */
import type { Context } from '../../core/stream/context.js';
import type { Operation } from '../../ir/operation.js';
import { MetadataNode, type NodePart } from './metadata.js';

/** A string without its quotes, or the value of an `i32`. An item of any other kind is undefined. */
type Item = string | number | undefined;

const ITEM = /!"([^"]*)"|i32 (-?\d+)|[^\s,][^,]*/g;
const INTEGER_ITEM = /"[^"]*"|\bi\d+ (-?\d+|true|false)/g;

/** The module's flags are asked for at each function, so each tuple is read once. */
const itemsByParts = new WeakMap<readonly NodePart[], readonly Item[]>();

/** The items of a tuple that has no other written inside it. What is not a tuple has none. */
export function itemsOf(node: unknown): readonly Item[] {
  if (!(node instanceof MetadataNode)) return [];
  if (!itemsByParts.has(node._parts)) {
    const matches = /^(?:distinct )?!\{(.*)\}$/.exec(String(node))?.[1].matchAll(ITEM) ?? [];
    const items = Array.from(matches, ([, string, digits]) => (digits === undefined ? string : Number(digits)));
    itemsByParts.set(node._parts, items);
  }
  return itemsByParts.get(node._parts)!;
}

/** The integers of any width among the items of a tuple, in order. */
export function integersIn(node: MetadataNode): bigint[] {
  const own = node._parts.filter((part) => typeof part === 'string').join(' ');
  return Array.from(own.matchAll(INTEGER_ITEM), ([, digits]) => digits ?? [])
    .flat()
    .map(toInteger);
}

/** A constant as LLVM writes one. */
export function toInteger(digits: string): bigint {
  return digits === 'true' || digits === 'false' ? BigInt(digits === 'true') : BigInt(digits);
}

/** The odds of the two sides of a branch or a select. */
export interface BranchWeights {
  readonly whenTrue: number;
  readonly whenFalse: number;
  /** Whether they come from `__builtin_expect`. */
  readonly isExpected?: boolean;
}

/** Undefined unless the instruction's `!prof` holds the weights of two sides. */
export function branchWeightsOf(op: Operation): BranchWeights | undefined {
  const [label, ...rest] = itemsOf(op.attribute('!prof'));
  const isExpected = rest[0] === 'expected';
  const [whenTrue, whenFalse] = rest.slice(isExpected ? 1 : 0);
  if (label !== 'branch_weights' || typeof whenTrue !== 'number' || typeof whenFalse !== 'number') return undefined;
  return { whenTrue, whenFalse, isExpected };
}

/** A new node for `!prof`. */
export function weightsNode(context: Context, { whenTrue, whenFalse, isExpected }: BranchWeights): MetadataNode {
  const origin = isExpected ? '!"expected", ' : '';
  return MetadataNode.of(context, () => [`!{!"branch_weights", ${origin}i32 ${whenTrue}, i32 ${whenFalse}}`]);
}
