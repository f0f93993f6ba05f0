/* Where a function's loads and stores go. They keep returning to the same few bytes, since that is where passes act. */
import type { Draft } from './draft.js';
import { operandFor, type Operand } from './recipes.js';
import type { Base } from './style.js';
import { bytesOf, elementOf, isAggregate, isScalarInteger, suffixOf } from './types.js';

/** A place that is a fixed number of bytes into a base. */
export interface Spot {
  /** A pointer that was computed, or one of the style's bases. */
  readonly base: Base | Operand;
  readonly offset: number;
}

export type Access = 'read' | 'write';

export interface Address {
  readonly pointer: Operand;
  readonly align: number;
}

/** Every array has this many bytes. Accesses stay within `REACH` of a pointer, so one may point some way into it. */
const ARRAY_BYTES = 64;
export const REACH = 40;

const ARRAY = `[${ARRAY_BYTES / 4} x i32]`;
const WORDS = [3, -1, 0, 7, 256, -2147483648, 1065353216, 12, 5, -6, 1, 2, 9, 100, 4, 8];
const CONTENTS = `[${WORDS.map((word) => `i32 ${word}`).join(', ')}]`;
const RECORD = '%record = type { i8, i32, i16, i16, float, i64, [4 x i32], double }';
/** The indices that lead to each offset of the record at which a field starts. */
const FIELDS = new Map([0, 4, 8, 10, 12, 16, 24].map((offset, field) => [offset, `i32 ${field}`]));
for (const index of [1, 2, 3]) FIELDS.set(24 + 4 * index, `i32 6, i64 ${index}`);

const MAX_POINTER_ALIGN = 8;

export class Places {
  private readonly spots: Spot[] = [];
  private readonly slots = new Map<string, Operand>();
  private readonly addresses = new Map<string, Operand>();
  private readonly computed: Operand[] = [];

  constructor(private readonly draft: Draft) {}

  /** The alignment of every pointer that is a value in its own right. */
  get pointerAlign(): number {
    return Math.min(this.draft.style.align, MAX_POINTER_ALIGN);
  }

  /** Lets later accesses go through a pointer that was computed. */
  adopt(pointer: Operand): void {
    this.computed.push(pointer);
  }

  /** A spot for a value of this type: mostly one that was just used, or its neighbour. */
  spot(type: string, access: Access = 'read'): Spot {
    const { dice } = this.draft;
    const unit = isAggregate(type) ? 4 : bytesOf(elementOf(type));
    const earlier = dice.recent(this.spots.filter(({ base }) => this.isUsable(base, access)));
    let spot = { base: this.base(access), offset: unit * dice.pick([0, 0, 0, 1, 1, 2, 3]) };
    if (earlier && dice.chance(0.1)) return this.rival(earlier, type);
    if (earlier && dice.chance(0.4)) spot = earlier;
    else if (earlier && dice.chance(0.3))
      spot = { ...earlier, offset: earlier.offset + dice.pick([unit, unit, -unit, 1, 2, 4]) };
    return this.note({ ...spot, offset: Math.max(0, Math.min(spot.offset, REACH - bytesOf(type))) });
  }

  /** The address of a spot that a value of this type can be stored to. */
  writable(type: string): Address {
    return this.address(this.spot(type, 'write'), type);
  }

  /** A spot with another base, that is the same bytes or their neighbours for some arguments. */
  rival({ base, offset }: Spot, type: string): Spot {
    const { dice } = this.draft;
    const shift = dice.chance(0.75) ? 0 : dice.pick([-1, 1]) * bytesOf(elementOf(type));
    const isParameter = 'kind' in base && base.kind === 'parameter';
    let other: Base = { kind: 'parameter', index: isParameter ? (base.index + 1) % 2 : dice.between(0, 1) };
    if (isParameter && dice.chance(0.4))
      other = { kind: offset === 0 && dice.chance(0.35) ? 'scalar' : 'global', index: 0 };
    return this.note({ base: other, offset: Math.max(0, offset + shift) });
  }

  /** A spot from which there is room for this many bytes. */
  span(bytes: number, unit: number, access: Access = 'read'): Spot {
    const { dice } = this.draft;
    const isFit = (base: Spot['base']): boolean => this.isUsable(base, access) && !isSingle(base);
    const earlier = dice.chance(0.35) ? dice.recent(this.spots.filter(({ base }) => isFit(base))) : undefined;
    const drawn = earlier?.base ?? this.base(access);
    const base = isFit(drawn) ? drawn : ({ kind: 'parameter', index: dice.between(0, 1) } as const);
    const offset = (earlier?.offset ?? 0) + unit * dice.pick([0, 0, 0, 1, 1, 2]);
    return this.note({ base, offset: Math.min(offset, REACH - bytes) });
  }

  /** A pointer that can be passed around, and serve as a base itself. */
  pointer(): Operand {
    const { base, offset } = this.span(REACH / 2, Math.max(this.pointerAlign, 4), 'write');
    return this.address({ base, offset: offset - (offset % this.pointerAlign) }, 'i32').pointer;
  }

  note(spot: Spot): Spot {
    this.spots.push(spot);
    return spot;
  }

  /** Computes the address of a spot, unless that is at hand. */
  address({ base, offset }: Spot, type: string): Address {
    const { draft } = this;
    const start = 'kind' in base ? this.startOf(base, type) : base;
    if (isSingle(base)) return { pointer: start, align: alignOf(type) };
    const isForeign = !('kind' in base) || base.kind === 'parameter';
    const alignOfOffset = offset & -offset || Infinity;
    const align = Math.min(isForeign ? this.pointerAlign : draft.style.align, alignOfOffset, alignOf(type));
    if (offset === 0 && draft.dice.chance(0.92)) return { pointer: start, align };
    const key = JSON.stringify([start, offset]);
    let pointer = this.addresses.get(key);
    if (pointer === undefined || !this.isInReach(pointer) || draft.dice.chance(0.12)) {
      pointer = this.offsetFrom(start, offset, isAggregate(type) ? 'i32' : elementOf(type));
      this.addresses.set(key, pointer);
    }
    return { pointer, align };
  }

  /** The address of an element whose index is only known as the program runs. */
  indexed(type: string, access: Access = 'read'): Address {
    const { draft } = this;
    const { dice } = draft;
    const size = bytesOf(type);
    if (size > 8) return this.address(this.spot(type, access), type);
    const { base } = this.span(REACH, size, access);
    let index = dice.chance(0.85) && size <= 4 ? draft.counters.at(-1) : undefined;
    let offset = index ? size * dice.pick([0, 0, 1]) : 0;
    if (index === undefined) {
      const source = draft.variable(draft.type(isScalarInteger));
      const isSigned = dice.chance(0.3);
      // The shift leaves a number from -2 to 1.
      const amount = isSigned ? 8 * bytesOf(source.type) - 2 : 3;
      index = draft.binary(isSigned ? 'ashr' : 'and', source, draft.number(source.type, amount), []);
      offset = isSigned ? 2 * size : 0;
    }
    const { pointer, align } = this.address({ base, offset }, type);
    return { pointer: this.gep(`${type}, ptr $0, ${index.type} $1`, [pointer, index]), align };
  }

  private base(access: Access): Spot['base'] {
    const { dice, style } = this.draft;
    const computed = dice.recent(this.computed.filter((each) => this.isInReach(each)));
    if (computed && dice.chance(0.5)) return computed;
    const base = dice.pick(style.bases);
    return this.isUsable(base, access) ? base : { kind: 'internal', index: 0 };
  }

  private isUsable(base: Spot['base'], access: Access): boolean {
    return 'kind' in base ? access === 'read' || base.kind !== 'constant' : this.isInReach(base);
  }

  private isInReach(pointer: Operand): boolean {
    return !('value' in pointer) || this.draft.scope.some(({ id }) => id === pointer.value);
  }

  private offsetFrom(start: Operand, offset: number, element: string): Operand {
    const { dice, style } = this.draft;
    const form = dice.pick(style.addressForms);
    const size = bytesOf(element);
    if (form === 'expression' && 'constant' in start)
      return { ...start, constant: `getelementptr inbounds (i8, ptr ${start.constant}, i64 ${offset})` };
    if (form === 'field' && FIELDS.has(offset))
      return this.gep(`%record, ptr $0, i32 0, ${FIELDS.get(offset)}`, [start], [RECORD]);
    if (form === 'byte' || offset % size !== 0) return this.gep(`i8, ptr $0, i64 ${offset}`, [start]);
    const index = offset / size;
    if (form === 'array') return this.gep(`[2 x ${element}], ptr $0, i64 ${index >> 1}, i64 ${index & 1}`, [start]);
    if (form !== 'chain') return this.gep(`${element}, ptr $0, i64 ${index}`, [start]);
    const last = index === 0 ? -1 : dice.pick([1, -1]);
    const between = this.gep(`${element}, ptr $0, i64 ${index - last}`, [start]);
    return this.gep(`${element}, ptr $0, i32 ${last}`, [between]);
  }

  private gep(rest: string, operands: readonly Operand[], needs?: readonly string[]): Operand {
    const flags = this.draft.dice.chance(0.8) ? ['inbounds'] : [];
    return this.draft.add('ptr', `getelementptr $f${rest}`, operands, { flags, needs });
  }

  private startOf({ kind, index }: Base, type: string): Operand {
    const { draft } = this;
    const array = (name: string, keywords: string, contents = CONTENTS): Operand =>
      global(name, `${keywords} ${ARRAY} ${contents}, align ${draft.style.align}`);
    switch (kind) {
      case 'parameter':
        return draft.parameter('ptr', index);
      case 'global':
        return array(`@array${index}`, 'global', index === 0 ? CONTENTS : 'zeroinitializer');
      case 'internal':
        return array('@hidden', 'internal global');
      case 'constant':
        return array(`@table${index}`, index === 0 ? 'internal constant' : 'weak constant');
      case 'scalar': {
        const name = `@global${index}.${suffixOf(type)}`;
        const linkage = index === 2 ? 'internal ' : '';
        const initial = isScalarInteger(type) ? index : 'zeroinitializer';
        return global(name, `${linkage}global ${type} ${initial}, align ${alignOf(type)}`);
      }
      default:
        return this.slot(index, kind === 'slot' ? type : ARRAY);
    }
  }

  /** A stack slot. It is written at the start of the function, so that no load finds it undefined. */
  private slot(index: number, type: string): Operand {
    const { draft } = this;
    const known = this.slots.get(`${index} ${type}`);
    if (known) return known;
    const align = type === ARRAY ? draft.style.align : alignOf(type);
    const alloca = draft.instruction('ptr', `alloca ${type}, align ${align}`, []);
    const pointer = operandFor(alloca);
    const fill = `call void @llvm.memset.p0.i64(ptr $0, i8 1, i64 ${ARRAY_BYTES}, i1 false)`;
    const first = isAggregate(type)
      ? { type, constant: 'zeroinitializer' }
      : draft.dice.pick([draft.constant(type), draft.parameter(type)]);
    draft.prologue.unshift(alloca);
    draft.prologue.push(
      type === ARRAY
        ? draft.instruction('void', fill, [pointer], { needs: [MEMSET] })
        : draft.instruction('void', `store ${type} $0, ptr $1, align ${align}`, [first, pointer]),
    );
    this.slots.set(`${index} ${type}`, pointer);
    return pointer;
  }
}

export const MEMSET = 'declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)';

export function global(name: string, definition: string): Operand {
  return { type: 'ptr', constant: name, needs: [`${name} = ${definition}`] };
}

/** Whether the base holds one value, and so is a different variable for each type. */
function isSingle(base: Spot['base']): boolean {
  return 'kind' in base && (base.kind === 'slot' || base.kind === 'scalar');
}

function alignOf(type: string): number {
  return isAggregate(type) ? 4 : bytesOf(type);
}
