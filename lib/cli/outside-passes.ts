/* The passes that run outside tools, as the flags set them up. */
import { combinatorOf, optimizerOf } from '../external/passes/optimizers.js';
import { toolPass } from '../external/passes/tool-pass.js';
import type { Dialect } from '../ir/dialect.js';
import type { AnyProgram } from './input.js';
import { say } from './terminal.js';
import { optionsOf, splitTool, type ToolFlags } from './tool-flags.js';

type Passes = NonNullable<AnyProgram['passes']>;

/** The dialect's own optimizer, as in `llvm(...)`, and a pass for each `--tool`. */
export function outsidePassesOf(dialect: Dialect, flags: ToolFlags): Passes {
  const optimizer = optimizerOf(dialect)!;
  return [combinatorOf(optimizer, optionsOf(optimizer.tool, flags)), ...toolPassesOf(flags)] as Passes;
}

export function toolPassesOf({ tool: definitions = [], timeout }: ToolFlags): Passes {
  return definitions.map((each) => toolPass(...splitTool(each), { timeoutSeconds: timeout, onWarning: say }));
}
