import type { Change } from '../core/stream/change.js';
import { sameAttribute, type AttributeValue } from './attributes.js';
import { isIrChange, type IrChange } from './changes/events.js';
import type { SetUse } from './changes/operand-changes.js';
import { visitTouched, type IrNode } from './touched.js';
import type { Result } from './value.js';

/** What a range of changes amounts to. A node is in at most one of `inserted`, `removed` and `moved`. */
export interface NetChanges {
  /** It was detached before, and has a place after. */
  readonly inserted: ReadonlySet<IrNode>;
  /** It had a place before, and is detached or erased after. */
  readonly removed: ReadonlySet<IrNode>;
  /** Its parent or what follows it is not what it was. */
  readonly moved: ReadonlySet<IrNode>;
  /** It was there before and after, with another operand, successor, attribute, name or type. */
  readonly changed: ReadonlySet<IrNode>;
}

/** The first and the last state of each of a node's parts. */
type Ends = Map<unknown, { readonly from: unknown; to: unknown }>;

/** Where an operation or a block is, by what follows it, or where an argument is, by its index. */
interface Place {
  readonly parent: object;
  readonly next?: object | null;
  readonly index?: number;
}

const PLACE = Symbol('place');

/**
 * Nets out changes, in the order that they were made: an operation that is inserted and then erased is nothing. It
 * refuses a change to anything but this package's IR.
 */
export function summarize(changes: Iterable<Change>): NetChanges {
  const nodes = new Map<IrNode, Ends>();
  for (const change of changes) {
    if (!isIrChange(change)) {
      const remedy = 'pass changes.filter(isIrChange) to leave out the others';
      throw new TypeError(
        `summarize() takes only changes to operations and blocks, not to '${change.target}': ${remedy}`,
      );
    }
    // To erase what was detached already changes nothing that can be seen.
    if (change.target === 'erased') continue;
    forEachPart(change, (node, part) => {
      let ends = nodes.get(node);
      if (ends === undefined) {
        ends = new Map();
        nodes.set(node, ends);
      }
      const known = ends.get(part);
      if (known === undefined) ends.set(part, { from: change.from, to: change.to });
      else known.to = change.to;
    });
  }

  const net = {
    inserted: new Set<IrNode>(),
    removed: new Set<IrNode>(),
    moved: new Set<IrNode>(),
    changed: new Set<IrNode>(),
  };
  for (const [node, ends] of nodes) {
    const place = ends.get(PLACE) as { from: Place | null; to: Place | null } | undefined;
    ends.delete(PLACE);
    if (place !== undefined) {
      const { from, to } = place;
      if (from === null && to !== null) net.inserted.add(node);
      if (from !== null && to === null) net.removed.add(node);
      if (from === null || to === null) continue;
      if (!isSamePlace(from, to)) net.moved.add(node);
    }
    const differs = [...ends.values()].some(
      ({ from, to }) => !sameAttribute(from as AttributeValue, to as AttributeValue),
    );
    if (differs) net.changed.add(node);
  }
  return net;
}

function isSamePlace(left: Place, right: Place): boolean {
  return left.parent === right.parent && left.next === right.next && left.index === right.index;
}

/** Tells `visit` of each node that a change is about, with a key for the part of it that changes. */
function forEachPart(change: IrChange, visit: (node: IrNode, part: unknown) => void): void {
  if (change.target === 'uses') return change.uses.forEach((use) => visit(use.user, use));
  visitTouched(change, { placed: (node) => visit(node, PLACE), edited: (node) => visit(node, partOf(change)) });
}

function partOf(change: Exclude<IrChange, { target: 'uses' }>): unknown {
  if (change.target === 'operand' || change.target === 'successor') return (change as unknown as SetUse).use;
  if (change.target === 'attribute') return `attribute ${change.name}`;
  return change.node.kind === 'result' ? `${change.target} ${(change.node as Result).index}` : change.target;
}
