import type { Context } from '../../core/stream/context.js';
import { isIrChange } from '../changes/events.js';
import { Region } from '../region.js';
import { DominatorTree } from './dominators.js';
import { forEachReshaped } from './touched.js';

type Analysis<T> = (region: Region) => T;

/** One listener for the life of the context. A revert, undo or redo is heard like any edit, so no answer is stale. */
function createCache(context: Context): WeakMap<Region, Map<Analysis<unknown>, unknown>> {
  const cache = new WeakMap<Region, Map<Analysis<unknown>, unknown>>();
  const forget = (region: Region | null | undefined): unknown => region && cache.delete(region);
  context.watch((change) => isIrChange(change) && forEachReshaped(change, forget));
  return cache;
}

/** The result of an analysis of a region's control flow, kept until that changes. */
export function cachedForShape<T>(region: Region, analysis: Analysis<T>): T {
  if (!(region instanceof Region)) throw new TypeError(`expected a region, such as fn.regions[0], not ${region}`);
  const { context } = region.parent;
  context.resume();
  const cache = context.store(createCache);
  let results = cache.get(region);
  if (results === undefined) {
    results = new Map();
    cache.set(region, results);
  }
  if (!results.has(analysis)) results.set(analysis, analysis(region));
  return results.get(analysis) as T;
}

const dominators = (region: Region): DominatorTree => new DominatorTree(region);

/** The region's dominator tree. It is cached, and made again once the region's blocks or edges have changed. */
export function dominatorsOf(region: Region): DominatorTree {
  return cachedForShape(region, dominators);
}
