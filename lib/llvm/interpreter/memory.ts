/* Allocations, and how values lie in them. Memory is little-endian. */
import type { Operation } from '../../ir/operation.js';
import type { DataLayout, TypeLayout } from '../analysis/data-layout.js';
import type { LlvmType } from '../ir/types.js';
import { CallsInProgress, READ, WRITE, type Access } from './calls-in-progress.js';
import { undefinedBehaviour, unsupported } from './halt.js';
import { hash } from './noise.js';
import { memberTypes, Pointer, POINTER_WIDTH, widthOf, type Choices, type Datum, type Lane } from './values.js';

/** One byte of a value that has no fixed bits, and that a load of all its bytes gives back. */
interface Fragment {
  readonly whole: Pointer | 'nan';
  readonly index: number;
  readonly size: number;
}

/** A byte as an observer sees it. */
export type Byte = number | 'poison' | 'any';
export type Cell = Byte | Fragment;

/** A stack slot, a global, a function, or the memory of the caller. */
export interface Allocation {
  /** Undefined on the stack. */
  readonly name: string | undefined;
  /** It counts the stack slots from 1, in the order in which they are made. All else has 0. */
  readonly serial: number;
  readonly address: bigint;
  /** All that a program may assume of its address. */
  readonly align: number;
  readonly cells: Cell[];
  /** Which bytes the run has stored to. */
  readonly written: boolean[];
  readonly definition: Operation;
  isConstant: boolean;
  /** A slot is `dormant` outside its lifetime markers, and `freed` once its function has returned. */
  state: 'live' | 'dormant' | 'freed';
}

const ADDRESS_BITS_OF_AN_ALLOCATION = 17n;
const MAX_ALLOCATION = 1 << 16;
/** Named allocations lie below this, at places that follow from their names, so two modules agree on them. */
const FIRST_STACK_PLACE = 2 ** 33;

export class Memory {
  readonly calls = new CallsInProgress();
  /** How many stack slots have been made. */
  slotCount = 0;
  hasStoredPoison = false;
  private readonly allocations: Allocation[] = [];

  constructor(
    private readonly layout: DataLayout,
    readonly choices: Choices,
  ) {}

  get freshCell(): Cell {
    const { undef } = this.choices;
    return undef === 'poison' ? undef : Number(BigInt.asUintN(8, undef));
  }

  layoutOf(op: Operation, type: LlvmType): TypeLayout {
    return this.layout.layoutOf(type) ?? unsupported(op, `the size of ${type}`);
  }

  allocate(op: Operation, size: number, align: number, name?: string, contents?: readonly Cell[]): Allocation {
    if (size > MAX_ALLOCATION) unsupported(op, 'allocations of more than 64 KB');
    if (name === undefined) this.slotCount++;
    const place = name === undefined ? FIRST_STACK_PLACE + this.slotCount : 1 + hash(name);
    const object: Allocation = {
      name,
      serial: name === undefined ? this.slotCount : 0,
      address: BigInt(place) << ADDRESS_BITS_OF_AN_ALLOCATION,
      align,
      cells: contents?.slice() ?? new Array<Cell>(size).fill(this.freshCell),
      written: [],
      definition: op,
      isConstant: false,
      state: 'live',
    };
    this.allocations.push(object);
    return object;
  }

  /** The address of a pointer. That of a stack slot is the compiler's to choose. */
  toInteger(pointer: Pointer): bigint | 'any' {
    if (this.choices.keepsAll && pointer.isOnStack) return 'any';
    return BigInt.asIntN(POINTER_WIDTH, pointer.address);
  }

  toPointer(address: bigint): Pointer {
    const object = this.allocations.find(
      (each) => address >= each.address && address - each.address <= each.cells.length,
    );
    return new Pointer(object, address - (object?.address ?? 0n));
  }

  read(op: Operation, pointer: Datum, size: number, align: number): Cell[] {
    const { object, start } = this.check(op, pointer, size, align, READ);
    return object.state === 'dormant' ? new Array<Cell>(size).fill('poison') : object.cells.slice(start, start + size);
  }

  write(op: Operation, pointer: Datum, cells: readonly Cell[], align: number): void {
    const { object, start } = this.check(op, pointer, cells.length, align, WRITE);
    if (object.isConstant) undefinedBehaviour(op, 'it writes to a constant');
    if (object.state === 'dormant') undefinedBehaviour(op, 'it writes to a slot outside its lifetime');
    for (let index = 0; index < cells.length; index++) {
      const cell = cells[index];
      if (cell === 'poison') this.hasStoredPoison = true;
      if (typeof cell === 'object' && cell.whole !== 'nan') this.calls.checkCapture(op, cell.whole, object.serial);
      object.cells[start + index] = cell;
      object.written[start + index] = true;
    }
  }

  /** How many bytes a load or a store of this type touches. */
  sizeOf(op: Operation, type: LlvmType): number {
    if (type.kind === 'array' || type.kind === 'struct') return this.layoutOf(op, type).size;
    if (type.kind === 'vector' && widthOf(type) % 8 !== 0) unsupported(op, `${type} in memory`);
    return Math.ceil(widthOf(type) / 8) * (type.kind === 'vector' ? type.length : 1);
  }

  encode(op: Operation, type: LlvmType, datum: Datum): Cell[] {
    const cells = new Array<Cell>(this.sizeOf(op, type)).fill(this.freshCell);
    if (Array.isArray(datum)) {
      for (const [index, member] of memberTypes(type)!.entries()) {
        const start = this.startOf(op, type, index);
        for (const [at, cell] of this.encode(op, member, datum[index]).entries()) cells[start + at] = cell;
      }
      return cells;
    }
    const lane = datum as Lane;
    if (lane === 'poison' || lane === 'any') return cells.fill(lane);
    if (typeof lane !== 'bigint') return cells.map((_, index) => ({ whole: lane, index, size: cells.length }));
    const bits = BigInt.asUintN(widthOf(type), lane);
    if (cells.length > 4) return cells.map((_, index) => byteOf(bits, index));
    const word = Number(bits);
    return cells.map((_, index) => (word >>> (8 * index)) & 0xff);
  }

  decode(op: Operation, type: LlvmType, cells: readonly Cell[], start = 0): Datum {
    const members = memberTypes(type);
    if (members)
      return members.map((each, index) => this.decode(op, each, cells, start + this.startOf(op, type, index)));
    const own = cells.slice(start, start + this.sizeOf(op, type));
    const whole = wholeIn(own);
    if (whole !== undefined && type.kind === (whole === 'nan' ? 'float' : 'pointer')) return whole;
    const bytes = this.toBytes(own);
    if (bytes.includes('poison')) return 'poison';
    if (bytes.includes('any')) return 'any';
    const bits = bytes.reduceRight((sum: bigint, byte) => (sum << 8n) | BigInt(byte), 0n);
    return type.kind === 'pointer' ? this.toPointer(bits) : BigInt.asIntN(widthOf(type), bits);
  }

  toBytes(cells: readonly Cell[]): Byte[] {
    return cells.map((cell) => {
      if (typeof cell !== 'object') return cell;
      const bits = cell.whole === 'nan' ? 'any' : this.toInteger(cell.whole);
      return bits === 'any' ? bits : byteOf(bits, cell.index);
    });
  }

  /** Where a member of a vector, an array or a struct starts. */
  private startOf(op: Operation, type: LlvmType, index: number): number {
    if (type.kind === 'struct') return this.layoutOf(op, type).offsets![index];
    return index * (type.kind === 'array' ? this.layoutOf(op, type.element).size : widthOf(type) / 8);
  }

  private check(
    op: Operation,
    pointer: Datum,
    size: number,
    align: number,
    access: Access,
  ): { object: Allocation; start: number } {
    if (pointer === 'any') unsupported(op, 'an address that LLVM leaves open');
    if (!(pointer instanceof Pointer)) return undefinedBehaviour(op, 'its address is poison');
    const { object } = pointer;
    if (object === undefined || object.state === 'freed' || !pointer.reaches(size))
      return undefinedBehaviour(op, 'it accesses memory outside any allocation');
    if (!isAligned(pointer, align)) undefinedBehaviour(op, `its address is not aligned to ${align} bytes`);
    this.calls.checkAccess(op, pointer, size, access);
    return { object, start: Number(pointer.offset) };
  }
}

/** Whether it is aligned wherever its allocation may lie. */
export function isAligned({ object, offset }: Pointer, align: number): boolean {
  return align <= (object?.align ?? align) && offset % BigInt(align) === 0n;
}

function byteOf(bits: bigint, index: number): number {
  return Number((bits >> BigInt(8 * index)) & 0xffn);
}

/** The value of which these cells are all the fragments, in order. */
function wholeIn(cells: readonly Cell[]): Fragment['whole'] | undefined {
  const [first] = cells;
  if (typeof first !== 'object' || first.size !== cells.length) return undefined;
  const isWhole = cells.every(
    (cell, index) => typeof cell === 'object' && cell.whole === first.whole && cell.index === index,
  );
  return isWhole ? first.whole : undefined;
}
