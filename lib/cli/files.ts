import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import type WriteFileAtomic from 'write-file-atomic';
import { MAX_SOURCE_SIZE } from '../source/decode.js';
import { EXIT, Failure } from './failure.js';
import { clearProgress } from './terminal.js';

/** Runs a file operation, and turns the system's refusal into a message. */
export function onFile<T>(action: string, path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw cause === undefined ? error : new Failure(EXIT.badInput, `error: cannot ${action} ${path}: ${cause}`);
  }
}

/** The bytes of a file, or of standard input for `-`. */
export async function readBytes(path: string): Promise<Uint8Array> {
  const checkSize = (size: number): void => {
    if (size > MAX_SOURCE_SIZE)
      throw new Failure(EXIT.badInput, `error: ${path} is larger than the limit of ${MAX_SOURCE_SIZE / 2 ** 20} MiB`);
  };
  if (path !== '-') {
    checkSize(onFile('read', path, () => statSync(path).size));
    return onFile('read', path, () => readFileSync(path));
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    checkSize((size += chunk.length));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Replaces a file atomically, so that a failure loses nothing. With no path, or `-`, writes to standard output. */
export function writeResult(path: string | undefined, text: string): void {
  clearProgress();
  if (path === undefined || path === '-') return void process.stdout.write(text);
  onFile('write', path, () => {
    // Renaming over a device or a pipe would replace it.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) return writeFileSync(path, text);
    (createRequire(import.meta.url)('write-file-atomic') as typeof WriteFileAtomic).sync(path, text);
  });
}

export function makeFolder(path: string): void {
  onFile('create', path, () => mkdirSync(path, { recursive: true }));
}

/** A new folder in `parent`, named after `title`. It never reuses one, so no earlier evidence is lost. */
export function makeNewFolder(parent: string, title: string): string {
  makeFolder(parent);
  for (let number = 1; ; number++) {
    const path = join(parent, `${title.replace(/[^-\w.]+/g, '_').slice(0, 80)}-${number}`);
    if (
      !existsSync(path) &&
      onFile('create', path, () => mkdirSync(path, { recursive: true, mode: 0o700 })) !== undefined
    )
      return path;
  }
}

type Paths = Readonly<Record<string, string | undefined>>;

/** Refuses to write one of `outputs` over another, or over one of `others`. */
export function checkDistinct(outputs: Paths, others: Paths): void {
  const identify = (path: string | undefined): string | undefined => {
    if (path === undefined || path === '-') return undefined;
    const stats = onFile('find', path, () => statSync(path, { throwIfNoEntry: false }));
    return stats === undefined ? resolve(path) : stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  };
  for (const [name, path] of Object.entries(outputs)) {
    const id = identify(path);
    const clash =
      id && Object.entries({ ...others, ...outputs }).find(([other, each]) => other !== name && identify(each) === id);
    if (clash) throw new Failure(EXIT.badUsage, `error: ${name} would overwrite ${clash[0]}, ${path}`);
  }
}
