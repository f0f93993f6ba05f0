import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Operation } from '../../ir/operation.js';
import { hasModuleFlag } from '../../llvm/ir/globals.js';
import { PipelineError } from '../../pipeline/pass.js';
import { runTool, ToolError } from '../run-tool.js';
import { findProgram, findTool, MissingToolError, type Tool, type ToolOptions } from '../toolchain.js';
import { ElfObject, isElf } from './elf.js';
import { functionSizes, totalSize, type Size } from './sizes.js';

const BAD_FLAG = /Unknown command line argument|for the --?[\w-]+ option/;
const CODE_SECTION = /^(\.text|__text$|CODE$)/;
const UNLOADED_SECTION =
  /debug|^__apple_|^reloc\.|^(?!DATA$)[A-Z]+$|^(linking|producers|target_features|\.drectve|\.llvm_addrsig)$/;

/** `llc`, set up for one module. */
export class Llc {
  readonly tool: Tool;
  private readonly model: readonly string[];

  constructor(module: Operation, options: ToolOptions) {
    this.tool = findTool('llc', options);
    // The PIC level is in the module, but llc does not act on it.
    this.model = hasModuleFlag(module, 'PIC Level') ? ['-relocation-model=pic'] : [];
  }

  /** The size of the whole object. */
  async sizeOf(text: string): Promise<Size> {
    const object = await this.run(this.argsWith(), text);
    return isElf(object) ? totalSize(new ElfObject(object)) : this.sizeOfOtherFormat(object);
  }

  /** The size of each function, by its symbol. It is undefined if the target's objects are not ELF. */
  async functionSizesOf(text: string): Promise<Map<string, Size> | undefined> {
    const object = await this.run(this.argsWith('-function-sections', '-data-sections'), text);
    return isElf(object) ? functionSizes(new ElfObject(object)) : undefined;
  }

  /** Where the user has given a flag too, theirs is taken. */
  private argsWith(...flags: readonly string[]): string[] {
    const nameOf = (flag: string): string => flag.replace(/^-+|=.*/gs, '');
    const given = new Set(this.tool.args.map(nameOf));
    const ours = [...this.model, ...flags].filter((flag) => !given.has(nameOf(flag)));
    return ['-filetype=obj', '-o', '-', ...ours];
  }

  /** Mach-O, COFF and WebAssembly are read by the `llvm-size` that is installed beside `llc`. */
  private async sizeOfOtherFormat(object: Buffer): Promise<Size> {
    const expected = join(dirname(realpathSync(this.tool.path)), 'llvm-size');
    const program = findProgram(expected);
    if (program === undefined) throw new MissingToolError(`this target's objects need ${expected}, which is missing`);
    const table = String(await runTool({ ...this.tool, path: program, args: [] }, ['-A', '-'], object));
    const size = { code: 0, data: 0 };
    for (const [, name, bytes] of table.matchAll(/^(\S+) +(\d+) +\d+$/gm)) {
      if (CODE_SECTION.test(name)) size.code += Number(bytes);
      else if (!UNLOADED_SECTION.test(name)) size.data += Number(bytes);
    }
    return size;
  }

  private async run(args: readonly string[], input: string): Promise<Buffer> {
    try {
      return await runTool(this.tool, args, input);
    } catch (error) {
      if (error instanceof ToolError && BAD_FLAG.test(error.message)) throw new PipelineError(error.message);
      throw error;
    }
  }
}
