/* Writing to open descriptors. `process.stdout` will not do: for a file it ignores a short write. */
import { writeSync } from 'node:fs';

export const STANDARD = { input: 0, output: 1, error: 2 } as const;
const FULL_PIPE_PAUSE_MS = 1;
const PIECE_BYTES = 2 ** 18;

/** Writes every byte, or throws. A reader that has seen enough, such as `head`, is no error. */
export function writeAll(descriptor: number, content: string | Uint8Array): void {
  if (typeof content !== 'string') return writeBytes(descriptor, content);
  // A module's text is encoded piece by piece, so that memory never holds it twice.
  const encoder = new TextEncoder();
  const piece = new Uint8Array(PIECE_BYTES);
  for (let rest = content; rest !== '';) {
    const { read, written } = encoder.encodeInto(rest, piece);
    writeBytes(descriptor, piece.subarray(0, written));
    rest = rest.slice(read);
  }
}

function writeBytes(descriptor: number, bytes: Uint8Array): void {
  let written = 0;
  for (;;) {
    try {
      written += writeSync(descriptor, bytes, written);
      if (written === bytes.length) return;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EPIPE') return;
      if (code !== 'EAGAIN') throw error;
      // The pipe is full, and one of the processes that share it has made it non-blocking.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FULL_PIPE_PAUSE_MS);
    }
  }
}
