import { JournalWriter } from '../ir/journal/writer.js';
import { destinationOf, startWriting, type OpenOutput } from './destination.js';
import { EXIT, Failure, onFile } from './failure.js';
import type { Input } from './input.js';
import { isReplaceable } from './output.js';

/**
 * The journal of a run. An earlier file is replaced only once there is a step to put in it, or the run has succeeded.
 * From then on each line is written at once, so that a crash loses at most the last.
 */
export class JournalFile {
  private readonly writer: JournalWriter;
  private output: OpenOutput | undefined;
  /** The lines that are not written yet. */
  private held = '';

  constructor(
    private readonly path: string,
    { root, codec }: Awaited<ReturnType<Input['forJournal']>>,
  ) {
    const write = (line: string): void => {
      this.held += line;
      if (this.output !== undefined || line.startsWith('{"step":')) this.flush();
    };
    this.writer = explainingValues(() => new JournalWriter(root, codec, write));
    // A pipe has nothing to lose, and its reader waits for it to be opened.
    if (!isReplaceable(path)) this.flush();
  }

  /** Ends the journal, however the run went. It throws if a step could not be written. */
  end(): void {
    explainingValues(() => this.writer.close());
  }

  /** After `end`, says that the run has succeeded, so that even a journal with no steps is written. */
  keep(): void {
    this.flush();
    onFile('write', this.path, () => this.output!.close());
  }

  private flush(): void {
    const bytes = Buffer.from(this.held);
    this.held = '';
    onFile('write', this.path, () => {
      if (this.output === undefined) this.output = startWriting(destinationOf(this.path), bytes);
      else this.output.append(bytes);
    });
  }
}

/** A codec refuses a value that it cannot write with a `TypeError`. */
export function explainingValues<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof TypeError ? new Failure(EXIT.badInput, `error: ${error.message}`) : error;
  }
}
