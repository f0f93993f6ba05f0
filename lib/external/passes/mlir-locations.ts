/*
 * Asked to print locations, `mlir-opt` gives each operation that had none its place in the text that we piped in. That
 * says nothing to a user, and would make a change of every such operation.
 */
import { runTool } from '../run-tool.js';
import type { Tool } from '../toolchain.js';

const HAS_LOCATION = /\bloc\(/;
const PIPED = String.raw`loc\("<stdin>":\d+:\d+\)`;
const PIPED_DEFINITION = new RegExp(String.raw`^(#loc\d*) = ${PIPED}\n`, 'gm');
const PIPED_USE = new RegExp(String.raw`(?<!=) (?:${PIPED}|loc\((#loc\d*)\))`, 'g');

/** What the tool prints, with the locations that the input has and no others. */
export async function runKeepingLocations(
  tool: Tool,
  args: readonly string[],
  input: string | Buffer,
): Promise<Buffer> {
  if (!HAS_LOCATION.test(String(input))) return runTool(tool, args, input);
  const printed = await runTool(tool, [...args, '--mlir-print-debuginfo'], input);
  // In a file that some tool once read from a pipe, such locations are the file's own.
  if (input.includes('"<stdin>"')) return printed;
  return Buffer.from(withoutPipedLocations(printed.toString('latin1')), 'latin1');
}

function withoutPipedLocations(text: string): string {
  const piped = new Set(Array.from(text.matchAll(PIPED_DEFINITION), ([, alias]) => alias));
  const bare = text.replace(PIPED_USE, (use, alias?: string) => (alias === undefined || piped.has(alias) ? '' : use));
  // A location that a pass has made of several may still refer to one.
  const stillUsed = new Set(bare.match(/#loc\d*\b(?! =)/g));
  return bare.replace(PIPED_DEFINITION, (_, alias: string) =>
    stillUsed.has(alias) ? `${alias} = loc(unknown)\n` : '',
  );
}
