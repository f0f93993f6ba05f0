import type { Block } from '../../ir/block.js';
import { NodeNumbers, UNNUMBERED } from '../../ir/node-numbers.js';
import type { Operation } from '../../ir/operation.js';
import type { PrintOptions } from '../../ir/text/annotator.js';
import { uniqueNames } from '../../ir/text/unique-names.js';
import type { Value } from '../../ir/value.js';
import { spellName } from './strings.js';

/** The spellings of the first unnamed values, which all functions share. */
const FIRST_LOCALS: readonly string[] = Array.from({ length: 1000 }, (_, number) => `%${number}`);

/** How the values and blocks of one function are spelt. Unnamed ones are numbered, and names are made unique. */
export class LocalNames {
  private readonly numbers = new NodeNumbers<Value | Block>();
  private readonly spellings: string[] = [];
  private readonly named: (Value | Block)[] = [];

  constructor(
    op: Operation | undefined,
    private readonly numberOf?: PrintOptions['numberOf'],
  ) {
    for (let block = op?.regions[0]?.first ?? null; block !== null; block = block.next) this.addBlock(block);
    if (this.named.length > 0) this.spellNamed();
  }

  /** Undefined for what is not in the function. */
  of(node: Value | Block): string | undefined {
    const number = this.numbers.of(node);
    return number === UNNUMBERED ? undefined : this.spellings[number];
  }

  private addBlock(block: Block): void {
    if (block.arguments.length > 0) for (const argument of block.arguments) this.add(argument);
    this.add(block);
    for (let op = block.first; op !== null; op = op.next) if (op.soleResult !== null) this.add(op.soleResult);
  }

  private add(node: Value | Block): void {
    if (node.name !== undefined) {
      this.named.push(node);
      return;
    }
    const next = this.numbers.add(node);
    if (this.numberOf !== undefined) this.spellings.push(`%${this.numberOf(node)}`);
    else this.spellings.push(next < FIRST_LOCALS.length ? FIRST_LOCALS[next] : `%${next}`);
  }

  private spellNamed(): void {
    const hints = this.named.map((node) => node.name!);
    for (const name of uniqueNames(hints, '.')) this.spellings.push(`%${spellName(name)}`);
    for (const node of this.named) this.numbers.add(node);
  }
}
