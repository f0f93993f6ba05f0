/* The allocations of one run, and the rules that each access is held to. Memory is little-endian. */
import type { Operation } from '../../ir/operation.js';
import { alignUp, type Addresses } from './addresses.js';
import type { AliasClaims } from './alias-claims.js';
import { Allocation, isUndecided, unknownFrom, type Byte, type Cell, type Description } from './allocation.js';
import { CallsInProgress, READ, WRITE, type Access } from './calls-in-progress.js';
import { Halt, undefinedBehaviour, unsupported } from './halt.js';
import type { Source, Unknowns } from './sources.js';
import { Pointer, type Choices, type Datum } from './values.js';

/** A copy or a fill of this many bytes counts as one instruction. */
const BYTES_PER_STEP = 8;

export class Memory {
  readonly calls = new CallsInProgress();
  /** The allocations whose addresses other code may know. */
  readonly shared: Allocation[] = [];
  /** The stack slots of the calls in progress. */
  readonly slots: Allocation[] = [];
  /** What the run has computed that LLVM may compute a little differently, such as a cosine. */
  readonly guesses = new Set<string>();
  /** How many allocations the run has made, on the stack and on the heap. */
  allocationCount = 0;
  /** How many instructions the run has left. */
  stepsLeft = Infinity;
  hasStoredPoison = false;
  /** Where the value comes from that has just been loaded, or is about to be stored. */
  source: Source | undefined;
  /** If it is set, it hears of each access. */
  claims: AliasClaims | undefined;
  readonly freshCell: Cell;
  private readonly outside: Allocation | undefined;
  /** The private allocations whose addresses have become numbers. */
  private readonly exposed = new Set<Allocation>();
  /** The parts of the outside that the run has freed. */
  private readonly freed: { readonly start: number; readonly end: number }[] = [];
  private nextPrivate: number;

  constructor(
    readonly addresses: Addresses,
    readonly choices: Choices,
    /** Without them, there is no memory outside the module. */
    readonly unknowns: Unknowns | undefined,
    private readonly findNamed: (name: string) => Allocation | undefined,
  ) {
    const { start, end, firstPrivate } = addresses;
    this.nextPrivate = firstPrivate;
    this.freshCell = choices.undef === 'poison' ? 'poison' : Number(BigInt.asUintN(8, choices.undef));
    if (unknowns === undefined) return;
    const contents = unknownFrom(start);
    const size = end - start;
    this.outside = new Allocation(
      { kind: 'outside', name: 'outside', size, align: Infinity, isPrivate: false, isConstant: false, contents },
      start,
    );
    this.shared.push(this.outside);
  }

  readonly freshContents = (): Cell => this.freshCell;

  spend(op: Operation, steps: number): void {
    this.stepsLeft -= steps;
    if (this.stepsLeft < 0) throw new Halt('step-limit', op, 'it ran out of steps');
  }

  /** Counts the work of a copy or a fill. */
  spendOnBytes(op: Operation, size: number): void {
    this.spend(op, Math.floor(size / BYTES_PER_STEP));
  }

  allocate(op: Operation, description: Description): Allocation {
    const { kind, name, size, align, isPrivate } = description;
    const base = (isPrivate ? this.takePrivate(size, align) : this.addresses.baseOf(name, size, align)) ?? noRoom(op);
    const isRunsOwn = kind === 'stack' || kind === 'heap';
    if (isRunsOwn) this.allocationCount++;
    const object = new Allocation(description, base, isRunsOwn ? this.allocationCount : 0);
    if (!isPrivate) this.shared.push(object);
    return object;
  }

  /** A slot that lasts until the call in progress returns. */
  allocateSlot(op: Operation, size: number, align: number): Allocation {
    const contents = this.freshContents;
    const name = 'a stack slot';
    const slot = this.allocate(op, { kind: 'stack', name, size, align, isPrivate: true, isConstant: false, contents });
    this.slots.push(slot);
    return slot;
  }

  allocateOnHeap(op: Operation, size: number, align: number, contents: Description['contents']): Allocation {
    const name = 'a new allocation';
    return this.allocate(op, { kind: 'heap', name, size, align, isPrivate: true, isConstant: false, contents });
  }

  /** Frees all slots but the first `count`. */
  freeSlots(count: number): void {
    while (this.slots.length > count) this.slots.pop()!.state = 'freed';
  }

  /**
   * Nothing tells where an allocation of the outside starts or ends, so all that is near the pointer goes. That may be too
   * much, and so only a run that keeps all results does it, where it merely ends the run or excuses a byte.
   */
  freeOutside({ offset }: Pointer): void {
    if (!this.choices.keepsAll) return;
    const reach = this.addresses.roomFor(this.addresses.pointerWidth) / 2;
    const range = { start: offset - reach, end: offset + reach };
    this.freed.push(range);
    for (const at of this.outside!.writtenOffsets())
      if (at >= range.start && at < range.end) this.outside!.write(at, ['poison'], false);
  }

  /** The bits of a pointer. Those of a private one are the compiler's to choose. */
  addressOf(pointer: Pointer): bigint | 'any' {
    if (!pointer.isPrivate) return pointer.address;
    if (this.choices.keepsAll) return 'any';
    this.exposed.add(pointer.object!);
    return pointer.address;
  }

  /** The same, as an integer of this width. */
  numberOf(pointer: Pointer, width: number): bigint | 'any' {
    const address = this.addressOf(pointer);
    return address === 'any' ? address : BigInt.asIntN(width, address);
  }

  toPointer(address: bigint, loans?: Pointer['loans']): Pointer {
    const at = Number(address);
    const name = this.addresses.nameAt(at);
    if (name !== undefined) return new Pointer(this.findNamed(name), address, loans);
    for (const object of this.exposed)
      if (at >= object.base && at <= object.base + object.size) return new Pointer(object, address, loans);
    const isOutside = at >= this.addresses.start && at < this.addresses.end;
    return new Pointer(isOutside ? this.outside : undefined, address, loans);
  }

  read(op: Operation, pointer: Datum, size: number, align: number): Cell[] {
    const start = this.check(op, pointer, size, align, READ);
    const object = (pointer as Pointer).object!;
    if (this.choices.keepsAll) this.source = object.sourceAt(start);
    return object.state === 'dormant' ? new Array<Cell>(size).fill('poison') : object.read(start, size);
  }

  /** A write through a `noalias` pointer need not be news to the outside. */
  write(op: Operation, pointer: Datum, cells: readonly Cell[], align: number): void {
    const start = this.checkWrite(op, pointer, cells.length, align);
    const object = (pointer as Pointer).object!;
    for (const cell of cells) {
      if (cell === 'poison') this.hasStoredPoison = true;
      if (typeof cell === 'object' && cell.index === 0 && cell.whole !== 'nan')
        this.calls.checkCapture(op, cell.whole, object.serial);
    }
    const isUnseen = object.isPrivate || !this.calls.isExclusive(pointer as Pointer);
    object.write(start, cells, isUnseen, this.source);
  }

  /** The outside writes the bytes that the input has from `place` on. */
  writeUnknown(op: Operation, pointer: Datum, size: number, place: number): void {
    const start = this.checkWrite(op, pointer, size, 1);
    (pointer as Pointer).object!.writeUnknown(start, size, place);
  }

  /** Whether an access would keep to all the rules. */
  allows(pointer: Datum, size: number, access: Access): pointer is Pointer {
    if (!(pointer instanceof Pointer) || pointer.object?.state !== 'live' || !pointer.reaches(size)) return false;
    if (access & WRITE && pointer.object.isConstant) return false;
    return !this.isFreed(pointer) && this.calls.whyNot(pointer, access) === undefined;
  }

  toByte(cell: Cell): Byte {
    if (isUndecided(cell)) return this.unknowns!.byteAt(-cell);
    if (typeof cell !== 'object') return cell;
    const bits = cell.whole === 'nan' ? 'any' : this.addressOf(cell.whole);
    return bits === 'any' ? bits : byteOf(bits, cell.index);
  }

  /** Returns the offset of the access. */
  check(op: Operation, pointer: Datum, size: number, align: number, access: Access): number {
    if (pointer === 'any') unsupported(op, 'an address that LLVM leaves open');
    if (!(pointer instanceof Pointer)) return undefinedBehaviour(op, 'its address is poison');
    const { object, offset } = pointer;
    if (
      object === undefined ||
      object.state === 'freed' ||
      offset < 0 ||
      offset + size > object.size ||
      this.isFreed(pointer)
    )
      return undefinedBehaviour(op, 'it accesses memory outside any allocation');
    if (!isAligned(pointer, align)) undefinedBehaviour(op, `its address is not aligned to ${align} bytes`);
    this.calls.checkAccess(op, pointer, size, access);
    this.claims?.noteAccess(op, object.base + offset, size, access);
    return offset;
  }

  private checkWrite(op: Operation, pointer: Datum, size: number, align: number): number {
    const start = this.check(op, pointer, size, align, WRITE);
    const { isConstant, state } = (pointer as Pointer).object!;
    if (isConstant) undefinedBehaviour(op, 'it writes to a constant');
    if (state === 'dormant') undefinedBehaviour(op, 'it writes to a slot outside its lifetime');
    return start;
  }

  private isFreed(pointer: Pointer): boolean {
    if (this.freed.length === 0 || pointer.object !== this.outside) return false;
    return this.freed.some(({ start, end }) => pointer.offset >= start && pointer.offset < end);
  }

  private takePrivate(size: number, align: number): number | undefined {
    const { firstPrivate, zoneSize } = this.addresses;
    const base = alignUp(this.nextPrivate, align);
    if (base + size >= firstPrivate + zoneSize) return undefined;
    this.nextPrivate = base + size + 1;
    return base;
  }
}

function noRoom(op: Operation): never {
  return unsupported(op, 'room for so large an allocation');
}

/** Whether it is aligned wherever its allocation may lie. */
export function isAligned({ object, address }: Pointer, align: number): boolean {
  return align === 1 || (align <= (object?.align ?? align) && Number(address) % align === 0);
}

export function byteOf(bits: bigint, index: number): number {
  return Number((bits >> BigInt(8 * index)) & 0xffn);
}
