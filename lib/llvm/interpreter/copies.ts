/* Copying and filling memory, as both the intrinsics and the C library do. */
import type { Operation } from '../../ir/operation.js';
import type { Cell } from './allocation.js';
import { READ, WRITE } from './calls-in-progress.js';
import { undefinedBehaviour, unsupported } from './halt.js';
import type { Memory } from './memory.js';
import { Pointer, type Datum } from './values.js';

/** A number of bytes. One whose sign bit is set is more than any allocation has. */
export function lengthOf(op: Operation, length: Datum, memory: Memory): number {
  const bits = length instanceof Pointer ? memory.addressOf(length) : length;
  if (bits === 'any') unsupported(op, 'a length that LLVM leaves open');
  if (typeof bits !== 'bigint') return undefinedBehaviour(op, 'its length is poison');
  return bits < 0n ? Infinity : Number(bits);
}

/** Stops the run unless these bytes exist, and there are steps enough left to go through them. */
export function checkReach(op: Operation, pointer: Datum, size: number, memory: Memory): void {
  if (!(pointer instanceof Pointer && pointer.reaches(size))) memory.check(op, pointer, size, 1, READ | WRITE);
  memory.spendOnBytes(op, size);
}

export function fillBytes(op: Operation, target: Datum, byte: Datum, size: number, memory: Memory): void {
  if (size === 0) return;
  checkReach(op, target, size, memory);
  const cell: Cell = typeof byte === 'bigint' ? Number(BigInt.asUintN(8, byte)) : byte === 'poison' ? byte : 'any';
  memory.source = undefined;
  memory.write(op, target, new Array<Cell>(size).fill(cell), 1);
}

export function copyBytes(
  op: Operation,
  target: Datum,
  source: Datum,
  size: number,
  memory: Memory,
  { mayOverlap = false } = {},
): void {
  if (size === 0) return;
  checkReach(op, target, size, memory);
  const cells = memory.read(op, source, size, 1);
  const isSameObject = (target as Pointer).object === (source as Pointer).object;
  const distance = Math.abs(Number((target as Pointer).address - (source as Pointer).address));
  if (!mayOverlap && isSameObject && distance > 0 && distance < size)
    undefinedBehaviour(op, 'its source and its target overlap');
  memory.write(op, target, cells, 1);
}
