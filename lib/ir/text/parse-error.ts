/** How many characters a message shows of a token, of its cause, and of the line on each side of the caret. */
const TOKEN_LENGTH = 40;
const REASON_LENGTH = 400;
const EXCERPT_REACH = 80;

/** A place in a text. Both numbers start at 1. */
export interface SourcePosition {
  /** The line, counted from 1. */
  readonly line: number;
  /** The place in the line, counted from 1 in UTF-16 code units. A tab counts as one. */
  readonly column: number;
}

/** Bad input. The message has `file:line:column`, the cause, and the source line with a caret. */
export class ParseError extends Error implements SourcePosition {
  /** Always `ParseError`. */
  override readonly name = 'ParseError';
  /** The line at which reading stopped, counted from 1. */
  readonly line: number;
  /** The place in that line, counted from 1 in UTF-16 code units. */
  readonly column: number;

  /** @internal */
  constructor(
    /** The cause alone. */
    readonly reason: string,
    /** The `filename` that the reader was given, or `<input>`. */
    readonly filename: string,
    text: string,
    offset: number,
    /** @internal The name of the dialect whose own tool can convert the input, if that is only in another form. */
    readonly formOf?: string,
  ) {
    const { line, column } = positionsAt(text, [offset])[0];
    const cause = printable(clip(reason, REASON_LENGTH));
    super(`${filename}:${line}:${column}: error: ${cause}${excerpt(text, offset, column)}`);
    this.line = line;
    this.column = column;
  }
}

/** The position of each offset. They must ascend. */
export function positionsAt(text: string, offsets: readonly number[]): SourcePosition[] {
  let line = 1;
  let lineStart = 0;
  let lineEnd = text.indexOf('\n');
  return offsets.map((offset) => {
    for (; lineEnd >= 0 && lineEnd < offset; line++) {
      lineStart = lineEnd + 1;
      lineEnd = text.indexOf('\n', lineStart);
    }
    return { line, column: offset - lineStart + 1 };
  });
}

export function clip(text: string, length = TOKEN_LENGTH): string {
  return text.length > length ? `${text.slice(0, length)}...` : text;
}

/** Beyond ASCII it gives the number, since a no-break space looks like any other. */
export function showCharacter(codePoint: number): string {
  const isPlain = codePoint > 32 && codePoint < 127;
  return isPlain ? `'${String.fromCharCode(codePoint)}'` : `U+${codePoint.toString(16).toUpperCase().padStart(4, '0')}`;
}

function excerpt(text: string, offset: number, column: number): string {
  if (text === '') return '';
  const before = text.slice(offset - Math.min(column - 1, EXCERPT_REACH), offset);
  const lead = printable(column - 1 > EXCERPT_REACH ? `...${before}` : before);
  const rest = clip(text.slice(offset, offset + EXCERPT_REACH + 1).split('\n')[0], EXCERPT_REACH);
  return `\n${lead}${printable(rest)}\n${lead.replace(/[^\t]/gu, ' ')}^`;
}

/** Control characters from a file must not reach a terminal. */
export function printable(text: string): string {
  return text.replace(/(?!\t)[\p{Cc}\p{Cs}]/gu, '?');
}
