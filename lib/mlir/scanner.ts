import { hexEscape } from '../ir/text/decode.js';
import { clip, showCharacter } from '../ir/text/parse-error.js';
import { TextReader } from '../ir/text/text-reader.js';

const SPACE = /(?:\s+|\/\/[^\n]*)/y;
const WORD = /[#!@]?(?:- *|\+)?[\w$.]+(?:(?<=[\d.][eE])[-+]\d+)?|@(?=")/y;
const ALIAS_OR_DIALECT = /[#!](?:[-a-zA-Z_$.][-\w$.]*|\d+)/y;
/** In an affine set, this opens no bracket. */
const AT_MOST = /<\s*=/y;
const CLOSERS: Readonly<Record<string, string | undefined>> = { '(': ')', '[': ']', '{': '}', '<': '>' };

/** Reads MLIR's text. Types and attributes are found by their brackets, and kept as text. */
export class Scanner extends TextReader<string> {
  at = 0;
  /** Where each alias is first used. */
  readonly aliasUses = new Map<string, number>();

  protected get offset(): number {
    return this.at;
  }

  /** Where the next thing starts that is not space or a comment. */
  nextOffset(): number {
    this.peek();
    return this.at;
  }

  /** The next character that is not space or a comment; empty at the end. */
  peek(): string {
    while (this.matchHere(SPACE) !== undefined);
    return this.text[this.at] ?? '';
  }

  take(mark: string): boolean {
    if (this.peek() !== mark[0] || !this.text.startsWith(mark, this.at)) return false;
    this.at += mark.length;
    return true;
  }

  /** Takes what a sticky pattern matches next. */
  match(pattern: RegExp): string | undefined {
    this.peek();
    return this.matchHere(pattern);
  }

  /** A string with its quotes, in ASCII. */
  string(): string {
    if (this.peek() !== '"') this.unexpected('a string');
    const { text, at: start } = this;
    let end = start + 1;
    for (; text[end] !== '"'; end += text[end] === '\\' ? 2 : 1) {
      if (end >= text.length || text[end] === '\n') this.fail('this string is never closed', start);
    }
    this.at = end + 1;
    return text.slice(start, this.at).replace(/[^ -~]+/g, hexEscape);
  }

  type(): string {
    let text = '';
    for (let depth = 0; this.peek() === '('; depth++) {
      this.checkNesting(depth);
      text += this.group();
      if (!this.take('->')) return text;
      text += ' -> ';
    }
    return /[a-zA-Z!]/.test(this.peek()) ? text + this.term('a type') : this.unexpected('a type');
  }

  attribute(): string {
    let text = this.attributeHead();
    while (this.take('::')) text += `::${this.term('a symbol')}`;
    return this.take(':') ? `${text} : ${this.type()}` : text;
  }

  /** An optional `loc(...)`. */
  location(): string | undefined {
    return this.match(/loc(?=\s*\()/y) && `loc${this.group()}`;
  }

  /**
   * A bracketed group, with its comments dropped and its spaces evened out. The body of a dialect's own type or
   * attribute is data to MLIR unless it knows the dialect, so that is kept as it is.
   */
  group(owner: 'builtin' | 'dialect' = 'builtin'): string {
    const isRaw = owner === 'dialect';
    const { text } = this;
    const open: number[] = [];
    let result = '';
    this.peek();
    do {
      const { at } = this;
      const character = text[at] ?? this.fail(`this '${text[open.at(-1)!]}' is never closed`, open.at(-1));
      const closer = CLOSERS[text[open[open.length - 1]]];
      const symbol = !isRaw && (character === '#' || character === '!') ? this.symbol() : undefined;
      if (symbol !== undefined) result += symbol;
      else if (character === '"') result += this.string();
      else if (!isRaw && (character <= ' ' || character === '/') && this.nextOffset() > at) result += ' ';
      else if (!isRaw && character === '<' && this.matchHere(AT_MOST)) result += this.at === at + 2 ? '<=' : '< =';
      else if (text.startsWith('->', at) && this.take('->')) result += '->';
      else {
        if (CLOSERS[character] !== undefined) this.checkNesting(open.push(at));
        else if (character === closer) open.pop();
        else if (')]}'.includes(character)) this.unexpected(`'${closer}'`);
        result += character;
        this.at++;
      }
    } while (open.length > 0);
    return isRaw && !result.includes('\n') ? result.replaceAll('\t', ' ') : result;
  }

  unexpected(expected: string): never {
    if (this.peek() === '') this.fail(`expected ${expected}, found the end of the file`);
    const word = /^[\w$.%^#!@]+/.exec(this.text.slice(this.at, this.at + 50))?.[0];
    const found = word === undefined ? showCharacter(this.text.codePointAt(this.at)!) : `'${clip(word)}'`;
    return this.fail(`expected ${expected}, found ${found}`);
  }

  private attributeHead(): string {
    const first = this.peek();
    if (first === '(') return this.type();
    if (first === '"') return this.string();
    return first === '[' || first === '{' ? this.group() : this.term('an attribute');
  }

  /** A word, with the brackets that belong to it. */
  private term(what: string): string {
    this.peek();
    const symbol = this.symbol();
    if (symbol !== undefined) return symbol;
    let text = this.matchHere(WORD) ?? this.unexpected(what);
    if (text === '@') return text + this.string();
    if ((text === 'distinct' && this.peek() === '[') || (text === 'loc' && this.peek() === '(')) text += this.group();
    return this.peek() === '<' ? text + this.group() : text;
  }

  /** An alias, or a dialect's own type or attribute, if one starts right here. */
  private symbol(): string | undefined {
    const { at } = this;
    const name = this.matchHere(ALIAS_OR_DIALECT);
    if (name === undefined) return undefined;
    if (this.text[this.at] === '<') return name + this.group('dialect');
    if (!name.includes('.') && !this.aliasUses.has(name)) this.aliasUses.set(name, at);
    return name;
  }

  private matchHere(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const text = pattern.exec(this.text)?.[0];
    if (text !== undefined) this.at += text.length;
    return text;
  }
}
