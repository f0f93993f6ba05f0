import type { Context } from '../../core/stream/context.js';
import type { Operation } from '../operation.js';
import type { ParseError } from './parse-error.js';

/** Options of a dialect's `parse`. */
export interface ParseOptions {
  /** Where the module is to live; a new context by default. Reading emits no event. */
  readonly context?: Context;
  /** The name that errors show. */
  readonly filename?: string;
  /** @internal Told of each operation, with a way to make an error that points at its source. */
  readonly onOperation?: (op: Operation, blame: (reason: string) => ParseError) => void;
}
