/* All that the command writes goes through here. It is whole, or else an error that leaves an old file as it was. */
import { existsSync, fstatSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { guardAgainstSignals } from '../external/interrupt.js';
import { STANDARD } from './descriptors.js';
import { destinationOf, isInternalPipe, probe, probeFolder, startWriting } from './destination.js';
import { EXIT, Failure, onFile } from './failure.js';
import { clearProgress } from './terminal.js';

const MAX_TITLE_LENGTH = 80;

const nameOf = (path: string): string => (path === '-' ? 'standard output' : path);

/** Whether writing to the path replaces a file, and so may be done again. With no path, the output is standard output. */
export function isReplaceable(path = '-'): boolean {
  return onFile('write', nameOf(path), () => destinationOf(path)).kind === 'file';
}

/** Writes to a path, or to standard output. Ctrl-C waits for a file to be replaced, so that no draft is left. */
export async function writeResult(path: string | undefined, text: string | Uint8Array): Promise<void> {
  if (isReplaceable(path)) await guardAgainstSignals(() => write(path!, text));
  else write(path ?? '-', text);
}

/** Writes to standard output. */
export function print(text: string | Uint8Array): void {
  write('-', text);
}

function write(path: string, text: string | Uint8Array): void {
  clearProgress();
  onFile('write', nameOf(path), () => startWriting(destinationOf(path), text).close());
}

export function makeFolder(path: string): void {
  onFile('create', path, () => mkdirSync(path, { recursive: true }));
}

/**
 * Saves files, by name, in a new folder in `parent` that is named after `title`, and returns its path. It never reuses a
 * folder, so no earlier evidence is lost, and it leaves none that lacks a file.
 */
export function saveInNewFolder(
  parent: string,
  title: string,
  filesFor: (folder: string) => Readonly<Record<string, string>>,
): string {
  const folder = makeNewFolder(parent, title);
  try {
    for (const [name, text] of Object.entries(filesFor(folder))) write(join(folder, name), text);
    return folder;
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}

function makeNewFolder(parent: string, title: string): string {
  makeFolder(parent);
  const stem = title.replace(/[^-\w.]+/g, '_').slice(0, MAX_TITLE_LENGTH);
  for (let number = 1; ; number++) {
    const path = join(parent, `${stem}-${number}`);
    if (existsSync(path)) continue;
    const created = onFile('create', path, () => mkdirSync(path, { recursive: true, mode: 0o700 }));
    // Another process may have been quicker.
    if (created !== undefined) return path;
  }
}

/** Refuses a folder that could not be created, or not be written in. It creates nothing. */
export function checkFolder(path: string): void {
  let existing = resolve(path);
  while (!existsSync(existing) && existing !== dirname(existing)) existing = dirname(existing);
  onFile('write in', path, () => probeFolder(existing));
}

/** Paths by what a message calls them. `-` is standard input or output. */
type Paths = Readonly<Record<string, string | readonly string[] | undefined>>;

interface NamedFile {
  readonly name: string;
  readonly path: string;
  /** The same for all paths to one regular file, and undefined for anything else. */
  readonly identity: string | undefined;
  readonly isReplaced: boolean;
}

/** Refuses, before any work, outputs that cannot be written, or that would overwrite each other or one of `inputs`. */
export function checkOutputs(outputs: Paths, inputs: Paths): void {
  const written = entriesOf(outputs).map(([name, path]) => checkOutput(name, path));
  const read = entriesOf(inputs).map(([name, path]) => {
    const identity = onFile('read', path, () => identityOf(path === '-' ? STANDARD.input : path));
    return { name, path, identity, isReplaced: false };
  });
  for (const output of written) {
    if (output.identity === undefined) continue;
    // Two descriptors may share a file, as after `2>&1`.
    const rivals = output.isReplaced ? [...read, ...written] : read;
    const clash = rivals.find((other) => other !== output && other.identity === output.identity);
    if (clash === undefined) continue;
    const path = output.path === '-' ? clash.path : output.path;
    throw new Failure(EXIT.badUsage, `error: ${output.name} would overwrite ${clash.name}, ${path}`);
  }
}

function entriesOf(paths: Paths): [name: string, path: string][] {
  return Object.entries(paths).flatMap(([name, list = []]) =>
    [list].flat().map((path): [string, string] => [name, path]),
  );
}

function checkOutput(name: string, path: string): NamedFile {
  return onFile('write', nameOf(path), () => {
    const destination = destinationOf(path);
    probe(destination);
    if (destination.kind === 'file')
      return { name, path, identity: identityOf(destination.path) ?? destination.path, isReplaced: true };
    if (destination.kind === 'stream') return { name, path, identity: identityOf(path), isReplaced: false };
    if (isInternalPipe(destination.descriptor))
      throw new Failure(EXIT.badInput, `error: cannot write ${path}: the command was not given that descriptor`);
    const identity = identityOf(destination.descriptor);
    return { name: path === '-' ? nameOf(path) : name, path, identity, isReplaced: false };
  });
}

function identityOf(file: string | number): string | undefined {
  const stats = typeof file === 'number' ? fstatSync(file) : statSync(file, { throwIfNoEntry: false });
  return stats?.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
}
