/* As much of an ELF file as it takes to say whose bytes are whose. */

export interface Section {
  readonly name: string;
  readonly size: number;
  /** Whether a program's file holds it in order to run. Debug information is not loaded, and zeros are not stored. */
  readonly isStored: boolean;
  readonly isCode: boolean;
  readonly isWritable: boolean;
  /** The size of each constant if it is a pool of them, and otherwise 0. */
  readonly constantSize: number;
  readonly bytes: Buffer;
  /** The index of the section that it describes, if it is such a table. */
  readonly link: number;
  /** The places in it that refer to a symbol. */
  readonly relocations: Relocation[];
}

export interface ElfSymbol {
  readonly name: string;
  readonly isDefined: boolean;
  /** Undefined if it lies in none. */
  readonly section: Section | undefined;
  /** Where it starts in its section. */
  readonly offset: number;
  readonly size: number;
  readonly isFunction: boolean;
  readonly isLocal: boolean;
}

export interface Relocation {
  readonly offset: number;
  /** The low byte of its kind. */
  readonly type: number;
  readonly symbol: ElfSymbol;
  /** It is 0 for a target that keeps addends in the section's bytes. */
  readonly addend: number;
}

interface Header {
  readonly name: number;
  readonly type: number;
  readonly flags: number;
  readonly offset: number;
  readonly size: number;
  readonly link: number;
  readonly info: number;
  readonly entrySize: number;
}

const MAGIC = '\x7fELF';
const TYPE = { symbols: 2, relocationsWithAddends: 4, zeros: 8, relocations: 9 };
const FLAG = { writable: 0x1, loaded: 0x2, code: 0x4, mergeable: 0x10, strings: 0x20 };
const FUNCTION_SYMBOL = 2;
const LOCAL_BINDING = 0;
const CLASS_64 = 2;
const LITTLE_ENDIAN = 1;
const MIPS = 8;
/** A field that is too small for its number holds this, and the first section header holds the number. */
const ESCAPE = 0xffff;

export function isElf(bytes: Buffer): boolean {
  return bytes.toString('latin1', 0, MAGIC.length) === MAGIC;
}

/** An object of either width and either byte order. The offsets of its fields are those of the System V ABI. */
export class ElfObject {
  readonly sections: readonly Section[];
  readonly symbols: readonly ElfSymbol[];
  /** The number of its processor. */
  readonly machine: number;
  readonly wordSize: number;
  private readonly isLittleEndian: boolean;

  constructor(private readonly bytes: Buffer) {
    this.wordSize = bytes[4] === CLASS_64 ? 8 : 4;
    this.isLittleEndian = bytes[5] === LITTLE_ENDIAN;
    this.machine = this.field(18, 2);
    const { headers, names } = this.readHeaders();
    this.sections = headers.map((header) => this.readSection(header, names));
    const table = headers.find((header) => header.type === TYPE.symbols);
    this.symbols = table ? entriesOf(table).map((at) => this.readSymbol(at, headers[table.link])) : [];
    for (const header of headers) {
      if (header.type !== TYPE.relocations && header.type !== TYPE.relocationsWithAddends) continue;
      // Those of a linked program are for its loader, and use another table of symbols.
      if (headers[header.link] !== table) continue;
      const { relocations } = this.sections[header.info];
      for (const at of entriesOf(header)) relocations.push(this.readRelocation(at, header));
    }
  }

  /** An unsigned field of at most four bytes, in the object's byte order. */
  field(at: number, size: number, bytes = this.bytes): number {
    return this.isLittleEndian ? bytes.readUIntLE(at, size) : bytes.readUIntBE(at, size);
  }

  /** A field as wide as an address. Of eight bytes, only the low four are read, since no object is larger than that. */
  private word(at: number): number {
    return this.field(this.isLittleEndian ? at : at + this.wordSize - 4, 4);
  }

  private readHeaders(): { headers: Header[]; names: Header } {
    const { wordSize } = this;
    const start = this.word(24 + 2 * wordSize);
    const headerSize = this.field(34 + 3 * wordSize, 2);
    const first = this.readHeader(start);
    const count = this.field(36 + 3 * wordSize, 2) || first.size;
    const namesIndex = this.field(38 + 3 * wordSize, 2);
    const headers = Array.from({ length: count }, (_, index) => this.readHeader(start + index * headerSize));
    return { headers, names: headers[namesIndex === ESCAPE ? first.link : namesIndex] };
  }

  private readHeader(at: number): Header {
    const { wordSize } = this;
    return {
      name: this.field(at, 4),
      type: this.field(at + 4, 4),
      flags: this.word(at + 8),
      offset: this.word(at + 8 + 2 * wordSize),
      size: this.word(at + 8 + 3 * wordSize),
      link: this.field(at + 8 + 4 * wordSize, 4),
      info: this.field(at + 12 + 4 * wordSize, 4),
      entrySize: this.word(at + 16 + 5 * wordSize),
    };
  }

  private readSection({ name, type, flags, offset, size, link, entrySize }: Header, names: Header): Section {
    const isPool = (flags & (FLAG.mergeable | FLAG.strings)) === FLAG.mergeable;
    return {
      name: this.readString(names, name),
      size,
      isStored: (flags & FLAG.loaded) !== 0 && type !== TYPE.zeros,
      isCode: (flags & FLAG.code) !== 0,
      isWritable: (flags & FLAG.writable) !== 0,
      constantSize: isPool ? entrySize : 0,
      bytes: this.bytes.subarray(offset, offset + size),
      link,
      relocations: [],
    };
  }

  private readSymbol(at: number, names: Header): ElfSymbol {
    const places =
      this.wordSize === 8
        ? { info: 4, section: 6, offset: 8, size: 16 }
        : { offset: 4, size: 8, info: 12, section: 14 };
    const info = this.field(at + places.info, 1);
    const index = this.field(at + places.section, 2);
    return {
      name: this.readString(names, this.field(at, 4)),
      isDefined: index !== 0,
      section: index === 0 ? undefined : this.sections[index],
      offset: this.word(at + places.offset),
      size: this.word(at + places.size),
      isFunction: (info & 0xf) === FUNCTION_SYMBOL,
      isLocal: info >> 4 === LOCAL_BINDING,
    };
  }

  private readRelocation(at: number, header: Header): Relocation {
    const { wordSize } = this;
    const hasAddend = header.type === TYPE.relocationsWithAddends;
    return {
      offset: this.word(at),
      type: this.word(at + wordSize) & 0xff,
      symbol: this.symbols[this.readSymbolIndex(at + wordSize)],
      addend: hasAddend ? this.word(at + 2 * wordSize) | 0 : 0,
    };
  }

  /** A relocation packs its symbol above its type, except that 64-bit MIPS always has the symbol first. */
  private readSymbolIndex(at: number): number {
    if (this.wordSize === 4) return this.field(at, 4) >>> 8;
    const comesFirst = !this.isLittleEndian || this.machine === MIPS;
    return this.field(comesFirst ? at : at + 4, 4);
  }

  /** Names are read a byte to a character, as the IR's own are. */
  private readString(table: Header, offset: number): string {
    const start = table.offset + offset;
    return this.bytes.toString('latin1', start, this.bytes.indexOf(0, start));
  }
}

/** Where each entry of a table starts. */
function entriesOf({ offset, size, entrySize }: Header): number[] {
  return Array.from({ length: size / entrySize }, (_, index) => offset + index * entrySize);
}
