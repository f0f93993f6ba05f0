import { asChange, type Change, type ChangeOf, type Origin } from './change.js';
import type { Context } from './context.js';

/** The event for a change of your own. Add it to `ChangeKinds` by declaration merging to see it in `Change`. */
export interface CustomChange<Kind extends string, Target extends string, Data> extends ChangeOf<Kind, Target> {
  readonly data: Data;
}

/** A kind of change for state that no proxy sees, such as a Wasm heap. Treat `data` as immutable. */
export interface ChangeDefinition<Data> {
  /** The inverse of an `insert` is a `remove`, and the other way round. Any other kind is its own inverse's. */
  readonly kind: string;
  readonly target: string;
  /** Writes the state. If it throws, it must have written nothing. */
  apply(data: Data): void;
  /** The data that takes `data` back. It must follow from `data` alone, so put the old state there. */
  inverse(data: Data): Data;
  /** Whether `tracker.apply` may make the change again in the present state. By default it always may. */
  fits?(data: Data): boolean;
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
  // Asked at once, so that a mistake in it refuses the edit and cannot break a revert.
  return (context, data) =>
    context.commit(asChange(new CustomRecord('edit', kind, data, definition.inverse(data), definition, context)));
}

/** @internal */
export class CustomRecord<Data> {
  constructor(
    readonly origin: Origin,
    readonly kind: string,
    readonly data: Data,
    private readonly inverseData: Data,
    private readonly definition: ChangeDefinition<Data>,
    readonly context: Context,
  ) {}

  get target(): string {
    return this.definition.target;
  }

  apply(): void {
    try {
      this.context.reading(() => this.definition.apply(this.data));
    } catch (error) {
      // An edit can be refused. A revert has to go on, and reports the error when it is done.
      if (this.origin === 'edit') throw error;
      this.context.hold(error);
    }
  }

  inverse(origin: Origin): Change {
    const kind = this.kind === 'insert' ? 'remove' : this.kind === 'remove' ? 'insert' : this.kind;
    return asChange(new CustomRecord(origin, kind, this.inverseData, this.data, this.definition, this.context));
  }

  again(): Change | null {
    return (this.definition.fits?.(this.data) ?? true) ? this.inverse('edit').inverse('edit') : null;
  }
}
