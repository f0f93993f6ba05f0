/* Finds the operations that may equal a given one, in constant time, however many users its operands have. */
import { defineIndex } from '../analysis/cache.js';
import type { Operation } from '../operation.js';
import type { Region } from '../region.js';
import type { IrNode, Touches } from '../touched.js';
import { Buckets } from './buckets.js';

/** The fewest changes that an index follows, so that the one of a small region is not made again all the time. */
const MIN_UPDATES = 64;

/**
 * The operations of a region. One that changes is filed again and is never taken out, so the index is dropped once it
 * has followed as many changes as it began with operations. That bounds its memory, and keeps the total time linear.
 */
interface Index {
  readonly buckets: Buckets;
  updatesLeft: number;
}

class Indexes implements Touches {
  readonly byRegion = new WeakMap<Region, Index>();

  edited(node: IrNode): void {
    if (node.kind !== 'operation' || !node.traits.pure) return;
    const region = node.block?.region;
    const index = region && this.byRegion.get(region);
    if (!index) return;
    index.buckets.enter(node);
    index.updatesLeft--;
    if (index.updatesLeft === 0) this.byRegion.delete(region);
  }

  placed(node: IrNode): void {
    for (const each of node.kind === 'block' ? node.operations : [node]) this.edited(each);
  }
}

const indexesOf = defineIndex(() => new Indexes());

function createIndex(region: Region): Index {
  const operations = region.blocks.flatMap((block) => block.operations);
  const buckets = new Buckets();
  for (const op of operations) buckets.enter(op);
  return { buckets, updatesLeft: Math.max(operations.length, MIN_UPDATES) };
}

/** Every pure operation in the blocks of `region` that has the name and operands of `op`, and perhaps some others there. */
export function lookalikesOf(op: Operation, region: Region): Operation[] {
  const indexes = indexesOf(op.context).byRegion;
  if (!indexes.has(region)) indexes.set(region, createIndex(region));
  return [...indexes.get(region)!.buckets.bucketFor(op)].filter((other) => other.block?.region === region);
}
