/* What the program that optimises a language, such as `opt`, can do for us. */
import { Context } from '../../core/stream/context.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Language } from '../../ir/language/language.js';
import type { Operation } from '../../ir/operation.js';
import { decodeSource } from '../../ir/text/decode.js';
import { ParseError } from '../../ir/text/parse-error.js';
import { ToolError } from '../run-tool.js';
import { findTool, MissingToolError, type Tool, type ToolName, type ToolOptions } from '../toolchain.js';

/** What messages call the text that a tool has printed. */
const OUTPUT = '<output>';
const SPACE = 0x20;

export interface Optimizer {
  readonly language: Language<Operation, Operation>;
  readonly tool: ToolName;
  /** A pass that has it run these passes of its own. */
  pass(passes: string, options?: ToolOptions): IrPass;
  /** Edits a module until it equals what a tool has made of it. */
  adopt(module: Operation, output: Operation): void;
  toText(source: Uint8Array, tool: Tool): Promise<Uint8Array>;
  /** The binary form that the command writes to files with this extension. */
  readonly binary: { readonly extension: string; encode(text: string, tool: Tool): Promise<Uint8Array> };
}

/**
 * The text of a file that our reader has refused with `error`, if it is in a form that the optimizer converts and that is
 * installed. It throws a `ToolError` if the optimizer refuses the file too.
 */
export async function convert(
  optimizer: Optimizer,
  source: Uint8Array,
  error: unknown,
  options: ToolOptions,
): Promise<Uint8Array | undefined> {
  if (!(error instanceof ParseError) || error.formOf !== optimizer.language.dialect!.name) return undefined;
  try {
    return await optimizer.toText(source, findTool(optimizer.tool, options));
  } catch (failure) {
    // The reader's own message says how to convert the file. A path that the user gave is worth a message of its own.
    if (failure instanceof MissingToolError && options.path === undefined) return undefined;
    throw failure;
  }
}

/** Reads what a tool has printed. It throws a `ToolError` if that is not IR. */
export function readOutput(language: Language<Operation, Operation>, output: Uint8Array): Operation {
  // No text at all is a valid module, but it comes from a tool that wrote elsewhere, and not from one that erased it all.
  const isBlank = output.every((byte) => byte <= SPACE);
  if (isBlank) throw new ToolError('the tool printed nothing: it must write IR to its standard output');
  try {
    return language.parse(decodeSource(output, OUTPUT), { context: new Context(), filename: OUTPUT });
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new ToolError(`the tool printed what cannot be read: ${error.message}`, { cause: error });
  }
}
