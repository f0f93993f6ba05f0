/* What an output path leads to, and how bytes get there whole. Errors here are the system's own. */
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  type Stats,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { STANDARD, writeAll } from './descriptors.js';

export type Destination =
  /** A regular file, which need not exist yet. It is replaced. Its path has no links in it. */
  | { readonly kind: 'file'; readonly path: string }
  /** One of our open descriptors. It is written where it stands, whatever is behind it. */
  | { readonly kind: 'descriptor'; readonly descriptor: number }
  /** A device, a named pipe, or another process's descriptor. It is opened and appended to. */
  | { readonly kind: 'stream'; readonly path: string };

const DESCRIPTOR_FOLDER = /^\/(?:dev|proc\/(?<pid>\d+)(?:\/task\/\d+)?)\/fd$/;
const PERMISSION_BITS = 0o7777;

/** Follows links one at a time, since `realpath` fails on a dangling one, and sees through a descriptor. */
export function destinationOf(path: string): Destination {
  if (path === '-') return { kind: 'descriptor', descriptor: STANDARD.output };
  // This throws for a cycle of links, and for a missing path that could not be a file's.
  const stats = statSync(path, { throwIfNoEntry: path === '' || path.endsWith(sep) });
  for (let link = path; ;) {
    const folder = realpathSync.native(dirname(link));
    const name = basename(link);
    const descriptors = DESCRIPTOR_FOLDER.exec(folder);
    if (descriptors !== null && /^\d+$/.test(name)) {
      const owner = descriptors.groups!.pid;
      const isOurs = owner === undefined || owner === readlinkSync('/proc/self');
      return isOurs ? { kind: 'descriptor', descriptor: Number(name) } : { kind: 'stream', path };
    }
    if (!lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink())
      return stats?.isFile() === false ? { kind: 'stream', path } : { kind: 'file', path: join(folder, name) };
    const target = readlinkSync(link);
    // `join` would cancel a `..` against a folder that may itself be a link.
    link = isAbsolute(target) ? target : folder + sep + target;
  }
}

/** Throws what a write would throw, as far as that can be known, and changes nothing. */
export function probe(destination: Destination): void {
  if (destination.kind === 'descriptor') return writeAll(destination.descriptor, new Uint8Array());
  const stats = statSync(destination.path, { throwIfNoEntry: destination.kind === 'stream' });
  if (stats !== undefined) accessSync(destination.path, constants.W_OK);
  if (destination.kind === 'file') probeFolder(dirname(destination.path));
  // Neither can be opened. A named pipe is not tried, since its reader would take that for the end.
  else if (stats!.isDirectory() || stats!.isSocket()) closeSync(openSync(destination.path, 'a'));
}

/** Throws unless a file can be created in the folder. */
export function probeFolder(folder: string): void {
  const draft = draftIn(folder);
  closeSync(openSync(draft, 'wx'));
  rmSync(draft);
}

/** Whether this is one of the pipes that Node.js keeps for itself, of which this process also holds the reading end. */
export function isInternalPipe(descriptor: number): boolean {
  if (process.platform !== 'linux' || descriptor <= STANDARD.error) return false;
  const linkOf = (number: number | string): string => `/proc/self/fd/${number}`;
  const pipe = readlinkSync(linkOf(descriptor));
  if (!pipe.startsWith('pipe:')) return false;
  return readdirSync('/proc/self/fd').some((other) => {
    const mode = lstatSync(linkOf(other), { throwIfNoEntry: false })?.mode ?? 0;
    return (mode & constants.S_IRUSR) !== 0 && readlinkSync(linkOf(other)) === pipe;
  });
}

/** A destination that has been given its first bytes, and takes more. */
export interface OpenOutput {
  append(bytes: string | Uint8Array): void;
  close(): void;
}

/** Writes the first bytes. A file then holds all of them or, if this throws, is as it was. */
export function startWriting(destination: Destination, bytes: string | Uint8Array): OpenOutput {
  if (destination.kind === 'file') return outputTo(replaceFile(destination.path, bytes));
  const output =
    destination.kind === 'stream'
      ? outputTo(openSync(destination.path, 'a'))
      : { ...outputTo(destination.descriptor), close() {} };
  output.append(bytes);
  return output;
}

function outputTo(descriptor: number): OpenOutput {
  return { append: (bytes) => writeAll(descriptor, bytes), close: () => closeSync(descriptor) };
}

/** Writes a draft beside the file, and renames it once it is on the disk. Returns the new file, still open. */
function replaceFile(path: string, bytes: string | Uint8Array): number {
  const old = statSync(path, { throwIfNoEntry: false });
  const draft = draftIn(dirname(path));
  const descriptor = openSync(draft, 'wx', old?.mode);
  try {
    writeAll(descriptor, bytes);
    if (old !== undefined) copyPermissions(old, descriptor);
    fsyncSync(descriptor);
    renameSync(draft, path);
    return descriptor;
  } catch (error) {
    closeSync(descriptor);
    rmSync(draft, { force: true });
    throw error;
  }
}

function copyPermissions({ uid, gid, mode }: Stats, descriptor: number): void {
  const SAME_OWNER = -1;
  ifAllowed(() => fchownSync(descriptor, SAME_OWNER, gid));
  ifAllowed(() => fchownSync(descriptor, uid, gid));
  ifAllowed(() => fchmodSync(descriptor, mode & PERMISSION_BITS));
}

/** Only root may give a file away, and some file systems have no owners or modes. */
function ifAllowed(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!['EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP'].includes((error as NodeJS.ErrnoException).code!)) throw error;
  }
}

/** Its name is not made from the file's, which may be as long as a name can be. */
function draftIn(folder: string): string {
  return join(folder, `.rewind-ir-${Math.random().toString(36).slice(2)}`);
}
