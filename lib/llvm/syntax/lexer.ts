import { clip, showCharacter } from '../../ir/text/parse-error.js';
import { TextReader } from '../../ir/text/text-reader.js';
import { intern } from '../../ir/text/words.js';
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

/** For each code in ASCII, 1 if the pattern fits it. */
const tableOf = (pattern: RegExp): Uint8Array =>
  new Uint8Array(128).map((_, code) => Number(pattern.test(String.fromCharCode(code))));

const NAME_CHARACTERS = tableOf(/[-\w$.]/);
const MAY_START_GAP = tableOf(/[\t\n\r;/]/);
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
/** An integer of no more characters than this is one that engines store without boxing. */
const SMALL_INTEGER_LENGTH = 9;

/** The characters that the scanner tests for. Unlike a constant of the module, each is compiled to its number. */
const enum Code {
  Tab = 9,
  LineFeed = 10,
  CarriageReturn = 13,
  Space = 32,
  Bang = 33,
  Quote = 34,
  Hash = 35,
  Dollar = 36,
  Percent = 37,
  Star = 42,
  Plus = 43,
  Minus = 45,
  Dot = 46,
  Slash = 47,
  Zero = 48,
  Nine = 57,
  Colon = 58,
  Semicolon = 59,
  At = 64,
  Backslash = 92,
  Caret = 94,
  LowerA = 97,
  LowerX = 120,
  LowerZ = 122,
}

const isDigit = (code: number): boolean => code >= Code.Zero && code <= Code.Nine;
const isNameCharacter = (code: number): boolean => NAME_CHARACTERS[code] === 1;
/** The hash that finds a word in the cache. It stays within 24 bits, and so a small integer. */
const extendHash = (hash: number, code: number): number => (hash * 31 + code) & 0xffffff;

/**
 * One byte for each character of the text, and then two zeros, so that a scan needs no test for the end. Bytes are much
 * faster to read than characters. All that is not ASCII becomes DEL, which is no part of any token but a string.
 */
function codesOf(text: string): Uint8Array {
  const codes = new Uint8Array(text.length + 2);
  const encoder = new TextEncoder();
  const room = codes.subarray(0, text.length);
  const isAscii = encoder.encodeInto(text, room).read === text.length;
  if (!isAscii) encoder.encodeInto(text.replace(/[\x80-\uffff]/g, '\x7f'), room);
  return codes;
}

/** Reads LLVM's tokens one at a time. The current one is in its fields, so that reading allocates next to nothing. */
export class Lexer extends TextReader<Token> {
  token: Token = 'end';
  /** The current word; empty for any other token. */
  word = '';
  name: string | number = '';
  /** The value of the latest integer token, if it is small. */
  private value: number | undefined = undefined;
  start = 0;
  end = 0;
  /** Where the token before this one ended. */
  previousEnd = 0;
  private depth = 0;
  private readonly words = new Array<string>(WORD_CACHE_SIZE).fill('');
  /** Where each of those words was met. */
  private readonly wordStarts = new Int32Array(WORD_CACHE_SIZE);
  private readonly codes = codesOf(this.text);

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

  /** The value of the current token, if it is a small integer in decimal. This spares most numbers a string. */
  get smallInteger(): number | undefined {
    return this.token === 'integer' ? this.value : undefined;
  }

  expectCount(): number {
    const count = this.smallInteger ?? Number(this.digits);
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
    const found = this.at('end') ? 'the end of the file' : `'${clip(this.source)}'`;
    return this.fail(`expected ${expected}, found ${found}`);
  }

  /** Makes the token that starts at `offset` current. */
  seek(offset: number): void {
    this.end = offset;
    this.advance();
  }

  /** Most tokens are marks, words and local names after a space or two, so those take the shortest way. */
  advance(): void {
    const { codes } = this;
    let start = this.end;
    this.previousEnd = start;
    while (codes[start] === Code.Space) start++;
    if (MAY_START_GAP[codes[start]] === 1) start = this.endOfGap(start);
    const code = codes[start];
    const mark = PUNCTUATION[code];
    this.start = start;
    this.end = start + 1;
    this.word = '';
    if (mark !== undefined) this.token = mark;
    else if (code >= Code.LowerA && code <= Code.LowerZ) this.token = this.scanWord(start);
    else if (code === Code.Percent) this.token = this.scanLocal(start + 1);
    else this.token = this.scanOther(code, start);
  }

  /** Where the next token starts, after white space and comments. */
  private endOfGap(start: number): number {
    const { codes } = this;
    for (let at = start; ; at++) {
      const code = codes[at];
      const isComment = code === Code.Semicolon || (code === Code.Slash && codes[at + 1] === Code.Star);
      if (isComment) at = this.lastOfComment(at);
      else if (code !== Code.Space && code !== Code.LineFeed && code !== Code.Tab && code !== Code.CarriageReturn)
        return at;
    }
  }

  private lastOfComment(start: number): number {
    if (this.codes[start] === Code.Semicolon) {
      const lineEnd = this.text.indexOf('\n', start);
      return lineEnd < 0 ? this.text.length - 1 : lineEnd;
    }
    const close = this.text.indexOf('*/', start + 2);
    return close < 0 ? this.fail('this comment is never closed', start) : close + 1;
  }

  private scanOther(code: number, at: number): Token {
    switch (code) {
      case Code.At:
        return this.scanName('@name', at + 1);
      case Code.Bang:
        return this.scanMetadata(at + 1);
      case Code.Hash:
        this.scanName('#0', at + 1);
        return typeof this.name === 'number' ? '#0' : '#name';
      case Code.Caret:
        return this.scanName('^0', at + 1);
      case Code.Quote:
        this.end = this.endOfString(at);
        return this.codes[this.end] === Code.Colon ? this.scanLabel(at) : 'string';
      default:
        return this.scanBare(code, at);
    }
  }

  /** A word, a label, a number, a comdat or the end of the text. */
  private scanBare(first: number, start: number): Token {
    const { codes } = this;
    let end = start;
    while (isNameCharacter(codes[end])) end++;
    if (end > start && codes[end] === Code.Colon) return this.scanLabel(start);
    if (isDigit(first) || first === Code.Minus || first === Code.Plus) return this.scanNumber(start);
    if (first === Code.Dollar) return this.scanName('$name', start + 1);
    if (end === start && start < this.text.length)
      this.fail(`unexpected character ${showCharacter(this.text.codePointAt(start)!)}`);
    this.end = end;
    if (end === start) return 'end';
    return first === Code.Dot && this.source === '...' ? '...' : this.scanWord(start);
  }

  private scanLabel(start: number): Token {
    this.scanName('label', start);
    this.end++;
    return 'label';
  }

  /** A word, or a label that starts like one. */
  private scanWord(start: number): Token {
    const { codes } = this;
    let end = start;
    let hash = 0;
    for (; isNameCharacter(codes[end]); end++) hash = extendHash(hash, codes[end]);
    if (codes[end] === Code.Colon) return this.scanLabel(start);
    const word = this.internWord(start, end, hash % WORD_CACHE_SIZE);
    this.word = word;
    this.end = start + word.length;
    return 'word';
  }

  private internWord(start: number, end: number, slot: number): string {
    const { codes } = this;
    const cached = this.words[slot];
    if (cached.length !== end - start) return this.learnWord(start, end, slot);
    const distance = this.wordStarts[slot] - start;
    for (let at = start; at < end; at++)
      if (codes[at] !== codes[at + distance]) return this.learnWord(start, end, slot);
    return cached;
  }

  private learnWord(start: number, end: number, slot: number): string {
    const [word] = WORD.exec(this.text.slice(start, end))!;
    this.words[slot] = intern(word);
    this.wordStarts[slot] = start;
    return this.words[slot];
  }

  private scanNumber(start: number): Token {
    const { codes } = this;
    const first = codes[start];
    let end = start + 1;
    while (isDigit(codes[end])) end++;
    // Only a lone zero starts a hexadecimal number: `3x` is a length and its `x`.
    const isHexadecimal = codes[end] === Code.LowerX && first === Code.Zero && end === start + 1;
    if (codes[end] === Code.Dot || isHexadecimal) return this.scanFloat(start);
    if (!isDigit(codes[end - 1]) || first === Code.Plus) this.fail('this is not a number');
    this.end = end;
    if (end - start > SMALL_INTEGER_LENGTH) this.value = undefined;
    else this.value = first === Code.Minus ? 0 - this.decimal(start + 1, end) : this.decimal(start, end);
    return 'integer';
  }

  private scanFloat(start: number): Token {
    FLOAT.lastIndex = start;
    if (!FLOAT.test(this.text)) this.fail('this is not a number');
    this.end = FLOAT.lastIndex;
    return 'float';
  }

  /** The number that a run of digits spells. */
  private decimal(start: number, end: number): number {
    let number = 0;
    for (let at = start; at < end; at++) number = number * 10 + (this.codes[at] - Code.Zero);
    return number;
  }

  /** Most local names are small numbers, which are worked out as they are scanned. */
  private scanLocal(start: number): Token {
    const { codes } = this;
    let end = start;
    let number = 0;
    for (; isDigit(codes[end]) && end - start < SMALL_INTEGER_LENGTH; end++)
      number = number * 10 + (codes[end] - Code.Zero);
    if (end === start || isDigit(codes[end])) return this.scanName('%name', start);
    this.name = number;
    this.end = end;
    return '%name';
  }

  private scanName(token: Token, start: number): Token {
    const { codes } = this;
    if (codes[start] === Code.Quote) return this.scanQuotedName(token, start);
    let end = start;
    while (isDigit(codes[end])) end++;
    const digitsEnd = end;
    if (end === start || token === 'label') while (isNameCharacter(codes[end])) end++;
    if (end === start) this.fail(`expected a name after '${this.text[start - 1]}'`);
    const name = end === digitsEnd ? this.decimal(start, end) : this.text.slice(start, end);
    if (typeof name === 'number' && name >= 2 ** 32) this.fail('this number is too large');
    this.name = name;
    this.end = end;
    return token;
  }

  private scanQuotedName(token: Token, start: number): Token {
    this.end = this.endOfString(start);
    this.name = unescape(this.text.slice(start + 1, this.end - 1));
    if (this.name.includes('\0')) this.fail('a name cannot hold a null character');
    return token;
  }

  private scanMetadata(start: number): Token {
    const { codes } = this;
    if (isDigit(codes[start])) return this.scanName('!0', start);
    let end = start;
    let hash = 0;
    for (; isNameCharacter(codes[end]) || codes[end] === Code.Backslash; end++) hash = extendHash(hash, codes[end]);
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
