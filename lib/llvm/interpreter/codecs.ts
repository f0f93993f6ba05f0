/* How the values of each type lie in memory. */
import type { Operation } from '../../ir/operation.js';
import type { DataLayout, TypeLayout } from '../analysis/data-layout.js';
import type { LlvmType } from '../ir/types.js';
import { isUndecided, wholeIn, type Cell } from './allocation.js';
import type { Contract } from './contracts.js';
import { unsupported } from './halt.js';
import type { Memory } from './memory.js';
import type { Need } from './sources.js';
import { memberTypes, Pointer, widthOf, type Datum, type Lane } from './values.js';

export interface Codec {
  /** How many bytes a load or a store touches. */
  readonly size: number;
  encode(datum: Datum, memory: Memory): Cell[];
  decode(cells: readonly Cell[], start: number, memory: Memory): Datum;
}

const scratch = new DataView(new ArrayBuffer(8));

export function layoutOf(op: Operation, layout: DataLayout, type: LlvmType): TypeLayout {
  return layout.layoutOf(type) ?? unsupported(op, `the size of ${type}`);
}

/** A value that is read from untouched memory is chosen to keep the `contract`. */
export function codecOf(op: Operation, layout: DataLayout, type: LlvmType, contract?: Contract): Codec {
  const members = memberTypes(type);
  if (members === undefined) return scalarCodec(needOf(type, layout, contract));
  if (type.kind === 'vector' && widthOf(type, layout) % 8 !== 0) unsupported(op, `${type} in memory`);
  const shared = type.kind === 'struct' ? undefined : codecOf(op, layout, members[0] ?? type, contract);
  const parts = members.map((member, index) => ({
    codec: shared ?? codecOf(op, layout, member),
    start: startOfMember(op, layout, type, index),
  }));
  const size = type.kind === 'vector' ? members.length * shared!.size : layoutOf(op, layout, type).size;
  return {
    size,
    encode(datum, memory) {
      const cells = new Array<Cell>(size).fill(memory.freshCell);
      for (const [index, { codec, start }] of parts.entries())
        for (const [at, cell] of codec.encode((datum as Datum[])[index], memory).entries()) cells[start + at] = cell;
      return cells;
    },
    decode: (cells, first, memory) => parts.map(({ codec, start }) => codec.decode(cells, first + start, memory)),
  };
}

export function needOf(scalar: LlvmType, layout: DataLayout, contract?: Contract): Need {
  return { kind: scalar.kind as Need['kind'], width: widthOf(scalar, layout), contract };
}

/** Where a member of a vector, an array or a struct starts. */
function startOfMember(op: Operation, layout: DataLayout, type: LlvmType, index: number): number {
  if (type.kind === 'struct') return layoutOf(op, layout, type).offsets![index];
  return index * (type.kind === 'array' ? layoutOf(op, layout, type.element).size : widthOf(type, layout) / 8);
}

export function scalarCodec(need: Need): Codec {
  const { kind, width } = need;
  const size = Math.ceil(width / 8);
  return {
    size,
    encode: (lane) => encodeLane(lane as Lane, width, size),
    decode(cells, start, memory) {
      const whole = wholeIn(cells, start, size);
      if (whole !== undefined && (whole === 'nan') === (kind === 'float')) return whole;
      const bits = bitsIn(cells, start, need, memory);
      if (typeof bits !== 'bigint') return bits;
      return kind === 'pointer' ? memory.toPointer(BigInt.asUintN(width, bits)) : bits;
    },
  };
}

function encodeLane(lane: Lane, width: number, size: number): Cell[] {
  const cells: Cell[] = [];
  if (typeof lane === 'bigint') {
    const bits = BigInt.asUintN(width, lane);
    for (let index = 0; index < size; index++) {
      if (index % 8 === 0) scratch.setBigUint64(0, index === 0 ? bits : bits >> BigInt(8 * index), true);
      cells.push(scratch.getUint8(index % 8));
    }
    return cells;
  }
  const isSplit = lane instanceof Pointer || lane === 'nan';
  for (let index = 0; index < size; index++) cells.push(isSplit ? { whole: lane, index, size } : lane);
  return cells;
}

/** The bits of a scalar, read as signed. Those of its bytes that nobody has looked at are decided now. */
function bitsIn(cells: readonly Cell[], start: number, need: Need, memory: Memory): bigint | 'poison' | 'any' {
  const size = Math.ceil(need.width / 8);
  const bytes: number[] = [];
  let isOpen = false;
  let isDecided = false;
  for (let index = 0; index < size; index++) {
    const cell = cells[start + index];
    if (!isDecided && isUndecided(cell)) {
      memory.source = memory.unknowns!.decide(-cell - index, need);
      isDecided = true;
    }
    const byte = memory.toByte(cell);
    if (byte === 'poison') return byte;
    if (byte === 'any') isOpen = true;
    else bytes.push(byte);
  }
  return isOpen ? 'any' : BigInt.asIntN(need.width, joinBytes(bytes));
}

function joinBytes(bytes: readonly number[]): bigint {
  if (bytes.length > 8) return joinBytes(bytes.slice(0, 8)) | (joinBytes(bytes.slice(8)) << 64n);
  for (let index = 0; index < 8; index++) scratch.setUint8(index, index < bytes.length ? bytes[index] : 0);
  return scratch.getBigUint64(0, true);
}
