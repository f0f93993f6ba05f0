/*
 * A journal numbers its changes from 1, and a place in history is the state just after one of them, or 0 for the input. That
 * does not depend on how a tracker has split, merged or dropped its steps. This is how each side finds the places.
 */
import type { Change } from '../../core/stream/change.js';
import type { Position, Step } from '../../core/tracker/step.js';
import type { Tracker } from '../../core/tracker/tracker.js';

/** Where a writer's tracker is. */
export class WrittenPlaces {
  /** Undefined while the state is none that the journal knows. */
  present: number | undefined = 0;
  private readonly numbers = new WeakMap<Change, number>();
  /** For each change, the place that an undo of it leads to, if the journal knows that. */
  private readonly earlier: (number | undefined)[] = [undefined];

  /** Notes changes that history holds, and that lead on from the present. */
  add(changes: readonly Change[]): void {
    for (const change of changes) {
      this.numbers.set(change, this.earlier.length);
      this.earlier.push(this.present);
      this.present = this.earlier.length - 1;
    }
  }

  /** Notes changes that only the journal holds. No undo of the writer's leads back along them. */
  addUnheld(count: number): void {
    for (let index = 0; index < count; index++) this.earlier.push(undefined);
    this.present = this.earlier.length - 1;
  }

  /** The present is just after this change, which history holds. */
  markPresent(change: Change): void {
    this.numbers.set(change, this.present!);
  }

  followUndo(): void {
    this.present = this.present === undefined ? undefined : this.earlier[this.present];
  }

  /** Undefined for a change that the journal does not know. */
  placeAfter(change: Change): number | undefined {
    return this.numbers.get(change);
  }
}

/** Where those places are in a reader's tracker. */
export class ReadPlaces {
  present = 0;
  /** For each place, the step whose last change, or one of whose changes, leads to it. */
  private readonly steps: Step[];
  /** For each step, the number of its first change. */
  private readonly firsts = new Map<Step, number>();
  /** What a writer that goes on with the journal must know. */
  readonly written = new WrittenPlaces();

  constructor(private readonly tracker: Tracker) {
    this.steps = [tracker.currentStep];
  }

  /** The changes have just become a step, or have been merged into the last. */
  add(changes: readonly Change[]): void {
    const step = this.tracker.currentStep;
    if (!this.firsts.has(step)) {
      this.noteSplit(step.parent);
      this.firsts.set(step, this.steps.length);
    }
    for (let index = 0; index < changes.length; index++) this.steps.push(step);
    this.written.add(changes);
    this.present = this.steps.length - 1;
  }

  /** A step may have been split at the present. `head` is the one that now ends there. */
  noteSplit(head: Step | null): void {
    const tail = this.steps[this.present];
    if (head === null || head === tail) return;
    const first = this.firsts.get(tail) ?? this.present;
    this.steps.fill(head, first, this.present + 1);
    if (this.present === 0) return;
    this.firsts.set(head, first);
    this.firsts.set(tail, this.present + 1);
  }

  /** It throws if there is no such place, or history has dropped it. */
  goTo(place: number): void {
    this.tracker.goTo(this.targetFor(place));
    this.present = place;
    this.written.present = place;
  }

  private targetFor(place: number): Step | Position {
    const step = this.steps[place];
    if (step === undefined) throw new RangeError(`expected a change that the journal has, not ${place}`);
    return this.steps[place + 1] === step && place > 0 ? step.positionAt(place + 1 - this.firsts.get(step)!) : step;
  }
}
