import type { Change } from '../stream/change.js';
import { TrackerError } from './errors.js';
import { Position, Step, type StepMetadata } from './step.js';

/** Moves the state through `step._changes`, from one offset to another, in either direction. */
export type Travel = (step: Step, from: number, to: number) => void;

/** The tree of steps, and where in it the present is. It decides the route; the tracker makes the changes. */
export class StepTree {
  root = new Step(0, null, [], []);
  current = this.root;
  /** How many of the current step's changes are applied: all, except at a position inside it. */
  private offset = 0;
  /** Every step but the root, oldest first. */
  readonly steps = new Set<Step>();
  private lastId = 0;

  constructor(readonly limit: number) {}

  get undoTarget(): Step | null {
    return this.current._parent;
  }

  get redoTarget(): Step | null {
    return this.offset < this.current._changes.length ? this.current : this.current._redo;
  }

  add(changes: readonly Change[], positions: readonly Position[], label?: string, metadata?: StepMetadata): void {
    if (this.limit === 0) return;
    if (this.offset < this.current._changes.length) this.splitCurrent();
    const step = new Step(++this.lastId, this.current, changes, positions, label, metadata);
    this.current._children.push(step);
    this.current._redo = step;
    this.steps.add(step);
    this.current = step;
    this.offset = changes.length;
    while (this.steps.size > this.limit) this.dropOldest();
  }

  /** Undoes to the common ancestor, and redoes from there. */
  goTo(target: Step | Position, travel: Travel): void {
    const goal = target instanceof Position ? target._step : target;
    if (goal !== this.root && !this.steps.has(goal)) {
      throw new TrackerError('unknown-step', 'that step is not in this history: it was dropped, or never belonged');
    }
    const descent: Step[] = [];
    let ancestor = goal;
    for (; !ancestor._applied; ancestor = ancestor._parent!) descent.push(ancestor);

    while (this.current !== ancestor) {
      this.seek(0, travel);
      this.current._applied = false;
      this.current = this.current._parent!;
      this.offset = this.current._changes.length;
    }
    for (const step of descent.reverse()) {
      this.seek(this.current._changes.length, travel);
      this.current._redo = step;
      step._applied = true;
      this.current = step;
      this.offset = 0;
    }
    this.seek(target instanceof Position ? target._end : goal._changes.length, travel);
  }

  /** Makes the present the root, and drops all else. */
  clear(): void {
    if (this.offset < this.current._changes.length) this.splitCurrent();
    for (const step of [this.root, ...this.steps]) release(step);
    this.steps.clear();
    this.root = this.current;
    this.offset = 0;
  }

  private seek(offset: number, travel: Travel): void {
    const from = this.offset;
    this.offset = offset;
    if (from !== offset) travel(this.current, from, offset);
  }

  /** A branch is about to start inside the current step, so its first part becomes a step of its own. */
  private splitCurrent(): void {
    const { current: tail, offset } = this;
    const parent = tail._parent!;
    const passed = tail._positions.filter((position) => position._end <= offset);
    const head = new Step(++this.lastId, parent, tail._changes.slice(0, offset), passed, tail.label, tail.metadata);
    parent._children[parent._children.indexOf(tail)] = parent._redo = head;
    head._children.push(tail);
    tail._parent = head;
    tail._applied = false;
    tail._changes = tail._changes.slice(offset);
    tail._positions = tail._positions.slice(passed.length);
    for (const position of tail._positions) {
      position._start -= offset;
      position._end -= offset;
    }
    this.steps.add(head);
    this.current = head;
  }

  /** Abandoned branches of the root go first, tip by tip; then the root itself moves up. */
  private dropOldest(): void {
    const { root } = this;
    let step = root._children.find((child) => !child._applied);
    if (step === undefined) {
      const [heir] = root._children;
      release(root);
      heir._parent = null;
      heir._changes = heir._positions = [];
      this.steps.delete((this.root = heir));
      return;
    }
    while (step._children.length > 0) step = step._children[0];
    const parent = step._parent!;
    parent._children = parent._children.filter((child) => child !== step);
    if (parent._redo === step) parent._redo = parent._children.at(-1) ?? null;
    release(step);
    this.steps.delete(step);
  }
}

/** A handle to a dropped step must not keep the rest of history alive. */
function release(step: Step): void {
  step._parent = step._redo = null;
  step._children = [];
  step._changes = step._positions = [];
}
