/* Idioms that touch memory: the shapes that forwarding, dead stores, vectorizers and copies look for. */
import { compute, condition, extractLane, opcodeFor, rightConstantFor } from './arithmetic-idioms.js';
import type { Draft, Idiom } from './draft.js';
import { global, MEMSET, type Access, type Address, type Spot } from './places.js';
import type { Effect, Operand } from './recipes.js';
import { bytesOf, elementOf, isScalarInteger, isVector, lengthOf, vectorOf } from './types.js';

const ATOMIC_TYPES = new Set(['i16', 'i32', 'i64']);

/** Volatile and atomic accesses rule out a function's promises about memory. */
function spellAccess(
  draft: Draft,
  opcode: 'load' | 'store',
  type: string,
  align: number,
  operands: string,
): { template: string; flags: string[]; effect: Effect } {
  const { dice, style } = draft;
  const isSpecial = dice.chance(style.volatileRate);
  const isAtomic = isSpecial && ATOMIC_TYPES.has(type) && align === bytesOf(type) && dice.chance(0.25);
  const head = isAtomic ? `${opcode} atomic` : opcode;
  const ordering = isAtomic ? ` ${dice.word('unordered monotonic seq_cst')}` : '';
  const plainEffect = opcode === 'load' ? 'read' : 'write';
  return {
    template: `${head} $f${operands}${ordering}, align ${align}`,
    flags: isSpecial && !isAtomic ? ['volatile'] : [],
    effect: isSpecial ? 'outside' : plainEffect,
  };
}

export function load(draft: Draft, type: string, { pointer, align }: Address): Operand {
  const { template, ...details } = spellAccess(draft, 'load', type, align, `${type}, ptr $0`);
  const promises = ['!noundef !{}'];
  if (isScalarInteger(type))
    promises.push(`!range !{${type} ${draft.dice.pick([0, -1, 1])}, ${type} ${draft.dice.pick([2, 8, 127])}}`);
  if (type === 'ptr') promises.push('!nonnull !{}');
  return draft.add(type, template, [pointer], { ...details, metadata: fewOf(draft, promises) });
}

export function store(draft: Draft, value: Operand, { pointer, align }: Address): void {
  const { template, ...details } = spellAccess(draft, 'store', value.type, align, `${value.type} $0, ptr $1`);
  draft.add('void', template, [value, pointer], details);
}

function somewhere(draft: Draft, type: string, access: Access): Address {
  const { places, dice, counters } = draft;
  if (dice.chance(counters.length > 0 ? 0.5 : 0.08)) return places.indexed(type, access);
  return places.address(places.spot(type, access), type);
}

function loadOne(draft: Draft, type = draft.type()): Operand {
  return load(draft, type, somewhere(draft, type, 'read'));
}

function storeOne(draft: Draft, type = draft.type()): void {
  store(draft, draft.operand(type), somewhere(draft, type, 'write'));
}

/** Loads a value, changes it, and stores it there or elsewhere. */
function update(draft: Draft): void {
  const type = draft.type();
  const address = somewhere(draft, type, 'write');
  const old = load(draft, type, address);
  const changed = draft.dice.chance(0.8) ? compute(draft, type, old) : old;
  store(draft, changed, draft.dice.chance(0.6) ? address : somewhere(draft, type, 'write'));
}

interface OutsideFunction {
  readonly result: string;
  readonly takes?: 'ptr' | 'i32';
  readonly attributes?: string;
  readonly effect?: Effect;
}

const RETURNS = 'nounwind willreturn';
const OUTSIDE_FUNCTIONS: Readonly<Record<string, OutsideFunction>> = {
  unknown: { result: 'void', effect: 'outside' },
  modify: { result: 'i32', takes: 'ptr', effect: 'outside' },
  fill: { result: 'void', takes: 'ptr', attributes: `${RETURNS} memory(argmem: write)`, effect: 'outside' },
  peek: { result: 'i32', attributes: `${RETURNS} memory(read)`, effect: 'outside' },
  inspect: { result: 'i32', takes: 'ptr', attributes: `${RETURNS} memory(argmem: read)`, effect: 'read' },
  check: { result: 'void', takes: 'i32', attributes: 'memory(inaccessiblemem: readwrite)', effect: 'outside' },
  pure: { result: 'i32', takes: 'i32', attributes: `${RETURNS} memory(none)` },
};

/** A call that leaves the module. If the callee takes a pointer, it gets this one. */
export function callOutside(draft: Draft, pointer?: Operand): void {
  const name = draft.dice.word('unknown unknown unknown modify modify fill peek inspect check pure');
  const { result, takes, attributes, effect } = OUTSIDE_FUNCTIONS[name];
  const args: Operand[] = [];
  if (takes === 'ptr') args.push(pointer ?? draft.places.writable('i32').pointer);
  if (takes === 'i32') args.push(draft.variable('i32'));
  const flags = name === 'pure' ? valuePromises(draft, result) : [];
  draft.callDeclared(result, name, args, { attributes, effect, flags });
}

/** Some attributes that a value of this type may have. They are false for some arguments, as real ones are. */
export function valuePromises(draft: Draft, type: string): string[] {
  const { dice, places } = draft;
  const promises = ['noundef'];
  if (type === 'ptr')
    promises.push('nonnull', 'noalias', `align ${places.pointerAlign}`, `dereferenceable(${dice.pick([4, 8, 16])})`);
  else if (isScalarInteger(type) && type !== 'i1' && dice.chance(0.5))
    promises.push(`range(${type} ${dice.pick([0, -8])}, ${dice.pick([8, 101])})`);
  else if (type === 'float' && dice.chance(0.5)) promises.push(`nofpclass(${dice.word('nan inf nzero')})`);
  return type === 'void' ? [] : fewOf(draft, promises);
}

/** With `noundef`, a false promise is undefined behaviour, which ends the run. So it mostly stands alone. */
function fewOf({ dice, style }: Draft, [noundef, ...others]: readonly string[]): string[] {
  const chosen = dice.some(others, style.promiseRate);
  const rate = style.promiseRate / (chosen.length > 0 ? 12 : 3);
  return dice.chance(rate) ? [noundef, ...chosen] : chosen;
}

/** What may come between two accesses that a pass would like to join. */
function intrude(draft: Draft, type: string, spot: Spot): void {
  const { dice, places } = draft;
  const kind = dice.word(
    'store store store store store store load load call call call call part part part block idiom',
  );
  const nearby = (access: Access): Address =>
    dice.chance(0.8) ? places.address(places.rival(spot, type), type) : somewhere(draft, type, access);
  if (kind === 'store') store(draft, draft.operand(type), nearby('write'));
  else if (kind === 'load') load(draft, type, nearby('read'));
  else if (kind === 'call') callOutside(draft, dice.chance(0.6) ? places.address(spot, type).pointer : undefined);
  else if (kind === 'block') block(draft);
  else if (kind === 'idiom' && draft.depth < 2 && dice.chance(0.8)) draft.addIdiom();
  else {
    // An access of another size covers part of the same bytes.
    const other = dice.word('i8 i16 i32 i64');
    const offset = Math.max(0, spot.offset + dice.between(1 - bytesOf(other), bytesOf(type) - 1));
    const address = places.address({ ...spot, offset: dice.chance(0.25) ? spot.offset : offset }, other);
    if (dice.chance(0.7)) store(draft, draft.operand(other), address);
    else load(draft, other, address);
  }
}

/** Two accesses to one place, mostly with something between them. */
function revisit(draft: Draft): void {
  const { dice, places } = draft;
  const type = draft.type();
  const spot = places.spot(type, 'write');
  const [first, second] = dice
    .word('store,load store,load store,load load,load load,load store,store store,store load,store')
    .split(',');
  const loaded = first === 'load' ? load(draft, type, places.address(spot, type)) : undefined;
  if (loaded === undefined) store(draft, draft.operand(type), places.address(spot, type));
  dice.times(dice.chance(0.7) ? 1 : 0, dice.pick([1, 1, 1, 2]), () => intrude(draft, type, spot));
  const again = dice.chance(0.85) ? type : dice.word('i8 i16 i32 i64 float');
  const address = places.address(spot, again);
  if (second === 'load') load(draft, again, address);
  else store(draft, loaded?.type === again && dice.chance(0.7) ? loaded : draft.operand(again), address);
}

/** Like work on adjacent elements, with the small irregularities that a vectorizer must notice. */
function adjacent(draft: Draft): void {
  const { dice, places } = draft;
  const type = elementOf(draft.type());
  const size = bytesOf(type);
  const count = dice.pick([2, 2, 2, 4, 4, 3]);
  const order = (): number[] => {
    const indices = [...Array(count).keys()];
    return dice.pick([indices, indices, indices, indices, indices.toReversed(), [...indices.slice(1), 0]]);
  };
  const element = (start: Spot, index: number): Spot => places.note({ ...start, offset: start.offset + size * index });
  const target = places.span(count * size, size, 'write');

  /** Gives each lane's operand of one kind. */
  const source = (kind: string, opcode = 'add'): ((lane: number) => Operand) => {
    if (kind === 'constants') return () => rightConstantFor(draft, opcode, type);
    if (kind === 'values') return () => draft.operand(type);
    const from = order();
    const shared = draft.operand(kind === 'vector' ? vectorOf(count, type) : type);
    if (kind === 'same') return () => shared;
    if (kind === 'vector') return (lane) => extractLane(draft, shared, draft.number('i32', from[lane]));
    const start = dice.chance(0.15) ? target : places.span(count * size, size);
    const stride = count * size <= 16 && dice.chance(0.08) ? 2 : 1;
    return (lane) => load(draft, type, places.address(element(start, stride * from[lane]), type));
  };
  const opcode = dice.chance(0.65) ? opcodeFor(draft, type) : undefined;
  const left = source(
    dice.word(opcode ? 'loads loads loads values vector' : 'loads loads loads constants same values vector'),
  );
  const right = source(dice.word('loads loads constants constants same'), opcode);
  const flags = opcode && dice.chance(0.5) ? draft.flags(opcode) : undefined;
  const valueFor = (lane: number): Operand => {
    const first = left(lane);
    if (opcode === undefined) return first;
    const second = right(lane);
    if (dice.chance(0.06)) return draft.binary(opcodeFor(draft, type), first, second);
    return dice.chance(0.1) ? draft.binary(opcode, second, first, flags) : draft.binary(opcode, first, second, flags);
  };

  const lanes = order();
  const values = dice.chance(0.5) ? lanes.map(valueFor) : undefined;
  const intrusion = dice.chance(0.35) ? dice.between(0, count - 1) : -1;
  const gap = dice.chance(0.08) ? 1 : 0;
  for (const [position, lane] of lanes.entries()) {
    if (position === intrusion) intrude(draft, type, element(target, dice.pick(lanes)));
    const value = values?.[position] ?? valueFor(lane);
    store(draft, value, places.address(element(target, lane === count - 1 ? lane + gap : lane), type));
  }
}

/** Adjacent loads that are summed, or packed into a wider number. */
function gather(draft: Draft): void {
  const { dice, places } = draft;
  const type = elementOf(draft.type());
  const size = bytesOf(type);
  const count = dice.pick([2, 2, 3, 4]);
  const start = places.span(count * size, size);
  const isPacked = isScalarInteger(type) && size <= 2 && dice.chance(0.6);
  const isBigEndian = dice.chance(0.3);
  const opcode = isPacked ? 'or' : opcodeFor(draft, type);
  let total: Operand | undefined;
  for (let index = 0; index < count; index++) {
    const spot = places.note({ ...start, offset: start.offset + size * index });
    if (index > 0 && dice.chance(0.2)) storeOne(draft, type);
    let part = load(draft, type, places.address(spot, type));
    const shift = 8 * size * (isBigEndian ? count - 1 - index : index);
    if (isPacked) part = draft.cast('zext', part, `i${32 * size}`);
    if (isPacked && shift > 0) part = draft.binary('shl', part, draft.number(part.type, shift), []);
    total = total ? draft.binary(opcode, total, part) : part;
  }
}

/** `memset`, `memcpy` or `memmove`. A second copy may pass on what the first has written. */
function block(draft: Draft): void {
  const { dice, places } = draft;
  const size = dice.pick([4, 8, 8, 16, 16, 12, 3, 2, 1, 24]);
  const span = (access: Access): Spot => places.span(size, dice.pick([4, 4, 1]), access);
  const length = (): Operand => {
    if (dice.chance(0.12)) return draft.binary('and', draft.variable('i64'), draft.number('i64', size));
    return draft.number('i64', dice.chance(0.85) ? size : dice.between(0, size));
  };
  const isVolatile = dice.chance(draft.style.volatileRate / 2);
  const effect = isVolatile ? 'outside' : 'write';
  const otherThan = (spot: Spot): Spot => {
    const rival = places.rival(spot, 'i32');
    return isShared(rival) ? rival : span('read');
  };
  const set = (to: Spot): void => {
    const { pointer, align } = places.address(to, 'i64');
    const byte = dice.chance(0.4) ? draft.number('i8', 0) : draft.operand('i8');
    const template = `call void @llvm.memset.p0.i64(ptr align ${align} $0, i8 $1, i64 $2, i1 ${isVolatile && isShared(to)})`;
    draft.add('void', template, [pointer, byte, length()], { effect, needs: [MEMSET] });
  };
  const copy = (to: Spot, from: Spot): void => {
    const overlaps = JSON.stringify(to.base) === JSON.stringify(from.base) && Math.abs(to.offset - from.offset) < size;
    const name = `@llvm.${overlaps ? 'memmove' : dice.word('memcpy memcpy memmove')}.p0.p0.i64`;
    const [target, source] = [to, from].map((each) => places.address(each, 'i64'));
    const template = `call void ${name}(ptr align ${target.align} $0, ptr align ${source.align} $1, i64 $2, i1 false)`;
    const needs = [`declare void ${name}(ptr, ptr, i64, i1)`];
    draft.add('void', template, [target.pointer, source.pointer, length()], { effect: 'write', needs });
  };
  const middle = span('write');
  const type = draft.type();
  const within = (): Address =>
    places.address({ ...middle, offset: middle.offset + bytesOf(elementOf(type)) * dice.pick([0, 0, 0, 1, 2]) }, type);
  if (dice.chance(0.45)) store(draft, draft.operand(type), within());
  if (dice.chance(0.4)) set(middle);
  else copy(middle, dice.chance(0.3) ? otherThan(middle) : span('read'));
  if (dice.chance(0.35)) storeOne(draft, type);
  const sequel = dice.word('none copy load load');
  if (sequel === 'copy') copy(span('write'), middle);
  if (sequel === 'load') load(draft, type, within());
}

/** LLVM may split a volatile `memset` of a stack slot into stores, so those go only to parameters and shared arrays. */
function isShared({ base }: Spot): boolean {
  return 'kind' in base && (base.kind === 'parameter' || base.kind === 'global');
}

/** A pointer that hides where it points: it is selected, or goes through memory or an integer. */
function launder(draft: Draft): void {
  const { dice, places } = draft;
  const pointer = places.pointer();
  const form = dice.word('select select memory memory compare integer');
  if (form === 'compare') return void draft.compare(dice.word('eq ne ult'), pointer, places.pointer());
  if (form === 'select') places.adopt(draft.select(condition(draft), pointer, places.pointer()));
  else if (form === 'integer') places.adopt(draft.cast('inttoptr', draft.cast('ptrtoint', pointer, 'i64'), 'ptr'));
  else {
    const cell = dice.chance(0.5)
      ? { pointer: global('@pointer', 'global ptr null, align 8'), align: 8 }
      : places.address({ base: { kind: 'slot', index: 0 }, offset: 0 }, 'ptr');
    store(draft, pointer, cell);
    places.adopt(load(draft, 'ptr', cell));
  }
  revisit(draft);
}

const member = (type: string, ...indices: number[]): [path: string, type: string] => [indices.join(', '), type];

/** A struct or an array as one value. Each has eight bytes, and the path to each of its scalars. */
const AGGREGATES = [
  { type: '{ i32, i32 }', members: [member('i32', 0), member('i32', 1)] },
  { type: '[2 x i32]', members: [member('i32', 0), member('i32', 1)] },
  { type: '{ [2 x i16], float }', members: [member('i16', 0, 0), member('i16', 0, 1), member('float', 1)] },
];

function aggregate(draft: Draft): void {
  const { dice, places } = draft;
  const { type, members } = dice.pick(AGGREGATES);
  const address = (access: Access): Address => places.address(places.span(8, 4, access), type);
  let whole: Operand = dice.chance(0.6) ? load(draft, type, address('read')) : { type, constant: 'zeroinitializer' };
  for (const [path, scalar] of dice.times(0, 2, () => dice.pick(members)))
    whole = draft.add(type, `insertvalue ${type} $0, ${scalar} $1, ${path}`, [whole, draft.operand(scalar)]);
  const [path, scalar] = dice.pick(members);
  if (dice.chance(0.5)) store(draft, whole, address('write'));
  else draft.add(scalar, `extractvalue ${type} $0, ${path}`, [whole]);
}

/** A vector in memory, of which single lanes are used. */
function laneInMemory(draft: Draft): void {
  const { dice, places } = draft;
  const type = draft.type(isVector, '<4 x i32>');
  const element = elementOf(type);
  const start = places.span(bytesOf(type), bytesOf(element), 'write');
  const index = dice.between(0, lengthOf(type) - 1);
  const lane = (): Address => places.address({ ...start, offset: start.offset + index * bytesOf(element) }, element);
  if (dice.chance(0.5)) {
    store(draft, draft.operand(type), places.address(start, type));
    return void load(draft, element, lane());
  }
  const vector = load(draft, type, places.address(start, type));
  if (dice.chance(0.4)) store(draft, draft.operand(element), lane());
  extractLane(draft, vector, draft.number('i32', index));
}

/** An `atomicrmw`, which both reads and writes, between two plain accesses. */
function exchange(draft: Draft): void {
  const { dice, places } = draft;
  const address = places.writable('i32');
  if (address.align < 4) return;
  if (dice.chance(0.6)) store(draft, draft.operand('i32'), address);
  const template = `atomicrmw ${dice.word('add xchg or umax')} ptr $0, i32 $1 seq_cst, align 4`;
  draft.add('i32', template, [address.pointer, draft.operand('i32')], { effect: 'outside' });
  if (dice.chance(0.6)) load(draft, 'i32', address);
}

/** From this offset on, many targets need a longer instruction, so passes rewrite such addresses. */
const FAR = 128;

/** Fields deep inside a large struct that a parameter points to. */
function farFields(draft: Draft): void {
  const { dice, places } = draft;
  const type = elementOf(draft.type());
  for (const index of dice.times(2, 4, () => dice.between(0, 3))) {
    const offset = FAR + index * bytesOf(type);
    const address = places.address({ base: { kind: 'parameter', index: 0 }, offset }, type);
    if (dice.chance(0.5)) load(draft, type, address);
    else store(draft, draft.operand(type), address);
  }
}

export const MEMORY_IDIOMS: readonly Idiom[] = [
  ...[storeOne, update, revisit, revisit, revisit, revisit, revisit, revisit, adjacent, adjacent, adjacent],
  ...[gather, block, block, block, launder, callOutside],
  (draft) => draft.dice.pick([aggregate, aggregate, laneInMemory, laneInMemory, exchange, farFields])(draft),
];

/** What any module may use a little of. */
export const PLAIN_IDIOMS: readonly Idiom[] = [compute, loadOne, storeOne];
