/* Forms of IR that the command reads and writes through the language's own tool, such as bitcode. */
import { convert } from '../external/passes/optimizer.js';
import { optimizerOf, OPTIMIZERS } from '../external/passes/optimizers.js';
import { ToolError } from '../external/run-tool.js';
import { findTool, MissingToolError } from '../external/toolchain.js';
import type { Dialect } from '../ir/dialect.js';
import type { Language } from '../ir/language/language.js';
import { decodeSource } from '../ir/text/decode.js';
import { EXIT, Failure } from './failure.js';
import { optionsOf, type ToolFlags } from './tool-flags.js';

/** Makes the bytes of an output file from the IR's text. */
export type Encode = (text: string) => Promise<string | Uint8Array>;

/** The text of a file that was refused with `error`, and its language. It throws `error` if no installed tool helps. */
export async function convertInput(
  bytes: Uint8Array,
  filename: string,
  error: unknown,
  flags: ToolFlags,
): Promise<{ language: Language; text: string }> {
  for (const optimizer of OPTIMIZERS) {
    try {
      const text = await convert(optimizer, bytes, error, optionsOf(optimizer.tool, flags));
      if (text !== undefined) return { language: optimizer.language as Language, text: decodeSource(text, filename) };
    } catch (failure) {
      if (!(failure instanceof ToolError)) throw failure;
      const words = failure.message.replaceAll('<stdin>', () => filename);
      throw new Failure(EXIT.badInput, `error: cannot read ${filename}: ${words}`);
    }
  }
  throw error;
}

/** It is undefined if the path asks for no binary form of the language. It throws if the tool for that is missing. */
export function encoderFor(dialect: Dialect, path: string, flags: ToolFlags): Encode | undefined {
  const { tool: name, binary } = optimizerOf(dialect)!;
  if (!path.toLowerCase().endsWith(binary.extension)) return undefined;
  try {
    const tool = findTool(name, optionsOf(name, flags));
    return (text) => binary.encode(text, tool);
  } catch (error) {
    if (!(error instanceof MissingToolError)) throw error;
    throw new MissingToolError(`cannot write ${path} in binary form: ${error.message}`);
  }
}
