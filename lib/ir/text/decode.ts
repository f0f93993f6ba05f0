import { getBOMEncoding, isomorphicDecode, isomorphicEncode } from '@exodus/bytes/encoding-lite.js';
import { ParseError } from './parse-error.js';

/** The largest input, in bytes or characters. */
export const MAX_SOURCE_SIZE = 256 * 2 ** 20;

/** How deep types, constants, metadata and regions may nest. */
export const MAX_NESTING = 500;

/** A byte that cannot be read as UTF-8 becomes this lone surrogate plus its value, so that it is not lost. */
const RAW_BYTE = 0xdc00;

interface Refusal {
  readonly reason: string;
  readonly formOf?: string;
}

const BITCODE: Refusal = { reason: 'this is LLVM bitcode: run llvm-dis on it first', formOf: 'llvm' };
const BINARY_FORMATS: readonly (readonly [magic: string, refusal: Refusal])[] = [
  ['BC\xc0\xde', BITCODE],
  ['\xde\xc0\x17\x0b', BITCODE],
  // This is what is left of the magic bytes if the caller has read the file as UTF-8.
  ['BC\ufffd\ufffd', BITCODE],
  ['ML\xefR', { reason: 'this is MLIR bytecode: run mlir-opt --mlir-print-op-generic on it first', formOf: 'mlir' }],
  ['\x7fELF', { reason: 'this is an object file, not IR: compile with -S -emit-llvm' }],
  ['\x1f\x8b', { reason: 'this is a gzip file: unpack it first' }],
];

/** The text of a file, with any line ending. It is UTF-8, unless a byte order mark says that it is UTF-16. */
export function decodeSource(source: string | Uint8Array, filename: string): string {
  if (typeof source !== 'string' && !ArrayBuffer.isView(source))
    throw new TypeError('the source must be a string or a Uint8Array');
  const refuse = (reason: string, formOf?: string): never => {
    throw new ParseError(reason, filename, '', 0, formOf);
  };
  if (source.length > MAX_SOURCE_SIZE) refuse(`the input is larger than the limit of ${MAX_SOURCE_SIZE / 2 ** 20} MiB`);
  const head = typeof source === 'string' ? source.slice(0, 4) : String.fromCharCode(...source.subarray(0, 4));
  const refusal = BINARY_FORMATS.find(([magic]) => head.startsWith(magic))?.[1];
  if (refusal !== undefined) refuse(refusal.reason, refusal.formOf);

  const text = (typeof source === 'string' ? source : decodeFile(source)).replace(/^\ufeff+/, '');
  if (text.slice(0, 2).includes('\0'))
    refuse('this is not UTF-8 text: if it is UTF-16, save it as UTF-8 or with a byte order mark');
  // Only a file whose lines end in CR is converted. In any other, a CR inside a string is data.
  const firstBreak = text.search(/[\r\n]/);
  return text[firstBreak] === '\r' ? text.replace(/\r+\n|\r/g, '\n') : text;
}

function decodeFile(bytes: Uint8Array): string {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  return encoding === 'utf-8' ? decodeUtf8(bytes) : new TextDecoder(encoding).decode(bytes);
}

/** Decodes UTF-8 so that `encodeUtf8` gives the same bytes back. A string of the IR may hold any bytes, valid or not. */
export function decodeUtf8(bytes: Uint8Array): string {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const whole = decoder.decode(bytes);
  if (!whole.includes('\ufffd')) return whole;
  // Each run of bytes beyond ASCII is text if it survives the round trip, and is otherwise kept byte by byte.
  const encoder = new TextEncoder();
  return isomorphicDecode(bytes).replace(/[\x80-\xff]+/g, (run) => {
    const text = decoder.decode(isomorphicEncode(run));
    if (isomorphicDecode(encoder.encode(text)) === run) return text;
    return run.replace(/./g, (byte) => String.fromCharCode(RAW_BYTE + byte.charCodeAt(0)));
  });
}

/** The bytes of a text, with those that `decodeUtf8` could not read as they were. */
export function encodeUtf8(text: string): number[] {
  const encoder = new TextEncoder();
  return [...text].flatMap((character) => {
    const code = character.codePointAt(0)!;
    if (code < 0x80) return code;
    return code >= RAW_BYTE + 0x80 && code <= RAW_BYTE + 0xff ? code - RAW_BYTE : [...encoder.encode(character)];
  });
}

/** Writes each byte of the characters as `\XX`, which both dialects read. */
export function hexEscape(characters: string): string {
  return encodeUtf8(characters)
    .map((byte) => `\\${byte.toString(16).toUpperCase().padStart(2, '0')}`)
    .join('');
}
