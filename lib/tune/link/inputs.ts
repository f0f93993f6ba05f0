/* The files of a link that hold bitcode: objects, and archives, which may hold native objects too. */
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

export interface Member {
  /** Empty for a file that is no archive. */
  readonly name: string;
  readonly bytes: Buffer;
}

export interface BitcodeInput {
  /** As the linker names it. */
  readonly path: string;
  readonly isArchive: boolean;
  readonly members: readonly Member[];
}

const ARCHIVE = '!<arch>\n';
/** Such an archive holds the paths of its members in place of their bytes. */
const THIN_ARCHIVE = '!<thin>\n';
const HEADER = { size: 60, nameEnd: 16, sizeStart: 48, sizeEnd: 58 };
const INDEXES = /^(\/|\/SYM64\/|__\.SYMDEF.*)$/;
const LONG_NAMES = '//';
/** BSD's mark of a name that comes before the member's bytes, and is followed by its length. */
const INLINE_NAME = '#1/';
const BITCODE_MAGICS = ['BC\xc0\xde', '\xde\xc0\x17\x0b'];

export function isBitcode({ bytes }: Member): boolean {
  return BITCODE_MAGICS.includes(bytes.toString('latin1', 0, 4));
}

/** Undefined if the file holds no bitcode. */
export function readBitcodeInput(path: string): BitcodeInput | undefined {
  const bytes = readFileSync(path);
  const magic = bytes.toString('latin1', 0, ARCHIVE.length);
  const isArchive = magic === ARCHIVE || magic === THIN_ARCHIVE;
  const members = isArchive
    ? membersOf(bytes, magic === THIN_ARCHIVE ? dirname(path) : undefined)
    : [{ name: '', bytes }];
  return members.some(isBitcode) ? { path, isArchive, members } : undefined;
}

/** `folder` is given for a thin archive. */
function membersOf(archive: Buffer, folder: string | undefined): Member[] {
  const members: Member[] = [];
  let longNames: Buffer = Buffer.of();
  for (let at = ARCHIVE.length; at + HEADER.size <= archive.length; at += at % 2) {
    const label = archive.toString('utf8', at, at + HEADER.nameEnd).trimEnd();
    const size = Number(archive.toString('latin1', at + HEADER.sizeStart, at + HEADER.sizeEnd));
    const isHeld = folder === undefined || label === LONG_NAMES || INDEXES.test(label);
    const bytes = archive.subarray(at + HEADER.size, at + HEADER.size + (isHeld ? size : 0));
    at += HEADER.size + bytes.length;
    if (label === LONG_NAMES) longNames = bytes;
    if (label === LONG_NAMES || INDEXES.test(label)) continue;
    const member = named(label, bytes, longNames);
    if (INDEXES.test(member.name)) continue;
    members.push(isHeld ? member : { ...member, bytes: readFileSync(resolve(folder, member.name)) });
  }
  return members;
}

function named(label: string, bytes: Buffer, longNames: Buffer): Member {
  if (label.startsWith(INLINE_NAME)) {
    const length = Number(label.slice(INLINE_NAME.length));
    return { name: bytes.toString('utf8', 0, length).replace(/\0+$/, ''), bytes: bytes.subarray(length) };
  }
  if (!label.startsWith('/')) return { name: label.replace(/\/$/, ''), bytes };
  const start = Number(label.slice(1));
  return { name: longNames.toString('utf8', start, longNames.indexOf('/\n', start)), bytes };
}

/** An archive in GNU's format. It has no index, since lld reads none. */
export function archiveOf(members: readonly Member[]): Buffer {
  const names = members.map(({ name }) => Buffer.from(`${name}/\n`));
  const parts = [Buffer.from(ARCHIVE), ...(members.length > 0 ? entry(LONG_NAMES, Buffer.concat(names)) : [])];
  let nameStart = 0;
  for (const [index, { bytes }] of members.entries()) {
    parts.push(...entry(`/${nameStart}`, bytes));
    nameStart += names[index].length;
  }
  return Buffer.concat(parts);
}

function entry(label: string, bytes: Buffer): Buffer[] {
  const start = `${label.padEnd(HEADER.nameEnd)}${'0'.padEnd(12)}${'0'.padEnd(6)}${'0'.padEnd(6)}644`;
  const header = `${start.padEnd(HEADER.sizeStart)}${String(bytes.length).padEnd(HEADER.sizeEnd - HEADER.sizeStart)}\`\n`;
  return [Buffer.from(header), bytes, Buffer.from(bytes.length % 2 === 1 ? '\n' : '')];
}
