import type { Change } from '../../core/stream/change.js';
import type { Program } from '../../pipeline/program.js';
import { cachedForContents } from '../analysis/cache.js';
import type { Block } from '../block.js';
import { isIrChange } from '../changes/events.js';
import type { Operation } from '../operation.js';
import { ownerOf, visitTouched, type Touches } from '../touched.js';
import type { Value } from '../value.js';
import type { Parts } from './anatomy.js';
import { describeChange } from './describe.js';

/**
 * A part of a module is a function at any depth, or another of its members. If the module is the one unit, it is the one
 * part. An unnamed value keeps one number throughout, so that a diff has no renumbering in it.
 */
export class ModuleParts implements Parts {
  readonly fallsBackOnRoot = false;
  private readonly numbers = new WeakMap<Value | Block, number>();
  /** How many numbers each part has given out. */
  private readonly counts = new WeakMap<Operation, number>();
  private isOnePart: boolean | undefined;

  constructor(
    private readonly program: Program<unknown, unknown>,
    private readonly module: Operation,
  ) {}

  touchedBy(changes: readonly Change[]): Set<Operation> {
    const { module } = this;
    this.isOnePart ??= [...this.program.units()].includes(module);
    if (this.isOnePart) return new Set([module]);
    const parts = new Set<Operation>();
    const add = (op: Operation | null): void => {
      const part = this.partAround(op);
      if (part !== undefined) parts.add(part);
    };
    const touches: Touches = {
      edited: (node) => add(ownerOf(node)),
      placed(node, from, to) {
        // What has been removed has no parent, so only its old holder tells where it was.
        for (const op of [ownerOf(node), from, to]) add(op);
        if (node.kind === 'operation' && from === module) parts.add(node);
      },
    };
    for (const change of changes) if (isIrChange(change)) visitTouched(change, touches);
    return parts;
  }

  print(part: Operation): string {
    if (part !== this.module && !this.module.contains(part)) return '';
    const numberOf = (node: Value | Block): number => this.numberIn(part, node);
    const print = (): string => part.dialect.language?.print(part, { numberOf }) ?? outline(part, numberOf);
    return cachedForContents(part, this, print);
  }

  nameOf(part: Operation): string {
    return part.traits.function || part.results.length === 1 ? (this.program.nameOf?.(part) ?? part.name) : part.name;
  }

  describe(change: Change): string {
    return describeChange(change, (node) => this.numbers.get(node));
  }

  private partAround(start: Operation | null): Operation | undefined {
    let part: Operation | undefined;
    for (let op = start; op !== null && op !== this.module; op = op.parent) {
      const isLoneMember = part === undefined && op.parent === this.module;
      if (op.traits.function || isLoneMember) part = op;
    }
    return part;
  }

  private numberIn(part: Operation, node: Value | Block): number {
    if (!this.numbers.has(node)) {
      const count = this.counts.get(part) ?? 0;
      this.numbers.set(node, count);
      this.counts.set(part, count + 1);
    }
    return this.numbers.get(node)!;
  }
}

/** A line for each operation, for a dialect that has no printer. */
function outline(part: Operation, numberOf: (node: Value) => number): string {
  const show = (value: Value): string =>
    value.kind === 'constant' ? String(value) : `%${value.name ?? numberOf(value)}`;
  const lines = [part, ...part.walk()].map((op) => {
    const results = op.results.length > 0 ? `${op.results.map(show).join(', ')} = ` : '';
    const attributes = [...op.attributes].map(([name, value]) => ` ${name}=${String(value)}`);
    return `${results}${op.name}(${op.operands.map(show).join(', ')})${attributes.join('')}\n`;
  });
  return lines.join('');
}
