/* Names in scope while a file is read. A use may come first: it gets the very object that the definition then adopts. */
import type { Context } from '../../core/stream/context.js';
import { Block } from '../../ir/block.js';
import { Result, type Argument, type Value } from '../../ir/value.js';
import { typeOf, type LlvmType } from '../ir/types.js';
import type { Lexer } from './lexer.js';
import { spellName } from './strings.js';
import type { TypeReader } from './type-reader.js';

export type Name = string | number;

/** The globals of a module, or the values and blocks of a function. */
export class Symbols {
  private readonly named = new Map<string, Value | Block>();
  private readonly numbered: (Value | Block | undefined)[] = [];
  /** What has been used and not yet defined, with its name and its first use. */
  readonly pending = new Map<Value | Block, readonly [Name, number]>();
  private nextNumber = 0;
  private isClosed = false;

  constructor(
    private readonly sigil: '%' | '@',
    private readonly context: Context,
    private readonly lexer: Lexer,
    private readonly types: TypeReader,
  ) {}

  find(name: Name): Value | Block | undefined {
    if (typeof name === 'string') return this.named.get(name);
    // A read past the end of an array is slow.
    return name < this.numbered.length ? this.numbered[name] : undefined;
  }

  value(name: Name, type: LlvmType, offset: number): Value {
    const known = this.find(name);
    if (known === undefined) return this.bindAhead(name, new Result(type), offset);
    if (known.kind === 'block') return this.lexer.fail(`${this.spell(name)} is a block, not a value`, offset);
    if (known.type === type) return known;
    return this.types.mismatch(`${this.spell(name)} has type ${known.type}, not ${type}`, offset, typeOf(known), type);
  }

  block(name: Name, offset: number): Block {
    const known = this.find(name) ?? this.bindAhead(name, new Block(this.context), offset);
    return known.kind === 'block' ? known : this.lexer.fail(`${this.spell(name)} is a value, not a block`, offset);
  }

  /** Without a name, the definition takes the next number. */
  defineResult(written: Name | undefined, type: LlvmType, offset: number): Result {
    const name = this.claim(written, offset);
    const used = this.takePending(name, offset);
    if (used === undefined) return this.bind(name, new Result(type));
    if (used.kind === 'block') return this.lexer.fail(`${this.spell(name)} is used as a block`, offset);
    if (used.type === type) return used as Result;
    const reason = `${this.spell(name)} has type ${type}, but is used as ${used.type}`;
    return this.types.mismatch(reason, offset, type, typeOf(used));
  }

  defineBlock(written: Name | undefined, offset: number): Block {
    const name = this.claim(written, offset);
    const block = this.takePending(name, offset) ?? this.bind(name, new Block(this.context));
    return block.kind === 'block' ? block : this.lexer.fail(`${this.spell(name)} is used as a value`, offset);
  }

  defineArgument(written: Name | undefined, argument: Argument, offset: number): void {
    const name = this.claim(written, offset);
    if (this.takePending(name, offset)) this.lexer.fail(`${this.spell(name)} is used as a block`, offset);
    this.bind(name, argument);
  }

  /** Checks that all that was used is defined. Later look-ups, from block addresses, must find what they name. */
  close(): void {
    this.isClosed = true;
    for (const [name, offset] of this.pending.values()) this.lexer.fail(`${this.spell(name)} is never defined`, offset);
  }

  private claim(name: Name | undefined, offset: number): Name {
    if (name === undefined || name === '') return this.nextNumber++;
    if (typeof name === 'string') return name;
    if (name < this.nextNumber)
      this.lexer.fail(`${this.spell(name)} is out of order: the next free number is ${this.nextNumber}`, offset);
    this.nextNumber = name + 1;
    return name;
  }

  private takePending(name: Name, offset: number): Value | Block | undefined {
    const known = this.find(name);
    if (known !== undefined && !this.pending.delete(known))
      this.lexer.fail(`${this.spell(name)} is defined twice`, offset);
    return known;
  }

  private bindAhead<Node extends Value | Block>(name: Name, node: Node, offset: number): Node {
    this.pending.set(node, [name, offset]);
    if (this.isClosed) this.close();
    return this.bind(name, node);
  }

  private bind<Node extends Value | Block>(name: Name, node: Node): Node {
    if (typeof name === 'number') {
      this.numbered[name] = node;
    } else {
      node.initName(name);
      this.named.set(name, node);
    }
    return node;
  }

  private spell(name: Name): string {
    return this.sigil + spellName(name);
  }
}
