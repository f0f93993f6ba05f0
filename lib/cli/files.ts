/* Reading the files that a command is given. */
import { createReadStream, existsSync, readFileSync, statSync } from 'node:fs';
import { MAX_SOURCE_SIZE } from '../source/decode.js';
import { EXIT, explainRefusal, Failure, onFile } from './failure.js';

/** Standard input, from when it has been measured until it is asked for. */
let unclaimedInput: Uint8Array | undefined;

/** Reads standard input ahead of `readBytes`, to learn its size. */
export async function readStandardInput(): Promise<Uint8Array> {
  unclaimedInput = await readBytes('-');
  return unclaimedInput;
}

/** The bytes of a file, or of standard input for `-`. */
export async function readBytes(path: string, limit = MAX_SOURCE_SIZE): Promise<Uint8Array> {
  if (path === '-') {
    const bytes = unclaimedInput;
    unclaimedInput = undefined;
    return bytes ?? readStream('standard input', process.stdin, limit);
  }
  const stats = onFile('read', path, () => statSync(path));
  if (!stats.isFile()) return readStream(path, createReadStream(path), limit);
  checkSize(path, stats.size, limit);
  return onFile('read', path, () => readFileSync(path));
}

async function readStream(name: string, stream: AsyncIterable<Buffer>, limit: number): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      size += chunk.length;
      checkSize(name, size, limit);
      chunks.push(chunk);
    }
  } catch (error) {
    throw explainRefusal('read', name, error);
  }
  return Buffer.concat(chunks);
}

/** The words of a shell command that are paths of files, such as its script. */
export function filesNamedIn(command = ''): string[] {
  return command.split(/\s+/).filter((word) => existsSync(word));
}

function checkSize(name: string, size: number, limit: number): void {
  if (size > limit)
    throw new Failure(EXIT.badInput, `error: ${name} is larger than the limit of ${limit / 2 ** 20} MiB`);
}
