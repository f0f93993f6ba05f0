import { clip, showCharacter } from '../../source/parse-error.js';
import { TextReader } from '../../source/text-reader.js';
import { tidy, unescape } from './strings.js';

/**
 * A punctuation mark is its own kind. `%name`, `@name`, `$name` and `label` carry a `name`, which is a number if the
 * thing is unnamed; `!0` and `#0` carry their number there too.
 */
export type Token =
  | 'end'
  | 'word'
  | 'integer'
  | 'float'
  | 'string'
  | 'label'
  | '%name'
  | '@name'
  | '$name'
  | '!name'
  | '!0'
  | '#0'
  | '#name'
  | '^0'
  | '='
  | ','
  | '*'
  | '('
  | ')'
  | '['
  | ']'
  | '{'
  | '}'
  | '<'
  | '>'
  | '!'
  | '|'
  | ':'
  | '...';

const NAME_CHARACTERS = new Uint8Array(128).map((_, code) => Number(/[-\w$.]/.test(String.fromCharCode(code))));
const PUNCTUATION = Array.from({ length: 128 }, (_, code) =>
  (['=', ',', '*', '(', ')', '[', ']', '{', '}', '<', '>', '|', ':'] as const).find(
    (mark) => mark.charCodeAt(0) === code,
  ),
);
const FLOAT = /[-+]?\d+\.\d*(?:[eE][-+]?\d+)?|0x[KLMHR]?[\da-fA-F]+/y;
/** The word that a run of name characters starts with. As in LLVM, `i8-1` and `i1true` are each two tokens. */
const WORD = /^(?:i\d+|\w+|.+)/;
const HEXADECIMAL = /^u0x[\da-fA-F]+$/;
const WORD_CACHE_SIZE = 4096;

const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isNameCharacter = (code: number): boolean => code < 128 && NAME_CHARACTERS[code] === 1;

/** Reads LLVM's tokens one at a time. The current one is in its fields, so that reading allocates next to nothing. */
export class Lexer extends TextReader<Token> {
  token: Token = 'end';
  /** The current word; empty for any other token. */
  word = '';
  name: string | number = '';
  start = 0;
  end = 0;
  /** Where the token before this one ended. */
  previousEnd = 0;
  private depth = 0;
  private readonly words = new Array<string>(WORD_CACHE_SIZE).fill('');

  protected get offset(): number {
    return this.start;
  }

  /** The source of the current token. */
  get source(): string {
    return this.text.slice(this.start, this.end);
  }

  /** The source from `start` to the end of the previous token. */
  since(start: number): string {
    return tidy(this.text.slice(start, this.previousEnd));
  }

  /** A method, so that the compiler does not carry what it knew about `token` past a call. */
  at(token: Token): boolean {
    return this.token === token;
  }

  take(token: Token): boolean {
    if (this.token !== token) return false;
    this.advance();
    return true;
  }

  takeWord(word: string): boolean {
    if (this.word !== word) return false;
    this.advance();
    return true;
  }

  /** Takes the current word if it is one of `words`. */
  takeOneOf(words: ReadonlySet<string> | undefined): string | undefined {
    const { word } = this;
    if (word === '' || !words?.has(word)) return undefined;
    this.advance();
    return word;
  }

  expectWord(word: string): void {
    if (!this.takeWord(word)) this.unexpected(`'${word}'`);
  }

  expectName(token: Token, what: string): string | number {
    const { name } = this;
    return this.take(token) ? name : this.unexpected(what);
  }

  expectString(): string {
    const { start, end } = this;
    return this.take('string') ? unescape(this.text.slice(start + 1, end - 1)) : this.unexpected('a string');
  }

  /** The current token as `Number` and `BigInt` take it, if it is an integer in decimal or unsigned hexadecimal. */
  get digits(): string | undefined {
    if (this.token === 'integer') return this.source;
    return HEXADECIMAL.test(this.word) ? this.word.slice(1) : undefined;
  }

  expectCount(): number {
    const count = Number(this.digits);
    if (!Number.isSafeInteger(count) || count < 0) this.unexpected('a whole number');
    this.advance();
    return count;
  }

  /** Skips a parenthesised group, if one starts here. */
  skipGroup(): void {
    if (!this.at('(')) return;
    const { start } = this;
    let depth = 0;
    do {
      if (this.at('end')) this.fail("this '(' is never closed", start);
      depth += this.at('(') ? 1 : this.at(')') ? -1 : 0;
      this.checkNesting(depth);
      this.advance();
    } while (depth > 0);
  }

  /** Call it before reading something that nests, and `leave` after. */
  enter(): void {
    this.checkNesting(++this.depth);
  }

  leave(): void {
    this.depth--;
  }

  unexpected(expected: string): never {
    return this.fail(
      `expected ${expected}, found ${this.at('end') ? 'the end of the file' : `'${clip(this.source, 40)}'`}`,
    );
  }

  /** Makes the token that starts at `offset` current. */
  seek(offset: number): void {
    this.end = offset;
    this.advance();
  }

  advance(): void {
    const { text } = this;
    let at = (this.previousEnd = this.end);
    let code = 0;
    for (; at < text.length; at++) {
      code = text.charCodeAt(at);
      if (code === 32 || code === 10 || code === 9 || code === 13) continue;
      if (code !== 59 && (code !== 47 || text[at + 1] !== '*')) break;
      at = this.lastOfComment(at);
    }
    this.start = at;
    this.end = at + 1;
    this.word = '';
    this.token = at < text.length ? this.scan(code, at) : 'end';
    if (this.token === 'end') this.start = this.end = text.length;
  }

  private lastOfComment(start: number): number {
    const isLine = this.text[start] === ';';
    const close = this.text.indexOf(isLine ? '\n' : '*/', start + (isLine ? 1 : 2));
    if (isLine) return close < 0 ? this.text.length : close;
    return close < 0 ? this.fail('this comment is never closed', start) : close + 1;
  }

  private scan(code: number, at: number): Token {
    switch (code) {
      case 37:
        return this.scanName('%name', at + 1);
      case 64:
        return this.scanName('@name', at + 1);
      case 33:
        return this.scanMetadata(at + 1);
      case 35:
        this.scanName('#0', at + 1);
        return typeof this.name === 'number' ? '#0' : '#name';
      case 94:
        return this.scanName('^0', at + 1);
      case 34:
        this.end = this.endOfString(at);
        if (this.text[this.end] !== ':') return 'string';
        this.scanName('label', at);
        this.end++;
        return 'label';
      default:
        return (code < 128 ? PUNCTUATION[code] : undefined) ?? this.scanBare(code, at);
    }
  }

  /** A word, a label, a number or a comdat. */
  private scanBare(first: number, start: number): Token {
    const { text } = this;
    let end = start;
    let hash = 0;
    for (let code; end < text.length && isNameCharacter((code = text.charCodeAt(end))); end++)
      hash = (hash * 31 + code) & 0xffffff;
    if (end > start && end < text.length && text.charCodeAt(end) === 58) {
      this.scanName('label', start);
      this.end++;
      return 'label';
    }
    if (isDigit(first) || first === 45 || first === 43) return this.scanNumber(start);
    if (first === 36) return this.scanName('$name', start + 1);
    if (end === start) this.fail(`unexpected character ${showCharacter(text.codePointAt(start)!)}`);
    this.end = end;
    if (first === 46 && this.source === '...') return '...';
    this.word = this.internWord(start, end, hash % WORD_CACHE_SIZE);
    this.end = start + this.word.length;
    return 'word';
  }

  private internWord(start: number, end: number, slot: number): string {
    const { text } = this;
    const cached = this.words[slot];
    let same = cached.length === end - start;
    for (let at = 0; same && at < cached.length; at++) same = cached.charCodeAt(at) === text.charCodeAt(start + at);
    if (same) return cached;
    const [word] = WORD.exec(text.slice(start, end))!;
    // As a property key, the string becomes the engine's one copy, which compares by address.
    this.words[slot] = Object.keys({ [word]: 0 })[0];
    return this.words[slot];
  }

  private scanNumber(start: number): Token {
    const { text } = this;
    let end = start + 1;
    while (end < text.length && isDigit(text.charCodeAt(end))) end++;
    const after = end < text.length ? text.charCodeAt(end) : 0;
    // Only a lone zero starts a hexadecimal number: `3x` is a length and its `x`.
    if (after === 46 || (after === 120 && text.startsWith('0x', start))) {
      FLOAT.lastIndex = start;
      if (!FLOAT.test(text)) this.fail('this is not a number');
      this.end = FLOAT.lastIndex;
      return 'float';
    }
    if (!isDigit(text.charCodeAt(end - 1)) || text[start] === '+') this.fail('this is not a number');
    this.end = end;
    return 'integer';
  }

  private scanName(token: Token, start: number): Token {
    const { text } = this;
    if (start < text.length && text.charCodeAt(start) === 34) {
      this.end = this.endOfString(start);
      this.name = unescape(text.slice(start + 1, this.end - 1));
      if (this.name.includes('\0')) this.fail('a name cannot hold a null character');
      return token;
    }
    let end = start;
    let number = 0;
    for (let code; end < text.length && isDigit((code = text.charCodeAt(end))); end++)
      number = number * 10 + (code - 48);
    const digitsEnd = end;
    if (end === start || token === 'label') while (end < text.length && isNameCharacter(text.charCodeAt(end))) end++;
    if (end === start) this.fail(`expected a name after '${text[start - 1]}'`);
    if (end === digitsEnd && number >= 2 ** 32) this.fail('this number is too large');
    this.name = end === digitsEnd ? number : text.slice(start, end);
    this.end = end;
    return token;
  }

  private scanMetadata(start: number): Token {
    const { text } = this;
    if (isDigit(text.charCodeAt(start))) return this.scanName('!0', start);
    let end = start;
    let hash = 0;
    for (let code; end < text.length && (isNameCharacter((code = text.charCodeAt(end))) || code === 92); end++) {
      hash = (hash * 31 + code) & 0xffffff;
    }
    if (end === start) return '!';
    this.end = end;
    // With its `!`, the name is the key of an attachment.
    this.name = this.internWord(start - 1, end, (hash + 1) % WORD_CACHE_SIZE);
    return '!name';
  }

  private endOfString(start: number): number {
    return this.text.indexOf('"', start + 1) + 1 || this.fail('this string is never closed', start);
  }
}
