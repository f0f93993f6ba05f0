/* What a capture can tell of the built-in objects that `track` takes for leaves. */

/** An Error keeps all its state in properties, so it is noted like any object. */
export function isError(leaf: object): boolean {
  return tagOf(leaf) === '[object Error]';
}

/**
 * A copy of the time in a Date, or of the bytes in a buffer or a view of one. A write there can be detected. It is not
 * taken back, since views may overlap, and may share their buffer with data that is no part of the tree.
 */
export function contentsOf(leaf: object): ArrayLike<number> | undefined {
  const tag = tagOf(leaf);
  if (tag === '[object Date]') return [Date.prototype.getTime.call(leaf)];
  const isView = ArrayBuffer.isView(leaf);
  if (!isView && tag !== '[object ArrayBuffer]') return undefined;
  const { byteLength } = leaf as ArrayBuffer;
  // A buffer that has been transferred is empty, and refuses a new view.
  if (byteLength === 0) return [];
  const bytes = isView ? new Uint8Array(leaf.buffer, leaf.byteOffset, byteLength) : new Uint8Array(leaf as ArrayBuffer);
  return bytes.slice();
}

export function isSameContents(left: ArrayLike<number>, right: ArrayLike<number>): boolean {
  if (left.length !== right.length) return false;
  for (let at = 0; at < left.length; at++) if (!Object.is(left[at], right[at])) return false;
  return true;
}

function tagOf(value: object): string {
  return Object.prototype.toString.call(value);
}
