import type { Dialect } from '../../ir/dialect.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import { ParseError } from '../../ir/text/parse-error.js';
import type { Combinator } from '../../pipeline/pass.js';
import { ToolError } from '../run-tool.js';
import type { Tool, ToolName, ToolOptions } from '../toolchain.js';

/** All that is particular to a dialect when it meets outside tools. */
export interface Bridge {
  readonly dialect: Dialect;
  /** The dialect's own optimizer. */
  readonly tool: ToolName;
  /** What pipeline text calls the step that runs it. */
  readonly stepName: string;
  step(passes: string, options?: ToolOptions): IrPass;
  print(module: Operation): string;
  parse(source: string | Uint8Array, options?: { readonly filename?: string }): Operation;
  /** Edits a module until it equals what a tool has made of it. */
  adopt(module: Operation, output: Operation): void;
  /** Whether our reader refused a file only for being in a form that `toText` can convert. */
  canConvert(error: ParseError): boolean;
  toText(source: Uint8Array, tool: Tool): Promise<Uint8Array>;
  /** The binary form that the command writes to files with this extension. */
  readonly binary?: { readonly extension: string; encode(text: string, tool: Tool): Promise<Uint8Array> };
}

/** The entry that gives the bridge's step its name in pipeline text. It looks for the tool only once it is named. */
export function combinatorOf(bridge: Bridge, options?: ToolOptions): Combinator<Operation, Operation> {
  return {
    name: bridge.stepName,
    description: `run these passes of ${bridge.tool}`,
    takesText: true,
    combine: (_pipelines, _options, text) => bridge.step(text!, options),
  };
}

/** Reads what a tool has printed. It throws a `ToolError` if that is not IR. */
export function readOutput(bridge: Pick<Bridge, 'parse'>, output: string | Uint8Array): Operation {
  checkNotEmpty(output);
  try {
    return bridge.parse(output, { filename: '<output>' });
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new ToolError(`the tool printed what cannot be read: ${error.message}`, { cause: error });
  }
}

/** No text at all is a valid module, but it comes from a tool that wrote elsewhere, and not from one that erased it all. */
function checkNotEmpty(output: string | Uint8Array): void {
  const isBlank = typeof output === 'string' ? !/\S/.test(output) : output.every((byte) => byte <= 0x20);
  if (isBlank) throw new ToolError('the tool printed nothing: it must write IR to its standard output');
}
