import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Tracker } from '../core/tracker/tracker.js';
import { ToolError } from '../external/run-tool.js';
import { anatomyOf } from '../ir/anatomy/anatomy.js';
import type { PassFailure } from '../pipeline/attempt.js';
import { parsePipeline } from '../pipeline/parse-pipeline.js';
import { runPipelineAsync } from '../pipeline/run-pipeline.js';
import { reduce as shrink } from '../reduce/index.js';
import type { Encode } from './conversion.js';
import { ExternalCommand } from './external.js';
import { EXIT, Failure } from './failure.js';
import { filesNamedIn } from './files.js';
import { readInput, type Input } from './input.js';
import { checkFolder, checkOutputs, isReplaceable, saveInNewFolder, writeResult } from './output.js';
import { loadPlugins, type PipelineFlags } from './plugins.js';
import { count, say, showProgress } from './terminal.js';
import { filesOfTools, type ToolFlags } from './tool-flags.js';

interface ReduceFlags extends PipelineFlags, ToolFlags {
  readonly test?: string;
  readonly output?: string;
  readonly timeout: number;
}

/** The count of further problems, the names of values and globals, and numbers. */
const PARTICULARS = / \(and \d+ more\)$| ?(in )?[%@]("[^"]*"|[-\w$.]+)|\d+/g;

export async function reduce(path: string, flags: ReduceFlags): Promise<void> {
  if ((flags.test === undefined) === (flags.passes === undefined))
    throw new Failure(EXIT.badUsage, 'error: reduce takes either --test or --passes');
  checkOutputs(
    { '--output': flags.output ?? '-' },
    {
      'the input': path,
      'a plugin': flags.plugin,
      'the test': filesNamedIn(flags.test),
      'a tool': filesOfTools(flags),
    },
  );
  if (!isReplaceable(flags.output)) checkFolder(tmpdir());
  const input = await readInput(path, await loadPlugins(flags.plugin), flags);
  const encode = await input.encoderFor(flags.output, flags);
  const { program } = input;
  Tracker.of(program.context, { historyLimit: 0 });
  const test =
    flags.test === undefined ? failsTheSameWay(input, flags.passes!) : passesTest(input, flags.test, flags.timeout);
  const best = new BestSoFar(flags.output, input.extension, encode);
  let isInput = true;
  // On a user's tree, reduce takes a throw for "no". That is right for the printer, but a full disk must end the run.
  let failure: Failure | undefined;
  const isInteresting = async (): Promise<boolean> => {
    const text = input.print();
    try {
      const holds = await test(text);
      if (holds && !isInput) await best.save(text);
      isInput = false;
      return holds;
    } catch (error) {
      if (error instanceof Failure) failure = error;
      throw error;
    }
  };

  const noun = anatomyOf(program).itemName;
  const result = await shrink(program, isInteresting, {
    onProgress({ phase, tests, instructions }) {
      if (failure) throw failure;
      showProgress(() => `${count(instructions, noun)} left after ${count(tests, 'test')}; dropping ${phase}`);
    },
  });
  await writeResult(flags.output, await encode(input.print()));
  best.removeSpare();
  say(`reduced to ${count(result.instructions, noun)} in ${count(result.tests, 'test')}`);
}

/** Keeps each improvement on disk, so that it outlives any end of the run. A pipe cannot take one back, so gets none. */
class BestSoFar {
  private path: string | undefined;
  /** The folder that stands in for an output that is no file. */
  private spare: string | undefined;

  constructor(
    private readonly output: string | undefined,
    private readonly extension: string,
    private readonly encode: Encode,
  ) {}

  async save(text: string): Promise<void> {
    if (this.path !== undefined) return writeResult(this.path, this.spare ? text : await this.encode(text));
    if (isReplaceable(this.output)) {
      this.path = this.output;
      await writeResult(this.path, await this.encode(text));
    } else {
      const name = `best${this.extension}`;
      this.spare = saveInNewFolder(tmpdir(), 'rewind-ir-reduce', () => ({ [name]: text }));
      this.path = join(this.spare, name);
    }
    say(`note: the best result so far is kept in ${this.path}`);
  }

  removeSpare(): void {
    if (this.spare !== undefined) rmSync(this.spare, { recursive: true, force: true });
  }
}

function passesTest({ extension }: Input, test: string, timeout: number): (text: string) => Promise<boolean> {
  const command = new ExternalCommand(test, extension, timeout);
  let isFirst = true;
  return async (text) => {
    if (!isFirst) return (await command.run(text)).status === 0;
    await command.checkInput(text, 'the test must exit 0 on the input, but');
    isFirst = false;
    return true;
  };
}

function failsTheSameWay({ program }: Input, passes: string): () => Promise<boolean> {
  // Reading the text again would ask each outside tool about its passes again.
  const pipeline = parsePipeline(passes, program.passes ?? []);
  let original: string | undefined;
  return async () => {
    const { failures } = await runPipelineAsync(program, pipeline);
    if (original === undefined && failures.length === 0)
      throw new Failure(EXIT.badInput, 'error: no pass of this pipeline fails on the input');
    original ??= manner(failures[0]);
    return failures.some((failure) => manner(failure) === original);
  };
}

/**
 * What went wrong, without what changes as the module shrinks: names, numbers, and the IR that an outside tool quotes
 * after the first line of its message.
 */
function manner({ pass, kind, cause, error }: PassFailure): string {
  // The inputs and outcomes of a wrong result change with each step.
  if (kind === 'wrong') return `${pass} ${kind}`;
  const words = error instanceof ToolError ? cause.split('\n')[0] : cause;
  return `${pass} ${kind} ${words.replace(PARTICULARS, '')}`;
}
