import { Tracker } from '../core/tracker/tracker.js';
import { despiteInterruption, withFirstInterruptCaught } from '../external/interrupt.js';
import { bitcodeWriterFor } from '../tune/toolset.js';
import { Tuner } from '../tune/tuner.js';
import { secondsFor, Tuning } from '../tune/tuning.js';
import { ExternalCommand } from './external.js';
import { Setbacks } from './failure.js';
import { filesNamedIn } from './files.js';
import { readInput, type Input } from './input.js';
import { checkOutputs, writeResult } from './output.js';
import { loadPlugins } from './plugins.js';
import { SearchRecords, type SearchFlags } from './search-records.js';
import { say } from './terminal.js';
import { filesOfTools, optionsOf } from './tool-flags.js';
import { reportSavings } from './tune-summary.js';

export interface TuneFlags extends SearchFlags {
  readonly output?: string;
}

export async function tune(path: string, flags: TuneFlags): Promise<void> {
  checkPaths(path, flags);
  const input = await readInput(path, await loadPlugins(), flags);
  const tuner = new Tuner(input.llvmModuleFor('tune'), { opt: optionsOf('opt', flags), llc: optionsOf('llc', flags) });
  Tracker.of(input.program.context, { historyLimit: 0 });
  await withFirstInterruptCaught((signal) => search(input, tuner, flags, signal));
}

/** Once the search has started, the result is written whatever fails, and before anything else. */
async function search(input: Input, tuner: Tuner, flags: TuneFlags, signal: AbortSignal): Promise<void> {
  const setbacks = new Setbacks();
  const records = new SearchRecords(flags, setbacks, signal);
  const optPath = isBitcode(flags.output) ? bitcodeWriterFor(tuner.toolset, optionsOf('opt', flags)) : undefined;
  const encode = await input.encoderFor(flags.output, { ...flags, optPath });
  const tuning = await Tuning.prepare(tuner, {
    ...records.options,
    // The time that it took to read the input counts too.
    seconds: secondsFor({ seconds: flags.time, rounds: flags.rounds }) - process.uptime(),
    test:
      flags.test === undefined
        ? undefined
        : testBy(new ExternalCommand(flags.test, input.extension, flags.timeout), input),
  });
  say(tuner.toolset.summary);
  await records.start(tuner.program, `${input.path}: tune`);

  await setbacks.survive(() => tuning.run());
  await setbacks.survive(async () => {
    await writeResult(flags.output, await despiteInterruption(() => encode(input.print())));
    records.conclude(reportSavings(tuning));
  });
  await records.finish(tuning.totals);
  setbacks.throwIfAny();
}

function isBitcode(path = ''): boolean {
  return path.toLowerCase().endsWith('.bc');
}

/** The first run is on the input, where a failure is the user's to mend. */
function testBy(command: ExternalCommand, input: Input): () => Promise<boolean> {
  let hasPassed = false;
  return async () => {
    if (hasPassed) return (await command.run(input.print())).status === 0;
    await command.checkInput(input.print(), 'the input already fails the test:');
    hasPassed = true;
    return true;
  };
}

function checkPaths(input: string, flags: TuneFlags): void {
  const records = { '--journal': flags.journal, '--report': flags.report };
  // Only the result may replace the input.
  checkOutputs(records, { 'the input': input });
  checkOutputs(
    { ...records, '--output': flags.output ?? '-' },
    { 'the test': filesNamedIn(flags.test), 'a tool': filesOfTools(flags) },
  );
}
