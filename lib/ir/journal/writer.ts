import type { Subscription } from 'rxjs';
import { checkOptions } from '../../core/options.js';
import type { Change } from '../../core/stream/change.js';
import type { Checkpoint } from '../../core/tracker/checkpoint.js';
import { TrackerError } from '../../core/tracker/errors.js';
import { lookBack } from '../../core/tracker/playback.js';
import type { TrackerEvent } from '../../core/tracker/events.js';
import { Tracker } from '../../core/tracker/tracker.js';
import { FORMAT, seal, VERSION, type JournalCodec, type Json } from './format.js';
import type { ObjectCodec } from './object-codec.js';
import { WrittenPlaces } from './places.js';
import { Player, type ReplayResult } from './player.js';
import { subjectOf, type ChangeEncoder } from './subject.js';

/** Options of a `JournalWriter`. */
export interface JournalWriterOptions {
  /** What `replayJournal` has just given for this root. The lines are then for the end of that journal. */
  readonly continues?: ReplayResult;
}

/**
 * Streams history from now on as JSON Lines, for `replayJournal`: each step that is kept, and each undo, redo and jump. What is
 * reverted costs it nothing and leaves no trace.
 */
export class JournalWriter implements Disposable {
  private readonly tracker: Tracker;
  private readonly encoder: ChangeEncoder;
  private readonly places: WrittenPlaces;
  private readonly subscription: Subscription;
  /** The changes that are in place and not yet written, those under open checkpoints last. */
  private pending: Change[] = [];
  /** The loose edits with which steps have begun, of which no event tells. */
  private readonly stepStarts = new WeakSet<Change>();
  private stepCount = 0;
  /** Whether the last line made the step that history made last, so that a merge into that can be written as one. */
  private isAtNewestStep = false;
  private failure: { error: unknown } | undefined;

  /**
   * `write` is given each line with its newline, first the header. If it throws, or a value cannot be written, writing stops, and
   * `flush` and `close` throw that.
   */
  constructor(
    root: object,
    codec: JournalCodec | ObjectCodec,
    private readonly write: (line: string) => void,
    options: JournalWriterOptions = {},
  ) {
    checkOptions('a JournalWriter', options, ['continues']);
    const player = options.continues && Player.toContinue(options.continues, root);
    const subject = player?.subject ?? subjectOf(root, codec);
    const { context, dialect, fingerprint } = subject;
    this.tracker = Tracker.of(context);
    this.closeLooseStep('start');
    this.encoder = subject.createEncoder();
    this.places = player?.places.written ?? new WrittenPlaces();
    const [latest] = this.tracker.latestFirst();
    if (latest !== undefined) this.places.markPresent(latest);
    this.stepCount = player?.stepCount ?? 0;
    // A line that was cut off must be ended first.
    if (player)
      write(
        `${player.endsMidLine ? '\n' : ''}${seal({ resume: this.stepCount, version: VERSION, limit: this.limit })}`,
      );
    else write(seal({ format: FORMAT, version: VERSION, dialect, fingerprint, limit: this.limit }));
    this.subscription = context.watch((change) => this.follow(change));
    this.subscription.add(this.tracker.events$.subscribe((event) => this.hear(event)));
  }

  /** Ends the step that gathers the edits made outside any checkpoint, and writes it. */
  flush(): void {
    this.closeLooseStep('flush');
    this.writePending();
    if (this.failure) throw this.failure.error;
  }

  /** Flushes, and writes the line that says the journal is whole. */
  close(): void {
    if (this.subscription.closed) return;
    this.closeLooseStep('close');
    this.subscription.unsubscribe();
    this.flush();
    this.write(seal({ end: this.stepCount }));
  }

  /** The same as `close`, for `using`. */
  [Symbol.dispose](): void {
    this.close();
  }

  /** JSON has no infinity. */
  private get limit(): number | null {
    return Number.isFinite(this.tracker.historyLimit) ? this.tracker.historyLimit : null;
  }

  private closeLooseStep(action: string): void {
    if (this.tracker.depth > 0)
      throw new TrackerError('checkpoint-open', `cannot ${action} a journal while a checkpoint is open`);
    this.tracker.endLooseStep();
  }

  private follow(change: Change): void {
    if (!this.tracker.context.isObserved) return;
    if (change.origin === 'revert') this.pending.pop();
    else this.pending.push(change);
    if (change.origin === 'edit' && this.tracker.hasJustBegunLooseStep) this.stepStarts.add(change);
  }

  /** Events only say where steps end. So one that is missed, when the stack runs out, loses no change. */
  private hear(event: TrackerEvent): void {
    if (event.kind === 'clear') this.writePending({ last: { clear: true } });
    else if (event.kind === 'limit') this.writePending({ last: { limit: this.limit } });
    else if ('step' in event) this.writePending();
    else if (event.checkpoint.depth === 0)
      this.writePending({ accepted: event.kind === 'accept' ? event.checkpoint : undefined });
  }

  /** The latest changes are those of `accepted`, if it is given. `last` is a line to write after all. */
  private writePending({ accepted, last }: { accepted?: Checkpoint; last?: Record<string, Json> } = {}): void {
    // A limit can be set while a checkpoint is open, whose changes are not kept yet.
    const all = this.pending;
    this.pending = all.splice(all.length - this.tracker.unsettledCount);
    if (this.failure) return;
    try {
      const own = all.splice(all.length - (accepted?.changeCount ?? 0));
      const runs = [...runsOf(all, this.stepStarts), own].filter((run) => run.length > 0);
      for (const [index, run] of runs.entries()) {
        const later = [...runs.slice(index + 1).flat(), ...this.pending];
        if (run[0].origin === 'edit') this.writeStep(run, later, run === own ? accepted : undefined);
        else this.writeJourney(run, later);
      }
      if (last !== undefined) this.writeLine(last);
    } catch (error) {
      this.failure = { error };
    }
  }

  /** `later` are the changes that have been made since. */
  private writeStep(all: readonly Change[], later: readonly Change[], checkpoint: Checkpoint | undefined): void {
    const selected = this.encoder.select(all);
    const merge = (checkpoint?.isMerged && this.isAtNewestStep) || undefined;
    this.isAtNewestStep = merge === true;
    if (selected.length === 0) return;
    const { entries } = this.encode(all, selected, later);
    const { label, metadata } = checkpoint ?? {};
    this.writeLine({
      label,
      metadata: metadata as Json,
      merge,
      positions: checkpoint && positionsOf(checkpoint, all, selected),
      changes: entries,
    });
    this.places.add(selected);
    this.isAtNewestStep = true;
  }

  /** A journey to a state that the journal does not know, such as one from before it, is written as the changes that it made. */
  private writeJourney(all: readonly Change[], later: readonly Change[]): void {
    const { places, encoder } = this;
    const from = places.present;
    const answers = all.map((change) => encoder.wasSelected(change));
    const own = all.filter((_, index) => answers[index] !== false);
    if (own.length === 0) return;
    for (const { origin } of own) if (origin === 'undo') places.followUndo();
    if (own.at(-1)!.origin === 'redo') places.present = later.length === 0 ? this.placeOfLatest() : undefined;
    if (places.present !== undefined && !answers.includes(undefined)) {
      if (places.present !== from) this.writeLine({ go: places.present });
      return;
    }
    const { entries, changeCount } = this.encode(all, own, later);
    this.writeLine({ label: own.at(-1)!.origin, changes: entries });
    places.addUnheld(changeCount);
  }

  private placeOfLatest(): number | undefined {
    for (const change of this.tracker.latestFirst()) {
      const place = this.places.placeAfter(change);
      if (place !== undefined || this.encoder.wasSelected(change) !== false) return place;
    }
    return undefined;
  }

  /** A new node has to be written as it was made, so each change is encoded in the state just before it. */
  private encode(
    all: readonly Change[],
    selected: readonly Change[],
    later: readonly Change[],
  ): ReturnType<ChangeEncoder['take']> {
    const isSelected = membershipIn(selected, all);
    return lookBack(this.tracker.context, later.length > 0 ? [...all, ...later] : all, (stepForward) => {
      for (const change of all) {
        if (isSelected(change)) this.encoder.add(change);
        stepForward();
      }
      return this.encoder.take();
    });
  }

  private writeLine(fields: Record<string, Json | undefined>): void {
    this.stepCount++;
    this.isAtNewestStep = false;
    this.write(seal({ step: this.stepCount, ...fields }));
  }
}

/** Changes that no checkpoint holds come in runs: of edits, or of the undos and redos of one journey. */
function runsOf(changes: readonly Change[], starts: WeakSet<Change>): Change[][] {
  const runs: Change[][] = [];
  for (const change of changes) {
    const previous = runs.at(-1)?.at(-1)?.origin;
    const goesOn = previous === change.origin || (previous === 'undo' && change.origin === 'redo');
    if (goesOn && !starts.has(change)) runs.at(-1)!.push(change);
    else runs.push([change]);
  }
  return runs;
}

function membershipIn(selected: readonly Change[], all: readonly Change[]): (change: Change) => boolean {
  if (selected.length === all.length) return () => true;
  const members = new Set(selected);
  return (change) => members.has(change);
}

/** The labelled checkpoints inside a step, counted in the changes that are written. */
function positionsOf({ spans }: Checkpoint, all: readonly Change[], selected: readonly Change[]): Json | undefined {
  if (spans.length === 0) return undefined;
  const isSelected = membershipIn(selected, all);
  const counts = [0];
  for (const change of all) counts.push(counts.at(-1)! + Number(isSelected(change)));
  const written = spans.filter(({ start, end }) => counts[end] > counts[start]);
  return written.map(({ label, metadata, start, end }) => [
    label,
    (metadata ?? null) as Json,
    counts[start],
    counts[end],
  ]);
}
