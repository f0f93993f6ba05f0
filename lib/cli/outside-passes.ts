/* The steps that run outside tools, as the flags set them up. */
import type { Combinator, Pass } from '../pipeline/pass.js';
import type { ShippedLanguage } from './languages.js';
import { say } from './terminal.js';
import { optionsOf, splitTool, type ToolFlags } from './tool-flags.js';

type Step = Pass<unknown, unknown> | Combinator<unknown, unknown>;

/** The language's own step, such as `llvm(...)`, and a pass for each `--tool`. */
export async function stepsOf(language: ShippedLanguage, flags: ToolFlags): Promise<Step[]> {
  const bridge = await language.loadBridge();
  const { combinatorOf } = await import('../external/passes/bridge.js');
  return [combinatorOf(bridge, optionsOf(bridge.tool, flags)) as Step, ...(await filtersOf(flags))];
}

export async function filtersOf({ tool: definitions = [], timeout }: ToolFlags): Promise<Step[]> {
  if (definitions.length === 0) return [];
  const { toolPass } = await import('../external/passes/tool-pass.js');
  return definitions.map((each) => toolPass(...splitTool(each), { timeoutSeconds: timeout, onWarning: say }) as Step);
}
