import type { Subscription } from 'rxjs';
import type { Change } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import type { Checkpoint } from '../../core/tracker/checkpoint.js';
import { TrackerError } from '../../core/tracker/errors.js';
import { lookBack } from '../../core/tracker/playback.js';
import type { StepMetadata } from '../../core/tracker/step.js';
import { Tracker, type TrackerEvent } from '../../core/tracker/tracker.js';
import { isIrChange, type IrChange } from '../changes/events.js';
import type { Operation } from '../operation.js';
import { Encoder } from './encoder.js';
import { FORMAT, seal, surveyInput, VERSION, type JournalCodec, type Json } from './format.js';

interface PendingStep {
  readonly label?: string;
  readonly metadata?: StepMetadata;
  readonly changes: readonly IrChange[];
}

/**
 * Streams the steps that are kept from now on as JSON Lines, for `replayJournal`. What is reverted costs it nothing and
 * leaves no trace. An undo or redo is written as a step. Changes made through `track` or `defineChange` are left out.
 */
export class JournalWriter implements Disposable {
  private readonly context: Context;
  private readonly encoder: Encoder;
  private readonly subscription: Subscription;
  /** The changes that are in place and not yet written, those under open checkpoints last. */
  private pending: Change[] = [];
  private stepCount = 0;
  private failure: { error: unknown } | undefined;

  /** `write` is given each line with its newline, first the header. If it throws, writing stops and `close` throws that. */
  constructor(
    module: Operation,
    codec: JournalCodec,
    private readonly write: (line: string) => void,
  ) {
    const { objects, fingerprint } = surveyInput(module, codec);
    this.context = module.context;
    const tracker = Tracker.of(this.context);
    this.assertSettled('start');
    this.encoder = new Encoder(codec, objects);
    write(seal({ format: FORMAT, version: VERSION, dialect: codec.dialect.name, fingerprint }));
    this.subscription = this.context.watch((change) => this.follow(change));
    this.subscription.add(tracker.events$.subscribe((event) => this.hear(event)));
  }

  /** Writes the edits that no step holds yet, and the line that says the journal is whole. */
  close(): void {
    if (this.subscription.closed) return;
    this.assertSettled('close');
    this.subscription.unsubscribe();
    this.writePending();
    if (this.failure) throw this.failure.error;
    this.write(seal({ end: this.stepCount }));
  }

  /** The same as `close`, for `using`. */
  [Symbol.dispose](): void {
    this.close();
  }

  private assertSettled(action: string): void {
    if (Tracker.of(this.context).depth > 0)
      throw new TrackerError('checkpoint-open', `cannot ${action} a journal while a checkpoint is open`);
  }

  private follow(change: Change): void {
    if (!this.context.isObserved) return;
    if (change.origin === 'revert') this.pending.pop();
    else this.pending.push(change);
  }

  /** Events only say where steps end. So one that is missed, when the stack runs out, loses no change. */
  private hear(event: TrackerEvent): void {
    if ('step' in event) this.writePending();
    else if (event.checkpoint.depth === 0) this.writePending(event.kind === 'accept' ? event.checkpoint : undefined);
  }

  /** The latest changes are those of `accepted`, if it is given. */
  private writePending(accepted?: Checkpoint): void {
    const changes = this.pending;
    this.pending = [];
    if (this.failure) return;
    try {
      const own = changes.splice(changes.length - (accepted?.changeCount ?? 0));
      const last = { label: accepted?.label, metadata: accepted?.metadata, changes: own.filter(isIrChange) };
      const steps = [...looseSteps(changes.filter(isIrChange)), last].filter((step) => step.changes.length > 0);
      for (const line of this.encode(steps)) this.write(line);
    } catch (error) {
      this.failure = { error };
    }
  }

  /** A new node has to be written as it was made, so each change is encoded in the state just before it. */
  private encode(steps: readonly PendingStep[]): string[] {
    if (steps.length === 0) return [];
    const all = steps.flatMap((step) => step.changes);
    return lookBack(this.context, all, (stepForward) =>
      steps.map(({ label, metadata, changes }) => {
        for (const change of changes) {
          this.encoder.add(change);
          stepForward();
        }
        this.stepCount++;
        return seal({ step: this.stepCount, label, metadata: metadata as Json, changes: this.encoder.take() });
      }),
    );
  }
}

/** Changes that no checkpoint holds make a step for each run of edits, of undos or of redos. */
function looseSteps(changes: readonly IrChange[]): PendingStep[] {
  const steps: { label: string | undefined; changes: IrChange[] }[] = [];
  for (const change of changes) {
    const label = change.origin === 'edit' ? undefined : change.origin;
    if (steps.length === 0 || steps.at(-1)!.label !== label) steps.push({ label, changes: [] });
    steps.at(-1)!.changes.push(change);
  }
  return steps;
}
