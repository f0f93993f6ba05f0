/* Objects of Mach-O, COFF and WebAssembly, which the `llvm-objdump` that is installed beside `llc` reads for us. */
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runTool } from '../run-tool.js';
import { findProgram, MissingToolError, type Tool } from '../toolchain.js';
import type { FunctionSize, Size } from './sizes.js';

const SECTION = /^ *\d+ (\S+) +([\da-f]+) [\da-f]+ *(.*)$/gm;
const CODE_SECTION = /^(\.text|__text$|CODE$)/;
const UNLOADED_SECTION =
  /debug|^__apple_|^reloc\.|^(?!CODE$|DATA$)[A-Z]+$|^(linking|producers|target_features|\.drectve|\.llvm_addrsig)$/;
const VARIABLE_SECTION = /^(\.data|\.tls\$|__data$|__thread_|DATA$)/;
/** A symbol that is undefined, or is a function that other objects can name, as each format lists it. */
const LINKED_SYMBOL = /^(?:.*\*UND\*|[\da-f]+ [^l].{5}F |\[.*\((?:sec +0|ty +20)\)).*\s(\S+)$/gm;
const RELOCATIONS = /^RELOCATION RECORDS FOR \[(.*)\]:\n((?:.+\n)*)/gm;
const RELOCATION_TARGET = /(?<= )[^\s@+]+(?:@\d+)?(?=(?:@[A-Z]+)?(?:[-+]\w+)?$)/gm;

export class ForeignObject {
  private constructor(private readonly listing: string) {}

  static async read(bytes: Buffer, llc: Tool): Promise<ForeignObject> {
    const expected = join(dirname(realpathSync(llc.path)), 'llvm-objdump');
    const path = findProgram(expected);
    if (path === undefined) throw new MissingToolError(`this target's objects need ${expected}, which is missing`);
    const args = ['--section-headers', '--syms', '--reloc', '-'];
    return new ForeignObject(String(await runTool({ ...llc, path, args: [] }, args, bytes)).replaceAll('\r\n', '\n'));
  }

  /** All that it adds to the file of a program. */
  totalSize(): Size {
    return this.sizeOfSections(() => true);
  }

  /** What the one function in it comes to. */
  functionSize(): FunctionSize {
    const linked = new Set(Array.from(this.listing.matchAll(LINKED_SYMBOL), ([, name]) => name));
    const tables = [...this.listing.matchAll(RELOCATIONS)].filter(([, section]) => CODE_SECTION.test(section));
    const targets = new Set(tables.flatMap(([, , rows]) => rows.match(RELOCATION_TARGET) ?? []));
    const symbols = [...targets].filter((name) => linked.has(name));
    return { ...this.sizeOfSections((name) => !VARIABLE_SECTION.test(name)), symbols };
  }

  private sizeOfSections(counts: (name: string) => boolean): Size {
    const size = { code: 0, data: 0 };
    const [headers] = this.listing.split('SYMBOL TABLE:');
    for (const [, name, digits, kinds] of headers.matchAll(SECTION)) {
      if (kinds.includes('BSS') || UNLOADED_SECTION.test(name) || !counts(name)) continue;
      size[CODE_SECTION.test(name) ? 'code' : 'data'] += parseInt(digits, 16);
    }
    return size;
  }
}
