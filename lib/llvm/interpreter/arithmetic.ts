/* The instructions that work lane by lane: arithmetic, comparisons, casts and `select`. */
import type { Operation } from '../../ir/operation.js';
import type { DataLayout } from '../analysis/data-layout.js';
import { attributeOf } from '../ir/attributes.js';
import {
  binaryFunction,
  evaluateCast,
  evaluateComparison,
  isEquality,
  type BinaryFunction,
} from '../ir/integer-semantics.js';
import { DIVISIONS, FLAGS_OF, INTEGER_BINARY, SHIFTS } from '../ir/opcodes.js';
import { scalarOf, typeOf } from '../ir/types.js';
import { compareFloats, FastMath, roundExactly, signBit, toBits, toNumber } from './floats.js';
import { undefinedBehaviour, unsupported } from './halt.js';
import type { LaneRule } from './rule.js';
import { Pointer, unknownResult, widthOf, type Lane } from './values.js';

/** Computes one lane of a result from the same lane of each operand. */

export const truth = (holds: boolean): bigint => (holds ? -1n : 0n);

const FLOAT_OPERATORS: Readonly<Record<string, (left: number, right: number) => number>> = {
  fadd: (left, right) => left + right,
  fsub: (left, right) => left - right,
  fmul: (left, right) => left * right,
  fdiv: (left, right) => left / right,
  frem: (left, right) => left % right,
};

/** Undefined if `op` does not work lane by lane. */
export function laneRuleOf(op: Operation, layout: DataLayout): LaneRule | undefined {
  if (op.operandCount === 0 || op.soleResult === null) return undefined;
  const { name } = op;
  const from = widthOf(typeOf(op.operand(0)), layout);
  const to = widthOf(typeOf(op.result), layout);
  const flags = [...(FLAGS_OF.get(name) ?? [])].filter((flag) => op.attribute(flag) === true);
  const has = (flag: string): boolean => flags.includes(flag);
  if (INTEGER_BINARY.has(name)) return integerRule(op, name, to, flags);
  if (name in FLOAT_OPERATORS) return floatRule(op, name, to);
  switch (name) {
    case 'icmp':
      return comparisonRule(attributeOf(op, 'predicate')!, from, has);
    case 'trunc':
    case 'zext':
    case 'sext':
      return onNumbers(from, ([lane]) =>
        typeof lane === 'bigint' ? evaluateCast(name, from, to, lane, has) : unknownResult([lane], flags.length > 0)!,
      );
    case 'ptrtoint':
    case 'ptrtoaddr':
      if (from === to)
        return ([lane]) =>
          lane instanceof Pointer && lane.object === undefined ? BigInt.asIntN(to, lane.address) : lane;
      return onNumbers(from, ([lane]) =>
        typeof lane === 'bigint' ? BigInt.asIntN(to, BigInt.asUintN(from, lane)) : lane,
      );
    case 'inttoptr':
      return ([lane], memory) => {
        if (lane instanceof Pointer && from <= to && lane.reaches(0)) return lane;
        const bits = lane instanceof Pointer ? memory.addressOf(lane) : lane;
        return typeof bits === 'bigint' ? memory.toPointer(BigInt.asUintN(Math.min(from, to), bits), 'unknown') : bits;
      };
    case 'addrspacecast':
      return ([lane]) =>
        lane instanceof Pointer && lane.address >> BigInt(to) !== 0n
          ? unsupported(op, 'a cast to a narrower address')
          : lane;
    case 'sitofp':
    case 'uitofp':
      return onNumbers(from, ([lane]) => {
        if (typeof lane !== 'bigint') return unknownResult([lane], has('nneg'))!;
        if (has('nneg') && lane < 0n) return 'poison';
        return toBits(to, roundExactly(to, name === 'sitofp' ? lane : BigInt.asUintN(from, lane)));
      });
    case 'fptosi':
    case 'fptoui':
      return (lanes) => (unknownResult(lanes) ? 'poison' : toInteger(name, toNumber(from, lanes[0]), to));
    default:
      return flaggedRule(op, from, to);
  }
}

/** A rule that gets the address in place of each integer that is still a pointer. */
export function onNumbers(width: number, rule: LaneRule): LaneRule {
  return (lanes, memory) => {
    if (!lanes.some((lane) => lane instanceof Pointer)) return rule(lanes, memory);
    return rule(
      lanes.map((lane) => (lane instanceof Pointer ? memory.numberOf(lane, width) : lane)),
      memory,
    );
  };
}

/** The rest of the instructions that take fast-math flags. */
function flaggedRule(op: Operation, from: number, to: number): LaneRule | undefined {
  const math = new FastMath(op);
  switch (op.name) {
    case 'fneg':
      return ([lane], { choices }) => math.pass(to, typeof lane === 'bigint' ? lane ^ signBit(to) : lane, choices);
    case 'fpext':
    case 'fptrunc':
      return (lanes, { choices }) => math.screen(from, lanes) ?? math.round(to, toNumber(from, lanes[0]), choices);
    case 'fcmp': {
      const predicate = attributeOf(op, 'predicate')!;
      return (lanes) =>
        math.screen(from, lanes) ?? truth(compareFloats(predicate, toNumber(from, lanes[0]), toNumber(from, lanes[1])));
    }
    case 'select':
      if (scalarOf(typeOf(op.result)).kind !== 'float') return select;
      return (lanes, { choices }) => math.pass(to, select(lanes), choices);
    default:
      return undefined;
  }
}

function select([condition, whenTrue, whenFalse]: readonly Lane[]): Lane {
  if (condition === 'poison') return condition;
  if (condition === 'any') return unknownResult([condition, whenTrue, whenFalse])!;
  return condition === 0n ? whenFalse : whenTrue;
}

export function integerRule(op: Operation, opcode: string, width: number, flags: readonly string[] = []): LaneRule {
  const compute = binaryFunction(opcode, width, (flag) => flags.includes(flag));
  const isSignedDivision = opcode === 'sdiv' || opcode === 'srem';
  const trap = (): never => undefinedBehaviour(op, 'the division is by zero, or overflows');
  const onAny = onNumbers(width, (lanes) => {
    const [left, right] = lanes;
    if (typeof left === 'bigint' && typeof right === 'bigint') return compute(left, right) ?? trap();
    // An unknown operand could be any number, so dividing it by -1 may overflow.
    if (DIVISIONS.has(opcode) && (typeof right !== 'bigint' || right === 0n || (isSignedDivision && right === -1n)))
      trap();
    const mayShiftTooFar = SHIFTS.has(opcode) && (typeof right !== 'bigint' || right < 0n || right >= width);
    return unknownResult(lanes, flags.length > 0 || mayShiftTooFar)!;
  });
  return (lanes, memory) => {
    const left = lanes[0];
    const right = lanes[1];
    if (typeof left === 'bigint' && typeof right === 'bigint') return compute(left, right) ?? trap();
    return withinAllocation(opcode, left, right, compute) ?? onAny(lanes, memory);
  };
}

/** A sum or a difference of addresses that is the same wherever their allocation lies. Undefined for any other. */
function withinAllocation(opcode: string, left: Lane, right: Lane, compute: BinaryFunction): Lane | undefined {
  if (opcode === 'add' && typeof left === 'bigint' && right instanceof Pointer)
    return withinAllocation(opcode, right, left, compute);
  if ((opcode !== 'add' && opcode !== 'sub') || !(left instanceof Pointer) || !left.reaches(0)) return undefined;
  const isDistance = opcode === 'sub' && right instanceof Pointer && right.object === left.object && right.reaches(0);
  if (isDistance && left.isPrivate) return compute(left.address, right.address);
  if (typeof right !== 'bigint') return undefined;
  const address = compute(left.address, right);
  return typeof address === 'bigint' && left.movedTo(address).reaches(0) ? left.movedTo(address) : undefined;
}

export function floatRule(op: Operation, opcode: string, width: number): LaneRule {
  const math = new FastMath(op);
  const operate = FLOAT_OPERATORS[opcode];
  return (lanes, { choices }) => {
    const screened = math.screen(width, lanes);
    if (screened !== undefined) return screened;
    if (opcode === 'fdiv' && math.hidesSignOf(width, lanes[1], choices)) return math.screen(width, ['any'])!;
    return math.round(width, operate(toNumber(width, lanes[0]), toNumber(width, lanes[1])), choices);
  };
}

function comparisonRule(predicate: string, width: number, has: (flag: string) => boolean): LaneRule {
  const toSigned = (lane: Lane): bigint =>
    lane instanceof Pointer ? BigInt.asIntN(width, lane.address) : (lane as bigint);
  const mayGivePoison = has('samesign');
  const hasFlag = (): boolean => mayGivePoison;
  return (lanes, { choices }) => {
    const left = lanes[0];
    const right = lanes[1];
    if (typeof left === 'string' || typeof right === 'string') return unknownResult(lanes, mayGivePoison)!;
    if (choices.keepsAll && dependsOnPlacement(predicate, left, right)) return mayGivePoison ? 'poison' : 'any';
    const holds = evaluateComparison(predicate, width, toSigned(left), toSigned(right), hasFlag);
    return holds === 'poison' ? holds : truth(holds);
  };
}

/** Where a private allocation lies is open. All that is sure is that it is not at null, and overlaps none that may change. */
function dependsOnPlacement(predicate: string, left: bigint | Pointer, right: bigint | Pointer): boolean {
  if (!isPrivate(left) && !isPrivate(right)) return false;
  if (left instanceof Pointer && right instanceof Pointer && left.object === right.object) return false;
  if (isConstant(left) && isConstant(right)) return true;
  const isSure = (lane: bigint | Pointer): boolean =>
    lane instanceof Pointer
      ? lane.address === 0n || (lane.reaches(lane.object?.isConstant ? 0 : 1) && isLive(lane))
      : lane === 0n;
  const isNull = (lane: bigint | Pointer): boolean => (lane instanceof Pointer ? lane.address : lane) === 0n;
  const isWithNull =
    [left, right].some(isNull) && [left, right].some((each) => each instanceof Pointer && each.reaches(0));
  return !isEquality(predicate) || !(isWithNull || (isSure(left) && isSure(right)));
}

const isPrivate = (lane: Lane): boolean => lane instanceof Pointer && lane.isPrivate;
const isConstant = (lane: Lane): boolean => lane instanceof Pointer && lane.object?.isConstant === true;
const isLive = ({ object }: Pointer): boolean => object?.state === 'live';

function toInteger(opcode: 'fptosi' | 'fptoui', value: number, width: number): Lane {
  if (!Number.isFinite(value)) return 'poison';
  const whole = BigInt(Math.trunc(value));
  const wrapped = opcode === 'fptosi' ? BigInt.asIntN(width, whole) : BigInt.asUintN(width, whole);
  return wrapped === whole ? BigInt.asIntN(width, whole) : 'poison';
}
