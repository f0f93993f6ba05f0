/* Numbers that look random, and are the same on every run. */

/** Scrambles whole numbers and texts into 32 bits. */
export function hash(...parts: readonly (number | string)[]): number {
  let state = 0x811c9dc5;
  const add = (number: number): void => {
    state = Math.imul(state ^ number, 0x9e3779b1);
    state ^= state >>> 15;
  };
  for (const part of parts) {
    if (typeof part === 'string') {
      for (let index = 0; index < part.length; index++) add(part.charCodeAt(index));
    } else {
      add(part);
      add(part / 2 ** 32);
    }
  }
  add(parts.length);
  return state >>> 0;
}
