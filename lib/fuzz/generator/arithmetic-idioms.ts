/* Idioms that compute: the shapes that peepholes, value numbering and vector combining look for. */
import { swapPredicate } from '../../llvm/ir/integer-semantics.js';
import { DIVISIONS } from '../../llvm/ir/opcodes.js';
import type { Draft, Idiom } from './draft.js';
import { operandFor, type Instruction, type Operand } from './recipes.js';
import {
  bitsOf,
  bytesOf,
  elementOf,
  isFloat,
  isInteger,
  isScalarInteger,
  isVector,
  lengthOf,
  shapedLike,
  suffixOf,
  vectorOf,
} from './types.js';

const INTEGER_OPCODES = 'add add add sub sub mul mul and or xor shl shl lshr ashr udiv sdiv urem srem';
const FLOAT_OPCODES = 'fadd fadd fsub fsub fmul fmul fdiv';
const INTEGER_PREDICATES = 'eq eq ne slt ult sgt ugt sle ule sge uge';
const FLOAT_PREDICATES = 'oeq oeq une olt ogt ole oge one ueq ult ugt ule uge ord uno';
const SHIFTS = new Set(['shl', 'lshr', 'ashr']);
const OVERFLOWING = new Set(['add', 'sub', 'mul']);
const OVERFLOW_INTRINSICS = new Set(['sadd', 'uadd', 'ssub', 'usub', 'smul', 'umul']);
/** An echo of one of these may lose its flags, but gets no new ones. */
const WITHOUT_NEW_FLAGS = new Set(['call', 'tail', 'select', 'getelementptr']);

/** The opcodes that undo each one, or that it is often folded with. */
const PARTNERS: Readonly<Record<string, string>> = {
  add: 'sub mul',
  sub: 'add',
  mul: 'sdiv udiv add',
  shl: 'lshr ashr',
  lshr: 'shl and',
  ashr: 'shl',
  udiv: 'mul',
  sdiv: 'mul',
  and: 'or xor',
  or: 'and',
  xor: 'and add',
  fadd: 'fsub',
  fsub: 'fadd',
  fmul: 'fdiv fadd',
  fdiv: 'fmul',
};

export const opcodeFor = ({ dice }: Draft, type: string): string =>
  dice.word(isFloat(type) ? FLOAT_OPCODES : INTEGER_OPCODES);

const predicateFor = ({ dice }: Draft, type: string): string =>
  dice.word(isFloat(type) ? FLOAT_PREDICATES : INTEGER_PREDICATES);

/** A second operand that seldom makes the instruction undefined or poison by itself. */
function rightFor(draft: Draft, opcode: string, type: string, isConstant = draft.dice.chance(0.5)): Operand {
  const { dice } = draft;
  const isRisky = SHIFTS.has(opcode) || DIVISIONS.has(opcode);
  const isVariable = !isConstant && (!isRisky || dice.chance(SHIFTS.has(opcode) ? 0.3 : 0.12));
  return isVariable ? draft.variable(type) : rightConstantFor(draft, opcode, type);
}

export function rightConstantFor(draft: Draft, opcode: string, type: string): Operand {
  const { dice } = draft;
  const lastBit = bitsOf(type) - 1;
  if (SHIFTS.has(opcode))
    return draft.constant(type, () => BigInt(dice.pick([1, 1, 2, 3, 4, lastBit, dice.between(0, lastBit)])));
  if (DIVISIONS.has(opcode))
    return draft.constant(type, () => BigInt(dice.pick([1, 2, 2, 3, 4, 4, 7, 8, 16, -2, -4, dice.pick([-1, 5, 10])])));
  return draft.constant(type);
}

export function compute(draft: Draft, type = draft.type(), left = draft.variable(type)): Operand {
  const opcode = opcodeFor(draft, type);
  const right = draft.dice.chance(DIVISIONS.has(opcode) ? 0.03 : 0.1) ? left : rightFor(draft, opcode, type);
  const isSwapped = draft.dice.chance(opcode.endsWith('sub') ? 0.4 : 0.1) && !DIVISIONS.has(opcode);
  return isSwapped ? draft.binary(opcode, right, left) : draft.binary(opcode, left, right);
}

/** A comparison, which has as many lanes as the type. */
function comparison(draft: Draft, type: string): Operand {
  const left = draft.variable(type);
  const right = draft.dice.chance(0.2) ? draft.constant(type, () => (isFloat(type) ? '0.0' : 0n)) : draft.operand(type);
  return draft.compare(predicateFor(draft, type), left, right);
}

/** An `i1`: a new comparison, or a condition that has been decided on before. */
export function condition(draft: Draft): Operand {
  const known = draft.dice.chance(0.3) ? draft.dice.recent(draft.scope.filter(({ type }) => type === 'i1')) : undefined;
  return known ? operandFor(known) : comparison(draft, elementOf(draft.type()));
}

/** Two operations in a row that might be folded into one, or cancel. */
function chain(draft: Draft): void {
  const { dice } = draft;
  const type = draft.type();
  const first = isInteger(type) && dice.chance(0.45) ? dice.word('add add add mul shl') : opcodeFor(draft, type);
  const start = dice.chance(0.4) ? draft.parameter(type) : draft.variable(type);
  // Constants at the ends of the range overflow when they are folded together.
  const isExtreme = OVERFLOWING.has(first) && dice.chance(0.35);
  const extreme = (): bigint => (1n << BigInt(bitsOf(type) - 1)) - BigInt(dice.between(0, 2));
  const right = isExtreme ? draft.constant(type, extreme) : rightFor(draft, first, type, dice.chance(0.7));
  // Folds go wrong on flags above all, so a chain has them more often than other code.
  const flagRate = dice.pick([0.2, 0.5, 0.5]);
  const middle = draft.binary(first, start, right, draft.flags(first, flagRate));
  if (dice.chance(0.2))
    return void draft.compare(predicateFor(draft, type), middle, dice.pick([start, draft.constant(type)]));
  const second = dice.chance(0.6) ? first : dice.word(PARTNERS[first] ?? first);
  const other = rightFor(draft, second, type, 'constant' in right);
  const last = dice.pick(second === first ? [other, other, right] : [right, right, other, start]);
  draft.binary(second, middle, last, draft.flags(second, flagRate));
}

/** A copy of an instruction: the same, or with other flags, or with its operands swapped. */
export function echo(draft: Draft, original: Instruction, rename = (operand: Operand): Operand => operand): Operand {
  const { dice } = draft;
  let { template, flags, metadata } = original;
  let operands = original.operands.map(rename);
  const [opcode] = template.split(' ');
  const isPair = operands.length === 2 && operands[0].type === operands[1].type && operands[0].type !== 'ptr';
  if (isPair && dice.chance(DIVISIONS.has(opcode) ? 0.05 : 0.25)) {
    operands = operands.toReversed();
    if (opcode.endsWith('cmp') && dice.chance(0.5)) template = template.replace(/(?<=\$f)\w+/, swapPredicate);
  } else if (opcode.endsWith('cmp') && dice.chance(0.3)) {
    template = template.replace(/(?<=\$f)\w+/, predicateFor(draft, operands[0].type));
  } else if (dice.chance(0.5)) {
    const canHaveOthers = !original.effect && !WITHOUT_NEW_FLAGS.has(opcode) && operands[0]?.type !== 'ptr';
    flags = canHaveOthers ? draft.flags(opcode, 0.3) : [];
    metadata = [];
  }
  return draft.add(original.type, template, operands, { ...original, flags, metadata });
}

function repeat(draft: Draft): void {
  if (draft.scope.length === 0 || draft.dice.chance(0.5)) {
    const type = draft.type();
    const opcode = opcodeFor(draft, type);
    draft.binary(opcode, draft.variable(type), rightFor(draft, opcode, type), draft.flags(opcode, 0.5));
  }
  const original = draft.dice.recent(draft.scope.filter((each) => 'template' in each));
  if (original) echo(draft, original);
}

/** A `select`, often in the shape of a minimum, an absolute value, or a replacement of equals. */
function choose(draft: Draft): void {
  const { dice } = draft;
  const type = draft.type();
  if (dice.chance(0.5)) {
    const test = dice.chance(0.5) ? condition(draft) : comparison(draft, type);
    return void draft.select(test, dice.chance(0.3) ? compute(draft, type) : draft.operand(type), draft.operand(type));
  }
  const left = draft.variable(type);
  const right = draft.operand(type);
  const test = draft.compare(predicateFor(draft, type), left, right);
  const other = dice.chance(0.7) ? right : negate(draft, left);
  if (dice.chance(0.5)) draft.select(test, left, other);
  else draft.select(test, other, left);
}

function negate(draft: Draft, operand: Operand): Operand {
  const { type } = operand;
  if (isFloat(type)) return draft.add(type, `fneg $f${type} $0`, [operand], { flags: draft.flags('fneg') });
  return draft.binary('sub', draft.number(type, 0), operand);
}

/** Conditions that are combined, in the forms that stop poison and in those that do not. */
function logic(draft: Draft): void {
  const { dice } = draft;
  const type = elementOf(draft.type());
  const first = condition(draft);
  const form = dice.word('and or xor not select select select');
  if (form === 'not') return void draft.binary('xor', first, draft.number('i1', 1));
  const second = dice.chance(0.6)
    ? draft.compare(predicateFor(draft, type), compute(draft, type), draft.operand(type))
    : comparison(draft, type);
  let result: Operand;
  if (form !== 'select') result = draft.binary(form, first, second, []);
  else if (dice.chance(0.5)) result = draft.select(first, second, { type: 'i1', constant: 'false' });
  else result = draft.select(first, { type: 'i1', constant: 'true' }, second);
  if (dice.chance(0.3)) draft.cast(dice.word('zext sext'), result, draft.type(isScalarInteger));
}

function castTo(draft: Draft, operand: Operand, type: string): Operand {
  const { dice } = draft;
  const from = operand.type;
  const growth = bitsOf(type) - bitsOf(from);
  if (from === type) return operand;
  if (isInteger(from) && isInteger(type))
    return draft.cast(growth < 0 ? 'trunc' : dice.word('zext sext'), operand, type);
  if (isFloat(from) && isFloat(type))
    return draft.add(type, `${growth < 0 ? 'fptrunc' : 'fpext'} ${from} $0 to ${type}`, [operand]);
  if (growth === 0 && dice.chance(0.3)) return draft.cast('bitcast', operand, type);
  return draft.cast(dice.word(isFloat(type) ? 'sitofp uitofp' : 'fptosi fptosi fptoui'), operand, type);
}

/** A cast, perhaps some work in the other type, and perhaps a cast back. */
function convert(draft: Draft): void {
  const { dice } = draft;
  const from = draft.type();
  const to = shapedLike(from, dice.word(isFloat(from) ? 'float double i32 i64' : 'i8 i8 i16 i32 i32 i64 i64 float'));
  const source = dice.chance(0.3) ? compute(draft, from) : draft.variable(from);
  let value = castTo(draft, source, to);
  const original = draft.scope.at(-1);
  const form = dice.word('alone back back work pair');
  if (form === 'work') value = compute(draft, to, value);
  if (form === 'pair' && value !== source) {
    const other = dice.chance(0.7)
      ? echo(draft, original as Instruction, () => draft.variable(from))
      : draft.constant(to);
    if (dice.chance(0.5)) return void draft.compare(predicateFor(draft, to), value, other);
    value = draft.binary(opcodeFor(draft, to), value, other);
  }
  if (form !== 'alone') castTo(draft, value, dice.chance(0.7) ? from : shapedLike(from, dice.word('i8 i16 i32 i64')));
}

function freeze(draft: Draft): void {
  const type = draft.type();
  const operand = draft.dice.chance(0.6) ? compute(draft, type) : draft.variable(type);
  const frozen = draft.add(type, `freeze ${type} $0`, [operand]);
  if (draft.dice.chance(0.4)) compute(draft, type, frozen);
}

function intrinsic(draft: Draft): void {
  const { dice } = draft;
  const type = draft.type();
  const call = (name: string, args: readonly Operand[], result = type): Operand =>
    draft.callDeclared(result, `llvm.${name}.${suffixOf(type)}`, args);
  const operands = (count: number): Operand[] =>
    Array.from({ length: count }, (_, index) => (index === 0 ? draft.variable(type) : draft.operand(type)));
  if (isFloat(type)) {
    const [names, count] = dice.pick([
      ['fabs fabs sqrt floor ceil trunc round', 1],
      ['minnum maxnum minimum maximum copysign', 2],
      ['fma fmuladd', 3],
    ]);
    const result = dice.chance(0.2) ? negate(draft, draft.variable(type)) : call(dice.word(names), operands(count));
    return void (dice.chance(0.4) && compute(draft, type, result));
  }
  const name = dice.word(
    'smin smax umin umax abs abs ctpop ctlz cttz bswap bitreverse fshl fshr sadd.sat uadd.sat ssub.sat usub.sat sadd uadd ssub usub smul umul',
  );
  let result: Operand;
  if (OVERFLOW_INTRINSICS.has(name)) {
    const flag = shapedLike(type, 'i1');
    const pair = call(`${name}.with.overflow`, operands(2), `{ ${type}, ${flag} }`);
    result = draft.add(type, `extractvalue ${pair.type} $0, 0`, [pair]);
    if (dice.chance(0.7)) draft.add(flag, `extractvalue ${pair.type} $0, 1`, [pair]);
  } else if (name === 'abs' || name === 'ctlz' || name === 'cttz') {
    const callee = `llvm.${name}.${suffixOf(type)}`;
    const needs = [`declare ${type} @${callee}(${type}, i1)`];
    result = draft.add(type, `call ${type} @${callee}(${type} $0, i1 ${dice.chance(0.4)})`, operands(1), { needs });
  } else if (name === 'ctpop' || name === 'bswap' || name === 'bitreverse') {
    result = call(bitsOf(type) === 8 ? 'ctpop' : name, operands(1));
  } else result = call(name, operands(name === 'fshl' || name === 'fshr' ? 3 : 2));
  if (dice.chance(0.3)) draft.compare(predicateFor(draft, type), result, draft.operand(type));
}

export function extractLane(draft: Draft, vector: Operand, lane: Operand): Operand {
  return draft.add(elementOf(vector.type), `extractelement ${vector.type} $0, i32 $1`, [vector, lane]);
}

function shuffle(draft: Draft, left: Operand): Operand {
  const { dice } = draft;
  const { type } = left;
  const length = lengthOf(type);
  const hasTwo = dice.chance(0.5);
  const fixed = dice.between(0, length - 1);
  const laneFor = dice.pick<(index: number) => number>([
    () => dice.between(0, (hasTwo ? 2 : 1) * length - 1),
    () => dice.between(0, (hasTwo ? 2 : 1) * length - 1),
    (index) => (index % length) + (hasTwo && dice.chance(0.5) ? length : 0),
    (index) => length - 1 - (index % length),
    () => fixed,
  ]);
  const count = dice.chance(0.85) ? length : dice.pick([2, 4]);
  const mask = Array.from({ length: count }, (_, index) => `i32 ${dice.chance(0.06) ? 'poison' : laneFor(index)}`);
  const right = hasTwo ? draft.operand(type) : { type, constant: 'poison' };
  const template = `shufflevector ${type} $0, ${type} $1, <${count} x i32> <${mask.join(', ')}>`;
  return draft.add(vectorOf(count, elementOf(type)), template, [left, right]);
}

/** A few instructions that move lanes, each on the result of the last. */
function lanes(draft: Draft): void {
  const { dice } = draft;
  let vector = draft.variable(draft.type(isVector, vectorOf(dice.pick([2, 4]), elementOf(draft.type()))));
  const lane = (): Operand =>
    dice.chance(0.1)
      ? draft.binary('and', draft.variable('i32'), draft.number('i32', lengthOf(vector.type) - 1))
      : draft.number('i32', dice.between(0, lengthOf(vector.type) - 1));
  const insert = (into: Operand, at: Operand): Operand => {
    const element = elementOf(into.type);
    const template = `insertelement ${into.type} $0, ${element} $1, i32 $2`;
    return draft.add(into.type, template, [into, draft.operand(element), at]);
  };
  const drawForm = (): string => dice.word('insert insert shuffle shuffle shuffle compute build bitcast');
  for (const form of dice.times(1, dice.pick([1, 2, 3]), drawForm)) {
    const { type } = vector;
    if (form === 'insert') vector = insert(vector, lane());
    else if (form === 'shuffle') vector = shuffle(draft, vector);
    else if (form === 'compute') vector = compute(draft, type, vector);
    else if (form === 'bitcast' && bytesOf(type) >= 4) {
      const element = bitsOf(type) === 16 || bytesOf(type) > 16 ? 'i32' : 'i16';
      const other = vectorOf(bytesOf(type) / bytesOf(element), element);
      if (other !== type) vector = draft.cast('bitcast', vector, other);
    } else if (lengthOf(type) <= 4) {
      vector = { type, constant: 'poison' };
      for (let index = 0; index < lengthOf(type); index++) vector = insert(vector, draft.number('i32', index));
    }
  }
  const ending = dice.word('keep keep extract extract extract reduce');
  if (ending === 'extract') dice.times(1, 2, () => extractLane(draft, vector, lane()));
  if (ending === 'reduce' && isInteger(vector.type)) {
    const name = `llvm.vector.reduce.${dice.word('add add mul and or xor smax umin')}.${suffixOf(vector.type)}`;
    draft.callDeclared(elementOf(vector.type), name, [vector]);
  }
}

/** An operation with a neutral or absorbing constant, or with one operand twice. Some such folds are right, and some not. */
function identity(draft: Draft): void {
  const { dice } = draft;
  const type = dice.chance(0.4) ? draft.type(isFloat, 'float') : draft.type();
  const opcode = opcodeFor(draft, type);
  const operand = dice.chance(0.6) ? draft.parameter(type) : draft.variable(type);
  const isDivision = DIVISIONS.has(opcode);
  const special = draft.constant(type, () =>
    isFloat(type)
      ? dice.word('0.0 0.0 0.0 -0.0 1.0 -1.0 2.0')
      : BigInt(dice.pick(isDivision ? [1, 2] : [0, 0, 1, -1, 2])),
  );
  const form = isDivision ? 'right' : dice.word('right right right left twice');
  if (form === 'twice' && dice.chance(0.4)) draft.compare(predicateFor(draft, type), operand, operand);
  else draft.binary(opcode, form === 'left' ? special : operand, form === 'right' ? special : operand);
}

export const ARITHMETIC_IDIOMS: readonly Idiom[] = [
  ...[compute, chain, chain, chain, identity, identity, repeat, repeat],
  ...[choose, logic, logic, convert, convert, freeze, intrinsic, lanes, lanes],
];
