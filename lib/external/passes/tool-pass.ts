import { checkOptions } from '../../core/options.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import { PipelineError } from '../../pipeline/pass.js';
import { askProcess, runProcess } from '../run-process.js';
import { outputOf } from '../run-tool.js';
import { MissingToolError, withDefaults, type ToolOptions } from '../toolchain.js';
import { convert, readOutput, type Optimizer } from './optimizer.js';
import { optimizerOf } from './optimizers.js';

/**
 * A pass on the module that runs a shell command, with the IR on its standard input, and makes the module what the
 * command prints. It needs `runPipelineAsync`. It throws a `MissingToolError` if the command starts with a program that
 * the shell cannot find.
 */
export function toolPass(
  name: string,
  command: string,
  options: Pick<ToolOptions, 'timeoutSeconds' | 'onWarning'> = {},
): IrPass {
  if (typeof name !== 'string' || typeof command !== 'string' || command.trim() === '')
    throw new PipelineError('toolPass() needs a name and a command');
  checkOptions('toolPass()', options, ['timeoutSeconds', 'onWarning']);
  const settings = withDefaults(options);
  const { timeoutSeconds } = settings;
  checkProgram(name, command);
  return {
    name,
    description: `run ${command}`,
    scope: 'root',
    async run(module) {
      const optimizer = optimizerOf(module.dialect);
      if (optimizer === undefined) throw new PipelineError(`${name} works only on LLVM IR and MLIR`);
      const running = runProcess(command, [], { input: optimizer.language.print(module), shell: true, timeoutSeconds });
      optimizer.adopt(module, await read(optimizer, await outputOf(`'${command}'`, running, settings), settings));
    },
  };
}

/** Unless they are told otherwise, `opt` prints bitcode and `mlir-opt` the custom form. */
async function read(optimizer: Optimizer, printed: Uint8Array, options: ToolOptions): Promise<Operation> {
  try {
    return readOutput(optimizer.language, printed);
  } catch (error) {
    const text = await convert(optimizer, printed, (error as Error).cause, options);
    if (text === undefined) throw error;
    return readOutput(optimizer.language, text);
  }
}

/** Only a first word with nothing for the shell to expand can be checked without running anything. */
function checkProgram(name: string, command: string): void {
  const program = /^\s*([\w./][\w./+-]*)(\s+[^\s(]|\s*$)/.exec(command)?.[1];
  if (program === undefined || process.platform === 'win32') return;
  const { status } = askProcess('/bin/sh', ['-c', 'command -v "$1"', 'sh', program]);
  if (status !== 0) throw new MissingToolError(`cannot run the tool ${name}: '${program}' is not a program`);
}
