import type { Block } from '../block.js';
import type { Operation } from '../operation.js';
import type { Argument, Value } from '../value.js';

/** The text of a comment, which may hold anything, or nothing. */
export type Annotation = string | undefined;

/** Shows nodes as the printer does at this point. */
export interface Spelling {
  /** As an operand shows it, such as `%3`. */
  nameOf(node: Value | Block): string;
  /** The operation's own line, without its regions. It may be detached or erased. */
  textOf(op: Operation): string;
}

/** Adds comments to printed IR. Callbacks may read the IR, and may not edit it. */
export interface Annotator {
  /** On lines above a function. */
  beforeFunction?(op: Operation, spelling: Spelling): Annotation;
  /** On lines below a function's last line. */
  afterFunction?(op: Operation, spelling: Spelling): Annotation;
  /** On lines above a block's label, or where that would be. */
  beforeBlock?(block: Block, spelling: Spelling): Annotation;
  /** On lines below a block's last operation. */
  afterBlock?(block: Block, spelling: Spelling): Annotation;
  /** On lines above any operation but a function. */
  beforeOperation?(op: Operation, spelling: Spelling): Annotation;
  /** At the end of the last line of any operation but a function. */
  afterOperation?(op: Operation, spelling: Spelling): Annotation;
  /** Beside a block argument or a function's parameter, which then gets a line of its own. */
  argument?(argument: Argument, spelling: Spelling): Annotation;
}

/** Options of a dialect's `print`. */
export interface PrintOptions {
  /** Their comments appear in this order. */
  readonly annotators?: readonly Annotator[];
  /** @internal Numbers unnamed values in place of counting them. The text is then for reading, and may not parse. */
  readonly numberOf?: (node: Value | Block) => number;
  /** Is filled with the line and column, from 1, at which each operation, block and argument was printed. */
  readonly positions?: Map<
    Operation | Block | Argument,
    {
      /** Its line in the returned text, counted from 1. Lines of annotations count too. */
      readonly line: number;
      /** Where it starts in that line, counted from 1. */
      readonly column: number;
    }
  >;
}
