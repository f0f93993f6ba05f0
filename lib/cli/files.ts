/* Reading the files that a command is given. */
import { createReadStream, existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import parseCommand from 'shell-quote/parse.js';
import { MAX_SOURCE_SIZE } from '../ir/text/decode.js';
import { EXIT, explainRefusal, Failure, onFile } from './failure.js';

/** The bytes of a file, or of standard input for `-`. */
export async function readBytes(path: string, limit = MAX_SOURCE_SIZE): Promise<Uint8Array> {
  if (path === '-') return readStream('standard input', process.stdin, limit);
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

/** The files that a shell command names, such as its script. A quoted word may be a command itself, as after `sh -c`. */
export function filesNamedIn(command = ''): string[] {
  return wordsOf(command).flatMap((word) => {
    const isCommand = word.length < command.length && /\s/.test(word);
    return [...filesNamedBy(word), ...(isCommand ? filesNamedIn(word) : [])];
  });
}

/** The file that one argument names, by itself or as in `--script=FILE`. */
export function filesNamedBy(word: string): string[] {
  const value = word.slice(word.indexOf('=') + 1);
  const paths = [word, value, value.replace(/^~(?=\/)/, homedir)];
  return [...new Set(paths)].filter((path) => existsSync(path));
}

function wordsOf(command: string): string[] {
  try {
    return parseCommand(command, process.env).filter((entry) => typeof entry === 'string');
  } catch {
    // The shell itself says what is wrong with the command.
    return [];
  }
}

function checkSize(name: string, size: number, limit: number): void {
  if (size > limit)
    throw new Failure(EXIT.badInput, `error: ${name} is larger than the limit of ${limit / 2 ** 20} MiB`);
}
