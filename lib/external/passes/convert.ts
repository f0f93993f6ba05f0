import { ParseError } from '../../ir/text/parse-error.js';
import { findTool, MissingToolError, type ToolOptions } from '../toolchain.js';
import type { Bridge } from './bridge.js';

/**
 * The text of a file that our reader has refused with `error`, if it is in a form that the dialect's tool converts and
 * that tool is installed. It throws a `ToolError` if the tool refuses the file too.
 */
export async function convert(
  bridge: Bridge,
  source: Uint8Array,
  error: unknown,
  options: ToolOptions,
): Promise<Uint8Array | undefined> {
  if (!(error instanceof ParseError) || !bridge.canConvert(error)) return undefined;
  try {
    return await bridge.toText(source, findTool(bridge.tool, options));
  } catch (failure) {
    // The reader's own message says how to convert the file. A path that the user gave is worth a message of its own.
    if (failure instanceof MissingToolError && options.path === undefined) return undefined;
    throw failure;
  }
}
