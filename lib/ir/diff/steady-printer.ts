import type { Block } from '../block.js';
import { languageOf } from '../language/ir-language.js';
import type { Operation } from '../operation.js';
import type { Value } from '../value.js';

/** Prints for diffs. An unnamed value keeps one number throughout, so that a diff has no renumbering in it. */
export class SteadyPrinter {
  private readonly numbers = new WeakMap<Value | Block, number>();
  /** How many numbers each printed operation has given out. */
  private readonly counts = new WeakMap<Operation, number>();

  /** The text of a function, a global or a module. */
  print(member: Operation): string {
    const numberOf = (node: Value | Block): number => {
      let number = this.numbers.get(node);
      if (number === undefined) {
        number = this.counts.get(member) ?? 0;
        this.numbers.set(node, number);
        this.counts.set(member, number + 1);
      }
      return number;
    };
    return languageOf(member)?.print(member, { numberOf }) ?? outline(member, numberOf);
  }

  /** The number of an unnamed value or block, once it has been printed. */
  numberOf(node: Value | Block): number | undefined {
    return this.numbers.get(node);
  }
}

/** A line for each operation, for a dialect that has no printer. */
function outline(member: Operation, numberOf: (node: Value) => number): string {
  const show = (value: Value): string =>
    value.kind === 'constant' ? String(value) : `%${value.name ?? numberOf(value)}`;
  const lines = [member, ...member.walk()].map((op) => {
    const results = op.results.length > 0 ? `${op.results.map(show).join(', ')} = ` : '';
    const attributes = [...op.attributes].map(([name, value]) => ` ${name}=${String(value)}`);
    return `${results}${op.name}(${op.operands.map(show).join(', ')})${attributes.join('')}\n`;
  });
  return lines.join('');
}
