/* What a capture can tell of the built-in objects that `track` takes for leaves. */

import { isMarkedLeaf } from '../../core/stream/leaf.js';
import { kindOf, type Kind } from '../kinds.js';

/** All that can change of these is in their properties, so they are noted like any object. */
const PLAIN_TAGS = ['[object Error]', '[object RegExp]'];
/** Their text is all that these hold. */
const TEXT_TAGS = ['[object URL]', '[object URLSearchParams]'];

/** The kind of note that a capture takes of an object; undefined if it takes none. */
export function notedKindOf(raw: object): Kind | undefined {
  return kindOf(raw) ?? (!isMarkedLeaf(raw) && PLAIN_TAGS.includes(tagOf(raw)) ? 'object' : undefined);
}

/**
 * A copy of the time in a Date, of the text of a URL, or of the bytes in a buffer or a view of one. A write there can be
 * detected. It is not taken back, since views may overlap, and may share their buffer with data that is no part of the tree.
 */
export function contentsOf(leaf: object): ArrayLike<unknown> | undefined {
  const tag = tagOf(leaf);
  if (tag === '[object Date]') return [Date.prototype.getTime.call(leaf)];
  if (TEXT_TAGS.includes(tag)) return [String(leaf)];
  const isView = ArrayBuffer.isView(leaf);
  if (!isView && !tag.endsWith('ArrayBuffer]')) return undefined;
  const { byteLength } = leaf as ArrayBuffer;
  // A buffer that has been transferred is empty, and refuses a new view.
  if (byteLength === 0) return [];
  const bytes = isView ? new Uint8Array(leaf.buffer, leaf.byteOffset, byteLength) : new Uint8Array(leaf as ArrayBuffer);
  return bytes.slice();
}

export function isSameContents(left: ArrayLike<unknown>, right: ArrayLike<unknown>): boolean {
  if (left.length !== right.length) return false;
  for (let at = 0; at < left.length; at++) if (!Object.is(left[at], right[at])) return false;
  return true;
}

function tagOf(value: object): string {
  return Object.prototype.toString.call(value);
}
