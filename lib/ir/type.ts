import type { Context } from '../core/stream/context.js';
import { markLeaf } from '../core/stream/leaf.js';

/** An immutable type. Types are interned in their context, so compare them with `===`. */
export class Type {
  static {
    markLeaf(this);
  }

  /** @internal */
  readonly id: number;

  /** @internal */
  constructor(
    /** The context that it is interned in. */
    readonly context: Context,
    /** Its source text. */
    readonly text: string,
  ) {
    this.id = context.nextId();
  }

  /** Its source text. */
  toString(): string {
    return this.text;
  }
}
