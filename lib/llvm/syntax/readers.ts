import type { Context } from '../../core/stream/context.js';
import type { AttributeList } from '../../ir/attributes.js';
import type { Block } from '../../ir/block.js';
import { Operation } from '../../ir/operation.js';
import type { ParseOptions } from '../../ir/text/parse-options.js';
import type { Result, Value } from '../../ir/value.js';
import { isAlignment } from '../ir/attributes.js';
import { llvm } from '../ir/dialect.js';
import { Types } from '../ir/types.js';
import { AttributeReader } from './attribute-reader.js';
import type { Lexer } from './lexer.js';
import { MetadataReader } from './metadata-reader.js';
import { TypeReader, type PointerMode } from './type-reader.js';
import { ValueReader } from './value-reader.js';

/** The readers of one file's smaller parts, which those of instructions and globals share. */
export class Readers {
  readonly types: TypeReader;
  readonly values: ValueReader;
  readonly metadata: MetadataReader;
  readonly attributes: AttributeReader;

  constructor(
    readonly context: Context,
    readonly lexer: Lexer,
    mode: PointerMode,
    private readonly onOperation: ParseOptions['onOperation'],
  ) {
    this.types = new TypeReader(lexer, Types.of(context), mode);
    this.values = new ValueReader(context, lexer, this.types);
    this.metadata = new MetadataReader(context, lexer, this.types, this.values);
    this.attributes = new AttributeReader(context, lexer);
  }

  /** Creates the operation that was written at `offset`, at the end of `block`. Nobody can see it yet, so none is told. */
  append(
    block: Block,
    offset: number,
    name: string,
    operands: readonly Value[],
    result: Result | null,
    attributes: AttributeList,
    successors?: readonly Block[],
  ): Operation {
    const op = new Operation(
      this.context,
      llvm,
      name,
      operands,
      result,
      attributes,
      successors,
      name === 'function' ? 1 : 0,
    );
    op.appendUnseen(block);
    if (this.onOperation) this.announce(op, offset);
    return op;
  }

  /** What follows `align`. */
  alignment(): number {
    const { start } = this.lexer;
    const hasParentheses = this.lexer.take('(');
    const align = this.lexer.expectCount();
    if (hasParentheses) this.lexer.expect(')');
    return isAlignment(align) ? align : this.lexer.fail('an alignment must be a power of two', start);
  }

  private announce(op: Operation, offset: number): void {
    this.onOperation!(op, (reason) => this.lexer.error(reason, offset));
  }
}
