import type { Change } from '../stream/change.js';
import { markLeaf } from '../stream/leaf.js';

/** What a checkpoint or step says about itself. Add fields of your own by declaration merging. */
export interface StepMetadata {
  /** The pass that made the changes. */
  readonly pass?: string;
  /** The function, or other unit, that it ran on. */
  readonly unit?: string;
  readonly reason?: string;
  /** @internal Set on a pass's own speculation, at whose end the IR need not be valid. */
  readonly withinPass?: boolean;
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
    readonly label: string,
    readonly metadata: StepMetadata | undefined,
    /** @internal Where its own changes start in the step; negative if a branch has split them. */
    public _start: number,
    /** @internal */
    public _end: number,
  ) {}

  get step(): Step {
    return this._step;
  }

  /** The changes that were made under the checkpoint. */
  get changes(): Change[] {
    return this._step._changes.slice(Math.max(this._start, 0), this._end);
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
  _applied = true;

  /** @internal */
  constructor(
    /** Steps are numbered from 1 as they are made; 0 is the state that tracking began in. */
    readonly id: number,
    /** @internal */
    public _parent: Step | null,
    /** @internal */
    public _changes: readonly Change[],
    /** @internal */
    public _positions: readonly Position[],
    readonly label?: string,
    readonly metadata?: StepMetadata,
  ) {
    for (const position of _positions) position._step = this;
  }

  /** Null for the root, and for a step that history has dropped. */
  get parent(): Step | null {
    return this._parent;
  }

  /** The branches that start here, oldest first. */
  get children(): Step[] {
    return this._children.slice();
  }

  get changes(): Change[] {
    return this._changes.slice();
  }

  /** The places inside it that `goTo` can visit, in order. */
  get positions(): Position[] {
    return this._positions.slice();
  }
}
