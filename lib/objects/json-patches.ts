import type { OperatorFunction } from 'rxjs';
import { defer } from 'rxjs/internal/observable/defer';
import { filter } from 'rxjs/internal/operators/filter';
import { map } from 'rxjs/internal/operators/map';
import type { Change } from '../core/stream/change.js';
import { catchUp } from './backlog.js';
import { PROTOTYPE } from './capture/definitions.js';
import { kindOf } from './kinds.js';
import { RawRecord, untrack, type Write } from './raw.js';

/** An operation of JSON Patch, as RFC 6902 defines it. */
export type JsonPatch =
  | {
      /** Whether the place is new, or had a value. */
      readonly op: 'add' | 'replace';
      /** A JSON Pointer. */
      readonly path: string;
      /** A copy, which shares nothing with the tree. */
      readonly value: unknown;
    }
  | {
      /** The value goes. */
      readonly op: 'remove';
      /** A JSON Pointer. */
      readonly path: string;
    };

/**
 * An operator for `context.changes$`. For each change to the tree, reverts and undos too, it emits the operations that do the
 * same to a copy that `JSON.stringify` made when it was subscribed to. What JSON cannot hold, such as a Map or a cycle, is a
 * `TypeError`. It reads the tree, so it must come before any operator that delays.
 */
export function jsonPatches(root: object): OperatorFunction<Change, JsonPatch[]> {
  if (typeof root !== 'object' || root === null)
    throw new TypeError('jsonPatches() takes the root of a tracked or captured tree');
  return (changes) =>
    defer(() => {
      const patcher = new Patcher(untrack(root));
      return changes.pipe(
        map((change) => patcher.patchesFor(change)),
        filter((patches) => patches.length > 0),
      );
    });
}

class Patcher {
  /** For each object, those that have held it. Whether one still does is seen when a path is needed. */
  private readonly holders = new WeakMap<object, Set<object>>();

  constructor(private readonly root: object) {
    this.copyOf(root, undefined);
  }

  patchesFor(change: Change): JsonPatch[] {
    if (!(change instanceof RawRecord)) return [];
    const raw = change.raw as object;
    return this.pathsOf(raw, []).flatMap((path) =>
      this.patchesAt(
        path,
        raw,
        change.write,
        change.kind === 'insert' ? undefined : (change as { from?: unknown }).from,
      ),
    );
  }

  private patchesAt(path: string, raw: object, write: Write, from: unknown): JsonPatch[] {
    if (write.kind === 'splice') {
      const { index, count, items } = write;
      const put = Array.from(items, (item, at): JsonPatch => ({
        op: at < count ? 'replace' : 'add',
        path: `${path}/${index + at}`,
        value: this.copyOf(item, raw) ?? null,
      }));
      const removed = Array.from({ length: Math.max(count - items.length, 0) }, (): JsonPatch => ({
        op: 'remove',
        path: `${path}/${index + items.length}`,
      }));
      return [...put, ...removed];
    }
    const { key } = write;
    // Only what a capture finds in an array with very many holes comes as a property.
    if (Array.isArray(raw)) return [{ op: 'replace', path, value: this.copyOf(raw, undefined) }];
    const now = Object.getOwnPropertyDescriptor(raw, key as PropertyKey);
    if (typeof key !== 'string' || write.entries === PROTOTYPE || (now !== undefined && !now.enumerable)) return [];
    const value = this.copyOf(now?.value, raw);
    const place = `${path}/${escape(key)}`;
    if (value === undefined) return isShown(from) ? [{ op: 'remove', path: place }] : [];
    return [{ op: isShown(from) ? 'replace' : 'add', path: place, value }];
  }

  /** An object that is in the tree twice has two. One that is not in it has none. */
  private pathsOf(raw: object, below: readonly object[]): string[] {
    if (raw === this.root) return [''];
    const holders = this.holders.get(raw);
    if (holders === undefined || below.includes(raw)) return [];
    return [...holders].flatMap((holder) => {
      const keys = keysOf(holder, raw);
      if (keys.length === 0) holders.delete(holder);
      const paths = keys.length === 0 ? [] : this.pathsOf(holder, [...below, raw]);
      return paths.flatMap((path) => keys.map((key) => `${path}/${escape(key)}`));
    });
  }

  /** A value as JSON has it, or undefined if JSON leaves it out. It notes who holds each object. */
  private copyOf(given: unknown, holder: object | undefined): unknown {
    const { holders } = this;
    const outermost = untrack(given);
    function note(this: object, key: string, shown: unknown): unknown {
      const raw = untrack(shown);
      if (typeof raw !== 'object' || raw === null) return raw;
      const kind = kindOf(raw);
      if (kind === 'map' || kind === 'set')
        throw new TypeError(`jsonPatches() cannot write the ${kind} under '${key}' as JSON`);
      catchUp(raw);
      const parent = raw === outermost ? holder : this;
      if (parent !== undefined) holders.set(raw, (holders.get(raw) ?? new Set()).add(parent));
      return raw;
    }
    const text = JSON.stringify(outermost, note) as string | undefined;
    return text === undefined ? undefined : JSON.parse(text);
  }
}

function keysOf(holder: object, raw: object): string[] {
  catchUp(holder);
  if (!Array.isArray(holder))
    return Object.keys(holder).filter((key) => untrack(Object.getOwnPropertyDescriptor(holder, key)!.value) === raw);
  const keys: string[] = [];
  for (let index = 0; index < holder.length; index++) if (untrack(holder[index]) === raw) keys.push(String(index));
  return keys;
}

const isShown = (value: unknown): boolean => !['undefined', 'function', 'symbol'].includes(typeof value);
const escape = (key: string): string => key.replaceAll('~', '~0').replaceAll('/', '~1');
