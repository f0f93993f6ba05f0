import { MAX_NESTING } from './decode.js';
import { ParseError } from './parse-error.js';

/** What the dialects' readers share: marks, lists and located errors. */
export abstract class TextReader<Mark extends string> {
  constructor(
    readonly text: string,
    private readonly filename: string,
  ) {}

  /** Where an error points by default. */
  protected abstract get offset(): number;

  /** Moves past `mark` if it is next, and says whether it was. */
  abstract take(mark: Mark | ','): boolean;

  abstract unexpected(expected: string): never;

  expect(mark: Mark): void {
    if (!this.take(mark)) this.unexpected(`'${mark}'`);
  }

  /** Reads items with commas between them, and then `close`. */
  list<Item>(close: Mark, item: () => Item): Item[] {
    const items: Item[] = [];
    if (this.take(close)) return items;
    do items.push(item());
    while (this.take(','));
    if (!this.take(close)) this.unexpected(`',' or '${close}'`);
    return items;
  }

  checkNesting(depth: number): void {
    if (depth > MAX_NESTING) this.fail(`this nests deeper than the limit of ${MAX_NESTING} levels`);
  }

  fail(reason: string, offset = this.offset): never {
    throw this.error(reason, offset);
  }

  error(reason: string, offset: number, formOf?: string): ParseError {
    return new ParseError(reason, this.filename, this.text, Math.min(offset, this.text.length), formOf);
  }
}
