import { join } from 'node:path';
import { inspect } from 'node:util';
import { evenIfBroken } from '../ir/anatomy/anatomy.js';
import type { PipelineObserver } from '../pipeline/attempt.js';
import type { Input } from './input.js';
import { saveInNewFolder } from './output.js';
import { commandLine, say } from './terminal.js';

/** The attempts of `inline`. To repeat one takes the callees too. */
const INLINING: ReadonlySet<string> = new Set(['inline', 'inline-call']);

/** Saves, for each pass that fails, the IR before it, the broken IR, the cause, and the command that repeats it. */
export function evidenceKeeper(folder: string, input: Input, flags: readonly string[]): PipelineObserver<unknown> {
  const { program, extension } = input;
  let broken = '';
  return {
    decided({ outcome, subject }) {
      if (outcome !== 'failed') return;
      broken = evenIfBroken(() => {
        const isUnit = subject !== program.root && program.isLive?.(subject) !== false;
        return isUnit && program.print ? program.print(subject) : input.print();
      });
    },

    settled({ outcome, pass, spelling, unit = 'the module', subject, reason, error }) {
      if (outcome !== 'failed') return;
      const isInlining = INLINING.has(pass);
      // What the interpreter finds also depends on the callees, and on what the variables start with.
      const before = isInlining || pass === 'checked' ? input.print() : input.extract([subject]);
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
