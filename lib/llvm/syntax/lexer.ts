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

// The codes of the characters that the scanner tests for.
const TAB = 9;
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
const SPACE = 32;
const BANG = 33;
const QUOTE = 34;
const HASH = 35;
const DOLLAR = 36;
const PERCENT = 37;
const PLUS = 43;
const MINUS = 45;
const DOT = 46;
const SLASH = 47;
const ZERO = 48;
const NINE = 57;
const COLON = 58;
const SEMICOLON = 59;
const AT = 64;
const BACKSLASH = 92;
const CARET = 94;

const isDigit = (code: number): boolean => code >= ZERO && code <= NINE;
const isNameCharacter = (code: number): boolean => code < 128 && NAME_CHARACTERS[code] === 1;
/** The hash that finds a word in the cache. It stays within 24 bits, and so a small integer. */
const extendHash = (hash: number, code: number): number => (hash * 31 + code) & 0xffffff;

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
      if (this.at('(')) depth++;
      if (this.at(')')) depth--;
      this.checkNesting(depth);
      this.advance();
    } while (depth > 0);
  }

  /** Call it before reading something that nests, and `leave` after. */
  enter(): void {
    this.depth++;
    this.checkNesting(this.depth);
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
    this.previousEnd = this.end;
    let at = this.end;
    let code = 0;
    for (; at < text.length; at++) {
      code = text.charCodeAt(at);
      if (code === SPACE || code === LINE_FEED || code === TAB || code === CARRIAGE_RETURN) continue;
      if (code !== SEMICOLON && (code !== SLASH || text[at + 1] !== '*')) break;
      at = this.lastOfComment(at);
    }
    this.start = at;
    this.end = at + 1;
    this.word = '';
    this.token = at < text.length ? this.scan(code, at) : 'end';
    if (this.token === 'end') {
      this.start = text.length;
      this.end = text.length;
    }
  }

  private lastOfComment(start: number): number {
    const isLine = this.text[start] === ';';
    const close = this.text.indexOf(isLine ? '\n' : '*/', start + (isLine ? 1 : 2));
    if (isLine) return close < 0 ? this.text.length : close;
    return close < 0 ? this.fail('this comment is never closed', start) : close + 1;
  }

  private scan(code: number, at: number): Token {
    switch (code) {
      case PERCENT:
        return this.scanName('%name', at + 1);
      case AT:
        return this.scanName('@name', at + 1);
      case BANG:
        return this.scanMetadata(at + 1);
      case HASH:
        this.scanName('#0', at + 1);
        return typeof this.name === 'number' ? '#0' : '#name';
      case CARET:
        return this.scanName('^0', at + 1);
      case QUOTE:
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
    for (; end < text.length; end++) {
      const code = text.charCodeAt(end);
      if (!isNameCharacter(code)) break;
      hash = extendHash(hash, code);
    }
    if (end > start && end < text.length && text.charCodeAt(end) === COLON) {
      this.scanName('label', start);
      this.end++;
      return 'label';
    }
    if (isDigit(first) || first === MINUS || first === PLUS) return this.scanNumber(start);
    if (first === DOLLAR) return this.scanName('$name', start + 1);
    if (end === start) this.fail(`unexpected character ${showCharacter(text.codePointAt(start)!)}`);
    this.end = end;
    if (first === DOT && this.source === '...') return '...';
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
    if (start < text.length && text.charCodeAt(start) === QUOTE) {
      this.end = this.endOfString(start);
      this.name = unescape(text.slice(start + 1, this.end - 1));
      if (this.name.includes('\0')) this.fail('a name cannot hold a null character');
      return token;
    }
    let end = start;
    let number = 0;
    for (; end < text.length; end++) {
      const code = text.charCodeAt(end);
      if (!isDigit(code)) break;
      number = number * 10 + (code - ZERO);
    }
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
    for (; end < text.length; end++) {
      const code = text.charCodeAt(end);
      if (!isNameCharacter(code) && code !== BACKSLASH) break;
      hash = extendHash(hash, code);
    }
    if (end === start) return '!';
    this.end = end;
    // With its `!`, the name is the key of an attachment.
    this.name = this.internWord(start - 1, end, (hash + 1) % WORD_CACHE_SIZE);
    return '!name';
  }

  private endOfString(start: number): number {
    const close = this.text.indexOf('"', start + 1);
    return close < 0 ? this.fail('this string is never closed', start) : close + 1;
  }
}
