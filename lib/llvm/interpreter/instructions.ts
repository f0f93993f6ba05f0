/* What each instruction does, apart from calls, `alloca` and control flow, which are the machine's own. */
import type { Operation } from '../../ir/operation.js';
import { words } from '../../ir/text/words.js';
import { DataLayout } from '../analysis/data-layout.js';
import { attributeOf } from '../ir/attributes.js';
import { formOf, integerOf, LlvmConstant } from '../ir/constants.js';
import { scalarOf, typeOf, type LlvmType } from '../ir/types.js';
import { laneRuleOf, truth, type LaneRule } from './arithmetic.js';
import { contractOf, enforce } from './contracts.js';
import { unsupported } from './halt.js';
import { combinerOf } from './intrinsics.js';
import type { Memory } from './memory.js';
import {
  build,
  laneOf,
  lanesIn,
  lanewise,
  mapLanes,
  Pointer,
  POINTER_WIDTH,
  unknownResult,
  widthOf,
  type Datum,
  type Lane,
} from './values.js';

/** Runs one instruction. A rule is made once, and serves every run of its module. */
export type Rule = (operands: readonly Datum[], memory: Memory) => Datum | undefined;

export function ruleOf(op: Operation, layout: DataLayout): Rule {
  if (op.name === 'fence') return () => undefined;
  if (op.name === 'store') return storeRule(op);
  if (op.soleResult === null) return unsupported(op, op.name);
  const type = typeOf(op.result);
  if (op.name === 'select' && (type.kind === 'struct' || type.kind === 'array')) {
    return ([condition, whenTrue, whenFalse]) => {
      if (typeof condition !== 'bigint') return build(type, () => 'poison');
      return condition === 0n ? whenFalse : whenTrue;
    };
  }
  const rule = op.name === 'getelementptr' ? addressRule(op, layout) : laneRuleOf(op);
  if (rule) return (operands, memory) => lanewise(type, operands, (lanes) => rule(lanes, memory));
  return memoryRule(op, type) ?? shapeRule(op, type) ?? unsupported(op, op.name);
}

/** Stops the run unless the interpreter has values of this type. */
export function checkType(op: Operation, type: LlvmType): void {
  if (type.kind === 'struct') type.fields?.forEach((field) => checkType(op, field));
  else if (type.kind === 'array' || (type.kind === 'vector' && !type.scalable)) checkType(op, type.element);
  else if (!isKnownScalar(type)) unsupported(op, `the type ${type}`);
}

function isKnownScalar(type: LlvmType): boolean {
  if (type.kind === 'pointer') return type.addressSpace === 0;
  return type.kind === 'integer' || type.text === 'float' || type.text === 'double';
}

function alignOf(op: Operation, type: LlvmType): number {
  return attributeOf(op, 'align') ?? DataLayout.of(op).layoutOf(type)?.align ?? 1;
}

function storeRule(op: Operation): Rule {
  const type = typeOf(op.operand(0));
  const align = alignOf(op, type);
  return ([value, pointer], memory) => void memory.write(op, pointer, memory.encode(op, type, value), align);
}

function memoryRule(op: Operation, resultType: LlvmType): Rule | undefined {
  if (op.name !== 'load' && op.name !== 'atomicrmw' && op.name !== 'cmpxchg') return undefined;
  const type = op.name === 'load' ? resultType : typeOf(op.operand(1));
  const align = alignOf(op, type);
  const load = (pointer: Datum, memory: Memory): Datum =>
    memory.decode(op, type, memory.read(op, pointer, memory.sizeOf(op, type), align));
  if (op.name === 'load') {
    const contract = contractOf([], op);
    return ([pointer], memory) => enforce(contract, op, type, load(pointer, memory));
  }
  const update = op.name === 'atomicrmw' ? updateRule(op, widthOf(type)) : undefined;
  return ([pointer, value, replacement], memory) => {
    const old = load(pointer, memory);
    const store = (datum: Datum): void => memory.write(op, pointer, memory.encode(op, type, datum), align);
    if (update) {
      store(update([old as Lane, value as Lane], memory));
      return old;
    }
    if (typeof old !== 'bigint' || typeof value !== 'bigint') unsupported(op, 'cmpxchg of anything but known integers');
    if (old === value) store(replacement);
    return [old, truth(old === value)];
  };
}

/** The operations of `atomicrmw` that the interpreter knows, besides `xchg`. */
const UPDATES = new Set(words('add sub and or xor fadd fsub min max umin umax'));

/** What an `atomicrmw` stores. */
function updateRule(op: Operation, width: number): LaneRule {
  const operation = attributeOf(op, 'operation')!;
  if (operation === 'xchg') return ([, value]) => value;
  if (!UPDATES.has(operation)) unsupported(op, `atomicrmw ${operation}`);
  return combinerOf(op, { min: 'smin', max: 'smax' }[operation] ?? operation, width)!;
}

/** The instructions that move lanes and members about. */
function shapeRule(op: Operation, type: LlvmType): Rule | undefined {
  const path = attributeOf(op, 'indices') ?? [];
  const laneAt = (vector: Datum, index: Datum, operand: number): number | undefined => {
    if (typeof index !== 'bigint') return undefined;
    const at = Number(BigInt.asUintN(widthOf(typeOf(op.operand(operand))), index));
    return at < (vector as Lane[]).length ? at : undefined;
  };
  switch (op.name) {
    case 'freeze':
      return ([value], { choices }) =>
        mapLanes(type, value, (lane, scalar) =>
          lane === 'poison' ? laneOf(scalar, choices.frozen ?? unsupported(op, 'a value for frozen poison')) : lane,
        );
    case 'bitcast':
      return ([value]) => bitcast(typeOf(op.operand(0)), type, value);
    case 'extractelement':
      return ([vector, index]) => (vector as Lane[])[laneAt(vector, index, 1) ?? -1] ?? 'poison';
    case 'insertelement':
      return ([vector, lane, index]) => {
        const at = laneAt(vector, index, 2);
        return at === undefined ? build(type, () => 'poison') : (vector as Datum[]).with(at, lane);
      };
    case 'shufflevector': {
      // In a mask, `undef` means poison, whatever the run takes it to be elsewhere.
      const mask = LlvmConstant.of(op.operand(2))!;
      const isOpen = (at: number): boolean => formOf(mask.form === 'aggregate' ? mask.elements[at] : mask) === 'undef';
      return ([left, right, indices]) => {
        const both = [...(left as Lane[]), ...(right as Lane[])];
        return (indices as Lane[]).map((index, at) =>
          index === 'poison' || isOpen(at) ? 'poison' : both[Number(index)],
        );
      };
    }
    case 'extractvalue':
      return ([whole]) => path.reduce((part, index) => (part as Datum[])[index], whole);
    case 'insertvalue':
      return ([whole, member]) => withMember(whole, path, member);
    default:
      return undefined;
  }
}

function withMember(whole: Datum, path: readonly number[], member: Datum): Datum {
  if (path.length === 0) return member;
  const members = whole as Datum[];
  return members.with(path[0], withMember(members[path[0]], path.slice(1), member));
}

/** A lane of the result is unknown if any of its bits comes from a lane that is. */
function bitcast(from: LlvmType, to: LlvmType, value: Datum): Datum {
  if (scalarOf(to).kind === 'pointer') return value;
  const lanes = lanesIn(value).map((lane) => (lane === 'nan' ? 'any' : lane));
  const fromWidth = widthOf(from);
  const toWidth = widthOf(to);
  const bits = packLanes(fromWidth, lanes);
  let start = 0;
  return build(to, () => {
    const sources = lanes.slice(Math.floor(start / fromWidth), Math.ceil((start + toWidth) / fromWidth));
    const lane = unknownResult(sources) ?? BigInt.asIntN(toWidth, bits >> BigInt(start));
    start += toWidth;
    return lane;
  });
}

/** The first lane has the lowest bits. Lanes that are not numbers count as zero. */
export function packLanes(width: number, lanes: readonly Lane[]): bigint {
  const bitsOf = (lane: Lane): bigint => (typeof lane === 'bigint' ? BigInt.asUintN(width, lane) : 0n);
  return lanes.reduceRight((sum: bigint, lane) => (sum << BigInt(width)) | bitsOf(lane), 0n);
}

/** `getelementptr`. Its flags speak of each index, and not only of the sum. */
function addressRule(op: Operation, layout: DataLayout): LaneRule {
  const strides = stridesOf(op, layout);
  const isInBounds = op.attribute('inbounds') === true;
  const isSigned = isInBounds || op.attribute('nusw') === true;
  const isUnsigned = op.attribute('nuw') === true;
  const wraps = (address: bigint): boolean => BigInt.asUintN(POINTER_WIDTH, address) !== address;
  return (lanes) => {
    const unknown = unknownResult(lanes, isSigned || isUnsigned);
    if (unknown !== undefined) return unknown;
    let pointer = lanes[0] as Pointer;
    for (const [at, { scale, fieldStart }] of strides.entries()) {
      const index = BigInt.asIntN(POINTER_WIDTH, lanes[at + 1] as bigint);
      const bytes = index * scale + fieldStart;
      if (bytes === 0n) continue;
      const next = pointer.plus(bytes);
      if (isInBounds && !(pointer.reaches(0) && next.reaches(0))) return 'poison';
      if (isSigned && (BigInt.asIntN(POINTER_WIDTH, bytes) !== bytes || wraps(pointer.address + bytes)))
        return 'poison';
      if (isUnsigned && (bytes < 0n || wraps(pointer.address + bytes))) return 'poison';
      pointer = next;
    }
    return pointer;
  };
}

/** For each index: the bytes that one unit of it is worth or, in a struct, where its field starts. */
function stridesOf(op: Operation, layout: DataLayout): { scale: bigint; fieldStart: bigint }[] {
  let type: LlvmType | undefined;
  return op.operands.slice(1).map((index) => {
    if (type?.kind === 'struct') {
      const field = Number(integerOf(index));
      const start = layout.layoutOf(type)?.offsets?.[field] ?? unsupported(op, `the fields of ${type}`);
      type = type.fields![field];
      return { scale: 0n, fieldStart: BigInt(start) };
    }
    type = type?.kind === 'array' || type?.kind === 'vector' ? type.element : attributeOf(op, 'sourceType')!;
    return { scale: BigInt(layout.layoutOf(type)?.size ?? unsupported(op, `the size of ${type}`)), fieldStart: 0n };
  });
}
