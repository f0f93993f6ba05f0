import { asChange, type Change, type ChangeOf, type Origin } from './change.js';
import { changeAsJson } from './change-json.js';
import type { Context } from './context.js';
import { isStackOverflow } from './held-error.js';

/** The event for a change of your own. Add it to `ChangeKinds` by declaration merging to see it in `Change`. */
export interface CustomChange<Kind extends string, Target extends string, Data> extends ChangeOf<Kind, Target> {
  /** What `apply` is given. For a revert or an undo, that is the inverse data. */
  readonly data: Data;
}

/** A kind of change for state that no proxy sees, such as a Wasm heap. Treat `data` as immutable. */
export interface ChangeDefinition<Data> {
  /** Taking back an `insert` emits a `remove`, and the other way round. Any other kind is the same in both directions. */
  readonly kind: string;
  /** What the change happens to, such as `heap`. */
  readonly target: string;
  /** Writes the state. If it throws, it must have written nothing. */
  apply(data: Data): void;
  /** The data that takes `data` back. It must follow from `data` alone, so put the old state there. */
  inverse(data: Data): Data;
  /** Whether `tracker.apply` may make the change again in the present state. By default it always may. */
  fits?(data: Data): boolean;
  /** What a journal writes in place of the data, which `objectCodec` must be able to write. By default, the data itself. */
  write?(data: Data): unknown;
  /** The data again, from what `write` gave. That comes from a file, so check it. */
  read?(written: unknown): Data;
}

/** Returns the function that makes the change: announced, emitted, reverted, undone and redone like any other. */
export function defineChange<Data>(definition: ChangeDefinition<Data>): (context: Context, data: Data) => void {
  const { kind, target, apply, inverse } = definition;
  if (
    typeof kind !== 'string' ||
    typeof target !== 'string' ||
    typeof apply !== 'function' ||
    typeof inverse !== 'function'
  ) {
    throw new TypeError('a change needs a kind, a target, and the functions apply and inverse');
  }
  const make = (context: Context, data: Data): void => {
    // The inverse is worked out at once, so that a mistake in it refuses the edit and cannot break a revert.
    const inverseData = definition.inverse(data);
    context.commit(asChange(new CustomRecord('edit', kind, data, inverseData, definition, context)));
  };
  definitions.set(make, definition as ChangeDefinition<unknown>);
  return make;
}

const definitions = new WeakMap<object, ChangeDefinition<unknown>>();

/** @internal Undefined for anything but a function from `defineChange`. */
export function definitionBehind(make: object): ChangeDefinition<unknown> | undefined {
  return definitions.get(make);
}

const OPPOSITE_KINDS = new Map([
  ['insert', 'remove'],
  ['remove', 'insert'],
]);

/** @internal The record of a change that a user has defined. */
export class CustomRecord<Data> {
  static {
    // The writer reads this when the stack may have run out. A getter would be a call, which could fail.
    Object.defineProperty(this.prototype, 'isAtomic', { value: true });
  }

  constructor(
    readonly origin: Origin,
    readonly kind: string,
    readonly data: Data,
    private readonly inverseData: Data,
    readonly definition: ChangeDefinition<Data>,
    readonly context: Context,
  ) {}

  get target(): string {
    return this.definition.target;
  }

  toJSON(): object {
    return changeAsJson(this);
  }

  apply(): void {
    try {
      this.definition.apply(this.data);
    } catch (error) {
      // A throw refuses an edit, and the writer tries again after a full stack. But a revert, an undo or a redo cannot
      // be refused, so it goes on with its other changes and throws the error at its end.
      if (this.origin === 'edit' || isStackOverflow(error)) throw error;
      this.context.hold(error);
    }
  }

  inverse(origin: Origin): Change {
    const kind = OPPOSITE_KINDS.get(this.kind) ?? this.kind;
    return asChange(new CustomRecord(origin, kind, this.inverseData, this.data, this.definition, this.context));
  }

  again(): Change | null {
    const fits = this.definition.fits?.(this.data) ?? true;
    if (!fits) return null;
    return asChange(new CustomRecord('edit', this.kind, this.data, this.inverseData, this.definition, this.context));
  }
}
