import type { Block } from '../../ir/block.js';
import type { Value } from '../../ir/value.js';
import type { IntegerType, PointerType } from '../ir/types.js';

/** What an `Expression` is. `ptrtoint` only ever holds an unknown. */
export type ExpressionKind =
  | 'constant'
  | 'unknown'
  | 'ptrtoint'
  | 'trunc'
  | 'zext'
  | 'sext'
  | 'udiv'
  | 'smax'
  | 'smin'
  | 'umax'
  | 'umin'
  | 'mul'
  | 'add'
  | 'recurrence';

const UNSIGNED: ReadonlySet<ExpressionKind> = new Set(['zext', 'udiv', 'umax', 'umin']);
const OPERATORS: Partial<Record<ExpressionKind, string>> = { add: '+', mul: '*', udiv: '/u' };

/**
 * A closed form, in arithmetic that wraps at its width. Equal forms from one `ScalarEvolution` are the same object.
 *
 * The recurrence `{a,+,b,+,c}` is `a` in the first iteration of its loop, and grows by `{b,+,c}` in each. A pointer is a
 * sum with one pointer among its terms, or a recurrence that starts at one.
 */
export class Expression {
  /** @internal How many nodes it has as a tree. */
  readonly size: number;

  /** @internal */
  constructor(
    /** @internal */
    readonly id: number,
    /** What it does with its operands. A `constant` and an `unknown` have none. */
    readonly kind: ExpressionKind,
    /** The type of the value that it stands for. */
    readonly type: IntegerType | PointerType,
    /** The number of bits at which its arithmetic wraps. For a pointer, that is the width of an index. */
    readonly width: number,
    /** Its direct parts. Those of a sum or a product are in a canonical order, and a recurrence's start comes first. */
    readonly operands: readonly Expression[],
    private readonly leaf: bigint | Value | Block | undefined,
  ) {
    this.size = operands.reduce((sum, operand) => sum + operand.size, 1);
  }

  /** Of a constant, read as signed. */
  get constant(): bigint | undefined {
    return this.kind === 'constant' ? (this.leaf as bigint) : undefined;
  }

  /** Of an unknown. */
  get value(): Value | undefined {
    return this.kind === 'unknown' ? (this.leaf as Value) : undefined;
  }

  /** The header of a recurrence's loop. */
  get header(): Block | undefined {
    return this.kind === 'recurrence' ? (this.leaf as Block) : undefined;
  }

  /** Whether it, or any part of it, passes a test. */
  some(test: (part: Expression) => boolean): boolean {
    return test(this) || this.operands.some((operand) => operand.some(test));
  }

  /** Its value, read as signed, given those of its unknowns and the iteration of each loop. Undefined if it divides by zero. */
  evaluate(valueOf: (unknown: Value) => bigint, iterationOf: (header: Block) => bigint = () => 0n): bigint | undefined {
    const values = this.operands.map((operand) => operand.evaluate(valueOf, iterationOf)!);
    if (values.includes(undefined!)) return undefined;
    if (this.kind === 'unknown') return BigInt.asIntN(this.width, valueOf(this.value!));
    if (this.kind !== 'recurrence')
      return this.constant ?? compute(this.kind, this.width, this.operands[0].width, values);
    const iteration = iterationOf(this.header!);
    let sum = 0n;
    let binomial = 1n;
    values.forEach((value, index) => {
      sum += value * binomial;
      binomial = (binomial * (iteration - BigInt(index))) / BigInt(index + 1);
    });
    return BigInt.asIntN(this.width, sum);
  }

  /** In the notation of LLVM's `print<scalar-evolution>`. */
  toString(
    nameOf = (node: Value | Block): string =>
      node.kind === 'constant' ? String(node) : `%${node.name ?? '<unnamed>'}`,
  ): string {
    const { kind, operands } = this;
    const parts = operands.map((operand) => operand.toString(nameOf));
    if (kind === 'constant') return String(this.leaf);
    if (kind === 'unknown') return nameOf(this.value!);
    if (kind === 'recurrence') return `{${parts.join(',+,')}}<${nameOf(this.header!)}>`;
    if (operands.length === 1) return `(${kind} ${operands[0].type} ${parts[0]} to ${this.type})`;
    return `(${parts.join(` ${OPERATORS[kind] ?? kind} `)})`;
  }
}

/** @internal Applies an operator to signed values of `operandWidth` bits. */
export function compute(
  kind: ExpressionKind,
  width: number,
  operandWidth: number,
  signed: readonly bigint[],
): bigint | undefined {
  const values = UNSIGNED.has(kind) ? signed.map((value) => BigInt.asUintN(operandWidth, value)) : signed;
  if (kind === 'udiv' && values[1] === 0n) return undefined;
  const result = values.reduce((left, right) => {
    if (kind === 'add') return left + right;
    if (kind === 'mul') return left * right;
    if (kind === 'udiv') return left / right;
    if (kind === 'smax' || kind === 'umax') return left > right ? left : right;
    return left < right ? left : right;
  });
  return BigInt.asIntN(width, result);
}
