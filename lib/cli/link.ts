import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { Tracker } from '../core/tracker/tracker.js';
import { despiteInterruption, Interrupted, withCleanUpAtEnd, withFirstInterruptCaught } from '../external/interrupt.js';
import { runProcess } from '../external/run-process.js';
import { runTool, ToolError } from '../external/run-tool.js';
import { withLastingFolder } from '../external/temporary-folder.js';
import { ParseError } from '../ir/text/parse-error.js';
import { parse } from '../llvm/syntax/parse.js';
import { findingsAsText, readFindings } from '../tune/link/cache.js';
import { linkJobOf, Unimprovable } from '../tune/link/link-job.js';
import { Linker } from '../tune/link/linker.js';
import { Linking } from '../tune/link/linking.js';
import { WholeProgram, type Candidate } from '../tune/link/whole-program.js';
import { now, secondsFor } from '../tune/tuning.js';
import { readOnTunedEngine } from './engine.js';
import { ExternalCommand } from './external.js';
import { explainRefusal, Failure, onFile, Setbacks } from './failure.js';
import { filesNamedBy, filesNamedIn } from './files.js';
import { checkRoomFor } from './memory.js';
import { checkOutputs, makeFolder, print, writeResult } from './output.js';
import { say } from './terminal.js';
import { filesOfTools, optionsOf } from './tool-flags.js';
import { SearchRecords, type SearchFlags } from './search-records.js';
import { reportLink } from './tune-summary.js';

export interface LinkFlags extends SearchFlags {
  /** False under `--no-cache`. */
  readonly cache?: string | false;
  readonly keepStack?: boolean;
}

/** It lies beside the output. */
const CACHE_FOLDER = '.rewind-ir';
/** A later link may take this many times as long as the first did. */
const LINK_PATIENCE = 10;

export async function link(command: readonly string[], flags: LinkFlags): Promise<void> {
  checkRecords(flags, { 'an input of the link': command.flatMap(filesNamedBy) });
  const start = now();
  const plain = await runPlainLink(command);
  if (plain.status !== 0) {
    print(plain.stdout);
    process.exitCode = plain.status;
    return;
  }
  const timeoutSeconds = Math.max(flags.timeout, LINK_PATIENCE * (now() - start));
  let stdout = plain.stdout;
  try {
    await withFirstInterruptCaught((signal) =>
      withLastingFolder(async (folder) => {
        const linker = new Linker(await linkJobOf(command, folder, timeoutSeconds), folder, timeoutSeconds);
        const run = new LinkCommand(linker, { ...flags, timeout: timeoutSeconds }, signal);
        await run.run((printed) => (stdout = printed));
      }),
    );
  } catch (error) {
    const isNoFault = [Unimprovable, Interrupted, ToolError, ParseError].some((kind) => error instanceof kind);
    if (!isNoFault) throw error;
    say(`note: the link is left as it is, since ${(error as Error).message.split('\n')[0]}`);
  } finally {
    print(stdout);
  }
}

/** What the command reports is passed on as it is. What it prints is held back, since the last link prints that again. */
async function runPlainLink([program, ...args]: readonly string[]): Promise<{ status: number; stdout: Buffer }> {
  try {
    const onReport = (text: string): void => void process.stderr.write(text);
    const { status, signal, stdout } = await runProcess(program, args, { timeoutSeconds: Infinity, onReport });
    return { status: status ?? 128 + constants.signals[signal!], stdout };
  } catch (error) {
    throw explainRefusal('run', program, error);
  }
}

class LinkCommand {
  private readonly output: string;
  private readonly plain: Buffer;
  private readonly setbacks = new Setbacks();

  constructor(
    private readonly linker: Linker,
    private readonly flags: LinkFlags,
    private readonly signal: AbortSignal,
  ) {
    this.output = linker.job.output;
    if (!statSync(this.output, { throwIfNoEntry: false })?.isFile())
      throw new Unimprovable('it writes no file: name one with -o');
    this.plain = readFileSync(this.output);
  }

  /** `onPrinted` is told what the link has printed that made the result. */
  async run(onPrinted: (stdout: Buffer) => void): Promise<void> {
    const { flags, signal, setbacks, output } = this;
    checkRecords(flags, { 'the output': output });
    const whole = await WholeProgram.takeFrom(this.linker, {
      opt: optionsOf('opt', flags),
      llc: optionsOf('llc', flags),
    });
    const test = await this.prepareTest();
    const text = await runTool(whole.tools.opt, ['-S'], whole.bitcode);
    checkRoomFor(text);
    const module = await readOnTunedEngine(async () => parse(text, { filename: 'the whole program' }));
    Tracker.of(module.context, { historyLimit: 0 });
    const records = new SearchRecords(flags, setbacks, signal);
    const cache = this.cachePath();
    const linking = new Linking(whole, module, this.plain, {
      ...records.options,
      deadline: now() + secondsFor({ seconds: flags.time, rounds: flags.rounds }) - process.uptime(),
      keepsStack: flags.keepStack === true,
      test,
      earlier: cache === undefined ? undefined : readFindings(cache),
      onTuner: ({ program }) => records.start(program, `${output}: link`),
    });

    await linking.calibrate();
    await setbacks.survive(() => linking.run());
    const result = await linking.result();
    const isSmaller = result !== undefined && result.stored < linking.before.stored;
    if (isSmaller) onPrinted(await this.replaceOutput(whole, result));
    records.conclude(reportLink(linking, isSmaller ? result : linking.before));
    // What an interrupted run has made again may be only a part of what the cache holds.
    if (cache !== undefined && linking.hasCaughtUp) await this.saveCache(cache, findingsAsText(linking.findings));
    if (flags.journal !== undefined) await setbacks.survive(() => writeResult(`${flags.journal}.ll`, text));
    await records.finish([linking.before.stored, (isSmaller ? result : linking.before).stored]);
    setbacks.throwIfAny();
  }

  /** If the link does not end well, the first program is put back. */
  private async replaceOutput(whole: WholeProgram, result: Candidate & { stored: number }): Promise<Buffer> {
    const { output, plain } = this;
    const { mode } = statSync(output);
    const restore = (): void => writeFileSync(output, plain, { mode });
    try {
      return await withCleanUpAtEnd(restore, () => despiteInterruption(() => whole.finish(result)));
    } catch (error) {
      restore();
      throw error;
    }
  }

  /** The program is tested beside the output, where it finds its libraries, and under another name. */
  private async prepareTest(): Promise<((program: Buffer) => Promise<boolean>) | undefined> {
    const { flags, output } = this;
    if (flags.test === undefined) return undefined;
    const command = new ExternalCommand(flags.test, '', flags.timeout);
    const path = resolve(dirname(output), `trial-${process.pid}-${basename(output)}`);
    const remove = (): void => rmSync(path, { force: true });
    command.checkPassed(await command.runOn(resolve(output)), 'the program already fails the test:');
    return async (program) => {
      onFile('write', path, () => writeFileSync(path, program, { mode: statSync(output).mode }));
      const outcome = await withCleanUpAtEnd(remove, () => command.runOn(path)).finally(remove);
      return outcome.status === 0;
    };
  }

  /** A number of rounds is to give the same result each time, so it uses no cache unless one is named. */
  private cachePath(): string | undefined {
    const { cache, rounds } = this.flags;
    if (cache === false || (cache === undefined && rounds !== undefined)) return undefined;
    return join(cache ?? join(dirname(this.output), CACHE_FOLDER), `${basename(this.output)}.json`);
  }

  /** The program is good without it, so the build goes on. */
  private async saveCache(path: string, text: string): Promise<void> {
    try {
      makeFolder(dirname(path));
      await writeResult(path, text);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      say(error.message.replace(/^error/, 'warning'));
    }
  }
}

function checkRecords(flags: LinkFlags, others: Readonly<Record<string, string | readonly string[]>>): void {
  const { journal, report } = flags;
  const records = { '--journal': journal && [journal, `${journal}.ll`], '--report': report };
  checkOutputs(records, { ...others, 'the test': filesNamedIn(flags.test), 'a tool': filesOfTools(flags) });
}
