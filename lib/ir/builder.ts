import { checkOptions } from '../core/options.js';
import { assertContext, type Context } from '../core/stream/context.js';
import { EditError } from '../core/stream/edit-error.js';
import { markLeaf } from '../core/stream/leaf.js';
import type { AttributeValue } from './attributes.js';
import type { Dialect } from './dialect.js';
import { InsertionPoint } from './insertion-point.js';
import { Operation } from './operation.js';
import type { OperationInit } from './operation-parts.js';
import type { Value } from './value.js';

/** Is shown a new, detached operation with one result. If it returns a value, that is used, and nothing is inserted. */
export type Folder = (op: Operation, point: InsertionPoint | null) => Value | undefined;

/** Options of a `Builder`. */
export interface BuilderOptions {
  /** Hears of each operation that the builder inserts, once, and of none that is folded away. It may edit the IR. */
  readonly onInsert?: (op: Operation) => void;
  /** Null folds nothing. */
  readonly folder?: Folder | null;
}

/** Creates operations of any dialect at an insertion point. It subscribes to nothing, so it can simply be dropped. */
export class Builder {
  static {
    markLeaf(this);
  }

  /** The debug location that new operations get. `setInsertionPoint` takes it from the operation after the point. */
  location: AttributeValue | undefined = undefined;
  private point: InsertionPoint | null = null;
  private readonly onInsert: BuilderOptions['onInsert'];
  private readonly folder: Folder | null;

  /** It has no insertion point at first. */
  constructor(
    /** The context that it creates operations in. */
    readonly context: Context,
    options: BuilderOptions = {},
  ) {
    assertContext(context, 'a builder');
    checkOptions('a builder', options, ['folder', 'onInsert']);
    this.onInsert = options.onInsert;
    this.folder = options.folder ?? null;
  }

  /** Where the next operation goes; null until `setInsertionPoint` is called. */
  get insertionPoint(): InsertionPoint | null {
    return this.point;
  }

  /** Moves to `point`, and takes the debug location of the operation after it, if there is one. */
  setInsertionPoint(point: InsertionPoint): void {
    if (!(point instanceof InsertionPoint))
      throw new EditError('invalid-argument', 'expected a point, such as InsertionPoint.before(op)');
    const { next } = point;
    if ((next ?? point.block).context !== this.context)
      throw new EditError('foreign-context', 'the point belongs to another context');
    if (next !== null) {
      this.location = next.attribute(next.dialect.locationAttribute);
    } else if (this.point !== null && this.point.block.region !== point.block.region) {
      // A location belongs to one function.
      this.location = undefined;
    }
    this.point = point;
  }

  /** Saves the point and the location, moves to `point` if one is given, and restores both when it is disposed. */
  guard(point?: InsertionPoint): Disposable {
    const saved = { point: this.point, location: this.location };
    if (point !== undefined) this.setInsertionPoint(point);
    const restore = (): void => {
      this.point = saved.point;
      this.location = saved.location;
    };
    return { [Symbol.dispose]: restore };
  }

  /** Runs `build` under `guard(point)`. */
  at<Result>(point: InsertionPoint, build: () => Result): Result {
    const guard = this.guard(point);
    try {
      return build();
    } finally {
      guard[Symbol.dispose]();
    }
  }

  /** Creates and inserts an operation, without folding. */
  create(dialect: Dialect, name: string, init: OperationInit = {}): Operation {
    return this.insert(this.located(dialect, name, init));
  }

  /** Like `create`, for an operation with one result, which the folder may replace. */
  createOrFold(dialect: Dialect, name: string, init: OperationInit): Value {
    return this.insertOrFold(this.located(dialect, name, init));
  }

  /** Inserts a detached operation, such as a clone, as it is. */
  insert(op: Operation): Operation {
    if (this.point === null) throw new EditError('detached', `cannot insert ${op}: call setInsertionPoint() first`, op);
    this.point.insert(op);
    this.onInsert?.(op);
    return op;
  }

  /** @internal */
  protected insertOrFold(op: Operation): Value {
    const { result } = op;
    const folded = this.folder?.(op, this.point);
    if (folded === undefined) this.insert(op);
    else checkFolded(op, folded);
    return folded ?? result;
  }

  private located(dialect: Dialect, name: string, init: OperationInit): Operation {
    const given = init.attributes instanceof Map ? Object.fromEntries(init.attributes) : init.attributes;
    return Operation.create(this.context, dialect, name, {
      ...init,
      attributes: { [dialect.locationAttribute]: this.location, ...given },
    });
  }
}

/** Refuses what a folder gave for an operation, unless it can be used in place of the result. */
function checkFolded(op: Operation, folded: Value): void {
  const isAlike = folded?.type === op.result.type && !folded.erased;
  const isUsable = isAlike && folded.block?.region !== null && folded.definition?.block !== null;
  if (isUsable) return;
  throw new EditError(
    'invalid-argument',
    `the folder gave ${folded} for ${op}, which is detached or has another type`,
    op,
  );
}
