import { join } from 'node:path';
import { inspect } from 'node:util';
import type { Attempt, PipelineObserver } from '../pipeline/attempt.js';
import type { Input } from './input.js';
import { saveInNewFolder } from './output.js';
import { commandLine, say } from './terminal.js';

/** Saves, for each pass that fails, the IR before it, the broken IR, the cause, and the command that repeats it. */
export function evidenceKeeper(folder: string, input: Input, flags: readonly string[]): PipelineObserver<unknown> {
  const { program, extension } = input;
  let broken = '';
  return {
    decided({ outcome, subject }) {
      if (outcome !== 'failed') return;
      try {
        const isUnit = subject !== program.root && program.isLive?.(subject) !== false;
        broken = isUnit && program.print ? program.print(subject) : input.print();
      } catch (error) {
        broken = `The IR is too broken to print: ${String(error)}\n`;
      }
    },

    settled(attempt: Attempt<unknown>) {
      const { outcome, pass, spelling, unit = 'the module', subject, reason, error } = attempt;
      if (outcome !== 'failed') return;
      // Inlining needs the callees too.
      const isInlining = pass.startsWith('inline');
      const before = isInlining ? input.print() : input.extract(subject);
      const options = ['--strict', '--passes', isInlining ? 'inline()' : spelling, ...flags];
      const own = saveInNewFolder(folder, `${pass}-${unit.replace(/^@/, '')}`, (path) => ({
        [`before${extension}`]: before,
        [`broken${extension}`]: broken,
        'cause.txt': `${pass} on ${unit}: ${reason}\n${error === undefined ? '' : `\n${inspect(error)}\n`}`,
        'command.sh': `${commandLine('opt', join(path, `before${extension}`), ...options)}\n`,
      }));
      say(`note: saved the evidence against ${pass} in ${own}`);
    },
  };
}
