/* Checks the lines of a journal, one after another: their seals, their order, and that the first fits the input. */
import { FORMAT, isSealed, JournalError, VERSION, type Json } from './format.js';
import type { JournalSubject } from './subject.js';

export type Fields = Readonly<Record<string, Json | undefined>>;

/** A line that is whole, and in its place. */
export interface Line {
  /** From 1. */
  readonly number: number;
  readonly fields: Fields;
}

export class LineChecker {
  stepCount = 0;
  /** Whether the last line said that the journal is whole. */
  hasEnded = false;
  private count = 0;
  /** The number of a line that is not whole JSON. A crash leaves one, and only a writer that resumes may come after it. */
  private torn: number | undefined;

  constructor(private readonly subject: Pick<JournalSubject, 'dialect' | 'fingerprint'>) {}

  /** Undefined for a line that says nothing. It throws a `JournalError`. */
  check(given: string): Line | undefined {
    this.count++;
    const text = given.trimEnd();
    const fields = tryParse(text);
    if (this.count === 1) return this.checkHeader(text, fields);
    if (text === '') return undefined;
    const isResuming = isSealed(text) && fields?.resume === this.stepCount;
    if (this.torn !== undefined && !isResuming && fields !== undefined)
      throw new JournalError(this.torn, 'this line is damaged');
    if (this.hasEnded && !isResuming && fields !== undefined) this.refuse('there is more after the end of the journal');
    if (fields === undefined) return this.noteTorn();
    if (!isSealed(text)) this.refuse('this line is damaged');
    this.torn = undefined;
    this.hasEnded = fields.end === this.stepCount;
    if (isResuming) this.checkVersion(fields);
    else if (!this.hasEnded) this.checkStep(fields);
    return { number: this.count, fields };
  }

  /** There are no more lines. It gives a warning if the journal was cut off. */
  finish(): string | undefined {
    if (this.count === 0) this.check('');
    if (this.hasEnded && this.torn === undefined) return undefined;
    return `the journal is cut off at line ${this.torn ?? this.count}; its ${this.stepCount} whole steps were replayed`;
  }

  private noteTorn(): undefined {
    this.torn ??= this.count;
    return undefined;
  }

  private checkStep({ step }: Fields): void {
    if (step !== this.stepCount + 1) this.refuse(`expected step ${this.stepCount + 1}: a line is missing or repeated`);
    this.stepCount++;
  }

  private checkHeader(text: string, fields: Fields | undefined): Line {
    if (fields?.format !== FORMAT) return this.refuse('this is not a rewind-ir journal, or its first line is damaged');
    this.checkVersion(fields);
    if (!isSealed(text) || !Number.isInteger(fields.version)) this.refuse('this line is damaged');
    if (fields.dialect !== this.subject.dialect || fields.fingerprint !== this.subject.fingerprint)
      this.refuse('this journal was written for another input');
    return { number: 1, fields };
  }

  private checkVersion({ version }: Fields): void {
    if (Number(version) > VERSION)
      this.refuse(
        `this journal has version ${Number(version)}, and needs a newer rewind-ir, since this one reads up to ${VERSION}`,
      );
  }

  private refuse(reason: string): never {
    throw new JournalError(this.count, reason);
  }
}

function tryParse(line: string): Fields | undefined {
  try {
    return Object(JSON.parse(line)) as Fields;
  } catch {
    return undefined;
  }
}
