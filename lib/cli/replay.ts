import { JournalError } from '../ir/journal/format.js';
import { replayJournal } from '../ir/journal/replay.js';
import { EXIT, Failure } from './failure.js';
import { readBytes } from './files.js';
import { readInput } from './input.js';
import { explainingValues } from './journal-file.js';
import { checkOutputs, writeResult } from './output.js';
import { loadPlugins } from './plugins.js';
import { say } from './terminal.js';
import type { ToolFlags } from './tool-flags.js';

/** A journal may be much larger than its input. This is the most that Node.js reads at once. */
const MAX_JOURNAL_SIZE = 2 ** 31 - 2 ** 20;

export async function replay(
  path: string,
  journalPath: string,
  flags: ToolFlags & { readonly to?: number; readonly output?: string; readonly plugin?: readonly string[] },
): Promise<void> {
  checkOutputs({ '--output': flags.output ?? '-' }, { 'the journal': journalPath });
  const input = await readInput(path, await loadPlugins(flags.plugin), flags);
  const encode = await input.encoderFor(flags.output, flags);
  const { root, codec } = await input.forJournal();
  const journal = await readBytes(journalPath, MAX_JOURNAL_SIZE);
  try {
    const { warning } = explainingValues(() => replayJournal(root, codec, journal, { to: flags.to }));
    if (warning !== undefined) say(`warning: ${warning}`);
  } catch (error) {
    throw error instanceof JournalError
      ? new Failure(EXIT.badInput, `${journalPath}:${error.line}: error: ${error.message}`)
      : error;
  }
  await writeResult(flags.output, await encode(input.print()));
}
