/* Does to a tracker what the lines of a journal say. */
import type { Change } from '../../core/stream/change.js';
import { TrackerError } from '../../core/tracker/errors.js';
import type { Span, StepMetadata } from '../../core/tracker/step.js';
import { DEFAULT_HISTORY_LIMIT } from '../../core/tracker/options.js';
import { Tracker } from '../../core/tracker/tracker.js';
import { untrack } from '../../objects/raw.js';
import { count, list, text } from './decoder.js';
import { JournalError, type Entry, type Json } from './format.js';
import type { Fields, Line } from './lines.js';
import { ReadPlaces } from './places.js';
import type { ChangeDecoder, JournalSubject } from './subject.js';

/** How far a journal has been replayed. */
export interface ReplayResult {
  /** How many of its steps have been applied. An undo, a redo or a jump counts as one. */
  readonly steps: number;
  /** Set if the journal was cut off, as by a crash. */
  readonly warning: string | undefined;
}

/** The players that have come to the end of their journals, by the results that they gave. */
const finished = new WeakMap<ReplayResult, Player>();

export class Player {
  readonly places: ReadPlaces;
  stepCount = 0;
  /** Whether the journal's last line lacks its newline. */
  endsMidLine = false;
  private readonly tracker: Tracker;
  private readonly decoder: ChangeDecoder;
  /** That of the tracker which the context had, if it had one. */
  private readonly ownLimit: number | undefined;
  /** Undefined if the writer held no history, or does not say. */
  private writersLimit: number | undefined;
  private lastChange: Change | undefined;

  constructor(
    private readonly root: object,
    readonly subject: JournalSubject,
  ) {
    this.ownLimit = Tracker.find(subject.context)?.historyLimit;
    this.tracker = Tracker.of(subject.context);
    this.tracker.endLooseStep();
    this.decoder = subject.createDecoder();
    this.places = new ReadPlaces(this.tracker);
  }

  /** It throws unless the result is that of a whole journal, on this root, which has not changed since. */
  static toContinue(result: ReplayResult, root: object): Player {
    const player = finished.get(result);
    if (player === undefined || untrack(player.root) !== untrack(root))
      throw new TypeError(
        'a writer continues what replayJournal() gave for the whole of a journal, on the same root, and only once',
      );
    const [latest] = player.tracker.latestFirst();
    if (latest !== player.lastChange)
      throw new TrackerError(
        'unknown-step',
        'cannot continue the journal: there has been an edit or an undo since its replay',
      );
    finished.delete(result);
    return player;
  }

  /** No line is ever half applied: a bad one throws a `JournalError`. */
  play({ number, fields }: Line): void {
    try {
      if (fields.step !== undefined) this.playStep(fields);
      else if (fields.end === undefined) this.setLimit(fields.limit);
    } catch (error) {
      throw Object.assign(new JournalError(number, `this step cannot be applied: ${(error as Error).message}`), {
        cause: error,
      });
    }
  }

  /** Gives the tracker the limit that it is to keep. */
  release(): void {
    const historyLimit = this.ownLimit ?? this.writersLimit ?? this.stepCount + DEFAULT_HISTORY_LIMIT;
    Tracker.of(this.subject.context, { historyLimit });
  }

  /** The result for a journal that has been played to its end. */
  finish(warning: string | undefined): ReplayResult {
    const result = { steps: this.stepCount, warning };
    [this.lastChange] = this.tracker.latestFirst();
    finished.set(result, this);
    return result;
  }

  private playStep(fields: Fields): void {
    const { tracker, places } = this;
    if (fields.go !== undefined) places.goTo(count(fields.go));
    else if (fields.clear === true) tracker.clearHistory();
    else if ('limit' in fields) this.setLimit(fields.limit);
    else this.addStep(fields);
    if (fields.clear === true || ('limit' in fields && tracker.isAtEndOfStep)) places.noteSplit(tracker.currentStep);
    this.stepCount++;
  }

  private addStep({ label, metadata, merge, positions = [], changes }: Fields): void {
    const { tracker, subject } = this;
    const checkpoint = tracker.transact(
      (open) => {
        subject.context.batch(() => this.decoder.applyStep(list(changes ?? null).map(list) as Entry[]));
        tracker.shape(open, {
          spans: list(positions).map((each) => spanOf(each, open.changeCount)),
          merges: merge === true,
        });
        return open;
      },
      { label: typeof label === 'string' ? label : undefined, metadata: metadata as StepMetadata },
    );
    if (checkpoint.changeCount > 0) this.places.add(checkpoint.changes);
  }

  /** While it plays, history must hold all that the writer's did. */
  private setLimit(limit: Json | undefined): void {
    this.writersLimit = limit === null ? Infinity : count(limit ?? 0) || undefined;
    const historyLimit = Math.max(this.ownLimit ?? 0, this.writersLimit ?? this.ownLimit ?? Infinity);
    Tracker.of(this.subject.context, { historyLimit });
  }
}

function spanOf(json: Json, changeCount: number): Span {
  const [label, metadata, start, end] = list(json);
  if (count(start) >= count(end) || count(end) > changeCount) throw new Error('expected a position inside the step');
  return {
    label: text(label),
    metadata: (metadata ?? undefined) as StepMetadata | undefined,
    start: count(start),
    end: count(end),
  };
}
