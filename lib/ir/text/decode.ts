import { ParseError } from './parse-error.js';

/** The largest input, in bytes or characters. */
export const MAX_SOURCE_SIZE = 256 * 2 ** 20;

/** How deep types, constants, metadata and regions may nest. */
export const MAX_NESTING = 500;

/** A byte that is not part of a UTF-8 sequence becomes this lone surrogate plus its value, so that it is not lost. */
const RAW_BYTE = 0xdc00;

const BINARY_FORMATS: readonly (readonly [magic: string, advice: string])[] = [
  ['BC\xc0\xde', 'this is LLVM bitcode: run llvm-dis on it first'],
  ['\xde\xc0\x17\x0b', 'this is LLVM bitcode: run llvm-dis on it first'],
  ['ML\xefR', 'this is MLIR bytecode: run mlir-opt --mlir-print-op-generic on it first'],
  ['\x7fELF', 'this is an object file, not IR: compile with -S -emit-llvm'],
  ['\x1f\x8b', 'this is a gzip file: unpack it first'],
];

/** The text of a file however it was saved: UTF-8 or UTF-16, with or without a BOM, with any line ending. */
export function decodeSource(source: string | Uint8Array, filename: string): string {
  if (typeof source !== 'string' && !ArrayBuffer.isView(source))
    throw new TypeError('the source must be a string or a Uint8Array');
  const refuse = (reason: string): never => {
    throw new ParseError(reason, filename, '', 0);
  };
  if (source.length > MAX_SOURCE_SIZE) refuse(`the input is larger than the limit of ${MAX_SOURCE_SIZE / 2 ** 20} MiB`);
  const head = typeof source === 'string' ? source.slice(0, 4) : String.fromCharCode(...source.subarray(0, 4));
  // Bitcode that was read as UTF-8 has lost its magic bytes.
  const advice = BINARY_FORMATS.find(([magic]) => head.replace('BC\ufffd\ufffd', 'BC\xc0\xde').startsWith(magic))?.[1];
  if (advice !== undefined) refuse(advice);

  const text = (typeof source === 'string' ? source : decodeBytes(source, head)).replace(/^\ufeff+/, '');
  // Only a file whose lines end in CR is converted. In any other, a CR inside a string is data.
  const firstBreak = text.search(/[\r\n]/);
  return text[firstBreak] === '\r' ? text.replace(/\r+\n|\r/g, '\n') : text;
}

function decodeBytes(bytes: Uint8Array, head: string): string {
  if (head.startsWith('\xff\xfe') || /^[^\0]\0[^\0]\0/.test(head)) return new TextDecoder('utf-16le').decode(bytes);
  if (head.startsWith('\xfe\xff') || /^\0[^\0]\0[^\0]/.test(head)) return new TextDecoder('utf-16be').decode(bytes);
  return decodeUtf8(bytes);
}

/** Decodes UTF-8 so that `encodeUtf8` gives the same bytes back, valid or not. */
export function decodeUtf8(bytes: Uint8Array): string {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const whole = decoder.decode(bytes);
  if (!whole.includes('\ufffd')) return whole;
  let text = '';
  let start = 0;
  for (let at = 0; at < bytes.length;) {
    const length = sequenceLength(bytes, at);
    if (length === 0) {
      text += decoder.decode(bytes.subarray(start, at)) + String.fromCharCode(RAW_BYTE + bytes[at]);
      start = at + 1;
    }
    at += length || 1;
  }
  return text + decoder.decode(bytes.subarray(start));
}

/** The length of the well-formed UTF-8 sequence at `at`, or 0. */
function sequenceLength(bytes: Uint8Array, at: number): number {
  const lead = bytes[at];
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  const low = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  const high = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  if (!(bytes[at + 1] >= low && bytes[at + 1] <= high)) return 0;
  for (let index = 2; index < length; index++) if ((bytes[at + index] & 0xc0) !== 0x80) return 0;
  return length;
}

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
