/* Finds the metadata nodes that may equal a given one. */
import type { Context } from '../../core/stream/context.js';
import { groupBy } from '../../ir/group-by.js';
import { hashText, mix } from '../../ir/reconcile/fingerprints.js';
import type { MetadataNode } from '../ir/metadata.js';

/** How many references deep a hash looks. Three tell apart the lists of types, whose members often start alike. */
const HASH_DEPTH = 3;

const createHashes = (): WeakMap<MetadataNode, number[]> => new WeakMap();

/** A hash that does not depend on how nodes are numbered. Compile units are matched by place, so all of them hash alike. */
export function hashOf(node: MetadataNode, depth = HASH_DEPTH): number {
  const cache = node.context.store(createHashes);
  let hashes = cache.get(node);
  if (hashes === undefined) {
    const text = node._parts.filter((part) => typeof part === 'string').join('');
    hashes = isCompileUnit(node) ? new Array<number>(HASH_DEPTH + 1).fill(0) : [hashText(text)];
    cache.set(node, hashes);
  }
  hashes[depth] ??= node.children.reduce((hash, child) => mix(hash, hashOf(child, depth - 1)), hashes[0]);
  return hashes[depth];
}

export function isCompileUnit(node: MetadataNode): boolean {
  return node.distinct && node.kind === 'DICompileUnit';
}

export function byHash(nodes: Iterable<MetadataNode>): Map<number, MetadataNode[]> {
  return groupBy(nodes, hashOf);
}

/** How many hashes there may be before those of collected nodes are first dropped. */
const FIRST_SWEEP = 1024;

/** The nodes that were made for single functions. They are in no table, so this is how a second function finds them. */
export class SharedNodes {
  private readonly buckets = new Map<number, WeakRef<MetadataNode>[]>();
  private nextSweep = FIRST_SWEEP;

  static of(context: Context): SharedNodes {
    return context.store(createShared);
  }

  withHash(hash: number): MetadataNode[] {
    return this.buckets.get(hash)?.flatMap((reference) => reference.deref() ?? []) ?? [];
  }

  add(node: MetadataNode): void {
    if (this.buckets.size >= this.nextSweep) this.sweep();
    const hash = hashOf(node);
    const alive = this.buckets.get(hash)?.filter((reference) => reference.deref() !== undefined) ?? [];
    this.buckets.set(hash, [...alive, new WeakRef(node)]);
  }

  private sweep(): void {
    for (const hash of this.buckets.keys()) if (this.withHash(hash).length === 0) this.buckets.delete(hash);
    this.nextSweep = Math.max(FIRST_SWEEP, 2 * this.buckets.size);
  }
}

const createShared = (): SharedNodes => new SharedNodes();
