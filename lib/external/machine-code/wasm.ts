/* As much of a WebAssembly file as it takes to weigh it and, if it is an object, to tell its functions apart. */

export interface WasmSection {
  /** That of a custom section. The others have none. */
  readonly name: string | undefined;
  /** With its header. */
  readonly size: number;
  readonly id: number;
  readonly bytes: Buffer;
}

export interface WasmSymbol {
  readonly name: string;
  readonly isFunction: boolean;
  /** Whether it stands for a place in memory. */
  readonly isAddress: boolean;
  readonly isDefined: boolean;
  /** Which function, global or table it is. */
  readonly index: number;
}

export interface WasmFunction {
  readonly name: string;
  readonly body: Buffer;
  /** The places in its body that the linker fills in. One that is for a type has no symbol. */
  readonly relocations: readonly { readonly offset: number; readonly symbol: WasmSymbol | undefined }[];
}

/** The linker's places are numbers that have been padded to this many bytes. */
export const PADDED_SIZE = 5;

const HEADER_SIZE = 8;
const SECTION = { custom: 0, imports: 2, memories: 5, code: 10 };
const IMPORT = { function: 0, table: 1, memory: 2, global: 3, tag: 4 };
const SYMBOL = { function: 0, data: 1, global: 2, section: 3, tag: 4, table: 5 };
const SYMBOL_TABLE = 8;
const SYMBOL_FLAG = { undefined: 0x10, explicitName: 0x40 };
const HAS_MAXIMUM = 1;
const PAGE_SIZE = 65_536;
const TYPE_RELOCATION = 6;
const RELOCATIONS_WITH_ADDEND = new Set([3, 4, 5, 8, 9, 11, 14, 15, 16, 17, 21, 22, 23, 25]);
const IMPORT_OF_SYMBOL = {
  [SYMBOL.function]: IMPORT.function,
  [SYMBOL.global]: IMPORT.global,
  [SYMBOL.tag]: IMPORT.tag,
  [SYMBOL.table]: IMPORT.table,
};

/** Reads the numbers and names of the binary format, one after another. */
export class Cursor {
  constructor(
    private readonly bytes: Buffer,
    public at = 0,
  ) {}

  get isAtEnd(): boolean {
    return this.at >= this.bytes.length;
  }

  /** An unsigned LEB128. A signed one is passed over correctly too. */
  number(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.bytes.readUInt8(this.at++);
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }

  /** Bytes that follow their count. */
  block(): Buffer {
    const size = this.number();
    this.at += size;
    return this.bytes.subarray(this.at - size, this.at);
  }

  rest(): Buffer {
    return this.bytes.subarray(this.at);
  }

  name(): string {
    return this.block().toString('latin1');
  }

  list<Item>(readItem: () => Item): Item[] {
    return Array.from({ length: this.number() }, readItem);
  }
}

export class WasmFile {
  readonly sections: WasmSection[] = [];

  constructor(bytes: Buffer) {
    for (const cursor = new Cursor(bytes, HEADER_SIZE); !cursor.isAtEnd;) {
      const start = cursor.at;
      const id = cursor.number();
      const contents = new Cursor(cursor.block());
      const name = id === SECTION.custom ? contents.name() : undefined;
      const size = cursor.at - start;
      this.sections.push({ id, name, size, bytes: contents.rest() });
    }
  }

  /** The bytes of memory that it starts with. */
  get memorySize(): number {
    const cursor = this.open(({ id }) => id === SECTION.memories);
    const imported = this.imports().map(({ pages }) => pages);
    return PAGE_SIZE * Math.max(0, ...cursor.list(() => readLimits(cursor)), ...imported);
  }

  symbols(): WasmSymbol[] {
    const linking = this.open(({ name }) => name === 'linking');
    linking.number();
    while (!linking.isAtEnd) {
      const kind = linking.number();
      const cursor = new Cursor(linking.block());
      if (kind !== SYMBOL_TABLE) continue;
      const imports = this.imports();
      return cursor.list(() => readSymbol(cursor, imports));
    }
    return [];
  }

  functions(): WasmFunction[] {
    const symbols = this.symbols();
    const defined = symbols.filter(({ isFunction, isDefined }) => isFunction && isDefined);
    // An alias comes after its function, whose name is the one that counts.
    const names = new Map(defined.toReversed().map(({ index, name }) => [index, name]));
    const relocations = this.relocationsOfCode(symbols).reverse();
    const code = this.open(({ id }) => id === SECTION.code);
    let index = this.imports().filter(({ kind }) => kind === IMPORT.function).length;
    return code.list(() => {
      const body = code.block();
      const start = code.at - body.length;
      const own = [];
      while (relocations.length > 0 && relocations.at(-1)!.offset < code.at) own.push(relocations.pop()!);
      const name = names.get(index++) ?? '';
      return { name, body, relocations: own.map(({ offset, symbol }) => ({ offset: offset - start, symbol })) };
    });
  }

  private relocationsOfCode(symbols: readonly WasmSymbol[]): WasmFunction['relocations'][number][] {
    const cursor = this.open(({ name }) => name === 'reloc.CODE');
    cursor.number();
    if (cursor.isAtEnd) return [];
    return cursor.list(() => {
      const [type, offset, index] = [cursor.number(), cursor.number(), cursor.number()];
      if (RELOCATIONS_WITH_ADDEND.has(type)) cursor.number();
      return { offset, symbol: type === TYPE_RELOCATION ? undefined : symbols[index] };
    });
  }

  private imports(): Import[] {
    const cursor = this.open(({ id }) => id === SECTION.imports);
    return cursor.list(() => readImport(cursor));
  }

  /** A section that is missing reads as an empty list. */
  private open(isWanted: (section: WasmSection) => boolean): Cursor {
    return new Cursor(this.sections.find(isWanted)?.bytes ?? Buffer.of(0));
  }
}

interface Import {
  readonly name: string;
  readonly kind: number;
  readonly pages: number;
}

function readImport(cursor: Cursor): Import {
  cursor.name();
  const name = cursor.name();
  const kind = cursor.number();
  if (kind === IMPORT.memory) return { name, kind, pages: readLimits(cursor) };
  cursor.number();
  if (kind === IMPORT.table) readLimits(cursor);
  if (kind === IMPORT.global || kind === IMPORT.tag) cursor.number();
  return { name, kind, pages: 0 };
}

/** Returns the least size. */
function readLimits(cursor: Cursor): number {
  const [flags, least] = [cursor.number(), cursor.number()];
  if (flags & HAS_MAXIMUM) cursor.number();
  return least;
}

function readSymbol(cursor: Cursor, imports: readonly Import[]): WasmSymbol {
  const [kind, flags] = [cursor.number(), cursor.number()];
  const isDefined = (flags & SYMBOL_FLAG.undefined) === 0;
  if (kind === SYMBOL.data) {
    const name = cursor.name();
    // The segment, the offset and the size.
    for (let field = 0; isDefined && field < 3; field++) cursor.number();
    return { name, isFunction: false, isAddress: true, isDefined, index: 0 };
  }
  const index = cursor.number();
  const symbol = { isFunction: kind === SYMBOL.function, isAddress: false, isDefined, index };
  if (kind === SYMBOL.section) return { ...symbol, name: '' };
  if (isDefined || flags & SYMBOL_FLAG.explicitName) return { ...symbol, name: cursor.name() };
  return { ...symbol, name: imports.filter((each) => each.kind === IMPORT_OF_SYMBOL[kind])[index].name };
}
