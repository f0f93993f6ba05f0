/* The functions of the C library on strings and blocks of memory. */
import type { Operation } from '../../../ir/operation.js';
import { isUndecided, type Cell } from '../allocation.js';
import { checkReach, copyBytes, fillBytes, lengthOf } from '../copies.js';
import { undefinedBehaviour, unsupported } from '../halt.js';
import type { Memory } from '../memory.js';
import type { Need } from '../sources.js';
import { NULL, Pointer, type Datum } from '../values.js';

export interface Caller {
  readonly op: Operation;
  readonly memory: Memory;
}

interface LibraryFunction {
  /** A letter for the type of its result, and one for each parameter. */
  readonly kinds: string;
  run(caller: Caller, ...args: Datum[]): Datum | undefined;
}

const BYTE: Need = { kind: 'integer', width: 8 };

/** A byte that nobody has looked at may come to be the `hint`, so that a string can turn out to be the one looked for. */
function byteAt({ op, memory }: Caller, start: Datum, index: number, hint?: number): number {
  memory.spend(op, 1);
  const [cell] = memory.read(op, start instanceof Pointer ? start.plus(index) : start, 1, 1);
  if (isUndecided(cell)) memory.source = memory.unknowns!.decide(-cell, BYTE, hint === undefined ? hint : BigInt(hint));
  const byte = memory.toByte(cell);
  return typeof byte === 'number' ? byte : unsupported(op, 'a string that LLVM leaves open');
}

/** The bytes of a string, without its zero. */
export function stringAt(caller: Caller, start: Datum, limit = Infinity): number[] {
  const bytes: number[] = [];
  while (bytes.length < limit) {
    const byte = byteAt(caller, start, bytes.length);
    if (byte === 0) break;
    bytes.push(byte);
  }
  return bytes;
}

const sizeOf = ({ op, memory }: Caller, length: Datum): number => lengthOf(op, length, memory);

function integerOf({ op }: Caller, value: Datum): bigint {
  return typeof value === 'bigint' ? value : unsupported(op, 'an argument that LLVM leaves open');
}

const characterOf = (caller: Caller, value: Datum): number => Number(BigInt.asUintN(8, integerOf(caller, value)));

/** C fixes only the sign of the result. */
function compare(
  caller: Caller,
  left: Datum,
  right: Datum,
  limit: number,
  { endsAtZero }: { endsAtZero: boolean },
): bigint {
  if (!endsAtZero && limit > 0) for (const each of [left, right]) checkReach(caller.op, each, limit, caller.memory);
  const isLeftKnown = left instanceof Pointer && left.object?.isConstant === true;
  const [known, other] = isLeftKnown ? [left, right] : [right, left];
  for (let index = 0; index < limit; index++) {
    const first = byteAt(caller, known, index);
    const second = byteAt(caller, other, index, first);
    if (first !== second) {
      const sign = first < second === isLeftKnown ? -1n : 1n;
      caller.memory.guesses.add(`order ${sign}`);
      return sign;
    }
    if (endsAtZero && first === 0) break;
  }
  return 0n;
}

function pointerInto(start: Datum, index: number): Pointer {
  return index < 0 ? NULL : (start as Pointer).plus(index);
}

/** Returns the address of the zero that it has written last. */
function putString(caller: Caller, target: Datum, bytes: readonly Cell[]): Pointer {
  caller.memory.write(caller.op, target, [...bytes, 0], 1);
  return (target as Pointer).plus(bytes.length);
}

function copyString(caller: Caller, target: Datum, source: Datum): Pointer {
  const { length } = stringAt(caller, source);
  copyBytes(caller.op, target, source, length + 1, caller.memory);
  return (target as Pointer).plus(length);
}

function copy({ op, memory }: Caller, target: Datum, source: Datum, length: Datum, mayOverlap: boolean): Datum {
  copyBytes(op, target, source, lengthOf(op, length, memory), memory, { mayOverlap });
  return target;
}

function fill({ op, memory }: Caller, target: Datum, byte: Datum, length: Datum): Datum {
  fillBytes(op, target, byte, lengthOf(op, length, memory), memory);
  return target;
}

const COMPARE_BLOCKS: LibraryFunction = {
  kinds: 'ippi',
  run: (caller, left, right, length) => compare(caller, left, right, sizeOf(caller, length), { endsAtZero: false }),
};

const ABSOLUTE: LibraryFunction = {
  kinds: 'ii',
  run(caller, value) {
    const number = integerOf(caller, value);
    const isLeast = [16n, 32n, 64n].some((width) => number === -1n << (width - 1n));
    if (isLeast) undefinedBehaviour(caller.op, 'its result may overflow');
    return number < 0n ? -number : number;
  },
};

export const STRING_FUNCTIONS: Readonly<Record<string, LibraryFunction>> = {
  strlen: { kinds: 'ip', run: (caller, start) => BigInt(stringAt(caller, start).length) },
  strnlen: {
    kinds: 'ipi',
    run: (caller, start, limit) => BigInt(stringAt(caller, start, sizeOf(caller, limit)).length),
  },
  strcmp: { kinds: 'ipp', run: (caller, left, right) => compare(caller, left, right, Infinity, { endsAtZero: true }) },
  strncmp: {
    kinds: 'ippi',
    run: (caller, left, right, limit) => compare(caller, left, right, sizeOf(caller, limit), { endsAtZero: true }),
  },
  memcmp: COMPARE_BLOCKS,
  bcmp: COMPARE_BLOCKS,
  strchr: {
    kinds: 'ppi',
    run: (caller, start, wanted) =>
      pointerInto(start, [...stringAt(caller, start), 0].indexOf(characterOf(caller, wanted))),
  },
  strrchr: {
    kinds: 'ppi',
    run: (caller, start, wanted) =>
      pointerInto(start, [...stringAt(caller, start), 0].lastIndexOf(characterOf(caller, wanted))),
  },
  memchr: {
    kinds: 'ppii',
    run(caller, start, wanted, length) {
      const size = sizeOf(caller, length);
      if (size > 0) checkReach(caller.op, start, size, caller.memory);
      for (let index = 0; index < size; index++)
        if (byteAt(caller, start, index) === characterOf(caller, wanted)) return pointerInto(start, index);
      return NULL;
    },
  },
  stpcpy: { kinds: 'ppp', run: copyString },
  strcpy: {
    kinds: 'ppp',
    run(caller, target, source) {
      copyString(caller, target, source);
      return target;
    },
  },
  strcat: {
    kinds: 'ppp',
    run(caller, target, source) {
      putString(caller, pointerInto(target, stringAt(caller, target).length), stringAt(caller, source));
      return target;
    },
  },
  memcpy: { kinds: 'pppi', run: (caller, target, source, length) => copy(caller, target, source, length, false) },
  memmove: { kinds: 'pppi', run: (caller, target, source, length) => copy(caller, target, source, length, true) },
  memset: { kinds: 'ppii', run: fill },
  abs: ABSOLUTE,
  labs: ABSOLUTE,
  llabs: ABSOLUTE,
};
