import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Operation } from '../ir/operation.js';
import type { Cost } from '../pipeline/program.js';
import { EXIT, Failure } from './failure.js';
import { onFile } from './files.js';
import type { Input } from './input.js';

export interface Outcome {
  /** Null if a signal ended it. */
  readonly status: number | null;
  readonly timedOut: boolean;
  readonly stdout: Buffer;
  readonly stderr: string;
}

const MAX_OUTPUT = 2 ** 28;
const SHELL_CANNOT_RUN = [126, 127];

/** A user's shell command, which is run on IR in a temporary file. */
export class ExternalCommand {
  readonly path: string;
  private stop = (): void => {};

  constructor(
    private readonly command: string,
    extension: string,
    private readonly timeoutSeconds: number,
  ) {
    const folder = onFile('create a folder in', tmpdir(), () => mkdtempSync(join(tmpdir(), 'rewind-ir-')));
    this.path = join(folder, `input${extension}`);
    process.on('exit', () => {
      this.stop();
      rmSync(folder, { recursive: true, force: true });
    });
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
      process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }

  /** The path is the last argument. It reaches the shell as a parameter, and is never part of its text. */
  async run(text: string): Promise<Outcome> {
    onFile('write', this.path, () => writeFileSync(this.path, text));
    const stdio = ['ignore', 'pipe', 'pipe'] as ['ignore', 'pipe', 'pipe'];
    // In a process group of its own, so that the time limit also ends whatever the command has started.
    const child =
      process.platform === 'win32'
        ? spawn(`${this.command} "%REWIND_IR_FILE%"`, {
            shell: true,
            stdio,
            env: { ...process.env, REWIND_IR_FILE: this.path },
          })
        : spawn('/bin/sh', ['-c', `${this.command.trimEnd()} "$@"`, 'sh', this.path], { stdio, detached: true });
    this.stop = () => {
      try {
        process.kill(process.platform === 'win32' ? child.pid! : -child.pid!, 'SIGKILL');
      } catch {
        // It has ended already.
      }
    };
    const [stdout, stderr] = [child.stdout, child.stderr].map((stream) => {
      const chunks: Buffer[] = [];
      let size = 0;
      stream.on('data', (chunk: Buffer) => (size += chunk.length) < MAX_OUTPUT && chunks.push(chunk));
      return chunks;
    });
    let timedOut = false;
    const timer = setTimeout(
      () => {
        timedOut = true;
        this.stop();
        for (const stream of [child.stdout, child.stderr]) stream.destroy();
      },
      Math.min(this.timeoutSeconds * 1000, 2 ** 31 - 1),
    );
    child.on('exit', this.stop);
    const status = await new Promise<number | null>((resolve, reject) =>
      child.on('close', resolve).on('error', reject),
    );
    clearTimeout(timer);
    this.stop = () => {};
    return {
      status,
      timedOut,
      stdout: Buffer.concat(stdout),
      stderr: String(Buffer.concat(stderr)).slice(-2000).trimEnd(),
    };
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
export function commandCost(
  command: string,
  { dialect, module, extension }: Input,
  timeoutSeconds: number,
): Cost<Operation> {
  const external = new ExternalCommand(command, extension, timeoutSeconds);
  const known = new Map<string, number>();
  return async (subject) => {
    const text = subject === module ? dialect.print(module) : dialect.extract([subject]);
    const key = createHash('sha256').update(text).digest('base64');
    if (!known.has(key)) {
      const outcome = await external.runFirst(text);
      if (outcome.status !== 0) throw new Failure(EXIT.failed, `error: the cost command ${external.describe(outcome)}`);
      if (outcome.stdout.length === 0)
        throw new Failure(
          EXIT.badUsage,
          `error: the cost command '${command}' printed nothing: it must print a number, or its output`,
        );
      // As from wc, the number may be followed by the path.
      const answer = outcome.stdout.length < 4096 ? String(outcome.stdout).replace(external.path, '').trim() : '';
      known.set(key, answer === '' || Number.isNaN(Number(answer)) ? outcome.stdout.length : Number(answer));
    }
    return known.get(key)!;
  };
}
