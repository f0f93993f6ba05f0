/* The judge of exactness. It reads the IR through the public API alone, and shares no code with the tracker. */
import { textDiff } from '../core/text-diff.js';
import type { Block } from '../ir/block.js';
import type { Operation } from '../ir/operation.js';
import type { Value } from '../ir/value.js';
import { dump, forEachReachable } from '../objects/dump.js';
import { PropertyFailure } from '../pipeline/property-failure.js';

/** All that can be seen of some state: its text, and its objects and fields in a fixed order, to compare by identity. */
export interface Snapshot {
  /** The state for a reader. Where two texts differ, the failure shows their diff. */
  readonly text: string;
  /** What the text cannot show. Two snapshots are equal only if they have the same items, by identity and in order. */
  readonly items: readonly unknown[];
}

/** Every link, operand, attribute, name, type and use list in `root`, and its text if `print` is given. */
export function snapshotIr(root: Operation, print?: (op: Operation) => string): Snapshot {
  const items: unknown[] = [];
  const addUsable = (node: Value | Block): void => {
    items.push(node, node.name, node.erased, node.kind === 'block' ? node.region : node.type);
    for (const use of node.uses) items.push(use, use.user, use.index);
  };
  const addAttributes = (attributes: Map<string, unknown>): void =>
    attributes.forEach((value, name) => items.push(name, value));
  for (const op of [root, ...root.walk()]) {
    items.push(op, op.erased, op.block, op.previous, op.next, op.operandCount);
    for (const each of op.operands) items.push(each);
    for (const each of op.successors) items.push(each);
    addAttributes(op.attributes);
    op.results.forEach(addUsable);
    for (const block of op.regions.flatMap((region) => region.blocks)) {
      items.push(block.previous, block.next, block.first, block.last);
      addUsable(block);
      for (const argument of block.arguments) {
        addUsable(argument);
        addAttributes(argument.attributes);
      }
    }
  }
  return { text: print?.(root) ?? '', items };
}

/** Every object, key and value that can be reached through a proxy from `track`, in order. */
export function snapshotTracked(root: object): Snapshot {
  const items: unknown[] = [];
  forEachReachable(root, (_, value) => items.push(value));
  return { text: dump(root), items };
}

/** How two snapshots differ, or undefined if they do not. */
export function differenceBetween(expected: Snapshot, actual: Snapshot): string | undefined {
  if (expected.text !== actual.text) return `the text differs:\n${textDiff(expected.text, actual.text)}`;
  const count = Math.max(expected.items.length, actual.items.length);
  let at = 0;
  while (at < count && Object.is(expected.items[at], actual.items[at])) at++;
  if (at === count && expected.items.length === actual.items.length) return undefined;
  return `the text is the same, but an identity or an order is not: expected ${show(expected.items[at])}, found ${show(actual.items[at])}`;
}

function show(item: unknown): string {
  if (typeof item !== 'object' || item === null) return String(item);
  return 'user' in item ? `a use by ${String(item.user)}` : 'toString' in item ? String(item) : 'an object';
}

export function assertSame(expected: Snapshot, actual: Snapshot, what: string): void {
  const difference = differenceBetween(expected, actual);
  if (difference !== undefined) throw new PropertyFailure(`${what}: ${difference}`);
}
