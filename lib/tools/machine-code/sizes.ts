/* Dividing the bytes of an object among its functions. */
import type { ElfObject, ElfSymbol, Section } from './elf.js';

/** The bytes of a function or of a whole object. */
export interface Size {
  code: number;
  /** Jump tables, constants and unwind tables. */
  data: number;
}

/** A record of `.eh_frame` starts with its length and a link, of four bytes each, and then names its function. */
const LENGTH_SIZE = 4;
const FUNCTION_OFFSET = 8;
const LEAST_RECORD_SIZE = 20;

/** All that an object adds to a running program. */
export function totalSize({ sections }: ElfObject): Size {
  const size = { code: 0, data: 0 };
  for (const section of sections) if (section.isLoaded) size[section.isCode ? 'code' : 'data'] += section.size;
  return size;
}

/** The size of each function, by its symbol, in an object that was made with `-function-sections`. */
export function functionSizes(object: ElfObject): Map<string, Size> {
  const functions = object.symbols.filter((symbol) => symbol.isFunction && symbol.section !== undefined);
  const sizes = new Map(functions.map((symbol) => [symbol.name, { code: symbol.size, data: poolBytes(symbol) }]));
  for (const section of object.sections) {
    if (!section.isLoaded || section.isCode) continue;
    if (section.name === '.eh_frame') {
      for (const [owner, bytes] of unwindRecords(object, section, functions)) sizes.get(owner.name)!.data += bytes;
      continue;
    }
    const size = findBySuffix(section.name, sizes);
    if (size !== undefined) size.data += section.size;
  }
  return sizes;
}

/** A function's own tables are in sections that are named after it, such as `.rodata.main`. */
function findBySuffix(name: string, sizes: ReadonlyMap<string, Size>): Size | undefined {
  if (/^\.rodata\.(cst|str)\d/.test(name)) return undefined;
  for (let dot = name.indexOf('.', 1); dot >= 0; dot = name.indexOf('.', dot + 1)) {
    const size = sizes.get(name.slice(dot + 1));
    if (size !== undefined) return size;
  }
  return undefined;
}

/** The constants of all functions share a few pools, but each function has entries of its own. */
function poolBytes(owner: ElfSymbol): number {
  const entries = new Map<string, number>();
  for (const { offset, symbol, addend } of owner.section!.relocations) {
    const pool = symbol.section;
    if (!pool?.constantSize || !symbol.isLocal || !contains(owner, offset)) continue;
    // A symbol with no name stands for the start of the pool.
    const place = symbol.name === '' ? addend : symbol.offset;
    entries.set(`${pool.name} ${place}`, pool.constantSize);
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
  const bySection = new Map(functions.map((symbol) => [symbol.section, [] as ElfSymbol[]]));
  for (const symbol of functions) bySection.get(symbol.section)!.push(symbol);
  for (let start = 0; start < section.size; ) {
    const bytes = LENGTH_SIZE + object.field(start, LENGTH_SIZE, section.bytes);
    const reference = references.get(start + FUNCTION_OFFSET);
    start += bytes;
    if (reference === undefined) continue;
    const { symbol, addend } = reference;
    const owner = bySection.get(symbol.section)?.find((each) => contains(each, symbol.offset + addend));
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
