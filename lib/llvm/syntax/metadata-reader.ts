import type { Context } from '../../core/stream/context.js';
import type { AttributeValue } from '../../ir/attributes.js';
import { wordSet } from '../../ir/text/words.js';
import { Value } from '../../ir/value.js';
import { LlvmConstant, type ConstantPart } from '../ir/constants.js';
import { MetadataNode, type NodePart } from '../ir/metadata.js';
import type { Lexer, Token } from './lexer.js';
import { tidy, unescape } from './strings.js';
import type { TypeReader } from './type-reader.js';
import type { ValueReader } from './value-reader.js';

type Part = string | MetadataNode | Value;

const FIELD_TOKENS = wordSet('word label integer float string , | ! !name');
const DEBUG_NODE_START = /^(distinct )?!DI/;

/** Reads metadata. It finds the references to nodes and values, and keeps the text between them. */
export class MetadataReader {
  /** The nodes that name globals, with the operands for the operations that will use those. */
  readonly holders: { readonly node: MetadataNode; readonly operands: Value[]; readonly offset: number }[] = [];
  private readonly nodes: (MetadataNode | undefined)[] = [];
  private readonly defined: MetadataNode[] = [];
  private readonly undefinedAt = new Map<MetadataNode, number>();

  constructor(
    private readonly context: Context,
    private readonly lexer: Lexer,
    private readonly types: TypeReader,
    private readonly values: ValueReader,
  ) {}

  /** `!0 = ...` */
  define(): void {
    const { lexer } = this;
    const { start } = lexer;
    const node = this.reference();
    if (!this.undefinedAt.delete(node)) lexer.fail(`!${node.number} is defined twice`, start);
    lexer.expect('=');
    this.defined.push(this.fill(node));
  }

  /** The numbered nodes, in order. */
  finish(): MetadataNode[] {
    for (const [node, offset] of this.undefinedAt) this.lexer.fail(`!${node.number} is never defined`, offset);
    return this.defined.sort((left, right) => left.number! - right.number!);
  }

  /** A reference to a node, or a node written in place. */
  node(): MetadataNode {
    return this.lexer.at('!0') ? this.reference() : this.fill(new MetadataNode(this.context));
  }

  /** The name of an attachment or of named metadata, with its `!`. */
  name(): string {
    return unescape(this.lexer.expectName('!name', 'a metadata name') as string);
  }

  /** Reads `!name !0` into a list of attributes. A name that a global has several times gets an array. */
  attachment(attributes: AttributeValue[], owner: 'global' | 'instruction'): void {
    const name = this.name();
    const node = this.node();
    let index = 0;
    while (index < attributes.length && attributes[index] !== name) index += 2;
    if (index === attributes.length) attributes.push(name, node);
    else attributes[index + 1] = owner === 'global' ? Object.freeze([attributes[index + 1], node].flat()) : node;
  }

  /** What follows the type `metadata` in a call, and each operand of a debug record. */
  operand(): LlvmConstant {
    const { lexer, values } = this;
    const { start, token } = lexer;
    let parts: readonly ConstantPart[];
    if (token === '!0' || lexer.word === 'distinct') parts = [this.node()];
    else if (token !== '!' && token !== '!name') parts = [values.typedValue()];
    else if (lexer.take('!') && lexer.take('string')) parts = [lexer.since(start)];
    else {
      lexer.seek(start);
      parts = this.body();
    }
    return values.constants.metadata(parts);
  }

  private reference(): MetadataNode {
    const { lexer } = this;
    const number = lexer.name as number;
    let node = this.nodes[number];
    if (node === undefined) {
      node = new MetadataNode(this.context, number);
      this.nodes[number] = node;
      this.undefinedAt.set(node, lexer.start);
    }
    lexer.advance();
    return node;
  }

  private fill(node: MetadataNode): MetadataNode {
    const { values } = this;
    const { locals } = values;
    const offset = this.lexer.start;
    values.locals = null;
    const parts = this.body();
    values.locals = locals;
    // Debug information keeps no global alive. Other metadata, such as a list of kernels, does.
    const isDebug = DEBUG_NODE_START.test(parts[0] as string);
    const operands: Value[] = [];
    node._parts = parts.map((part): NodePart =>
      part instanceof Value ? operands.push(isDebug ? values.constants.metadata([part]) : part) - 1 : part,
    );
    if (operands.length > 0) this.holders.push({ node, operands, offset });
    return node;
  }

  /** `!{...}` or `!Name(...)`, with the nodes that are written inside it. */
  private body(): Part[] {
    const { lexer } = this;
    const parts: Part[] = [];
    const closers: Token[] = [];
    let textStart = lexer.start;
    const cut = (start: number, part: Part): void => {
      parts.push(tidy(lexer.text.slice(textStart, start)), part);
      textStart = lexer.previousEnd;
    };
    lexer.takeWord('distinct');
    const opener = lexer.at('!name') ? '(' : '{';
    if (!lexer.take('!name') && !lexer.take('!')) lexer.unexpected('a metadata node');
    if (!lexer.at(opener)) lexer.unexpected(`'${opener}'`);
    let previous: Token = '!';
    do {
      const { token, start } = lexer;
      const opens =
        token === '(' || (token === '{' && (previous === '!' || (previous === 'label' && this.atOperandList())));
      if (token === '!0') cut(start, this.reference());
      else if (opens) {
        lexer.checkNesting(closers.push(token === '(' ? ')' : '}'));
        lexer.advance();
      } else if (token === closers[closers.length - 1]) {
        closers.pop();
        lexer.advance();
      } else if (token === '{' || token === '[' || token === '<' || token === '%name' || this.types.atTypeWord) {
        const value = this.values.typedValue();
        if (!(value instanceof LlvmConstant) || value.references.length > 0) cut(start, value);
      } else if (FIELD_TOKENS.has(token)) lexer.advance();
      else lexer.unexpected(`a metadata field or '${closers.at(-1)}'`);
      previous = token;
    } while (closers.length > 0);
    parts.push(lexer.since(textStart));
    return parts;
  }

  /** `operands: {` starts a list; after any other field name, a brace starts the type of a constant. */
  private atOperandList(): boolean {
    return this.lexer.text.endsWith('operands:', this.lexer.previousEnd);
  }
}
