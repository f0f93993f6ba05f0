import { JournalError } from '../journal/format.js';
import { replayJournal } from '../journal/replay.js';
import { EXIT, Failure } from './failure.js';
import { checkDistinct, readBytes, writeResult } from './files.js';
import { readInput } from './input.js';
import { say } from './terminal.js';

export async function replay(
  path: string,
  journalPath: string,
  flags: { readonly to?: number; readonly output?: string },
): Promise<void> {
  checkDistinct({ '--output': flags.output }, { 'the journal': journalPath });
  const { dialect, module } = await readInput(path);
  const journal = await readBytes(journalPath);
  try {
    const { warning } = replayJournal(module, dialect.journalCodec, journal, { to: flags.to });
    if (warning !== undefined) say(`warning: ${warning}`);
  } catch (error) {
    throw error instanceof JournalError
      ? new Failure(EXIT.badInput, `${journalPath}:${error.line}: error: ${error.message}`)
      : error;
  }
  writeResult(flags.output, dialect.print(module));
}
