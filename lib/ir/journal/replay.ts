import { checkOptions } from '../../core/options.js';
import type { StepMetadata } from '../../core/tracker/step.js';
import { DEFAULT_HISTORY_LIMIT, Tracker } from '../../core/tracker/tracker.js';
import type { Operation } from '../operation.js';
import { decodeSource, MAX_SOURCE_SIZE } from '../text/decode.js';
import { Decoder, list } from './decoder.js';
import {
  FORMAT,
  isSealed,
  JournalError,
  surveyInput,
  VERSION,
  type Entry,
  type JournalCodec,
  type Json,
} from './format.js';

/** What `replayJournal` did. */
export interface ReplayResult {
  /** How many steps it applied. */
  readonly steps: number;
  /** Set if the journal was cut off, as by a crash. */
  readonly warning: string | undefined;
}

const NEWLINE = 0x0a;
/** Lines are counted from 1, and the first is the header. */
const FIRST_STEP_LINE = 2;

type Line = Readonly<Record<string, Json | undefined>>;

/**
 * Applies a journal to the module that it was started on, freshly read, up to step `to`; step 0 is the input. Each step
 * becomes an undo step. All lines are checked first, and none is ever half applied: a bad one throws a `JournalError`.
 */
export function replayJournal(
  module: Operation,
  codec: JournalCodec,
  journal: string | Uint8Array,
  options: {
    /**
     * The last step to apply; by default, the journal's last. If there is no such step, nothing is applied and it
     * throws.
     */
    readonly to?: number;
  } = {},
): ReplayResult {
  checkOptions('replayJournal()', options, ['to']);
  const { to } = options;
  if (to !== undefined && !(Number.isInteger(to) && to >= 0))
    throw new RangeError(`a step is a whole number from 0 up, not ${to}`);
  const { objects, fingerprint } = surveyInput(module, codec);
  const lines = linesOf(journal);
  checkHeader(lines[0].trimEnd(), codec, fingerprint);
  const { steps, warning } = readSteps(lines, to ?? Infinity);
  if (to !== undefined && steps.length < to)
    throw new JournalError(FIRST_STEP_LINE + steps.length, `there is no step ${to}: the last is ${steps.length}`);

  const historyLimit = steps.length + DEFAULT_HISTORY_LIMIT;
  const tracker = Tracker.find(module.context) ?? new Tracker(module.context, { historyLimit });
  const decoder = new Decoder(module.context, codec, objects);
  steps.forEach(({ label, metadata, changes }, index) => {
    const apply = (): void => {
      try {
        decoder.applyStep(list(changes ?? null).map(list) as Entry[]);
      } catch (error) {
        const reason = `this step cannot be applied: ${(error as Error).message}`;
        throw Object.assign(new JournalError(FIRST_STEP_LINE + index, reason), { cause: error });
      }
    };
    tracker.transact(() => module.context.batch(apply), {
      label: typeof label === 'string' ? label : undefined,
      metadata: metadata as StepMetadata,
    });
  });
  return { steps: steps.length, warning };
}

/** A journal may outgrow both the limit on sources and the longest string, and is then decoded line by line. */
function linesOf(journal: string | Uint8Array): string[] {
  const isHuge = journal?.length > MAX_SOURCE_SIZE;
  if (!isHuge) return decodeSource(journal, 'the journal').split('\n');
  if (typeof journal === 'string') return journal.split('\n');
  const decoder = new TextDecoder();
  const lines: string[] = [];
  for (let start = 0; start <= journal.length;) {
    const newline = journal.indexOf(NEWLINE, start);
    const end = newline < 0 ? journal.length : newline;
    lines.push(decoder.decode(journal.subarray(start, end)));
    start = end + 1;
  }
  return lines;
}

function tryParse(line: string): Line | undefined {
  try {
    return Object(JSON.parse(line)) as Line;
  } catch {
    return undefined;
  }
}

function checkHeader(line: string, codec: JournalCodec, fingerprint: string): void {
  const refuse = (reason: string): never => {
    throw new JournalError(1, reason);
  };
  const header = tryParse(line);
  if (header?.format !== FORMAT) return refuse('this is not a rewind-ir journal, or its first line is damaged');
  if (Number(header.version) > VERSION)
    refuse(
      `this journal has version ${Number(header.version)}, and needs a newer rewind-ir, since this one reads up to ${VERSION}`,
    );
  if (!isSealed(line) || header.version !== VERSION) refuse('this line is damaged');
  if (header.dialect !== codec.dialect.name || header.fingerprint !== fingerprint)
    refuse('this journal was written for another input');
}

function readSteps(lines: readonly string[], to: number): { steps: Line[]; warning: string | undefined } {
  const steps: Line[] = [];
  for (let index = 1; steps.length < to; index++) {
    const text = lines[index]?.trimEnd() ?? '';
    const line = isSealed(text) ? tryParse(text) : undefined;
    const isLast = index >= lines.length - 1;
    // A crash leaves the last line without its end. A whole line that fails its check is damage.
    if (line === undefined && isLast && (text === '' || tryParse(text) === undefined)) {
      const warning = `the journal is cut off at line ${index + 1}; its ${steps.length} whole steps were replayed`;
      return { steps, warning };
    }
    if (line === undefined) throw new JournalError(index + 1, 'this line is damaged');
    if (line.end === steps.length) {
      if (lines.slice(index + 1).some((each) => each.trim() !== ''))
        throw new JournalError(index + 2, 'there is more after the end of the journal');
      break;
    }
    if (line.step !== steps.length + 1)
      throw new JournalError(index + 1, `expected step ${steps.length + 1}: a line is missing or repeated`);
    steps.push(line);
  }
  return { steps, warning: undefined };
}
