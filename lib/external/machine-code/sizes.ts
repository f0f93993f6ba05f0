/* Dividing the bytes of an object among its functions. */
import { groupBy } from '../../ir/group-by.js';
import type { ElfObject, ElfSymbol, Relocation, Section } from './elf.js';

/** The bytes of a function or of a whole object. Variables that are filled with zeros take none. */
export interface Size {
  /** Machine instructions. */
  code: number;
  /** Jump tables, constants and unwind tables. */
  data: number;
}

/** What one function comes to in an object. */
export interface FunctionSize extends Size {
  /** What it needs from the linker: the functions that it calls, be they its own choice or llc's, and outside variables. */
  readonly symbols: readonly string[];
  /** @internal The bytes of stack that it takes, where that has been asked for. */
  readonly frame?: number;
}

/** A record of `.eh_frame` starts with its length and a link, of four bytes each, and then names its function. */
const LENGTH_SIZE = 4;
const FUNCTION_OFFSET = 8;
const LEAST_RECORD_SIZE = 20;
/** The sections that tell an unwinder about one function, which they are named after. */
const HANDLER_TABLE =
  /^\.(?:gcc_except_table|ARM\.ex(?:idx|tab)(?:\.text(?:\.(?:hot|unlikely|startup|exit))?)?)\.(.*)/s;
/** @internal How the names start of the functions that llc makes of repeated code. */
export const OUTLINED = 'OUTLINED_FUNCTION_';

export function bytesOf({ code, data }: Size): number {
  return code + data;
}

/** @internal All that an object adds to the file of a program. */
export function totalSize({ sections }: ElfObject): Size {
  const size = { code: 0, data: 0 };
  for (const section of sections) if (section.isStored) size[section.isCode ? 'code' : 'data'] += section.size;
  return size;
}

/**
 * @internal The size of each function, by its symbol, in an object that was made with `-function-sections -data-sections`.
 * All code that llc has outlined counts for each, so a function of which some may be has to be compiled alone.
 */
export function functionSizes(object: ElfObject, { countsOutlined = true } = {}): Map<string, FunctionSize> {
  const functions = object.symbols.filter((symbol) => symbol.isFunction && symbol.section !== undefined);
  const sizes = new Map(functions.map((symbol) => [symbol.name, ownSize(symbol)]));
  for (const section of object.sections) {
    const owner = sizes.get(HANDLER_TABLE.exec(section.name)?.[1] ?? '');
    if (owner !== undefined) {
      owner.data += section.size;
      owner.symbols.push(...neededBy(section.relocations));
    }
    if (section.name !== '.eh_frame') continue;
    for (const [{ name }, bytes] of unwindRecords(object, section, functions)) sizes.get(name)!.data += bytes;
  }
  if (!countsOutlined) return sizes;
  const outlined = [...sizes].flatMap(([name, size]) => (name.startsWith(OUTLINED) ? size : []));
  return new Map([...sizes].map(([name, size]) => [name, sumOf([size, ...outlined])]));
}

function sumOf(sizes: readonly FunctionSize[]): FunctionSize {
  return {
    code: sizes.reduce((sum, { code }) => sum + code, 0),
    data: sizes.reduce((sum, { data }) => sum + data, 0),
    symbols: [...new Set(sizes.flatMap(({ symbols }) => symbols))],
  };
}

function ownSize(fn: ElfSymbol): Size & { symbols: string[] } {
  const relocations = fn.section!.relocations.filter(({ offset }) => contains(fn, offset));
  return { code: fn.size, data: tableBytes(relocations), symbols: neededBy(relocations) };
}

function neededBy(relocations: readonly Relocation[]): string[] {
  const symbols = relocations.map(({ symbol }) => symbol).filter(({ isLocal }) => !isLocal);
  return symbols.filter(({ section, isFunction }) => section === undefined || isFunction).map(({ name }) => name);
}

/** The tables and constants that llc has made for a function. An excerpt stores no constants of its own. */
function tableBytes(relocations: readonly Relocation[]): number {
  const entries = new Map<string, number>();
  for (const { symbol, addend } of relocations) {
    const { section } = symbol;
    if (!section?.isStored || section.isCode || section.isWritable || !symbol.isLocal) continue;
    // The constants of all functions share a few pools. A symbol with no name stands for the start of its section.
    const place = symbol.name === '' ? addend : symbol.offset;
    if (section.constantSize > 0) entries.set(`${section.name} ${place}`, section.constantSize);
    else entries.set(section.name, section.size);
  }
  return [...entries.values()].reduce((sum, bytes) => sum + bytes, 0);
}

/** Each record that describes a function, with its size. */
function* unwindRecords(
  object: ElfObject,
  section: Section,
  functions: readonly ElfSymbol[],
): Iterable<[ElfSymbol, number]> {
  const references = new Map(section.relocations.map((relocation) => [relocation.offset, relocation]));
  const bySection = groupBy(functions, (symbol) => symbol.section);
  for (let start = 0; start < section.size;) {
    const bytes = LENGTH_SIZE + object.field(start, LENGTH_SIZE, section.bytes);
    const reference = references.get(start + FUNCTION_OFFSET);
    start += bytes;
    if (reference === undefined) continue;
    const { symbol, addend } = reference;
    const owner = bySection.get(symbol.section!)?.find((each) => contains(each, symbol.offset + addend));
    if (owner !== undefined) yield [owner, unpaddedSize(section.bytes.subarray(start - bytes, start))];
  }
}

/** The last record of a section is padded further than the others, which must not count against its function. */
function unpaddedSize(record: Buffer): number {
  const used = record.findLastIndex((byte) => byte !== 0) + 1;
  return Math.max(Math.ceil(used / LENGTH_SIZE) * LENGTH_SIZE, LEAST_RECORD_SIZE);
}

/** Thumb code marks its symbols by adding one to them. */
function contains({ offset, size }: ElfSymbol, place: number): boolean {
  return place >= (offset & ~1) && place < offset + size;
}
