import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Operation } from '../../ir/operation.js';
import { hasModuleFlag } from '../../llvm/ir/globals.js';
import { PipelineError } from '../../pipeline/pass.js';
import { runProcess } from '../run-process.js';
import { findProgram, findTool, MissingToolError, type Tool, type ToolOptions } from '../toolchain.js';
import { ElfObject, isElf } from './elf.js';
import { functionSizes, totalSize, type Size } from './sizes.js';

const CODE_SECTION = /^(\.text|__text$|CODE$)/;
const UNLOADED_SECTION = /debug|^__apple_|^reloc\.|^(?!DATA$)[A-Z]+$|^(linking|producers|target_features|\.drectve|\.llvm_addrsig)$/;

/** `llc` has refused some IR, crashed on it, or taken too long. */
export class CompileError extends Error {
  override readonly name = 'CompileError';
}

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
    const object = await this.run(this.tool.path, this.argsWith(), text);
    return isElf(object) ? totalSize(new ElfObject(object)) : this.sizeOfOtherFormat(object);
  }

  /** The size of each function, by its symbol. It is undefined if the target's objects are not ELF. */
  async functionSizesOf(text: string): Promise<Map<string, Size> | undefined> {
    const object = await this.run(this.tool.path, this.argsWith('-function-sections', '-data-sections'), text);
    return isElf(object) ? functionSizes(new ElfObject(object)) : undefined;
  }

  /** Where the user has given a flag too, theirs is taken. */
  private argsWith(...flags: readonly string[]): string[] {
    const nameOf = (flag: string): string => flag.replace(/^-+|=.*/gs, '');
    const given = new Set(this.tool.args.map(nameOf));
    const ours = [...this.model, ...flags].filter((flag) => !given.has(nameOf(flag)));
    return ['-filetype=obj', '-o', '-', ...ours, ...this.tool.args];
  }

  /** Mach-O, COFF and WebAssembly are read by the `llvm-size` that is installed beside `llc`. */
  private async sizeOfOtherFormat(object: Buffer): Promise<Size> {
    const expected = join(dirname(realpathSync(this.tool.path)), 'llvm-size');
    const program = findProgram(expected);
    if (program === undefined) throw new MissingToolError(`this target's objects need ${expected}, which is missing`);
    const table = String(await this.run(program, ['-A', '-'], object));
    const size = { code: 0, data: 0 };
    for (const [, name, bytes] of table.matchAll(/^(\S+) +(\d+) +\d+$/gm)) {
      if (CODE_SECTION.test(name)) size.code += Number(bytes);
      else if (!UNLOADED_SECTION.test(name)) size.data += Number(bytes);
    }
    return size;
  }

  private async run(path: string, args: readonly string[], input: string | Buffer): Promise<Buffer> {
    const { timeoutSeconds } = this.tool;
    const { status, timedOut, stdout, stderr } = await runProcess(path, args, { input, timeoutSeconds });
    if (status === 0) return stdout;
    if (/Unknown command line argument|for the --?[\w-]+ option/.test(stderr)) throw new PipelineError(stderr);
    const how = timedOut ? `took over ${timeoutSeconds} s` : status === null ? 'crashed' : `exited ${status}`;
    throw new CompileError(`${path} ${how}${stderr && `:\n${stderr}`}`);
  }
}
