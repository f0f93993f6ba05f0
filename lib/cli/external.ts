import { writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runProcess, type ProcessOutcome } from '../external/run-process.js';
import { withTemporaryFolder } from '../external/temporary-folder.js';
import { EXIT, explainRefusal, Failure, onFile } from './failure.js';

export interface Outcome extends ProcessOutcome {
  /** Where the IR was while the command ran. */
  readonly path: string;
}

const SHELL_CANNOT_RUN = [126, 127];

/** A user's shell command, which is run on IR in a temporary file. */
export class ExternalCommand {
  constructor(
    readonly command: string,
    private readonly extension: string,
    private readonly timeoutSeconds: number,
  ) {}

  async run(text: string): Promise<Outcome> {
    try {
      return await withTemporaryFolder(async (folder) => {
        const path = join(folder, `input${this.extension}`);
        onFile('write', path, () => writeFileSync(path, text));
        return { ...(await this.runOn(path)), path };
      });
    } catch (error) {
      throw explainRefusal(`run '${this.command}' on a file in`, tmpdir(), error);
    }
  }

  /** The path is the last argument. It reaches the shell as a parameter, and is never part of its text. */
  private runOn(path: string): Promise<ProcessOutcome> {
    const { command, timeoutSeconds } = this;
    if (process.platform !== 'win32')
      return runProcess('/bin/sh', ['-c', `${command.trimEnd()} "$@"`, 'sh', path], { timeoutSeconds });
    const env = { ...process.env, REWIND_IR_FILE: path };
    return runProcess(`${command} "%REWIND_IR_FILE%"`, [], { timeoutSeconds, env, shell: true });
  }

  /** Throws if the shell could not find or start the command, which must not be taken for its answer. */
  async runFirst(text: string): Promise<Outcome> {
    const outcome = await this.run(text);
    if (SHELL_CANNOT_RUN.includes(outcome.status!))
      throw new Failure(EXIT.badUsage, `error: cannot run '${this.command}': ${outcome.stderr}`);
    return outcome;
  }

  /** Runs a test on the input, and throws a `Failure` that starts with `complaint` unless that passes. */
  async checkInput(text: string, complaint: string): Promise<void> {
    const outcome = await this.runFirst(text);
    if (outcome.status !== 0) throw new Failure(EXIT.badInput, `error: ${complaint} ${this.describe(outcome)}`);
  }

  describe({ status, timedOut, stderr }: Outcome): string {
    const how = timedOut ? `took over ${this.timeoutSeconds} s` : status === null ? 'was killed' : `exited ${status}`;
    return `'${this.command}' ${how}${stderr && `:\n${stderr}`}`;
  }
}
