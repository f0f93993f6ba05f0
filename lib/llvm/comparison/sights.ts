/* What other code can see of the old run, and whether the new run shows it the same, or something that may take its place. */
import { isUndecided, wholeIn, type Allocation, type Byte, type Cell } from '../interpreter/allocation.js';
import { scalarCodec } from '../interpreter/codecs.js';
import { toNumber } from '../interpreter/floats.js';
import { byteOf, type Memory } from '../interpreter/memory.js';
import { memberTypes, Pointer, widthOf, type Datum, type Lane } from '../interpreter/values.js';
import type { LlvmType } from '../ir/types.js';

/** Some bytes around a pointer. The new run may keep them in another allocation, so they go by their distance from it. */
export interface View {
  readonly distances: readonly number[];
  readonly cells: readonly Cell[];
  /** The private pointers among them, by their distances, with what lies around each. */
  readonly pointers: readonly {
    readonly distance: number;
    readonly pointer: Pointer;
    readonly size: number;
    readonly view: View;
  }[];
}

export interface Looking {
  /** `news` is what has been written since the last look. */
  readonly wants: 'news' | 'all';
  /** Whether it can follow the pointers that it finds. */
  readonly followsPointers: boolean;
  /** The allocations that have been looked at. */
  readonly seen: Set<Allocation>;
}

/** Where the new run shows something else. */
export interface Mismatch {
  /** In the new run. */
  readonly pointer: Pointer;
  readonly expected: readonly Byte[];
  readonly actual: readonly Byte[];
}

const NOTHING: View = { distances: [], cells: [], pointers: [] };
const BYTES_OF_A_CONSTANT = 48;
const MAX_ALLOCATIONS = 64;
const BYTES_SHOWN = 8;

export function viewOf({ object, offset }: Pointer, looking: Looking): View {
  if (object?.state !== 'live' || looking.seen.has(object) || looking.seen.size > MAX_ALLOCATIONS) return NOTHING;
  looking.seen.add(object);
  if (!object.isConstant)
    return viewAt(object, offset, looking.wants === 'news' ? object.takeUnseen() : object.writtenOffsets(), looking);
  if (!object.isPrivate || offset < 0) return NOTHING;
  const length = Math.max(Math.min(object.size - offset, BYTES_OF_A_CONSTANT), 0);
  const offsets = Array.from({ length }, (_, index) => offset + index);
  return viewAt(object, offset, offsets, { ...looking, followsPointers: false });
}

export function viewAt(object: Allocation, origin: number, offsets: readonly number[], looking: Looking): View {
  const cells = offsets.map((offset) => object.cellAt(offset));
  const pointers: View['pointers'][number][] = [];
  for (const [index, cell] of cells.entries()) {
    if (typeof cell !== 'object' || cell.index !== 0 || cell.whole === 'nan' || !cell.whole.isPrivate) continue;
    const { whole: pointer, size } = cell;
    if (wholeIn(object.read(offsets[index], size), 0, size) === undefined) continue;
    const view = looking.followsPointers ? viewOf(pointer, looking) : NOTHING;
    pointers.push({ distance: offsets[index] - origin, pointer, size, view });
  }
  return { distances: offsets.map((offset) => offset - origin), cells, pointers };
}

/** `pointer` and `memory` are the new run's. */
export function findMismatch(
  { distances, cells, pointers }: View,
  pointer: Pointer,
  memory: Memory,
): Mismatch | undefined {
  const cellAt = (distance: number): Cell => {
    const isThere = pointer.object?.state === 'live' && pointer.plus(distance).reaches(1);
    return isThere ? pointer.object.cellAt(pointer.offset + distance) : 'poison';
  };
  const mismatchAt = (index: number): Mismatch => {
    const run = distances
      .slice(index, index + BYTES_SHOWN)
      .filter((distance, at) => distance === distances[index] + at);
    const expected = run.map((_, at) => oldByte(cells[index + at], memory));
    return {
      pointer: pointer.plus(distances[index]),
      expected,
      actual: run.map((distance) => memory.toByte(cellAt(distance))),
    };
  };
  const first = cells.findIndex((cell, index) => !refinesCell(cell, cellAt(distances[index]), memory));
  if (first >= 0) return mismatchAt(first);
  for (const { distance, pointer: expected, size, view } of pointers) {
    const found = Array.from({ length: size }, (_, index) => cellAt(distance + index));
    const actual = found.some(isUndecided)
      ? undefined
      : scalarCodec({ kind: 'pointer', width: 8 * size }).decode(found, 0, memory);
    if (!(actual instanceof Pointer) || !standsFor(expected, actual)) return mismatchAt(distances.indexOf(distance));
    const inner = findMismatch(view, actual, memory);
    if (inner !== undefined) return inner;
  }
  return undefined;
}

function oldByte(cell: Cell, memory: Memory): Byte {
  if (typeof cell !== 'object') return memory.toByte(cell);
  return cell.whole === 'nan' || cell.whole.isPrivate ? 'any' : byteOf(cell.whole.address, cell.index);
}

export function refinesCell(expected: Cell, actual: Cell, memory: Memory): boolean {
  if (expected === actual || expected === 'poison') return true;
  if (typeof expected === 'object' && typeof actual === 'object' && expected.index === actual.index) {
    if (
      expected.whole instanceof Pointer &&
      actual.whole instanceof Pointer &&
      expected.whole.address === actual.whole.address
    )
      return true;
  }
  return refinesByte(oldByte(expected, memory), memory.toByte(actual));
}

export function refinesByte(expected: Byte, actual: Byte | undefined): boolean {
  return expected === 'poison' || expected === actual || (expected === 'any' && typeof actual === 'number');
}

/** `memory` is the new run's. */
export function refines(type: LlvmType, expected: Datum, actual: Datum | undefined, memory: Memory): boolean {
  if (Array.isArray(expected))
    return (
      Array.isArray(actual) && memberTypes(type)!.every((each, at) => refines(each, expected[at], actual[at], memory))
    );
  if (expected === 'poison' || expected === actual) return true;
  if (expected === 'any') return actual !== 'poison';
  if (expected === 'nan') return typeof actual === 'bigint' && Number.isNaN(toNumber(widthOf(type), actual));
  const width = widthOf(type);
  if (expected instanceof Pointer && expected.isPrivate) {
    const pointer = typeof actual === 'bigint' ? memory.toPointer(BigInt.asUintN(width, actual)) : actual;
    return pointer instanceof Pointer && standsFor(expected, pointer);
  }
  const bitsOf = (lane: Lane): Lane => (lane instanceof Pointer ? BigInt.asIntN(width, lane.address) : lane);
  return bitsOf(expected as Lane) === bitsOf(actual as Lane);
}

/** A pass may pass the original in place of a copy on the stack, or one constant in place of another. */
function standsFor(expected: Pointer, actual: Pointer): boolean {
  const [old, now] = [expected.object!, actual.object];
  if (now === undefined) return false;
  if (!now.isPrivate) return old.kind === 'stack' || (old.isConstant && now.isConstant);
  return old.kind !== now.kind || old.size !== now.size || old.isConstant || expected.offset === actual.offset;
}
