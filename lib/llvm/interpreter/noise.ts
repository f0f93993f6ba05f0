/* Numbers that look random, and are the same on every run. */

/** Scrambles numbers into 32 bits. */
export function hash(...parts: readonly (number | string)[]): number {
  let state = 0x811c9dc5;
  const add = (number: number): void => {
    state = Math.imul(state ^ number, 0x9e3779b1);
    state ^= state >>> 15;
  };
  for (const part of parts) {
    if (typeof part === 'number') add(part);
    else for (let index = 0; index < part.length; index++) add(part.charCodeAt(index));
  }
  add(parts.length);
  return state >>> 0;
}

/** Words that matter as integers, as halves of wider ones, or as floats. */
const EDGE_WORDS = [0, 0, 1, 2, 5, -1, -1, 0x80000000, 0x7fffffff, 0x7fc00000, 0x3f800000, 0x7f800000, 0x80, 0xff];

/** Bytes that follow from the seed. Every other word or so is an edge case. */
export function noise(seed: number, size: number): number[] {
  const bytes: number[] = [];
  while (bytes.length < size) {
    const random = hash(seed, bytes.length);
    const word = EDGE_WORDS[random % (2 * EDGE_WORDS.length)] ?? random;
    bytes.push(word & 0xff, (word >> 8) & 0xff, (word >> 16) & 0xff, word >>> 24);
  }
  bytes.length = size;
  return bytes;
}
