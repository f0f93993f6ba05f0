/* A model of checkpoints and history that keeps a full snapshot of every state, for the tracker to agree with. */
import * as fc from 'fast-check';
import { checkOptions } from '../core/options.js';
import type { Change } from '../core/stream/change.js';
import type { Context } from '../core/stream/context.js';
import { EditError } from '../core/stream/edit-error.js';
import type { Checkpoint } from '../core/tracker/checkpoint.js';
import type { Step } from '../core/tracker/step.js';
import { Tracker } from '../core/tracker/tracker.js';
import { PropertyFailure } from '../pipeline/property-failure.js';
import { assertSame, type Snapshot } from './snapshot.js';

/** Some tracked state, a way to edit it, and a way to see all of it. */
export interface Editable<Edit> {
  /** The context that its edits go to. It must have no tracker yet, since the model makes its own. */
  readonly context: Context;
  /** It may throw an `EditError` to refuse. */
  edit(edit: Edit): void;
  /** The state as it is now. After a revert, an undo or a redo, it must equal the one taken in that state before. */
  snapshot(): Snapshot;
}

/** What `historyCommands` generates, for `fc.modelRun`. */
export type HistoryCommand<Edit> = fc.Command<HistoryModel<Edit>, Editable<Edit>>;

interface ModelStep {
  readonly state: Snapshot;
  readonly parent: ModelStep | null;
  readonly real: Step;
  redo: ModelStep | null;
}

interface ModelCheckpoint {
  readonly state: Snapshot;
  readonly changeCount: number;
  readonly real: Checkpoint;
}

/** The model for `historyCommands`. It makes the context's tracker, which `dispose` ends. */
export class HistoryModel<Edit> {
  private readonly tracker: Tracker;
  private readonly open: ModelCheckpoint[] = [];
  private readonly steps: ModelStep[];
  private current: ModelStep;
  private state: Snapshot;
  /** How many changes stand since the current step. */
  private changeCount = 0;
  /** What each listener heard, as `[listener, change]`. */
  private heard: (readonly [number, Change])[] = [];
  private readonly subscriptions;

  /**
   * Starts from the subject as it is now. It throws a `TrackerError` if the subject's context has a tracker already.
   */
  constructor(private readonly subject: Editable<Edit>) {
    const { context } = subject;
    this.tracker = new Tracker(context, { historyLimit: Infinity });
    this.state = subject.snapshot();
    this.current = { state: this.state, parent: null, real: this.tracker.currentStep, redo: null };
    this.steps = [this.current];
    this.subscriptions = [context.before$, context.changes$, context.changes$].map((stream, listener) =>
      stream.subscribe((change) => this.heard.push([listener, change])),
    );
  }

  /** How many checkpoints are open. */
  get depth(): number {
    return this.open.length;
  }

  /** Reverts what is open, undoes all steps, checks the state against the first, and ends the tracker. */
  dispose(): void {
    try {
      if (this.depth > 0) this.revert(this.depth - 1);
      this.goTo(0);
    } finally {
      for (const subscription of this.subscriptions) subscription.unsubscribe();
      this.tracker.dispose();
    }
  }

  /** @internal */
  edit(edit: Edit): void {
    let isRefused = false;
    try {
      this.subject.edit(edit);
    } catch (error) {
      if (!(error instanceof EditError)) throw error;
      isRefused = true;
    }
    const count = this.takeEvents('edit');
    if (isRefused && count > 0) throw new PropertyFailure(`a refused edit emitted ${count} changes`);
    if (count === 0) return this.expect(this.state, 'an edit with no event changed something');
    this.changeCount += count;
    this.state = this.subject.snapshot();
  }

  /** @internal */
  checkpoint(): void {
    this.closeStep();
    this.open.push({ state: this.state, changeCount: this.changeCount, real: this.tracker.checkpoint('model') });
  }

  /** @internal `outward` counts from the innermost checkpoint. */
  accept(outward: number): void {
    this.settle(outward).real.accept();
    this.expect(this.state, 'accepting changed something');
    this.closeStep();
  }

  /** @internal */
  revert(outward: number): void {
    const { real, state, changeCount } = this.settle(outward);
    real.revert();
    if (this.takeEvents('revert') !== this.changeCount - changeCount)
      throw new PropertyFailure('a revert did not emit one change for each edit');
    this.changeCount = changeCount;
    this.expect(state, 'the revert is not exact');
  }

  /** @internal */
  revertAndApply(): void {
    const edited = this.state;
    const { real } = this.open.at(-1)!;
    this.revert(0);
    this.tracker.apply(real.changes);
    this.changeCount += this.takeEvents('edit');
    // Uses inside constants are made anew, so only the text has to be the same.
    this.state = this.subject.snapshot();
    assertSame({ ...edited, items: [] }, { ...this.state, items: [] }, 'applying reverted changes gave something else');
  }

  /** @internal */
  travel(direction: 'undo' | 'redo'): void {
    this.closeStep();
    const target = direction === 'undo' ? this.current.parent : this.current.redo;
    if (this.tracker[direction]() !== (target !== null))
      throw new PropertyFailure(`${direction}() disagrees with the model`);
    this.takeEvents(direction);
    this.current = target ?? this.current;
    this.expect(this.current.state, `the ${direction} is not exact`);
  }

  /** @internal */
  goTo(pick: number): void {
    this.closeStep();
    this.current = this.steps[pick % this.steps.length];
    for (let step = this.current; step.parent !== null; step = step.parent) step.parent.redo = step;
    this.tracker.goTo(this.current.real);
    this.takeEvents('undo', 'redo');
    this.expect(this.current.state, 'the jump is not exact');
  }

  private settle(outward: number): ModelCheckpoint {
    return this.open.splice(this.depth - 1 - (outward % this.depth))[0];
  }

  private closeStep(): void {
    if (this.depth > 0 || this.changeCount === 0) return;
    this.current = this.current.redo = {
      state: this.state,
      parent: this.current,
      real: this.tracker.currentStep,
      redo: null,
    };
    this.steps.push(this.current);
    this.changeCount = 0;
  }

  private expect(state: Snapshot, what: string): void {
    assertSame(state, this.subject.snapshot(), what);
    this.state = state;
  }

  /** Checks that each change reached `before$` and then both subscribers in order, and returns how many there were. */
  private takeEvents(...origins: Change['origin'][]): number {
    const { heard } = this;
    const listeners = this.subscriptions.length;
    this.heard = [];
    const isOrdered = heard.every(
      ([listener, change], at) => listener === at % listeners && change === heard[at - listener][1],
    );
    if (!isOrdered || heard.length % listeners !== 0) throw new PropertyFailure('changes were not delivered in order');
    if (!heard.every(([, change]) => origins.includes(change.origin)))
      throw new PropertyFailure('a change has the wrong origin');
    return heard.length / listeners;
  }
}

/** An edit is drawn this many times as often as each other kind of command. */
const EDIT_WEIGHT = 7;

/** Edits, nested checkpoints, accepts, reverts, undos, redos and jumps, as commands that shrink and replay. */
export function historyCommands<Edit>(
  edits: fc.Arbitrary<Edit>,
  options: {
    /** The most commands in one run: 40 by default. */
    readonly maxCommands?: number;
  } = {},
): fc.Arbitrary<Iterable<HistoryCommand<Edit>>> {
  checkOptions('historyCommands()', options, ['maxCommands']);
  const { maxCommands = 40 } = options;
  type Model = HistoryModel<Edit>;
  type Command = HistoryCommand<Edit>;
  const command = (text: string, check: Command['check'], run: Command['run']): Command => ({
    check,
    run,
    toString: () => text,
  });
  const always = (): boolean => true;
  const inside = (model: Readonly<Model>): boolean => model.depth > 0;
  const outside = (model: Readonly<Model>): boolean => model.depth === 0;
  const editing = edits.map((edit) => command(`edit(${fc.stringify(edit)})`, always, (model) => model.edit(edit)));
  return fc.commands(
    [
      ...Array.from({ length: EDIT_WEIGHT }, () => editing),
      fc.constant(command('checkpoint', always, (model) => model.checkpoint())),
      fc.nat(2).map((outward) => command(`accept(${outward})`, inside, (model) => model.accept(outward))),
      fc.nat(2).map((outward) => command(`revert(${outward})`, inside, (model) => model.revert(outward))),
      fc.constant(command('revertAndApply', inside, (model) => model.revertAndApply())),
      fc
        .constantFrom('undo', 'redo')
        .map((direction) => command(direction, outside, (model) => model.travel(direction))),
      fc.nat(50).map((step) => command(`goTo(${step})`, outside, (model) => model.goTo(step))),
    ],
    { maxCommands, size: 'max', disableReplayLog: true },
  );
}

/** Runs commands against a model, and leaves the state as it was found. Throws a `PropertyFailure` if a law is broken. */
export function checkHistory<Edit>(subject: Editable<Edit>, commands: Iterable<HistoryCommand<Edit>>): void {
  const model = new HistoryModel(subject);
  try {
    fc.modelRun(() => ({ model, real: subject }), commands);
  } catch (error) {
    try {
      model.dispose();
    } catch {
      // After a first fault, the way back may fail too. The first says more.
    }
    throw error;
  }
  model.dispose();
}
