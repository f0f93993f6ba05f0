/* What each instruction does, apart from calls and control flow, which are the machine's own. */
import type { Operation } from '../../ir/operation.js';
import { words } from '../../ir/text/words.js';
import type { DataLayout } from '../analysis/data-layout.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { formOf, integerOf, LlvmConstant } from '../ir/constants.js';
import { scalarOf, typeOf, type LlvmType, type PointerType } from '../ir/types.js';
import { laneRuleOf, onNumbers, truth } from './arithmetic.js';
import { codecOf, layoutOf } from './codecs.js';
import { clausesOnResult, contractOf, enforce } from './contracts.js';
import { unsupported } from './halt.js';
import { CATCH_ALL_SELECTOR, combinerOf } from './intrinsics.js';
import type { Memory } from './memory.js';
import { forEachLane, type LaneRule, type Rule } from './rule.js';
import { build, laneOf, lanesIn, mapLanes, Pointer, unknownResult, widthOf, type Datum, type Lane } from './values.js';
import { nextRule } from './variadic.js';

/** LLVM aligns a variable that does not say how at most to this. */
const MAX_PREFERRED_ALIGN = 16;

export function ruleOf(op: Operation, layout: DataLayout): Rule {
  if (op.name === 'fence') return () => undefined;
  if (op.name === 'store') return storeRule(op, layout);
  if (op.soleResult === null) return unsupported(op, op.name);
  const type = typeOf(op.result);
  if (op.name === 'select' && (type.kind === 'struct' || type.kind === 'array')) {
    return ([condition, whenTrue, whenFalse]) => {
      if (typeof condition !== 'bigint') return build(type, () => 'poison');
      return condition === 0n ? whenFalse : whenTrue;
    };
  }
  const rule = op.name === 'getelementptr' ? addressRule(op, layout) : laneRuleOf(op, layout);
  if (rule) return forEachLane(type, rule);
  return memoryRule(op, layout) ?? shapeRule(op, type) ?? unsupported(op, op.name);
}

/** The alignment of a global or a slot that does not say. */
export function preferredAlign(size: number): number {
  return Math.min(MAX_PREFERRED_ALIGN, 2 ** Math.ceil(Math.log2(Math.max(size, 1))));
}

/** Stops the run unless the interpreter has values of this type. */
export function checkType(op: Operation, type: LlvmType): void {
  if (type.kind === 'struct') type.fields?.forEach((field) => checkType(op, field));
  else if (type.kind === 'array' || (type.kind === 'vector' && !type.scalable)) checkType(op, type.element);
  else if (!isKnownScalar(type)) unsupported(op, `the type ${type}`);
}

function isKnownScalar(type: LlvmType): boolean {
  return type.kind === 'integer' || type.kind === 'pointer' || type.text === 'float' || type.text === 'double';
}

function alignOf(op: Operation, layout: DataLayout, type: LlvmType): number {
  return attributeOf(op, 'align') ?? layout.layoutOf(type)?.align ?? 1;
}

function storeRule(op: Operation, layout: DataLayout): Rule {
  const type = typeOf(op.operand(0));
  const codec = codecOf(op, layout, type);
  const align = alignOf(op, layout, type);
  return (operands, memory) => void memory.write(op, operands[1], codec.encode(operands[0], memory), align);
}

function memoryRule(op: Operation, layout: DataLayout): Rule | undefined {
  switch (op.name) {
    case 'alloca':
      return allocaRule(op, layout);
    case 'load':
      return loadRule(op, layout, typeOf(op.result));
    case 'atomicrmw':
    case 'cmpxchg':
      return atomicRule(op, layout);
    case 'va_arg':
      return nextRule(op, layout);
    case 'landingpad':
      return padRule(op, layout);
    default:
      return undefined;
  }
}

function allocaRule(op: Operation, layout: DataLayout): Rule {
  const each = layoutOf(op, layout, attributeOf(op, 'allocatedType')!).size;
  const align = attributeOf(op, 'align');
  const isMarked = op.result.users.some((user) => Call.of(user)?.calleeName?.startsWith('llvm.lifetime.start'));
  return ([count = 1n], memory) => {
    if (typeof count !== 'bigint' || count < 0n) return unsupported(op, 'an alloca of unknown size');
    const size = each * Number(count);
    const slot = memory.allocateSlot(op, size, align ?? preferredAlign(size));
    if (isMarked) slot.state = 'dormant';
    return Pointer.to(slot);
  };
}

function loadRule(op: Operation, layout: DataLayout, type: LlvmType): Rule {
  const clauses = clausesOnResult(op);
  const contract = clauses.length > 0 ? contractOf(clauses) : undefined;
  const codec = codecOf(op, layout, type, contract);
  const align = alignOf(op, layout, type);
  return (operands, memory) => {
    const datum = codec.decode(memory.read(op, operands[0], codec.size, align), 0, memory);
    return contract === undefined ? datum : enforce(contract, op, type, datum);
  };
}

function atomicRule(op: Operation, layout: DataLayout): Rule {
  const type = typeOf(op.operand(1));
  const load = loadRule(op, layout, type);
  const codec = codecOf(op, layout, type);
  const align = alignOf(op, layout, type);
  const update = op.name === 'atomicrmw' ? updateRule(op, widthOf(type)) : undefined;
  const isEqual = onNumbers(widthOf(type, layout), ([left, right]) =>
    typeof left === 'bigint' && typeof right === 'bigint'
      ? truth(left === right)
      : unsupported(op, 'cmpxchg of an open value'),
  );
  return ([pointer, value, replacement], memory) => {
    const old = load([pointer], memory) as Lane;
    const store = (datum: Datum): void => memory.write(op, pointer, codec.encode(datum, memory), align);
    if (update) {
      store(update([old, value as Lane], memory));
      return old;
    }
    const succeeds = isEqual([old, value as Lane], memory);
    if (succeeds) store(replacement);
    return [old, succeeds];
  };
}

/** Each exception is of a type that the program does not know, and lies at one address outside the module. */
function padRule(op: Operation, layout: DataLayout): Rule {
  const type = typeOf(op.result);
  const selector = op.operands.some((clause) => formOf(clause) === 'null') ? CATCH_ALL_SELECTOR : 0n;
  return (_, memory) =>
    build(type, (scalar) =>
      scalar.kind === 'pointer'
        ? memory.toPointer(memory.addresses.freshFor(0, widthOf(scalar, layout)))
        : laneOf(scalar, selector),
    );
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
  const operandTypes = op.operands.map(typeOf);
  const laneAt = (vector: Datum, index: Datum, operand: number): number | undefined => {
    if (typeof index !== 'bigint') return undefined;
    const at = Number(BigInt.asUintN(widthOf(operandTypes[operand]), index));
    return at < (vector as Lane[]).length ? at : undefined;
  };
  switch (op.name) {
    case 'freeze':
      return ([value], { choices }) =>
        mapLanes(type, value, (lane, scalar) =>
          lane === 'poison' ? laneOf(scalar, choices.frozen ?? unsupported(op, 'a value for frozen poison')) : lane,
        );
    case 'bitcast':
      return ([value], memory) => bitcast(operandTypes[0], type, value, memory);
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
function bitcast(from: LlvmType, to: LlvmType, value: Datum, memory: Memory): Datum {
  if (scalarOf(to).kind === 'pointer') return value;
  const fromWidth = widthOf(from);
  const toWidth = widthOf(to);
  const numbers = lanesIn(value).map((lane) => (lane instanceof Pointer ? memory.numberOf(lane, fromWidth) : lane));
  const lanes = numbers.map((lane) => (lane === 'nan' ? 'any' : lane));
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

/** What one index of a `getelementptr` adds: the bytes that one unit of it is worth or, if it is constant, its whole part. */
type Stride = { readonly scale: bigint; readonly bytes?: undefined } | { readonly bytes: bigint };

/** `getelementptr`. Its flags speak of each index, and not only of the sum. */
function addressRule(op: Operation, layout: DataLayout): LaneRule {
  const width =
    layout.indexWidth((scalarOf(typeOf(op.result)) as PointerType).addressSpace) ?? widthOf(typeOf(op.result));
  const strides = stridesOf(op, layout, width);
  const isInBounds = op.attribute('inbounds') === true;
  const isSigned = isInBounds || op.attribute('nusw') === true;
  const isUnsigned = op.attribute('nuw') === true;
  const limit = 1n << BigInt(width);
  return (lanes, memory) => {
    let pointer = lanes[0];
    for (let at = 0; at < strides.length; at++) {
      const stride = strides[at];
      const lane = lanes[at + 1];
      const index = lane instanceof Pointer ? memory.numberOf(lane, width) : lane;
      if (!(pointer instanceof Pointer) || typeof index !== 'bigint')
        return unknownResult([...lanes, index], isSigned || isUnsigned)!;
      const bytes = stride.bytes ?? BigInt.asIntN(width, index) * stride.scale;
      if (bytes === 0n) continue;
      const sum = pointer.address + bytes;
      const wraps = sum < 0n || sum >= limit;
      if (isSigned && (wraps || BigInt.asIntN(width, bytes) !== bytes)) return 'poison';
      if (isUnsigned && (wraps || bytes < 0n)) return 'poison';
      const next = pointer.movedTo(wraps ? BigInt.asUintN(width, sum) : sum);
      if (isInBounds && !(pointer.reaches(0) && next.reaches(0))) return 'poison';
      pointer = next;
    }
    return pointer;
  };
}

function stridesOf(op: Operation, layout: DataLayout, width: number): Stride[] {
  let type: LlvmType | undefined;
  return op.operands.slice(1).map((index) => {
    const constant = integerOf(index);
    if (type?.kind === 'struct') {
      const field = Number(constant ?? unsupported(op, 'a vector as the index of a field'));
      const start = layoutOf(op, layout, type).offsets![field];
      type = type.fields![field];
      return { bytes: BigInt(start) };
    }
    type = type?.kind === 'array' || type?.kind === 'vector' ? type.element : attributeOf(op, 'sourceType')!;
    const scale = BigInt(layoutOf(op, layout, type).size);
    return constant === undefined ? { scale } : { bytes: BigInt.asIntN(width, constant) * scale };
  });
}
