import { dominatorsOf } from '../../ir/analysis/cache.js';
import { loopsOf } from '../../ir/analysis/loops.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { DataLayout } from '../analysis/data-layout.js';
import { integerOf } from '../ir/constants.js';
import { typeOf, Types, type IntegerType, type LlvmType, type PointerType } from '../ir/types.js';
import { compute, Expression, type ExpressionKind } from './expression.js';

type Scalar = IntegerType | PointerType;

/** Constants first, and then by age, which depends only on what was asked of this one object. */
const inOrder = (left: Expression, right: Expression): number =>
  Number(right.kind === 'constant') - Number(left.kind === 'constant') || left.id - right.id;

/** The operands, with those of this kind replaced by their own operands. It is a loop because `flatMap` is slow. */
function flatten(kind: ExpressionKind, operands: readonly Expression[]): Expression[] {
  const parts: Expression[] = [];
  for (const operand of operands) {
    if (operand.kind === kind) parts.push(...operand.operands);
    else parts.push(operand);
  }
  return parts;
}

function checkResize(verb: 'truncate' | 'extend', { width: from, type }: Expression, to: number): void {
  const goesWrongWay = verb === 'truncate' ? to > from : to < from;
  if (type.kind !== 'integer' || goesWrongWay) throw new TypeError(`cannot ${verb} ${type} to ${to} bits`);
}

/** Makes the simplified, uniqued expressions of one function. */
export class Algebra {
  private readonly uniqued = new Map<string, Expression>();
  /** Constants are asked for most often, so they are also filed by width and value, which needs no key to be built. */
  private readonly constants = new Map<number, Map<bigint | number, Expression>>();
  private readonly leafIds = new Map<Value | Block, number>();
  /** @internal */
  protected readonly layout: DataLayout;
  private readonly types: Types;

  /** @internal */
  constructor(
    /** The function. */
    readonly op: Operation,
  ) {
    this.layout = DataLayout.of(op);
    this.types = Types.of(op.context);
  }

  /** The bits of an integer or a pointer; undefined for a type that expressions cannot have. */
  widthOf(type: LlvmType): number | undefined {
    if (type.kind === 'integer') return type.width;
    const isNumber = type.kind === 'pointer' && this.layout.isIntegral(type.addressSpace);
    return isNumber ? this.layout.indexWidth(type.addressSpace) : undefined;
  }

  /** An integer of this many bits. The value wraps to the width. */
  constant(width: number, value: bigint | number): Expression {
    const known = this.constants.get(width)?.get(value);
    if (known !== undefined) return known;
    const made = this.unique('constant', this.types.integer(width), [], BigInt.asIntN(width, BigInt(value)));
    if (!this.constants.has(width)) this.constants.set(width, new Map());
    this.constants.get(width)!.set(value, made);
    return made;
  }

  /** A value that is not looked into. */
  unknown(value: Value): Expression {
    const width = this.widthOf(typeOf(value));
    if (width === undefined) throw new TypeError(`an expression cannot have type ${value.type}`);
    const constant = integerOf(value);
    return constant === undefined
      ? this.unique('unknown', typeOf(value) as Scalar, [], value)
      : this.constant(width, constant);
  }

  /**
   * The sum, which wraps, with like terms gathered. It throws a `TypeError` unless there is an operand, all have one
   * width, and at most one is a pointer.
   */
  add(...operands: Expression[]): Expression {
    const width = this.commonWidth(operands, 1);
    if (operands.length === 1 && operands[0].kind !== 'add') return operands[0];
    const counts = new Map<Expression, bigint>();
    for (const term of flatten('add', operands)) {
      const { coefficient, base } = this.splitTerm(term);
      counts.set(base, (counts.get(base) ?? 0n) + coefficient);
    }
    const terms = [...counts]
      .map(([base, count]) => (count === 1n ? base : this.multiply(this.constant(width, count), base)))
      .filter((term) => term.constant !== 0n);

    const [recurrence, absorbed, rest] = this.splitByLoop(terms);
    if (recurrence === undefined) return terms.length === 0 ? this.constant(width, 0) : this.combine('add', terms);
    const columns = [recurrence, ...absorbed].map((each) =>
      each.header === recurrence.header ? each.operands : [each],
    );
    const addends: Expression[][] = [];
    for (const column of columns) {
      for (const [index, part] of column.entries()) {
        addends[index] ??= [];
        addends[index].push(part);
      }
    }
    const sums = addends.map((each) => this.add(...each));
    return this.add(this.recurrence(sums, recurrence.header!), ...rest);
  }

  /** `left - right`, which wraps. Both must have one width, and only `left` may be a pointer. */
  subtract(left: Expression, right: Expression): Expression {
    return this.add(left, this.multiply(this.constant(right.width, -1), right));
  }

  /** The product, which wraps. It throws a `TypeError` unless it is given one or more integers of one width. */
  multiply(...operands: Expression[]): Expression {
    const width = this.commonWidth(operands, 0);
    const all = flatten('mul', operands);
    const coefficient = all.reduce((product, each) => product * (each.constant ?? 1n), 1n);
    const scale = this.constant(width, coefficient);
    const factors = all.filter((each) => each.kind !== 'constant');
    if (scale.constant === 0n || factors.length === 0) return scale;
    if (scale === this.constant(width, 1)) {
      if (factors.length === 1) return factors[0];
    } else if (factors.length === 1 && factors[0].kind === 'add')
      return this.add(...factors[0].operands.map((term) => this.multiply(scale, term)));
    else factors.push(scale);

    const [recurrence, [other, ...absorbed], rest] = this.splitByLoop(factors);
    if (recurrence === undefined) return this.combine('mul', factors);
    const { header, operands: own } = recurrence;
    if (other.header !== header) {
      const scaled = own.map((each) => this.multiply(each, other));
      return this.multiply(this.recurrence(scaled, header!), ...absorbed, ...rest);
    }
    if (own.length > 2 || other.operands.length > 2) return this.combine('mul', factors);
    // {a,+,b} times {c,+,d} is {ac,+,ad+bc+bd,+,2bd}.
    const [a, b] = own;
    const [c, d] = other.operands;
    const strides = this.multiply(b, d);
    const product = [
      this.multiply(a, c),
      this.add(this.multiply(a, d), this.multiply(b, c), strides),
      this.add(strides, strides),
    ];
    return this.multiply(this.recurrence(product, header!), ...absorbed, ...rest);
  }

  /** The unsigned quotient of two integers of one width, rounded down. A division by zero is left unfolded. */
  divide(dividend: Expression, divisor: Expression): Expression {
    const width = this.commonWidth([dividend, divisor], 0);
    if (divisor === this.constant(width, 1)) return dividend;
    const folded =
      dividend.constant !== undefined && divisor.constant
        ? compute('udiv', width, width, [dividend.constant, divisor.constant])
        : undefined;
    return folded === undefined
      ? this.unique('udiv', dividend.type, [dividend, divisor])
      : this.constant(width, folded);
  }

  /** A signed or unsigned minimum or maximum. */
  bound(kind: 'smax' | 'smin' | 'umax' | 'umin', ...operands: Expression[]): Expression {
    const width = this.commonWidth(operands, 0);
    const all = flatten(kind, operands);
    const constants = all.flatMap((each) => each.constant ?? []);
    const others = new Set(all.filter((each) => each.kind !== 'constant'));
    if (constants.length === 0) return this.combine(kind, [...others]);
    const constant = this.constant(width, compute(kind, width, width, constants)!);
    const least = kind[0] === 'u' ? 0n : -(1n << BigInt(width - 1));
    const [neutral, final] = (kind.endsWith('max') ? [least, ~least] : [~least, least]).map((each) =>
      this.constant(width, each),
    );
    return constant === final || others.size === 0
      ? constant
      : this.combine(kind, constant === neutral ? [...others] : [constant, ...others]);
  }

  /** The low `width` bits of an integer. It throws a `TypeError` for a pointer, or if the operand is narrower. */
  truncate(operand: Expression, width: number): Expression {
    checkResize('truncate', operand, width);
    if (operand.width === width) return operand;
    const { kind, operands } = operand;
    if (kind === 'constant') return this.constant(width, operand.constant!);
    if (kind === 'trunc' || kind === 'zext' || kind === 'sext') {
      return operands[0].width >= width
        ? this.truncate(operands[0], width)
        : this.extend(kind as 'zext' | 'sext', operands[0], width);
    }
    if (kind === 'add' || kind === 'mul' || kind === 'recurrence')
      return this.rebuild(operand, (each) => this.truncate(each, width));
    return this.unique('trunc', this.types.integer(width), [operand]);
  }

  /**
   * An integer widened with zeros or with its sign. It throws a `TypeError` for a pointer, or if the operand is wider.
   */
  extend(kind: 'zext' | 'sext', operand: Expression, width: number): Expression {
    checkResize('extend', operand, width);
    if (operand.width === width) return operand;
    if (operand.kind === 'constant')
      return this.constant(width, compute(kind, width, operand.width, [operand.constant!])!);
    if (operand.kind === kind || operand.kind === 'zext')
      return this.extend(operand.kind as 'zext' | 'sext', operand.operands[0], width);
    return this.unique(kind, this.types.integer(width), [operand]);
  }

  /** A pointer's address; an integer itself. */
  toInteger(operand: Expression): Expression {
    if (operand.type.kind === 'integer') return operand;
    return operand.kind === 'unknown'
      ? this.unique('ptrtoint', this.types.integer(operand.width), [operand])
      : this.rebuild(operand, (each) => this.toInteger(each));
  }

  /** `{start,+,stride,+,...}` over the loop with this header. No operand may vary in that loop. */
  recurrence(operands: readonly Expression[], header: Block): Expression {
    this.commonWidth(operands, operands[0]?.type.kind === 'pointer' ? 1 : 0);
    // Strides of zero at the end say nothing.
    let { length } = operands;
    while (length > 1 && operands[length - 1].constant === 0n) length--;
    return length === 1 ? operands[0] : this.unique('recurrence', operands[0].type, operands.slice(0, length), header);
  }

  /** A recurrence's value in one iteration, counted from 0. Undefined if it is more than quadratic. */
  atIteration(recurrence: Expression, iteration: Expression): Expression | undefined {
    const { operands, width } = recurrence;
    const [start, stride, growth, more] = operands;
    if (more !== undefined) return undefined;
    const resized = (bits: number): Expression =>
      iteration.width > bits ? this.truncate(iteration, bits) : this.extend('zext', iteration, bits);
    const linear = this.add(start, this.multiply(stride, resized(width)));
    if (growth === undefined) return linear;
    // n(n-1)/2 needs one more bit before it is halved.
    const wide = resized(width + 1);
    const product = this.multiply(wide, this.add(wide, this.constant(width + 1, -1)));
    const pairs = this.divide(product, this.constant(width + 1, 2));
    return this.add(linear, this.multiply(growth, this.truncate(pairs, width)));
  }

  /** Whether an expression has one value throughout each run of the loop with this header. */
  isInvariant(expression: Expression, header: Block): boolean {
    const region = header.region!;
    const loop = loopsOf(region).loopOf(header);
    const comesLater = (other: Block): boolean => other === header || !dominatorsOf(region).dominates(other, header);
    return !expression.some((part) =>
      part.header ? comesLater(part.header) : loop?.contains(part.value?.block ?? null) === true,
    );
  }

  /** @internal The same operator over other operands. */
  rebuild(expression: Expression, map: (operand: Expression) => Expression): Expression {
    const { kind, width } = expression;
    const operands = expression.operands.map(map);
    if (operands.every((each, index) => each === expression.operands[index])) return expression;
    if (kind === 'add') return this.add(...operands);
    if (kind === 'mul') return this.multiply(...operands);
    if (kind === 'zext' || kind === 'sext') return this.extend(kind, operands[0], width);
    if (kind === 'trunc' || kind === 'ptrtoint') return this.truncate(this.toInteger(operands[0]), width);
    if (kind === 'udiv') return this.divide(operands[0], operands[1]);
    return kind === 'recurrence'
      ? this.recurrence(operands, expression.header!)
      : this.bound(kind as 'smax' | 'smin' | 'umax' | 'umin', ...operands);
  }

  /** A term as a number times something else. */
  private splitTerm(term: Expression): { coefficient: bigint; base: Expression } {
    if (term.constant !== undefined) return { coefficient: term.constant, base: this.constant(term.width, 1) };
    const coefficient = term.kind === 'mul' ? term.operands[0].constant : undefined;
    if (coefficient === undefined) return { coefficient: 1n, base: term };
    return { coefficient, base: this.multiply(...term.operands.slice(1)) };
  }

  /** The recurrence of the last loop among `parts`, the parts that fold into it, and the rest; nothing if none does. */
  private splitByLoop(parts: readonly Expression[]): [Expression | undefined, Expression[], Expression[]] {
    const foldsInto = ({ header }: Expression, part: Expression): boolean =>
      part.header === header || this.isInvariant(part, header!);
    const recurrences = parts.filter((part) => part.header?.region);
    const last = recurrences.find((each) => recurrences.every((other) => foldsInto(each, other)));
    const others = parts.toSpliced(last ? parts.indexOf(last) : 0, 1);
    // A value that is only defined after the loop is no part of its start.
    const isBefore = (part: Expression): boolean =>
      !part.some(
        ({ value }) =>
          value?.block?.region === last!.header!.region &&
          !dominatorsOf(value.block.region!).dominates(value.block, last!.header!),
      );
    const absorbed = last ? others.filter((part) => foldsInto(last, part) && isBefore(part)) : [];
    return absorbed.length === 0
      ? [undefined, [], []]
      : [last, absorbed, others.filter((part) => !absorbed.includes(part))];
  }

  private combine(kind: ExpressionKind, operands: Expression[]): Expression {
    const { type } = operands.find((each) => each.type.kind === 'pointer') ?? operands[0];
    return operands.length === 1 ? operands[0] : this.unique(kind, type, operands.sort(inOrder));
  }

  private commonWidth(operands: readonly Expression[], maxPointers: number): number {
    const pointers = operands.filter((each) => each.type.kind === 'pointer').length;
    if (operands.length > 0 && pointers <= maxPointers && operands.every((each) => each.width === operands[0].width))
      return operands[0].width;
    throw new TypeError(`cannot combine expressions of the types (${operands.map((each) => each.type).join(', ')})`);
  }

  private unique(
    kind: ExpressionKind,
    type: Scalar,
    operands: readonly Expression[],
    leaf?: bigint | Value | Block,
  ): Expression {
    const leafKey = typeof leaf === 'object' ? this.idOf(leaf) : leaf;
    const key = `${kind} ${type.id} ${leafKey} ${operands.map((each) => each.id).join()}`;
    let expression = this.uniqued.get(key);
    if (expression === undefined) {
      expression = new Expression(this.uniqued.size, kind, type, this.widthOf(type)!, operands, leaf);
      this.uniqued.set(key, expression);
    }
    return expression;
  }

  private idOf(leaf: Value | Block): number {
    if (!this.leafIds.has(leaf)) this.leafIds.set(leaf, this.leafIds.size);
    return this.leafIds.get(leaf)!;
  }
}
