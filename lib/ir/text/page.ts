import type { Block } from '../block.js';
import type { Operation } from '../operation.js';
import type { Argument } from '../value.js';
import type { Annotation, Annotator, PrintOptions, Spelling } from './annotator.js';
import { positionsAt, printable } from './parse-error.js';

type Node = Operation | Block | Argument;

/** Joining often keeps the many small strings of a large module from reaching the old generation. */
const PIECES_PER_CHUNK = 1024;

/** The text that a dialect's printer writes, with its annotations and the position of each node. */
export class Page {
  /** Engines join long strings lazily, so adding to this copies nothing. */
  private text = '';
  private pieces: string[] = [];
  private length = 0;
  private readonly marks: [Node, number][] = [];
  private readonly annotators: readonly Annotator[];

  constructor(
    private readonly commentMarker: string,
    private readonly spelling: Spelling,
    private readonly options: PrintOptions,
  ) {
    this.annotators = options.annotators ?? [];
  }

  write(text: string): void {
    this.length += text.length;
    this.pieces.push(text);
    if (this.pieces.length === PIECES_PER_CHUNK) this.flush();
  }

  /** As `write`, for a long text that has been joined already. */
  writeChunk(text: string): void {
    this.flush();
    this.length += text.length;
    this.text += text;
  }

  /** Notes that `node` starts `skip` characters from here. */
  mark(node: Node, skip = 0): void {
    if (this.options.positions) this.marks.push([node, this.length + skip]);
  }

  /** An operation without regions, on a line of its own. */
  operation(op: Operation, indent: string, text: string): void {
    this.startOperation(op, indent);
    if (this.annotators.length === 0) return this.write(`${indent}${text}\n`);
    this.write(indent + text);
    this.endOperation(op, indent);
  }

  /** Call it at the start of a line. */
  startOperation(op: Operation, indent: string): void {
    if (this.annotators.length > 0)
      this.comment(indent, this.ask(op.traits.function ? 'beforeFunction' : 'beforeOperation', op));
    this.mark(op, indent.length);
  }

  /** Ends the operation's last line. */
  endOperation(op: Operation, indent: string): void {
    if (!op.traits.function) return this.endLine(indent, this.ask('afterOperation', op));
    this.write('\n');
    this.comment(indent, this.ask('afterFunction', op));
  }

  startBlock(block: Block, indent: string): void {
    if (this.annotators.length > 0) this.comment(indent, this.ask('beforeBlock', block));
    this.mark(block, indent.length);
  }

  endBlock(block: Block, indent: string): void {
    if (this.annotators.length > 0) this.comment(indent, this.ask('afterBlock', block));
  }

  /** A list of arguments, and then of `rest`, without brackets. If any is annotated, each gets a line. */
  arguments(
    values: readonly Argument[],
    textOf: (each: Argument) => string,
    indent: string,
    rest: readonly string[] = [],
  ): void {
    const notes = values.map((each) => this.ask('argument', each));
    const isTall = notes.some((lines) => lines.length > 0);
    const texts = [...values.map(textOf), ...rest];
    const inner = `${indent}    `;
    if (isTall) this.write('\n');
    texts.forEach((text, index) => {
      this.write(isTall ? inner : index > 0 ? ' ' : '');
      if (index < values.length) this.mark(values[index]);
      this.write(index < texts.length - 1 ? `${text},` : text);
      if (isTall) this.endLine(inner, notes[index] ?? []);
    });
    if (isTall) this.write(indent);
  }

  finish(): string {
    this.flush();
    const { text, marks } = this;
    if (marks.length === 0) return text;
    const offsets = marks.map(([, offset]) => offset);
    positionsAt(text, offsets).forEach((position, index) => this.options.positions!.set(marks[index][0], position));
    return text;
  }

  private flush(): void {
    if (this.pieces.length === 0) return;
    this.text += this.pieces.join('');
    this.pieces = [];
  }

  private endLine(indent: string, [first, ...rest]: readonly string[]): void {
    this.write(first === undefined ? '\n' : `  ${this.commentMarker} ${first}\n`);
    this.comment(`${indent}  `, rest);
  }

  private comment(indent: string, lines: readonly string[]): void {
    for (const line of lines) this.write(`${indent}${this.commentMarker} ${line}\n`);
  }

  private ask(hook: keyof Annotator, node: Node): string[] {
    if (this.annotators.length === 0) return [];
    return this.annotators.flatMap((annotator) => {
      const callback = annotator[hook] as ((node: Node, spelling: Spelling) => Annotation) | undefined;
      const text = callback && node.context.reading(() => callback.call(annotator, node, this.spelling));
      return typeof text === 'string' && text !== '' ? commentLines(text) : [];
    });
  }
}

/** No character may end a comment early, in our readers or in LLVM's. */
function commentLines(text: string): string[] {
  return text.split(/\r\n|[\n\r\v\f\x85\u2028\u2029]/).map(printable);
}
