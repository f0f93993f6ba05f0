/* What a linked program takes of its machine. */
import type { CompiledObject } from '../../external/machine-code/compiled.js';
import { ElfObject, isElf } from '../../external/machine-code/elf.js';
import { bytesOf, totalSize } from '../../external/machine-code/sizes.js';
import { WasmFile } from '../../external/machine-code/wasm.js';
import { stronglyConnected } from '../../ir/analysis/graph.js';
import { groupBy } from '../../ir/group-by.js';

/** Code, constants and what variables start with. Of WebAssembly, it is all of the file but its debug information. */
export function storedBytesOf(program: Buffer): number {
  if (isElf(program)) return bytesOf(totalSize(new ElfObject(program)));
  const debugSections = new WasmFile(program).sections.filter(({ name }) => name?.startsWith('.debug_'));
  return debugSections.reduce((rest, { size }) => rest - size, program.length);
}

/** The bytes of its variables. Of WebAssembly, it is the memory that it starts with. */
export function ramOf(program: Buffer): number {
  if (!isElf(program)) return new WasmFile(program).memorySize;
  const variables = new ElfObject(program).sections.filter(
    ({ isWritable, name }) => isWritable && name !== '.relro_padding',
  );
  return variables.reduce((sum, { size }) => sum + size, 0);
}

/** The calls that the machine code does not show, by the names of functions. */
export interface IndirectCalls {
  /** Those that call through a pointer. */
  readonly callers: ReadonlySet<string>;
  /** Those whose addresses are taken. */
  readonly targets: readonly string[];
}

/** The frames of the chain of calls that takes most. Functions that may call each other count once each, and native code not at all. */
export function deepestStackOf({ functions }: CompiledObject, { callers, targets }: IndirectCalls): number {
  const calleesOf = (name: string): readonly string[] => [
    ...(functions.get(name)?.references ?? []),
    ...(callers.has(name) ? targets : []),
  ];
  const depths = new Map<string, number>();
  let deepest = 0;
  for (const group of stronglyConnected(functions.keys(), calleesOf)) {
    const own = group.reduce((sum, name) => sum + (functions.get(name)?.frame ?? 0), 0);
    const below = group.flatMap(calleesOf).reduce((most, callee) => Math.max(most, depths.get(callee) ?? 0), 0);
    for (const name of group) depths.set(name, own + below);
    deepest = Math.max(deepest, own + below);
  }
  return deepest;
}

/** The functions whose machine code can lead back to them. */
export function recursiveIn({ functions }: CompiledObject): Set<string> {
  const calleesOf = (name: string): readonly string[] => functions.get(name)?.references ?? [];
  const groups = stronglyConnected(functions.keys(), calleesOf);
  return new Set(groups.filter((group) => group.length > 1 || calleesOf(group[0]).includes(group[0])).flat());
}

const USUAL_SECTIONS = /^\.(text|s?(ro)?data(\.rel\.ro)?|s?bss)$/;

/** For each symbol that is defined once, the output section that it lies in. The usual ones all count as ''. */
export function placementsIn(program: Buffer): Map<string, string> {
  if (!isElf(program)) return new Map();
  const symbols = new ElfObject(program).symbols.filter(({ section, size }) => section !== undefined && size > 0);
  const groups = [...groupBy(symbols, ({ name }) => name)].filter(([, group]) => group.length === 1);
  return new Map(
    groups.map(([name, [{ section }]]) => [name, USUAL_SECTIONS.test(section!.name) ? '' : section!.name]),
  );
}
