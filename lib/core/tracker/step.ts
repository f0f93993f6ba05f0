import type { Change } from '../stream/change.js';
import { markLeaf } from '../stream/leaf.js';

/** What a checkpoint or step says about itself. Add fields of your own by declaration merging. */
export interface StepMetadata {
  /** The pass that made the changes. */
  readonly pass?: string;
  /** The function, or other unit, that it ran on. */
  readonly unit?: string;
  /** Why the changes were kept. */
  readonly reason?: string;
  /** @internal Set on a pass's own speculation, at whose end the IR need not be valid. */
  readonly withinPass?: boolean;
}

/** @internal Which of the changes of a step or checkpoint were made under a labelled checkpoint inside it. */
export interface Span {
  readonly label: string;
  readonly metadata: StepMetadata | undefined;
  readonly start: number;
  readonly end: number;
}

/** The end of an accepted, labelled checkpoint inside a step. */
export class Position {
  static {
    markLeaf(this);
  }

  /** @internal */
  _step!: Step;

  /** @internal */
  constructor(
    /** The checkpoint's label. */
    readonly label: string,
    /** The checkpoint's metadata. */
    readonly metadata: StepMetadata | undefined,
    /** @internal Where its changes started in the log. */
    readonly _start: number,
    /** @internal Where they ended. */
    readonly _end: number,
    /** @internal Whether it only serves as the `_bookmark` of a step, and is not listed. */
    readonly _isHidden = false,
  ) {}

  /** The step that it lies in. */
  get step(): Step {
    return this._step;
  }

  /** The changes that were made under the checkpoint, as far as they lie in its step. */
  get changes(): Change[] {
    const { start, end } = this._spanFrom(this._step._start);
    return this._step._changes.slice(start, end);
  }

  /** @internal How many of its step's changes come before it. */
  get offset(): number {
    return this._end - this._step._start;
  }

  /** @internal Which changes were made under its checkpoint, counted from the index `base` of the log. */
  _spanFrom(base: number): Span {
    const { label, metadata } = this;
    return { label, metadata, start: Math.max(this._start - base, 0), end: this._end - base };
  }
}

/** A node in the tree of history. It stands for the state after its changes. */
export class Step {
  static {
    markLeaf(this);
  }

  /** @internal */
  _children: Step[] = [];
  /** @internal The child that `redo` goes to: the one visited last. */
  _redo: Step | null = null;
  /** @internal Whether it lies between the root and the present. */
  _isApplied = true;
  /** @internal Where its changes started in the log. That is 0, unless a branch has split off its first part. */
  _start = 0;
  /**
   * @internal A user may hold a step while it still gathers loose edits. If more come, another object takes its place in
   * history, and this is the position in that one which this step goes on standing for.
   */
  _bookmark: Position | null = null;

  /** @internal */
  constructor(
    /** Steps are numbered from 1 as they are made; 0 is the state that tracking began in. */
    readonly id: number,
    /** @internal */
    public _parent: Step | null,
    /** @internal */
    public _changes: Change[],
    /** @internal */
    public _positions: Position[],
    /** The label of the checkpoint that made it. */
    readonly label?: string,
    /** The metadata of the checkpoint that made it. */
    readonly metadata?: StepMetadata,
  ) {}

  /** The step before it; null for the root, and for a step that history has dropped. */
  get parent(): Step | null {
    return this._parent;
  }

  /** The branches that start here, oldest first. */
  get children(): Step[] {
    return this._children.slice();
  }

  /** The changes that lead here from its parent, oldest first. */
  get changes(): Change[] {
    return this._bookmark?.changes ?? this._changes.slice();
  }

  /** The places inside it that `goTo` can visit, in order. */
  get positions(): Position[] {
    return this._positions.filter((position) => !position._isHidden);
  }

  /** @internal The length of `changes`, in constant time. */
  get changeCount(): number {
    return this._bookmark?.offset ?? this._changes.length;
  }

  /** @internal The place after so many of its changes, which `goTo` can visit. */
  positionAt(offset: number): Position {
    const position = new Position('', undefined, this._start, this._start + offset, true);
    position._step = this;
    return position;
  }

  /** @internal A span for each of its positions. */
  get spans(): Span[] {
    return this.positions.map((position) => position._spanFrom(this._start));
  }
}
