/* The interpreter's values and memory, and the ways that it stops early. */
import type { Operation } from '../ir/operation.js';

/** A byte offset into one allocation. */
export interface Pointer {
  readonly bytes: (number | 'poison')[];
  readonly offset: bigint;
}

/** An integer is read as signed. */
export type Datum = bigint | 'poison' | Pointer;

export class Halt extends Error {
  constructor(
    readonly kind: 'undefined-behaviour' | 'step-limit' | 'unsupported',
    reason: string,
  ) {
    super(reason);
  }
}

export function halt(kind: Halt['kind'], op: Operation, what: string): never {
  throw new Halt(kind, `${op}: ${what}`);
}

export function isInBounds({ bytes, offset }: Pointer, size = 0): boolean {
  return offset >= 0n && offset + BigInt(size) <= bytes.length;
}

function checked(
  op: Operation,
  pointer: Datum,
  width: number,
): { bytes: Pointer['bytes']; start: number; size: number } {
  const size = Math.ceil(width / 8);
  if (typeof pointer !== 'object' || !isInBounds(pointer, size))
    return halt('undefined-behaviour', op, 'it accesses memory outside any allocation');
  return { bytes: pointer.bytes, start: Number(pointer.offset), size };
}

/** Memory is little-endian. */
export function load(op: Operation, pointer: Datum, width: number): Datum {
  const { bytes, start, size } = checked(op, pointer, width);
  const read = bytes.slice(start, start + size);
  return read.includes('poison')
    ? 'poison'
    : BigInt.asIntN(
        width,
        read.reduceRight((sum: bigint, byte) => (sum << 8n) | BigInt(byte), 0n),
      );
}

export function store(op: Operation, pointer: Datum, width: number, value: Datum): void {
  const { bytes, start, size } = checked(op, pointer, width);
  for (let index = 0; index < size; index++) {
    bytes[start + index] =
      typeof value === 'bigint' ? Number((BigInt.asUintN(width, value) >> BigInt(8 * index)) & 0xffn) : 'poison';
  }
}
