import type { Subscription } from 'rxjs';
import { isIrChange, type IrChange } from '../ir/changes/events.js';
import type { Operation } from '../ir/operation.js';
import type { Context } from '../stream/context.js';
import { TrackerError } from '../tracker/errors.js';
import { playBackward } from '../tracker/playback.js';
import type { StepMetadata } from '../tracker/step.js';
import { Tracker, type TrackerEvent } from '../tracker/tracker.js';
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
  /** Changes that no checkpoint holds. */
  private loose: IrChange[] = [];
  private stepCount = 0;
  private failure: { error: unknown } | undefined;

  /** `write` is given each line with its newline, first the header. If it throws, writing stops and `close` throws that. */
  constructor(
    module: Operation,
    codec: JournalCodec,
    private readonly write: (line: string) => void,
  ) {
    const { objects, fingerprint } = surveyInput(module, codec);
    const tracker = Tracker.of((this.context = module.context));
    this.assertSettled('start');
    this.encoder = new Encoder(codec, objects);
    write(seal({ format: FORMAT, version: VERSION, dialect: codec.dialect.name, fingerprint }));
    this.subscription = this.context.changes$.subscribe((change) => {
      if (tracker.depth === 0 && isIrChange(change)) this.loose.push(change);
    });
    this.subscription.add(tracker.events$.subscribe((event) => this.hear(event)));
  }

  /** Writes the edits that no step holds yet, and the line that says the journal is whole. */
  close(): void {
    if (this.subscription.closed) return;
    this.assertSettled('close');
    this.subscription.unsubscribe();
    this.writeLoose();
    if (this.failure) throw this.failure.error;
    this.write(seal({ end: this.stepCount }));
  }

  [Symbol.dispose](): void {
    this.close();
  }

  private assertSettled(action: string): void {
    if (Tracker.of(this.context).depth > 0)
      throw new TrackerError('checkpoint-open', `cannot ${action} a journal while a checkpoint is open`);
  }

  private hear(event: TrackerEvent): void {
    if ('step' in event || (event.kind === 'checkpoint' && event.checkpoint.depth === 0)) this.writeLoose();
    else if (event.kind === 'accept' && event.checkpoint.depth === 0) {
      const { label, metadata, changes } = event.checkpoint;
      this.writeSteps([{ label, metadata, changes: changes.filter(isIrChange) }]);
    }
  }

  private writeLoose(): void {
    const steps: { label: string | undefined; changes: IrChange[] }[] = [];
    for (const change of this.loose) {
      const label = change.origin === 'edit' ? undefined : change.origin;
      if (steps.length === 0 || steps.at(-1)!.label !== label) steps.push({ label, changes: [] });
      steps.at(-1)!.changes.push(change);
    }
    this.loose = [];
    this.writeSteps(steps);
  }

  private writeSteps(steps: readonly PendingStep[]): void {
    const changes = steps.flatMap((step) => step.changes);
    if (changes.length === 0 || this.failure) return;
    // A new node has to be written as it was made, so the steps are rewound unobserved, and encoded on the way forward.
    let applied = 0;
    this.context.silently(() => playBackward(this.context, changes, 'revert'));
    try {
      const lines = this.context.silently(() =>
        steps.map(({ label, metadata, changes: own }) => {
          for (const change of own) {
            this.encoder.add(change);
            changes[applied++].apply();
          }
          return seal({
            step: ++this.stepCount,
            label,
            metadata: metadata as Json | undefined,
            changes: this.encoder.take(),
          });
        }),
      );
      for (const line of lines) this.write(line);
    } catch (error) {
      this.context.silently(() => changes.slice(applied).forEach((change) => change.apply()));
      this.failure = { error };
    }
  }
}
