/* LLVM's strings are bytes. Ours are text, in which `decodeUtf8` keeps the bytes that are not UTF-8. */
import { decodeUtf8, encodeUtf8, hexEscape } from '../../ir/text/decode.js';

/** What the characters between two quotes stand for. */
export function unescape(body: string): string {
  if (!body.includes('\\')) return body;
  const bytes = [...body.matchAll(/\\([\da-fA-F]{2})|\\(\\)|[^\\]+|\\/g)].flatMap(([piece, hex, backslash]) =>
    hex ? parseInt(hex, 16) : encodeUtf8(backslash ?? piece),
  );
  return decodeUtf8(Uint8Array.from(bytes));
}

export function quote(text: string): string {
  return `"${text.replace(/\\|[^ !#-~]+/g, (run) => (run === '\\' ? '\\\\' : hexEscape(run)))}"`;
}

/** A quoted string as LLVM writes it, and how many bytes it stands for. */
export function normalBytes(source: string): [text: string, length: number] {
  const body = source.slice(1, -1);
  const bare = body.replace(/\\(?:[0189A-F][\dA-F]|22|7F|\\)/g, '.');
  if (!/[^ -[\]-~]/.test(bare)) return [source, bare.length];
  const text = unescape(body);
  return [quote(text), encodeUtf8(text).length];
}

/** A name as it follows `%`, `@` or `$`. A number stands for an unnamed value. */
export function spellName(name: string | number): string {
  return typeof name === 'number' || /^[-a-zA-Z._][-\w.]*$/.test(name) ? String(name) : quote(name);
}

/** A name as it follows `!`, where there are no quotes. */
export function spellMetadataName(name: string): string {
  return name.replace(/^\d|[^-\w$.]+/g, hexEscape);
}

/** Source text that is kept as it is, but on one line, without comments, and in ASCII. */
export function tidy(text: string): string {
  if (!/[^ -~]| {2}|;|\/\*/.test(text)) return text;
  return text.replace(/"[^"]*"|(?:[\s\0]|;[^\n]*|\/\*[^]*?\*\/)+/g, (piece) =>
    piece[0] === '"' ? piece.replace(/[^ -~]+/g, hexEscape) : ' ',
  );
}
