/* The instructions that work lane by lane: arithmetic, comparisons, casts and `select`. */
import type { Operation } from '../../ir/operation.js';
import { attributeOf } from '../ir/attributes.js';
import { evaluateBinary, evaluateCast, evaluateComparison } from '../ir/integer-semantics.js';
import { DIVISIONS, FLAGS_OF, INTEGER_BINARY } from '../ir/opcodes.js';
import { scalarOf, typeOf } from '../ir/types.js';
import { compareFloats, FastMath, roundExactly, signBit, toBits, toNumber } from './floats.js';
import { undefinedBehaviour } from './halt.js';
import type { Memory } from './memory.js';
import { Pointer, POINTER_WIDTH, unknownResult, widthOf, type Lane } from './values.js';

/** Computes one lane of a result from the same lane of each operand. */
export type LaneRule = (lanes: readonly Lane[], memory: Memory) => Lane;

export const truth = (holds: boolean): bigint => (holds ? -1n : 0n);

const FLOAT_OPERATORS: Readonly<Record<string, (left: number, right: number) => number>> = {
  fadd: (left, right) => left + right,
  fsub: (left, right) => left - right,
  fmul: (left, right) => left * right,
  fdiv: (left, right) => left / right,
  frem: (left, right) => left % right,
};

/** Undefined if `op` does not work lane by lane. */
export function laneRuleOf(op: Operation): LaneRule | undefined {
  if (op.operandCount === 0 || op.soleResult === null) return undefined;
  const { name } = op;
  const from = widthOf(typeOf(op.operand(0)));
  const to = widthOf(typeOf(op.result));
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
      return (lanes) => unknownResult(lanes, flags.length > 0) ?? evaluateCast(name, from, to, lanes[0] as bigint, has);
    case 'ptrtoint':
    case 'ptrtoaddr':
      return ([lane], memory) => {
        const address = lane instanceof Pointer ? memory.toInteger(lane) : lane;
        return typeof address === 'bigint' ? BigInt.asIntN(to, BigInt.asUintN(from, address)) : address;
      };
    case 'inttoptr':
      return ([lane], memory) => (typeof lane === 'bigint' ? memory.toPointer(BigInt.asUintN(from, lane)) : lane);
    case 'sitofp':
    case 'uitofp':
      return ([lane]) => {
        if (typeof lane !== 'bigint') return unknownResult([lane], has('nneg'))!;
        if (has('nneg') && lane < 0n) return 'poison';
        return toBits(to, roundExactly(to, name === 'sitofp' ? lane : BigInt.asUintN(from, lane)));
      };
    case 'fptosi':
    case 'fptoui':
      return (lanes) => (unknownResult(lanes) ? 'poison' : toInteger(name, toNumber(from, lanes[0]), to));
    default:
      return flaggedRule(op, from, to);
  }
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
  const has = (flag: string): boolean => flags.includes(flag);
  const isDivision = DIVISIONS.has(opcode);
  const isSignedDivision = opcode === 'sdiv' || opcode === 'srem';
  const isShift = opcode === 'shl' || opcode === 'lshr' || opcode === 'ashr';
  const trap = (): never => undefinedBehaviour(op, 'the division is by zero, or overflows');
  return (lanes) => {
    const [left, right] = lanes;
    if (typeof left === 'bigint' && typeof right === 'bigint')
      return evaluateBinary(opcode, width, left, right, has) ?? trap();
    // An unknown operand could be any number, so dividing it by -1 may overflow.
    if (isDivision && (typeof right !== 'bigint' || right === 0n || (isSignedDivision && right === -1n))) trap();
    const mayShiftTooFar = isShift && (typeof right !== 'bigint' || right < 0n || right >= width);
    return unknownResult(lanes, flags.length > 0 || mayShiftTooFar)!;
  };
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
  const isEquality = predicate === 'eq' || predicate === 'ne';
  const toSigned = (lane: Lane): bigint =>
    lane instanceof Pointer ? BigInt.asIntN(POINTER_WIDTH, lane.address) : (lane as bigint);
  return (lanes, { choices }) => {
    const [left, right] = lanes;
    const unknown = unknownResult(lanes, has('samesign'));
    if (unknown !== undefined) return unknown;
    if (choices.keepsAll && left instanceof Pointer && right instanceof Pointer && left.object !== right.object) {
      // Where allocations lie is open. All that is sure is that they do not overlap, and are not at null.
      const isSure = isEquality && [left, right].every((each) => each.reaches(1) || each.address === 0n);
      if (!isSure) return 'any';
    }
    const holds = evaluateComparison(predicate, width, toSigned(left), toSigned(right), has);
    return holds === 'poison' ? holds : truth(holds);
  };
}

function toInteger(opcode: 'fptosi' | 'fptoui', value: number, width: number): Lane {
  if (!Number.isFinite(value)) return 'poison';
  const whole = BigInt(Math.trunc(value));
  const wrapped = opcode === 'fptosi' ? BigInt.asIntN(width, whole) : BigInt.asUintN(width, whole);
  return wrapped === whole ? BigInt.asIntN(width, whole) : 'poison';
}
