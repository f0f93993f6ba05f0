import { existsSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import type { PassFailure } from '../pipeline/attempt.js';
import { runPipelineAsync } from '../pipeline/run-pipeline.js';
import { reduce as shrink } from '../reduce/index.js';
import { Tracker } from '../tracker/tracker.js';
import { ExternalCommand } from './external.js';
import { EXIT, Failure } from './failure.js';
import { checkDistinct, makeNewFolder, writeResult } from './files.js';
import { readInput, type Input } from './input.js';
import { loadPlugins, type PipelineFlags } from './plugins.js';
import { count, say, showProgress } from './terminal.js';

interface ReduceFlags extends PipelineFlags {
  readonly test?: string;
  readonly output?: string;
  readonly timeout: number;
}

export async function reduce(path: string, flags: ReduceFlags): Promise<void> {
  if ((flags.test === undefined) === (flags.passes === undefined))
    throw new Failure(EXIT.badUsage, 'error: reduce takes either --test or --passes');
  checkDistinct(
    { '--output': flags.output },
    {
      'the input': path,
      'a plugin': flags.plugin,
      'the test': flags.test?.split(/\s+/).filter((word) => existsSync(word)),
    },
  );
  const input = await readInput(path);
  const { dialect, module, extension } = input;
  new Tracker(module.context, { historyLimit: 0 });
  const test =
    flags.test === undefined ? await failsTheSameWay(input, flags) : passesTest(input, flags.test, flags.timeout);
  let tested = '';
  const isInteresting = (): Promise<boolean> => test((tested = dialect.print(module)));

  const spare =
    flags.output === undefined || flags.output === '-' ? makeNewFolder(tmpdir(), 'rewind-ir-reduce') : undefined;
  const best = spare === undefined ? flags.output! : join(spare, `best${extension}`);
  let isAnnounced = false;
  const result = await shrink(module, isInteresting, {
    isVerified: true,
    onProgress({ phase, tests, instructions, improved }) {
      if (improved) writeResult(best, tested);
      if (improved && !isAnnounced) say(`note: the best result so far is kept in ${best}`);
      isAnnounced ||= improved;
      showProgress(() => `${count(instructions, 'instruction')} left after ${count(tests, 'test')}; dropping ${phase}`);
    },
  });
  writeResult(flags.output, dialect.print(module));
  if (spare !== undefined) rmSync(spare, { recursive: true });
  say(`reduced to ${count(result.instructions, 'instruction')} in ${count(result.tests, 'test')}`);
}

function passesTest({ extension }: Input, test: string, timeout: number): (text: string) => Promise<boolean> {
  const command = new ExternalCommand(test, extension, timeout);
  let isFirst = true;
  return async (text) => {
    const outcome = await command[isFirst ? 'runFirst' : 'run'](text);
    if (isFirst && outcome.status !== 0)
      throw new Failure(EXIT.badInput, `error: the test must exit 0 on the input, but ${command.describe(outcome)}`);
    isFirst = false;
    return outcome.status === 0;
  };
}

async function failsTheSameWay({ dialect, module }: Input, flags: ReduceFlags): Promise<() => Promise<boolean>> {
  const program = (await loadPlugins(flags.plugin)).asProgram(dialect, module);
  // Names and numbers change as the module shrinks; the rest of the message says what went wrong.
  const manner = ({ pass, kind, cause }: PassFailure): string =>
    `${pass} ${kind} ${cause.replace(/ \(and \d+ more\)$| ?(in )?[%@]("[^"]*"|[-\w$.]+)|\d+/g, '')}`;
  let original: string | undefined;
  return async () => {
    const { failures } = await runPipelineAsync(program, flags.passes!);
    if (original === undefined && failures.length === 0)
      throw new Failure(EXIT.badInput, 'error: no pass of this pipeline fails on the input');
    original ??= manner(failures[0]);
    return failures.some((failure) => manner(failure) === original);
  };
}
