/*
 * The one cache of a context, and its one listener. An answer is kept for as long as what it was worked out from stays: the
 * whole state, the shape of a region, or the contents of an operation. A revert, an undo or a redo is heard like any edit.
 */
import type { Change } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import { isIrChange } from '../changes/events.js';
import type { Operation } from '../operation.js';
import { Region } from '../region.js';
import { visitTouched, type Touches } from '../touched.js';
import { DominatorTree } from './dominators.js';
import { Versions } from './versions.js';

type Analysis<T> = (region: Region) => T;

class Cache implements Touches {
  changeCount = 0;
  /** It is null until a shape is asked about, so that edits pay nothing for it. */
  shapes: WeakMap<Region, Map<Analysis<unknown>, unknown>> | null = null;
  readonly versions: Versions;
  readonly indexes: Touches[] = [];

  constructor(context: Context) {
    this.versions = new Versions(context);
    context.watch((change) => this.hear(change));
  }

  reshaped(region: Region): void {
    this.shapes!.delete(region);
  }

  private hear(change: Change): void {
    this.changeCount++;
    if (!isIrChange(change)) return;
    if (this.shapes !== null) visitTouched(change, this);
    this.versions.hear(change);
    for (const index of this.indexes) visitTouched(change, index);
  }
}

const createCache = (context: Context): Cache => new Cache(context);

/** A number that rises with each change of any kind. */
export function timeOf(context: Context): number {
  return context.follower(createCache).changeCount;
}

/** Remembers the answers of `ask` until anything in the context changes. */
export function cachedForState<Key, Answer>(context: Context, ask: (key: Key) => Answer): (key: Key) => Answer {
  const answers = new Map<Key, Answer>();
  let askedAt = timeOf(context);
  return (key) => {
    if (askedAt !== timeOf(context)) answers.clear();
    askedAt = timeOf(context);
    if (!answers.has(key)) answers.set(key, ask(key));
    return answers.get(key)!;
  };
}

/** The result of an analysis of a region's control flow, kept until that changes. */
export function cachedForShape<T>(region: Region, analysis: Analysis<T>): T {
  if (!(region instanceof Region)) throw new TypeError(`expected a region, such as fn.regions[0], not ${region}`);
  const cache = region.parent.context.follower(createCache);
  cache.shapes ??= new WeakMap();
  let results = cache.shapes.get(region);
  if (results === undefined) {
    results = new Map();
    cache.shapes.set(region, results);
  }
  if (!results.has(analysis)) results.set(analysis, analysis(region));
  return results.get(analysis) as T;
}

/**
 * What `compute` says of an operation, such as a function. It may depend on all that the operation holds, and on the names
 * and types of the values that it uses. `question` tells it from other answers, and it is kept no longer than that lives.
 * It holds again once the edits since have been reverted, so it is of no use to a check that reverts are exact.
 */
export function cachedForContents<T>(op: Operation, question: object, compute: () => T): T {
  // What is being built silently will change with no event, and a rehearsed state will soon be gone.
  if (!op.context.trustsCaches) return compute();
  const answers = op.context.follower(createCache).versions.answersAbout(op);
  if (!answers.has(question)) answers.set(question, compute());
  return answers.get(question) as T;
}

/**
 * For an index that is too large to make again after each change. This returns the function that gives a context's index. It
 * is made on the first call, and has been told of all that has been touched since.
 */
export function defineIndex<Index extends Touches>(create: () => Index): (context: Context) => Index {
  const createAndEnter = (context: Context): Index => {
    const index = create();
    context.store(createCache).indexes.push(index);
    return index;
  };
  return (context) => context.follower(createAndEnter);
}

const dominators = (region: Region): DominatorTree => new DominatorTree(region);

/** The region's dominator tree. It is cached, and made again once the region's blocks or edges have changed. */
export function dominatorsOf(region: Region): DominatorTree {
  return cachedForShape(region, dominators);
}
