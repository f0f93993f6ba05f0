/* The blobs at the end of a file, which attributes name as in `dense_resource<blob>`. */
import { EditError } from '../../core/stream/edit-error.js';
import type { Operation } from '../../ir/operation.js';
import { rootOf } from '../../ir/walk.js';
import { TRAILER } from '../dialect.js';
import { printAlone } from '../print.js';
import { linesOf } from './aliases.js';

export function isResourceBlock(line: string): boolean {
  return line.startsWith('{-#');
}

/** A trailer may have a line for each location in the module, so each is searched once. */
const blocksByTrailer = new WeakMap<readonly string[], readonly string[]>();

export function resourceBlocksOf(module: Operation): readonly string[] {
  const trailer = linesOf(module, TRAILER);
  if (!blocksByTrailer.has(trailer)) blocksByTrailer.set(trailer, trailer.filter(isResourceBlock));
  return blocksByTrailer.get(trailer)!;
}

/**
 * A block for each blob that a function is newly to name, itself or through the symbols that are copied for it. It throws
 * if the module has other bytes under such a name.
 */
export function missingResources(target: Operation, source: Operation, copied: Iterable<Operation>): string[] {
  const wantedBlocks = resourceBlocksOf(rootOf(source));
  if (wantedBlocks.length === 0) return [];
  const oldBlocks = resourceBlocksOf(rootOf(target));
  const known = new Set(keysIn(target));
  const newKeys = [...new Set([source, ...copied].flatMap(keysIn))].filter((key) => !known.has(key));
  return newKeys.flatMap((key) => {
    const [old, wanted] = [oldBlocks, wantedBlocks].map((blocks) => entryIn(blocks, key));
    if (wanted === undefined || old?.toUpperCase() === wanted.toUpperCase()) return [];
    if (old === undefined) return `{-# dialect_resources: { builtin: { ${wanted} } } #-}`;
    throw new EditError('conflict', `cannot reconcile one function: the module has another resource named ${key}`);
  });
}

export function keysIn(op: Operation): string[] {
  return printAlone(op).match(/(?<=dense_resource<)[\w$.]+/g) ?? [];
}

function entryIn(blocks: readonly string[], key: string): string | undefined {
  const entry = new RegExp(`(?<=[\\s{,])${key.replace(/[$.]/g, '\\$&')}: "\\w*"`);
  return blocks.flatMap((block) => entry.exec(block) ?? [])[0];
}
