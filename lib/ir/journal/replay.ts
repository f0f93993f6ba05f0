import type { OperatorFunction } from 'rxjs';
import { Observable } from 'rxjs/internal/Observable';
import { checkOptions } from '../../core/options.js';
import { decodeSource, MAX_SOURCE_SIZE } from '../text/decode.js';
import { isSealed, JournalError, type JournalCodec } from './format.js';
import { LineChecker, type Line } from './lines.js';
import type { ObjectCodec } from './object-codec.js';
import { Player, type ReplayResult } from './player.js';
import { subjectOf } from './subject.js';

const NEWLINE = 0x0a;

/**
 * Applies a journal to the module or the tree that it was started on, freshly made, up to step `to`; step 0 is the input. The
 * tracker then has the history that the writer's had. All lines are checked first, and none is ever half applied: a bad one
 * throws a `JournalError`.
 */
export function replayJournal(
  root: object,
  codec: JournalCodec | ObjectCodec,
  journal: string | Uint8Array,
  options: {
    /** The last step to apply; by default, the journal's last. If there is no such step, nothing is applied and it throws. */
    readonly to?: number;
  } = {},
): ReplayResult {
  checkOptions('replayJournal()', options, ['to']);
  const { to } = options;
  if (to !== undefined && !(Number.isInteger(to) && to >= 0))
    throw new RangeError(`a step is a whole number from 0 up, not ${to}`);
  const subject = subjectOf(root, codec);
  const checker = new LineChecker(subject);
  const texts = linesOf(journal);
  const lines: Line[] = [];
  for (const text of texts) {
    if (lines.length > 0 && checker.stepCount === to) break;
    const line = checker.check(text);
    if (line !== undefined) lines.push(line);
  }
  if (to !== undefined && checker.stepCount < to)
    throw new JournalError(
      lines.findLast(({ fields }) => fields.end === undefined)!.number + 1,
      `there is no step ${to}: the last is ${checker.stepCount}`,
    );

  const player = new Player(root, subject);
  player.endsMidLine = texts.at(-1) !== '';
  try {
    for (const line of lines) player.play(line);
  } finally {
    player.release();
  }
  return to === undefined ? player.finish(checker.finish()) : { steps: to, warning: undefined };
}

/**
 * An operator that replays a journal as it grows. It takes the journal's text or bytes, in pieces of any size, and emits after
 * each step. A line that is damaged or missing is a `JournalError`, and nothing after it is applied. If the source completes
 * before the journal does, a last result has a warning. Nothing else may edit the root meanwhile.
 */
export function followJournal(
  root: object,
  codec: JournalCodec | ObjectCodec,
): OperatorFunction<string | Uint8Array, ReplayResult> {
  return (pieces) =>
    new Observable((subscriber) => {
      const subject = subjectOf(root, codec);
      const checker = new LineChecker(subject);
      const player = new Player(root, subject);
      const splitter = new LineSplitter();
      const take = (texts: readonly string[]): void => {
        try {
          for (const text of texts) {
            const line = subscriber.closed ? undefined : checker.check(text);
            if (line !== undefined) player.play(line);
            if (line?.fields.step !== undefined) subscriber.next({ steps: player.stepCount, warning: undefined });
          }
        } catch (error) {
          subscriber.error(error);
        }
      };
      subscriber.add(() => player.release());
      return pieces.subscribe({
        next: (piece) => take(splitter.add(piece)),
        error: (error) => subscriber.error(error),
        complete() {
          take([splitter.rest]);
          const warning = subscriber.closed ? undefined : checker.finish();
          if (warning !== undefined) subscriber.next({ steps: player.stepCount, warning });
          subscriber.complete();
        },
      });
    });
}

/** Cuts pieces of text into lines. A line that is sealed need not wait for its newline. */
class LineSplitter {
  rest = '';
  private readonly decoder = new TextDecoder();
  private isNewlineOwed = false;

  add(piece: string | Uint8Array): string[] {
    const text = typeof piece === 'string' ? piece : this.decoder.decode(piece, { stream: true });
    const lines = text.split('\n');
    lines[0] = this.rest + lines[0];
    this.rest = lines.pop()!;
    if (this.isNewlineOwed && lines[0]?.trim() === '') lines.shift();
    if (text.includes('\n')) this.isNewlineOwed = false;
    if (!text.endsWith('"}') || !isSealed(this.rest)) return lines;
    lines.push(this.rest);
    this.rest = '';
    this.isNewlineOwed = true;
    return lines;
  }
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
