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
  runOn(path: string): Promise<ProcessOutcome> {
    const { command, timeoutSeconds } = this;
    if (process.platform !== 'win32')
      return runProcess('/bin/sh', ['-c', `${command.trimEnd()} "$@"`, 'sh', path], { timeoutSeconds });
    const env = { ...process.env, REWIND_IR_FILE: path };
    return runProcess(`${command} "%REWIND_IR_FILE%"`, [], { timeoutSeconds, env, shell: true });
  }

  /** Throws if the shell could not find or start the command, which must not be taken for its answer. */
  checkStarted(outcome: ProcessOutcome): void {
    if (SHELL_CANNOT_RUN.includes(outcome.status!))
      throw new Failure(EXIT.badUsage, `error: cannot run '${this.command}': ${outcome.stderr}`);
  }

  /** Throws a `Failure` that starts with `complaint` unless a test has passed. */
  checkPassed(outcome: ProcessOutcome, complaint: string): void {
    this.checkStarted(outcome);
    if (outcome.status !== 0) throw new Failure(EXIT.badInput, `error: ${complaint} ${this.describe(outcome)}`);
  }

  /** The same, for a test that it runs on the input. */
  async checkInput(text: string, complaint: string): Promise<void> {
    this.checkPassed(await this.run(text), complaint);
  }

  describe({ status, timedOut, stderr }: ProcessOutcome): string {
    const how = timedOut ? `took over ${this.timeoutSeconds} s` : status === null ? 'was killed' : `exited ${status}`;
    return `'${this.command}' ${how}${stderr && `:\n${stderr}`}`;
  }
}
