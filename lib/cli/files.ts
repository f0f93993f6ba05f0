import { existsSync, fstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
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

type Paths = Readonly<Record<string, string | readonly string[] | undefined>>;

/** Refuses to write one of `outputs` over another, or over one of `inputs`, where `-` is what standard input reads. */
export function checkDistinct(outputs: Paths, inputs: Paths): void {
  const identify = (paths: Paths, isInput: boolean): { name: string; path: string; id: string }[] =>
    Object.entries(paths).flatMap(([name, list = []]) =>
      [list].flat().flatMap((path) => {
        if (path === '-' && !isInput) return [];
        const stats = onFile('find', path, () =>
          path === '-' ? fstatSync(0) : statSync(path, { throwIfNoEntry: false }),
        );
        return stats?.isFile() === false ? [] : { name, path, id: stats ? `${stats.dev}:${stats.ino}` : resolve(path) };
      }),
    );
  const written = identify(outputs, false);
  const all = [...identify(inputs, true), ...written];
  for (const output of written) {
    const clash = all.find((other) => other !== output && other.id === output.id);
    if (clash) throw new Failure(EXIT.badUsage, `error: ${output.name} would overwrite ${clash.name}, ${output.path}`);
  }
}
