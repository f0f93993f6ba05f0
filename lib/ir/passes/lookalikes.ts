/* Finds the operations that may equal a given one, in constant time, however many users its operands have. */
import type { Context } from '../../core/stream/context.js';
import { forEachTouched } from '../analysis/touched.js';
import { isIrChange } from '../changes/events.js';
import type { Operation } from '../operation.js';
import type { Region } from '../region.js';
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

function createIndexes(context: Context): WeakMap<Region, Index> {
  const indexes = new WeakMap<Region, Index>();
  const update = (op: Operation): void => {
    const region = op.block?.region;
    const index = region && op.traits.pure ? indexes.get(region) : undefined;
    if (index === undefined) return;
    index.buckets.enter(op);
    index.updatesLeft--;
    if (index.updatesLeft === 0) indexes.delete(region!);
  };
  context.watch((change) => {
    forEachTouched(change, update);
    if (isIrChange(change) && change.target === 'block') change.node.operations.forEach(update);
  });
  return indexes;
}

function createIndex(region: Region): Index {
  const operations = region.blocks.flatMap((block) => block.operations);
  const buckets = new Buckets();
  for (const op of operations) buckets.enter(op);
  return { buckets, updatesLeft: Math.max(operations.length, MIN_UPDATES) };
}

/** Every pure operation in the blocks of `region` that has the name and operands of `op`, and perhaps some others there. */
export function lookalikesOf(op: Operation, region: Region): Operation[] {
  const indexes = op.context.store(createIndexes);
  if (!indexes.has(region)) indexes.set(region, createIndex(region));
  return [...indexes.get(region)!.buckets.bucketFor(op)].filter((other) => other.block?.region === region);
}
