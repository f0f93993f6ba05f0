/*
 * The tree of steps, and where in it the present is.
 *
 * The stack can run out at any call. So each method makes its calls first, and then changes the tree by plain
 * assignments: a throw leaves the tree as it was, or wholly changed.
 */
import { redoOf, type Change } from '../stream/change.js';
import type { Context } from '../stream/context.js';
import { TrackerError } from './errors.js';
import { Position, Step, type StepMetadata } from './step.js';

/** Part of a way through history: all or some of one step's changes, taken back or made again. */
export interface Move {
  readonly kind: 'undo' | 'redo';
  readonly step: Step;
}

/** The steps of one tracker. A loose edit is one that is made outside any checkpoint. */
export class History {
  /** The oldest state in reach. It holds no changes. */
  root = new Step(0, null, [], []);
  /** The step that the present is at the end of, or inside. */
  current = this.root;
  /** Every step but the root, oldest first. */
  readonly steps = new Set<Step>();
  /** How many of the current step's changes are applied: all, except at a position inside it. */
  private offset = 0;
  /** Whether the current step still gathers the edits that are made outside any checkpoint. */
  private isGathering = false;
  /** Whether a user may hold the current step, as a name for the present state. */
  private isCurrentHeld = false;
  private lastId = 0;
  /** The step that was made last, for as long as the present has stayed at its end. */
  private newest: Step | null = null;

  constructor(
    private readonly context: Context,
    /** How many steps it holds at most, not counting the root. */
    public limit: number,
  ) {}

  /** Where `undo` goes, if anywhere. */
  get undoTarget(): Step | null {
    return this.current._parent;
  }

  /** Where `redo` goes, if anywhere. From inside a step, that is the step's end. */
  get redoTarget(): Step | null {
    return this.isInsideStep ? this.current : this.current._redo;
  }

  get canExtend(): boolean {
    return this.newest === this.current && this.current !== this.root;
  }

  get isInsideStep(): boolean {
    return this.offset < this.current._changes.length;
  }

  /** Makes a step of changes that are in place, and takes over both lists. Call `trim` afterwards. */
  add(changes: Change[], positions: Position[], label?: string, metadata?: StepMetadata): void {
    if (this.limit === 0) return;
    if (this.isInsideStep) this.splitCurrent();
    const step = new Step(this.lastId + 1, this.current, changes, positions, label, metadata);
    this.lastId = step.id;
    for (const position of positions) position._step = step;
    this.steps.add(step);
    this.current._children.push(step);
    this.current._redo = step;
    this.current = step;
    this.offset = changes.length;
    this.isCurrentHeld = false;
    this.newest = step;
  }

  /** Adds changes that are in place to the newest step. */
  extend(changes: readonly Change[], positions: readonly Position[]): void {
    const { current: step, offset } = this;
    const moved = positions.map(
      ({ label, metadata, _start: start, _end: end }) => new Position(label, metadata, offset + start, offset + end),
    );
    for (let index = 0; index < changes.length; index++) step._changes[offset + index] = changes[index];
    for (let index = 0, count = step._positions.length; index < moved.length; index++) {
      moved[index]._step = step;
      step._positions[count + index] = moved[index];
    }
    this.offset = step._changes.length;
  }

  /** The steps from this one to the present, each with its changes that are in place. Undefined unless it is one of those. */
  since(first: Step): { step: Step; changes: Change[] }[] | undefined {
    const steps: { step: Step; changes: Change[] }[] = [];
    for (let step = this.current; step._parent !== null; step = step._parent) {
      steps.push({ step, changes: step._changes.slice(0, step === this.current ? this.offset : undefined) });
      if (step.id === first.id && (step === first || first._bookmark !== null)) return steps.reverse();
    }
    return undefined;
  }

  /** Adds a loose edit to the step that gathers them, and starts that step if there is none. */
  gather(change: Change): void {
    if (this.limit === 0) return;
    if (!this.isGathering) {
      this.add([], []);
      this.isGathering = true;
    }
    this.trim();
    if (this.isCurrentHeld) this.leaveBookmark();
    this.current._changes.push(change);
    this.offset++;
  }

  /** Whether the latest change is a loose edit with which a step has begun. */
  get hasJustBegunGathering(): boolean {
    return this.isGathering && this.offset === 1;
  }

  /** Closes the step that gathers loose edits, so that the next one starts a new step. */
  stopGathering(): void {
    if (!this.isGathering) return;
    // Each bookmark still points to the object that was current when it was made. See `leaveBookmark`.
    for (const bookmark of this.current._positions) bookmark._step = this.current;
    this.isGathering = false;
  }

  /** Notes that the current step is being handed to a user, for whom it must go on meaning the present state. */
  handOutCurrent(): void {
    this.isCurrentHeld = true;
  }

  /** Follows one change of an undo or a redo, so that the offset always agrees with the state. */
  follow(origin: 'undo' | 'redo'): void {
    this.offset += origin === 'undo' ? -1 : 1;
    this.newest = null;
  }

  /** Throws unless history can still go to the target. */
  assertReachable(target: Step | Position): void {
    const place = placeOf(target);
    // The root has forgotten its changes, so no position inside it can be reached.
    const isKnown =
      place instanceof Position ? this.steps.has(place._step) : place === this.root || this.steps.has(place);
    if (isKnown) return;
    const what = target instanceof Position ? 'position' : 'step';
    throw new TrackerError('unknown-step', `that ${what} is not in this history: it was dropped, or never belonged`);
  }

  /** Undoes to the common ancestor, redoes from there, and lists the way in `moves`. Call it again if it is cut short. */
  goTo(target: Step | Position, moves: Move[]): void {
    const place = placeOf(target);
    const goal = place instanceof Position ? place._step : place;
    // The steps from the goal up to, and without, its nearest ancestor that is in place.
    const descent: Step[] = [];
    let ancestor = goal;
    while (!ancestor._isApplied) {
      descent.push(ancestor);
      ancestor = ancestor._parent!;
    }

    while (this.current !== ancestor) this.undoToParent(moves);
    for (const step of descent.reverse()) this.redoToStartOf(step, moves);
    this.seek(place instanceof Position ? place.offset : goal._changes.length, moves);
  }

  /** The changes that history holds between its root and the present, latest first. */
  *latestFirst(): Generator<Change> {
    for (let step: Step | null = this.current; step !== null; step = step._parent) {
      const count = step === this.current ? this.offset : step._changes.length;
      for (let index = count - 1; index >= 0; index--) yield step._changes[index];
    }
  }

  setLimit(limit: number): void {
    if (this.steps.size > limit) {
      this.stopGathering();
      if (this.isInsideStep) this.splitCurrent();
    }
    this.limit = limit;
    this.trim();
  }

  /** Drops steps until the limit holds. Abandoned branches of the root go first, tip by tip; then the root moves up. */
  trim(): void {
    while (this.steps.size > this.limit) {
      const abandoned = this.root._children.find((child) => !child._isApplied);
      if (abandoned === undefined) this.advanceRoot();
      else this.dropTipOf(abandoned);
    }
  }

  /** Makes the present the root, and drops all else. */
  clear(): void {
    if (this.isInsideStep) this.splitCurrent();
    const dropped = [this.root, ...this.steps].filter((step) => step !== this.current);
    release(this.current);
    this.steps.clear();
    this.root = this.current;
    this.offset = 0;
    dropped.forEach(release);
  }

  /** Takes back what is in place of the current step, and makes its parent current. */
  private undoToParent(moves: Move[]): void {
    this.seek(0, moves);
    this.current._isApplied = false;
    this.current = this.current._parent!;
    this.offset = this.current._changes.length;
  }

  /** Makes the rest of the current step again, and makes its child current, with none of its changes in place yet. */
  private redoToStartOf(child: Step, moves: Move[]): void {
    this.seek(this.current._changes.length, moves);
    this.current._redo = child;
    child._isApplied = true;
    this.current = child;
    this.offset = 0;
  }

  /** Moves to another offset in the current step. Each commit comes back to `follow`, which is what ends the loops. */
  private seek(offset: number, moves: Move[]): void {
    if (offset === this.offset) return;
    const { context, current: step } = this;
    // A move that was cut short is listed already.
    const isListed = moves.at(-1)?.step === step;
    if (!isListed) moves.push({ kind: offset < this.offset ? 'undo' : 'redo', step });
    while (this.offset > offset) context.commit(step._changes[this.offset - 1].inverse('undo'));
    while (this.offset < offset) context.commit(redoOf(step._changes[this.offset]));
  }

  /**
   * The current step is about to gather another edit, while a user may hold it as a name for the present state. So an heir
   * takes its place in the tree and shares its lists, and the held object becomes a bookmark: a hidden position in the heir.
   */
  private leaveBookmark(): void {
    const held = this.current;
    const parent = held._parent!;
    const bookmark = new Position('', undefined, 0, this.offset, true);
    const heir = new Step(held.id, parent, held._changes, held._positions);
    // Pointing all earlier bookmarks to the heir each time would be quadratic, so `stopGathering` does it once.
    bookmark._step = heir;
    heir._positions.push(bookmark);
    this.steps.delete(held);
    this.steps.add(heir);
    parent._children[parent._children.length - 1] = heir;
    parent._redo = heir;
    held._bookmark = bookmark;
    this.current = heir;
    this.isCurrentHeld = false;
  }

  /** A branch is about to start inside the current step, so its first part becomes a step of its own. */
  private splitCurrent(): void {
    const { current: tail, offset } = this;
    const parent = tail._parent!;
    const passed = tail._positions.filter((position) => position.offset <= offset);
    const head = new Step(this.lastId + 1, parent, tail._changes.slice(0, offset), passed, tail.label, tail.metadata);
    this.lastId = head.id;
    head._start = tail._start;
    head._children.push(tail);
    for (const position of passed) position._step = head;
    parent._children[parent._children.indexOf(tail)] = head;
    parent._redo = head;
    tail._parent = head;
    tail._isApplied = false;
    tail._start += offset;
    tail._changes = tail._changes.slice(offset);
    tail._positions = tail._positions.slice(passed.length);
    this.steps.add(head);
    this.current = head;
  }

  /** The root's only child becomes the root. */
  private advanceRoot(): void {
    const [heir] = this.root._children;
    release(this.root);
    heir._parent = null;
    heir._changes = [];
    heir._positions = [];
    this.steps.delete(heir);
    this.root = heir;
  }

  /** Drops one step that has no children from a branch: the end of the line of its oldest children. */
  private dropTipOf(branch: Step): void {
    let tip = branch;
    while (tip._children.length > 0) tip = tip._children[0];
    const parent = tip._parent!;
    const siblings = parent._children.filter((child) => child !== tip);
    release(tip);
    parent._children = siblings;
    if (parent._redo === tip) parent._redo = siblings.at(-1) ?? null;
    this.steps.delete(tip);
  }
}

/** The target itself, unless it is a step that has become a bookmark. */
function placeOf(target: Step | Position): Step | Position {
  return target instanceof Step ? (target._bookmark ?? target) : target;
}

/** Empties a dropped step, so that a user who still holds it does not keep the rest of history alive. */
function release(step: Step): void {
  step._parent = null;
  step._redo = null;
  step._children = [];
  step._changes = [];
  step._positions = [];
}
