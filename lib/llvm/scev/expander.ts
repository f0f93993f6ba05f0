import { checkOptions } from '../../core/options.js';
import { Tracker } from '../../core/tracker/tracker.js';
import { dominatorsOf } from '../../ir/analysis/cache.js';
import { loopsOf } from '../../ir/analysis/loops.js';
import { InsertionPoint } from '../../ir/insertion-point.js';
import type { Operation } from '../../ir/operation.js';
import { eraseDead, isDead } from '../../ir/passes/dce.js';
import { isAvailableAt } from '../../ir/passes/reuse.js';
import type { Value } from '../../ir/value.js';
import { LlvmBuilder } from '../builder/llvm-builder.js';
import { firstReal } from '../cfg/edges.js';
import { PADS } from '../ir/opcodes.js';
import { typeOf, type IntegerType } from '../ir/types.js';
import { simplify } from '../simplify/simplify.js';
import type { Expression } from './expression.js';
import { ReusableValues } from './reuse.js';
import type { ScalarEvolution } from './scalar-evolution.js';

/** An expansion under an open checkpoint. Accept it or abandon it; with `using`, one that is still open is abandoned. */
export interface Expansion extends Disposable {
  /** What equals the expression at the point. It may be a constant, or a value that was there before. */
  readonly value: Value;
  /** The instructions that it added, in order of making. */
  readonly inserted: readonly Operation[];
  /** Keeps the expansion, and any edit made since. A checkpoint around it can still take them back. */
  accept(): void;
  /** Takes back the expansion, and any edit made since. */
  abandon(): void;
}

/** Options of `expand`. */
export interface ExpandOptions {
  /** The most instructions that it may add. */
  readonly budget?: number;
}

/** Thrown when the expression cannot be computed at the point. */
class Impossible extends Error {}

/**
 * Turns an expression into instructions at a point. It reuses dominating values where poison allows, hoists what is
 * invariant unless that could trap, and makes induction phis. Undefined, with no trace left, if it is over the budget or
 * needs what is not available there.
 */
export function expand(
  evolution: ScalarEvolution,
  expression: Expression,
  point: InsertionPoint,
  options: ExpandOptions = {},
): Expansion | undefined {
  checkOptions('expand()', options, ['budget']);
  const { budget = Infinity } = options;
  if (point.block.parent !== evolution.op) throw new RangeError('the point is not in the function that was analysed');
  return expandReusing(new ReusableValues(evolution), expression, point, budget);
}

/** `expand`, for a caller with many expressions: the function is searched for values to reuse only once. */
export function expandReusing(
  reusable: ReusableValues,
  expression: Expression,
  point: InsertionPoint,
  budget = Infinity,
): Expansion | undefined {
  const checkpoint = Tracker.of(reusable.evolution.op.context).checkpoint('expand');
  const made = new Set<Operation>();
  try {
    const value = new Expander(reusable, made).at(point, expression);
    // A later link of a chain may have folded away, and left the earlier ones dead.
    eraseDead(made, (op) => op !== value.definition && made.has(op) && isDead(op));
    const inserted = [...made].filter((op) => !op.erased);
    if (inserted.length > budget) throw new Impossible();
    return {
      value,
      inserted,
      accept: () => checkpoint.accept(),
      abandon: () => checkpoint.revert(),
      [Symbol.dispose]: () => checkpoint[Symbol.dispose](),
    };
  } catch (error) {
    checkpoint.revert();
    if (error instanceof Impossible) return undefined;
    throw error;
  }
}

/** Whether it divides by something that may be zero. */
export const mayTrap = (expression: Expression): boolean =>
  expression.some(({ kind, operands }) => kind === 'udiv' && !operands[1].constant);

class Expander {
  private readonly builder: LlvmBuilder;
  private readonly evolution: ScalarEvolution;

  constructor(
    private readonly reusable: ReusableValues,
    /** Receives each instruction that is inserted. */
    private readonly made: Set<Operation>,
  ) {
    this.evolution = reusable.evolution;
    this.builder = new LlvmBuilder(this.evolution.op.context, {
      onInsert: (op) => made.add(op),
      folder: (op) => simplify(op),
    });
  }

  /** `isSpeculative` says that the point may run when the point that was asked for does not. */
  at(point: InsertionPoint, expression: Expression, { isSpeculative = false } = {}): Value {
    const { constants } = this.builder;
    if (expression.kind === 'constant') return constants.integer(expression.type as IntegerType, expression.constant!);
    const reused = expression.value ?? this.reusable.take(expression, point);
    if (reused !== undefined) return isAvailableAt(reused, point) ? reused : impossible();
    const value = this.builder.at(this.hoist(point, expression), () => this.build(expression, isSpeculative));
    // An older value that it folded to may get back its flags when this expansion is abandoned.
    if (this.made.has(value.definition!)) this.reusable.add(expression, value);
    return value;
  }

  private hoist(start: InsertionPoint, expression: Expression): InsertionPoint {
    if (mayTrap(expression)) return start;
    let point = start;
    for (let loop = loopsOf(start.block.region!).loopOf(start.block); loop !== null; loop = loop.parent) {
      const { preheader, header } = loop;
      if (preheader === undefined || !this.evolution.isInvariant(expression, header)) break;
      point = InsertionPoint.before(preheader.last!);
    }
    return point;
  }

  private build(expression: Expression, isSpeculative: boolean): Value {
    const { builder, evolution } = this;
    const { kind, operands, type, width } = expression;
    const here = (part: Expression): Value => this.at(builder.insertionPoint!, part, { isSpeculative });
    switch (kind) {
      case 'recurrence':
        return this.buildPhi(expression);
      case 'udiv': {
        const divisor = operands[1].constant === undefined ? 0n : BigInt.asUintN(width, operands[1].constant);
        if (divisor === 0n && isSpeculative) impossible();
        const isPower = divisor !== 0n && (divisor & (divisor - 1n)) === 0n;
        if (!isPower) return builder.binary('udiv', here(operands[0]), here(operands[1]));
        const dividend = here(operands[0]);
        return builder.binary('lshr', dividend, here(evolution.constant(width, divisor.toString(2).length - 1)));
      }
      case 'add':
      case 'mul': {
        // What is invariant is grouped, so that it can be hoisted as one.
        const header = loopsOf(evolution.op.regions[0]).loopOf(builder.insertionPoint!.block)?.header;
        const varying = operands.filter((each) => header && !evolution.isInvariant(each, header));
        const last =
          operands.find((each) => each.type.kind === 'pointer') ??
          varying.at(-1) ??
          (operands[0].kind === 'constant' ? operands[0] : operands.at(-1)!);
        const others = operands.toSpliced(operands.indexOf(last), 1);
        const rest = kind === 'add' ? evolution.add(...others) : evolution.multiply(...others);
        if (last.type.kind === 'pointer') return this.offset(here(last), here(rest));
        const isNegated = kind === 'add' && last.kind === 'mul' && last.operands[0].constant === -1n;
        return isNegated
          ? builder.binary('sub', here(rest), here(evolution.multiply(...last.operands.slice(1))))
          : builder.binary(kind, here(rest), here(last));
      }
      case 'ptrtoint':
      case 'trunc':
      case 'zext':
      case 'sext':
        return builder.cast(kind, here(operands[0]), type);
      default: {
        const predicate = ({ smax: 'sgt', smin: 'slt', umax: 'ugt', umin: 'ult' } as const)[kind as 'smax'];
        return operands
          .map(here)
          .reduce((right, left) => builder.select(builder.icmp(predicate, left, right), left, right));
      }
    }
  }

  private offset(pointer: Value, bytes: Value): Value {
    const { builder } = this;
    const type = typeOf(pointer);
    const bytePointer =
      type.kind === 'pointer' && type.pointee ? builder.types.pointer(type.addressSpace, builder.types.i8) : type;
    const address = builder.gep(builder.types.i8, builder.cast('bitcast', pointer, bytePointer), [bytes]);
    return builder.cast('bitcast', address, type);
  }

  private buildPhi({ operands, type, header }: Expression): Value {
    const { builder, evolution } = this;
    const region = evolution.op.regions[0];
    const tree = dominatorsOf(region);
    const loop = header?.region === region ? loopsOf(region).loopOf(header) : null;
    if (header === undefined || loop?.header !== header) impossible();
    if (!tree.dominates(header, builder.insertionPoint!.block) || PADS.has(firstReal(header).name)) impossible();
    const entrance = tree.immediateDominator(header)!.last!;
    // A `catchswitch` must be alone in its block.
    if (PADS.has(entrance.name)) impossible();
    const start = this.at(InsertionPoint.before(entrance), operands[0], { isSpeculative: true });
    const phi = builder.at(InsertionPoint.atStart(header), () => builder.phi(type));
    const hasPlainLatch = loop.latches.length === 1 && loop.latches[0].last!.traits.invoke !== true;
    const end = InsertionPoint.before((hasPlainLatch ? loop.latches[0] : header).last!);
    const stride = this.at(end, evolution.recurrence(operands.slice(1), header), { isSpeculative: true });
    const next = builder.at(end, () =>
      type.kind === 'pointer' ? this.offset(phi.result, stride) : builder.binary('add', phi.result, stride),
    );
    for (const block of header.predecessors) phi.addEntry(loop.contains(block) ? next : start, block);
    return phi.result;
  }
}

function impossible(): never {
  throw new Impossible();
}
