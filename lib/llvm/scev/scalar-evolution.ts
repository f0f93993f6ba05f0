import { dominatorsOf, timeOf } from '../../ir/analysis/cache.js';
import { loopsOf, type Loop } from '../../ir/analysis/loops.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { Call } from '../ir/call.js';
import { Comparison, Phi, Select } from '../ir/instructions.js';
import { typeOf } from '../ir/types.js';
import { Algebra } from './algebra.js';
import { countBackEdges, orderOf } from './back-edges.js';
import type { Expression } from './expression.js';
import { inductionOf } from './induction.js';

/** A value is left unknown if it lies deeper than this behind the one that was asked for, or has a form with more nodes. */
const MAX_DEPTH = 100;
const MAX_SIZE = 200;
/** Through how many instructions that do not wrap an extension is pushed. */
const MAX_EXTENSION_DEPTH = 6;

/**
 * Closed forms for the integers and pointers of one function. A value equals its expression whenever it is not poison.
 * Answers are cached until the next change, be that an edit, a revert or a redo.
 */
export class ScalarEvolution extends Algebra {
  private cachedAt = -1;
  /** In order of finding, so that what was found under an assumption can be taken out again. */
  private readonly cache = new Map<Value | Loop, Expression | undefined>();
  private readonly found: (Value | Loop)[] = [];
  private depth = 0;

  /** Analyses a function, on demand, and never edits it. It throws a `TypeError` for any other operation. */
  constructor(op: Operation) {
    if (op?.name !== 'function') throw new TypeError('ScalarEvolution takes a function');
    super(op);
  }

  /** Throws for a value that is neither an integer nor a pointer; `widthOf` tells. */
  of(value: Value): Expression {
    const { definition } = value;
    if (definition?.parent !== this.op || this.depth > MAX_DEPTH) return this.unknown(value);
    return (
      this.cached(value, () => {
        const isReachable = dominatorsOf(definition.block!.region!).isReachable(definition.block!);
        const expression = isReachable && this.widthOf(typeOf(value)) ? this.analyse(definition) : undefined;
        return expression?.type === value.type && expression.size <= MAX_SIZE ? expression : this.unknown(value);
      }) ?? this.unknown(value)
    );
  }

  /** The value as `block` sees it: for a loop that has ended by then, its last value, if its count is known. */
  seenFrom(value: Value, block: Block): Expression {
    const nest = loopsOf(block.region!);
    const settle = (expression: Expression): Expression => {
      const inner = this.rebuild(expression, settle);
      const loop = inner.header && nest.loopOf(inner.header);
      const count = loop && !loop.contains(block) ? this.backEdgeCount(loop) : undefined;
      const last = count && this.atIteration(inner, count);
      return last && last.size <= MAX_SIZE ? settle(last) : inner;
    };
    return settle(this.of(value));
  }

  /** How often the loop jumps back to its header before it is left, as an unsigned number; undefined if that is not sure. */
  backEdgeCount(loop: Loop): Expression | undefined {
    return this.cached(loop, () => countBackEdges(this, loop));
  }

  /** Every cycle passes a phi or a loop's count. Asking for one of those while it is being found gives undefined. */
  private cached(key: Value | Loop, find: () => Expression | undefined): Expression | undefined {
    if (this.cachedAt !== timeOf(this.op.context)) {
      this.cache.clear();
      this.found.length = 0;
      this.cachedAt = timeOf(this.op.context);
    }
    if (this.cache.has(key)) return this.cache.get(key);
    if (!('kind' in key) || key.definition!.name === 'phi') this.cache.set(key, undefined);
    this.depth++;
    try {
      const answer = find();
      this.cache.set(key, answer);
      this.found.push(key);
      return answer;
    } finally {
      this.depth--;
    }
  }

  private analyse(op: Operation): Expression | undefined {
    const width = this.widthOf(typeOf(op.result))!;
    if (op.name === 'phi') return this.analysePhi(Phi.of(op)!);
    if (op.name === 'select' || op.name === 'call') return this.analyseBound(op);
    if (!op.traits.pure || op.operands.some((each) => !this.widthOf(typeOf(each)))) return undefined;
    if (op.name === 'zext' || op.name === 'sext') return this.extended(op.name, op.operand(0), width, op.block!);
    if (op.name === 'getelementptr') return this.analyseAddress(op, width);
    const [left, right] = op.operands.map((each) => this.seenFrom(each, op.block!));
    const constant = right?.constant === undefined ? undefined : BigInt.asUintN(width, right.constant);
    const power = constant !== undefined && constant < width ? this.constant(width, 1n << constant) : undefined;
    switch (op.name) {
      case 'add':
        return this.add(left, right);
      case 'sub':
        return this.subtract(left, right);
      case 'mul':
        return this.multiply(left, right);
      case 'udiv':
        return this.divide(left, right);
      case 'urem':
        return this.subtract(left, this.multiply(this.divide(left, right), right));
      case 'shl':
        return power && this.multiply(left, power);
      case 'lshr':
        return power && this.divide(left, power);
      case 'or':
        return op.attribute('disjoint') ? this.add(left, right) : undefined;
      case 'xor':
        return right.constant === -1n ? this.subtract(right, left) : undefined;
      case 'and':
        return constant ? this.masked(left, constant) : undefined;
      case 'trunc':
        return this.truncate(left, width);
      case 'ptrtoint':
        return width <= left.width ? this.truncate(this.toInteger(left), width) : undefined;
      default:
        return undefined;
    }
  }

  /** For a mask that is one run of ones. */
  private masked(operand: Expression, mask: bigint): Expression | undefined {
    const [, ones, zeros] = /^(1+)(0*)$/.exec(mask.toString(2)) ?? [];
    if (ones === undefined) return undefined;
    const scale = this.constant(operand.width, 1n << BigInt(zeros.length));
    const bits = this.truncate(this.divide(operand, scale), ones.length);
    return this.multiply(this.extend('zext', bits, operand.width), scale);
  }

  private analyseAddress(op: Operation, width: number): Expression | undefined {
    const offset = this.layout.offsetOf(op);
    const scaled = offset?.scaled.map(([index, scale]) => {
      const fitted =
        this.widthOf(typeOf(index))! < width
          ? this.extended('sext', index, width, op.block!)
          : this.truncate(this.seenFrom(index, op.block!), width);
      return this.multiply(fitted, this.constant(width, scale));
    });
    return offset && this.add(this.seenFrom(op.operand(0), op.block!), this.constant(width, offset.bytes), ...scaled!);
  }

  /** An extension goes inside what promises not to wrap: if that wraps all the same, the value is poison. */
  private extended(kind: 'zext' | 'sext', value: Value, width: number, block: Block, depth = 0): Expression {
    const op = depth < MAX_EXTENSION_DEPTH ? value.definition : null;
    const flag = kind === 'sext' ? 'nsw' : 'nuw';
    const inner = (operand: Value): Expression => this.extended(kind, operand, width, block, depth + 1);
    if (op?.attribute(flag) && (op.name === 'add' || op.name === 'sub' || op.name === 'mul')) {
      const [left, right] = op.operands.map(inner);
      if (op.name === 'mul') return this.multiply(left, right);
      return op.name === 'add' ? this.add(left, right) : this.subtract(left, right);
    }
    const narrow = this.seenFrom(value, block);
    const increment =
      op?.name === 'phi' && narrow.header === op.block && narrow.operands.length === 2
        ? inductionOf(value)?.increment
        : undefined;
    if (increment?.name !== 'add' || !increment.attribute(flag)) return this.extend(kind, narrow, width);
    return this.rebuild(narrow, (operand) => this.extend(kind, operand, width));
  }

  private analyseBound(op: Operation): Expression | undefined {
    if (typeOf(op.result).kind !== 'integer') return undefined;
    const select = Select.of(op);
    const test = Comparison.of(select?.condition.definition);
    let kind = /^llvm\.([su]m(?:ax|in))\./.exec(Call.of(op)?.calleeName ?? '')?.[1];
    const order = test?.op.name === 'icmp' ? orderOf(test.predicate) : undefined;
    if (select && test && order) {
      const isStraight = select.whenTrue === test.left && select.whenFalse === test.right;
      const isCrossed = select.whenTrue === test.right && select.whenFalse === test.left;
      if (isStraight || isCrossed) kind = order.sign + (order.isLess === isStraight ? 'min' : 'max');
    }
    const operands = select ? [select.whenTrue, select.whenFalse] : op.operands.slice(0, 2);
    return kind === undefined
      ? undefined
      : this.bound(kind as 'smax', ...operands.map((each) => this.seenFrom(each, op.block!)));
  }

  private analysePhi(phi: Phi): Expression | undefined {
    const { op, result } = phi;
    const header = op.block!;
    if (new Set(op.operands).size === 1 && op.operand(0).block !== header) return this.seenFrom(op.operand(0), header);
    const induction = inductionOf(result);
    if (induction === undefined) return undefined;

    // The phi stands for itself while its next value is worked out. What was found from that is then forgotten.
    const self = this.unknown(result);
    const mark = this.found.length;
    const next = this.seenFrom(induction.next, header);
    const terms = next.kind === 'add' ? next.operands : [next];
    if (!terms.includes(self)) return undefined;
    const stride = this.add(this.constant(self.width, 0), ...terms.filter((term) => term !== self));
    const strides = stride.header === header ? stride.operands : [stride];
    if (!strides.every((each) => this.isInvariant(each, header))) return undefined;
    for (const key of this.found.splice(mark)) {
      if (this.cache.get(key)?.some((part) => part === self) === false) this.found.push(key);
      else this.cache.delete(key);
    }
    return this.recurrence([this.seenFrom(induction.start, header), ...strides], header);
  }
}
