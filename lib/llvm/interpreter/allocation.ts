/* A stack slot, a global or other memory. It holds only the bytes that a run has written, so it may be of any size. */
import type { Source } from './sources.js';
import type { Pointer } from './values.js';

/** One byte of a value that has no fixed bits, and that a load of all its bytes gives back. */
export interface Fragment {
  readonly whole: Pointer | 'nan';
  readonly index: number;
  readonly size: number;
}

/** A byte as an observer sees it. */
export type Byte = number | 'poison' | 'any';

/**
 * A negative number stands for a byte of the input that nobody has looked at yet, and is minus its place there. A copy
 * moves it like any other, so its value is chosen only by the load that tells its type.
 */
export type Cell = Byte | Fragment;

/** What an allocation holds at an offset before anything is written there. */
export type Contents = (offset: number) => Cell;

export interface Description {
  /** `outside` is all the memory that the module knows nothing of. */
  readonly kind: 'stack' | 'heap' | 'global' | 'outside';
  /** What messages call it. */
  readonly name: string;
  readonly size: number;
  /** All that a program may assume of its address. */
  readonly align: number;
  /** Whether its address is the compiler's to choose, so that two runs need not agree on it. */
  readonly isPrivate: boolean;
  readonly isConstant: boolean;
  readonly contents: Contents;
}

/** Each byte of a page has one bit in a mask. */
const PAGE_SIZE = 16;

class Page {
  /** The bytes that have been written, and that `takeUnseen` has not given since. */
  unseen = 0;
  sources: (Source | undefined)[] | undefined;
  private cells: (Cell | undefined)[] | undefined;
  /** The bytes that hold those of the input, as if the page started at `place` there. Most are never read. */
  private foreign = 0;
  private place = 0;

  /** Undefined if it has not been written. */
  get(at: number): Cell | undefined {
    return (this.foreign >> at) & 1 ? -(this.place + at) : this.cells?.[at];
  }

  set(at: number, cell: Cell): void {
    this.cells ??= new Array<Cell | undefined>(PAGE_SIZE);
    this.cells[at] = cell;
    this.foreign &= ~(1 << at);
  }

  setForeign(mask: number, place: number): void {
    const others = this.foreign & ~mask;
    for (let at = 0; others >> at !== 0; at++) if ((others >> at) & 1) this.set(at, this.get(at)!);
    for (let at = 0; this.sources && at < PAGE_SIZE; at++) if ((mask >> at) & 1) this.sources[at] = undefined;
    this.foreign = mask;
    this.place = place;
    this.unseen &= ~mask;
  }
}

export class Allocation implements Description {
  readonly kind: Description['kind'];
  readonly name: string;
  readonly size: number;
  readonly align: number;
  readonly isPrivate: boolean;
  readonly isConstant: boolean;
  contents: Contents;
  /** A slot is `dormant` outside its lifetime markers, and `freed` once its function has returned. */
  state: 'live' | 'dormant' | 'freed' = 'live';
  private readonly pages = new Map<number, Page>();

  constructor(
    description: Description,
    readonly base: number,
    /** It counts what the run allocates, on the stack or the heap, from 1. All else has 0. */
    readonly serial = 0,
  ) {
    this.kind = description.kind;
    this.name = description.name;
    this.size = description.size;
    this.align = description.align;
    this.isPrivate = description.isPrivate;
    this.isConstant = description.isConstant;
    this.contents = description.contents;
  }

  read(start: number, size: number): Cell[] {
    const cells: Cell[] = [];
    let page: Page | undefined;
    for (let offset = start, at = start % PAGE_SIZE; offset < start + size; offset++, at = (at + 1) % PAGE_SIZE) {
      if (offset === start || at === 0) page = this.pages.get(offset - at);
      cells.push(page?.get(at) ?? this.contents(offset));
    }
    return cells;
  }

  /** `isUnseen` says whether `takeUnseen` is to give these bytes. */
  write(start: number, cells: readonly Cell[], isUnseen: boolean, source?: Source): void {
    let page: Page | undefined;
    for (let index = 0, at = start % PAGE_SIZE; index < cells.length; index++, at = (at + 1) % PAGE_SIZE) {
      if (page === undefined || at === 0) page = this.pageAt(start + index - at);
      page.set(at, cells[index]);
      page.unseen = isUnseen ? page.unseen | (1 << at) : page.unseen & ~(1 << at);
      if (source !== undefined) page.sources ??= new Array<Source | undefined>(PAGE_SIZE);
      if (page.sources !== undefined) page.sources[at] = source;
    }
  }

  /** Writes the bytes that the input has from `place` on. */
  writeUnknown(start: number, size: number, place: number): void {
    const end = start + size;
    for (let first = start - (start % PAGE_SIZE); first < end; first += PAGE_SIZE) {
      const mask = (1 << Math.min(end - first, PAGE_SIZE)) - (1 << Math.max(start - first, 0));
      this.pageAt(first).setForeign(mask, place + first - start);
    }
  }

  cellAt(offset: number): Cell {
    const at = offset % PAGE_SIZE;
    return this.pages.get(offset - at)?.get(at) ?? this.contents(offset);
  }

  /** Where the value that was stored at an offset came from. */
  sourceAt(offset: number): Source | undefined {
    const at = offset % PAGE_SIZE;
    return this.pages.get(offset - at)?.sources?.[at];
  }

  isWritten(offset: number): boolean {
    const at = offset % PAGE_SIZE;
    return this.pages.get(offset - at)?.get(at) !== undefined;
  }

  writtenOffsets(): number[] {
    const offsets: number[] = [];
    for (const [start, page] of this.pages)
      for (let at = 0; at < PAGE_SIZE; at++) if (page.get(at) !== undefined) offsets.push(start + at);
    return offsets;
  }

  /** The offsets that have been written since this was last called. */
  takeUnseen(): number[] {
    const offsets: number[] = [];
    for (const [start, page] of this.pages) {
      for (let at = 0; page.unseen >> at !== 0; at++) if ((page.unseen >> at) & 1) offsets.push(start + at);
      page.unseen = 0;
    }
    return offsets;
  }

  /** Forgets all that has been written. */
  reset(): void {
    if (this.pages.size > 0) this.pages.clear();
  }

  private pageAt(start: number): Page {
    let page = this.pages.get(start);
    if (page === undefined) {
      page = new Page();
      this.pages.set(start, page);
    }
    return page;
  }
}

/** Contents that are the input's, from a place on. */
export function unknownFrom(place: number): Contents {
  return (offset) => -(place + offset);
}

export function isUndecided(cell: Cell): cell is number {
  return typeof cell === 'number' && cell < 0;
}

/** The value of which `size` cells from `start` are all the fragments, in order. */
export function wholeIn(cells: readonly Cell[], start: number, size: number): Fragment['whole'] | undefined {
  const first = cells[start];
  if (typeof first !== 'object' || first.size !== size) return undefined;
  for (let index = 0; index < size; index++) {
    const cell = cells[start + index];
    if (typeof cell !== 'object' || cell.whole !== first.whole || cell.index !== index) return undefined;
  }
  return first.whole;
}
