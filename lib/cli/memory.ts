/* V8 aborts when its heap is full, and no code can catch that. So an input that would fill it is refused beforehand. */
import { getHeapStatistics } from 'node:v8';
import { EXIT, Failure } from './failure.js';

const MIB = 2 ** 20;
/** Once it has been read, a line of IR takes about this many bytes of the heap, besides its text. */
const BYTES_PER_LINE = 400;
const NEWLINE = 0x0a;

export function checkRoomFor(text: Uint8Array): void {
  const limit = getHeapStatistics().heap_size_limit;
  // Most inputs would fit even if each byte were a line, and need not be counted.
  if (text.length * (BYTES_PER_LINE + 1) < limit) return;
  let needed = text.length;
  for (let at = text.indexOf(NEWLINE); at >= 0; at = text.indexOf(NEWLINE, at + 1)) needed += BYTES_PER_LINE;
  if (needed > limit) throw lackOfMemory('the input is too large', needed);
}

/** The advice leaves room for twice what is `needed`. */
export function lackOfMemory(what: string, needed = getHeapStatistics().heap_size_limit): Failure {
  const limit = Math.round(getHeapStatistics().heap_size_limit / MIB);
  const advice = `To give Node.js more, set NODE_OPTIONS=--max-old-space-size=${Math.ceil((2 * needed) / MIB)}`;
  return new Failure(EXIT.badInput, `error: ${what} for a heap of ${limit} MiB. ${advice}`);
}
