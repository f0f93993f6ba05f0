import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Cost } from '../pipeline/program.js';
import { runProcess, type ProcessOutcome } from '../tools/run-process.js';
import { withTemporaryFolder } from '../tools/temporary-folder.js';
import { EXIT, explainRefusal, Failure, onFile } from './failure.js';
import type { Input } from './input.js';

export interface Outcome extends ProcessOutcome {
  /** Where the IR was while the command ran. */
  readonly path: string;
}

const SHELL_CANNOT_RUN = [126, 127];
/** Longer output is not tried as a number. */
const MAX_ANSWER_BYTES = 4096;

/** A user's shell command, which is run on IR in a temporary file. */
export class ExternalCommand {
  constructor(
    private readonly command: string,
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

  describe({ status, timedOut, stderr }: Outcome): string {
    const how = timedOut ? `took over ${this.timeoutSeconds} s` : status === null ? 'was killed' : `exited ${status}`;
    return `'${this.command}' ${how}${stderr && `:\n${stderr}`}`;
  }
}

/** The number that the command prints or, if it prints anything else, how many bytes that is. It is asked once for each state. */
export function commandCost(command: string, input: Input, timeoutSeconds: number): Cost<unknown> {
  const external = new ExternalCommand(command, input.extension, timeoutSeconds);
  const known = new Map<string, number>();
  const cost = async (subject: unknown): Promise<number> => {
    const text = input.extract(subject);
    const key = createHash('sha256').update(text).digest('base64');
    if (!known.has(key)) {
      const outcome = await external.runFirst(text);
      if (outcome.status !== 0) throw new Failure(EXIT.failed, `error: the cost command ${external.describe(outcome)}`);
      if (outcome.stdout.length === 0)
        throw new Failure(
          EXIT.badUsage,
          `error: the cost command '${command}' printed nothing: it must print a number, or its output`,
        );
      if (outcome.isTruncated)
        throw new Failure(EXIT.failed, `error: the cost command '${command}' printed too much to measure`);
      // As from wc, the number may be followed by the path.
      const answer =
        outcome.stdout.length < MAX_ANSWER_BYTES ? String(outcome.stdout).replace(outcome.path, '').trim() : '';
      const countsOutput = answer === '' || Number.isNaN(Number(answer));
      if (countsOutput) cost.unit = 'bytes';
      known.set(key, countsOutput ? outcome.stdout.length : Number(answer));
    }
    return known.get(key)!;
  };
  cost.unit = 'units of the cost command';
  return cost;
}
