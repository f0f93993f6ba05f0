/* The functions of an object that is about to be linked, be it ELF or WebAssembly. Each must have a section of its own. */
import { ElfObject, isElf, type ElfSymbol, type Section } from './elf.js';
import { functionSizes, type FunctionSize } from './sizes.js';
import { Cursor, PADDED_SIZE, WasmFile, type WasmFunction } from './wasm.js';

/** With this flag, the code generator says in an ELF object how large each frame is. */
export const FRAME_SIZES = '-stack-size-section';

export interface CompiledFunction extends FunctionSize {
  /** Its machine code, with zeros where the linker fills something in. */
  readonly bytes: Buffer;
  /** The functions of this object that it names. */
  readonly references: readonly string[];
  /** The bytes of stack that it takes, without the slots whose size is known only when it runs. */
  readonly frame: number;
}

export interface CompiledObject {
  readonly functions: ReadonlyMap<string, CompiledFunction>;
  /** The symbols that it uses and does not define. */
  readonly needs: readonly string[];
}

const MACHINE = { x86: 3, x86_64: 62, riscv: 243 };
/** On these targets, a call pushes the return address, which is no part of a frame. */
const RETURN_ADDRESS = { [MACHINE.x86]: 4, [MACHINE.x86_64]: 8 };
const RISCV_CALLS = new Set([18, 19]);
/** A call of RISC-V takes eight bytes in an object. The linker mostly makes it four, and sometimes two. */
const SAVED_BY_NEAR_CALL = 4;
/** An entry of ARM's unwind index that says this is merged with those beside it. */
const CANNOT_UNWIND = 1;
const WASM = { localTee: 0x22, constant32: 0x41, constant64: 0x42, stackPointer: '__stack_pointer' };
/** About what an address and an index take once they are no longer padded, and what lists a function's type and size. */
const WASM_BYTES = { address: 3, index: 1, listing: 3 };

/** With `isRelaxed`, sizes are estimates of what is left once the linker has shortened calls and addresses. */
export function readCompiled(bytes: Buffer, { isRelaxed = false } = {}): CompiledObject {
  return isElf(bytes) ? fromElf(new ElfObject(bytes), isRelaxed) : fromWasm(new WasmFile(bytes), isRelaxed);
}

function fromElf(object: ElfObject, isRelaxed: boolean): CompiledObject {
  const sizes = functionSizes(object, { countsOutlined: false });
  const symbols = object.symbols.filter(({ isFunction, section }) => isFunction && section !== undefined);
  const owners = new Map(symbols.toReversed().map(({ section, name }) => [section, name]));
  const frames = framesIn(object);
  const merged = new Map(
    object.sections
      .filter((each) => isMergedIndex(object, each))
      .map((each) => [object.sections[each.link], each.size]),
  );
  const describe = ({ name, section }: ElfSymbol): CompiledFunction => {
    const { bytes, relocations } = section!;
    const { code, data, symbols: needed } = sizes.get(name)!;
    const calls =
      isRelaxed && object.machine === MACHINE.riscv ? relocations.filter(({ type }) => RISCV_CALLS.has(type)) : [];
    const targets = relocations.flatMap(({ symbol }) =>
      symbol.isFunction ? symbol.name : symbol.section === section ? [] : (owners.get(symbol.section) ?? []),
    );
    return {
      code: code - SAVED_BY_NEAR_CALL * calls.length,
      data: data - (merged.get(section!) ?? 0),
      symbols: needed,
      bytes,
      references: [...new Set(targets)],
      frame: (frames.get(section!) ?? 0) + (RETURN_ADDRESS[object.machine] ?? 0),
    };
  };
  const needs = object.symbols.filter(({ isDefined, name }) => !isDefined && name !== '').map(({ name }) => name);
  return { functions: new Map(symbols.map((symbol) => [symbol.name, describe(symbol)])), needs };
}

function isMergedIndex(object: ElfObject, { name, size, bytes }: Section): boolean {
  return name.startsWith('.ARM.exidx') && size === 8 && object.field(4, 4, bytes) === CANNOT_UNWIND;
}

/** Each record is the address of a function, and the size of its frame. Functions that share a section get the largest. */
function framesIn(object: ElfObject): Map<Section, number> {
  const frames = new Map<Section, number>();
  for (const { name, bytes, relocations, link } of object.sections) {
    if (name !== '.stack_sizes') continue;
    const sizes = relocations.map(({ offset }) => new Cursor(bytes, offset + object.wordSize).number());
    frames.set(object.sections[link], Math.max(...sizes));
  }
  return frames;
}

function fromWasm(file: WasmFile, isRelaxed: boolean): CompiledObject {
  const describe = (fn: WasmFunction): CompiledFunction => {
    const bytes = Buffer.from(fn.body);
    for (const { offset } of fn.relocations) bytes.fill(0, offset, offset + PADDED_SIZE);
    const symbols = fn.relocations.flatMap(({ symbol }) => symbol ?? []);
    const namesOf = (list: typeof symbols): string[] => [...new Set(list.map(({ name }) => name))];
    const padding = fn.relocations.reduce(
      (sum, { symbol }) => sum + PADDED_SIZE - (symbol?.isAddress ? WASM_BYTES.address : WASM_BYTES.index),
      0,
    );
    return {
      code: bytes.length - (isRelaxed ? padding : 0),
      data: WASM_BYTES.listing,
      symbols: namesOf(symbols.filter(({ isFunction }) => isFunction)),
      bytes,
      references: namesOf(symbols.filter(({ isFunction, isDefined }) => isFunction && isDefined)),
      frame: frameOf(fn),
    };
  };
  const needs = file
    .symbols()
    .filter(({ isDefined, isFunction, isAddress }) => !isDefined && (isFunction || isAddress));
  return {
    functions: new Map(file.functions().map((fn) => [fn.name, describe(fn)])),
    needs: needs.map(({ name }) => name),
  };
}

/** A function that has a frame in memory starts by taking its size off the stack pointer. */
function frameOf({ body, relocations }: WasmFunction): number {
  const read = relocations.find(({ symbol }) => symbol?.name === WASM.stackPointer);
  if (read === undefined) return 0;
  const cursor = new Cursor(body, read.offset + PADDED_SIZE);
  let opcode = cursor.number();
  // The old value may first be kept in a local.
  if (opcode === WASM.localTee) {
    cursor.number();
    opcode = cursor.number();
  }
  return opcode === WASM.constant32 || opcode === WASM.constant64 ? cursor.number() : 0;
}
