import type { Checkpoint } from '../../core/tracker/checkpoint.js';
import { Tracker } from '../../core/tracker/tracker.js';
import type { Builder } from '../builder.js';
import { InsertionPoint } from '../insertion-point.js';
import type { Operation } from '../operation.js';
import type { Guard } from './registry.js';

/** Puts a builder before the operation for the visit, and back where it was afterwards. */
export function builderGuard<Payload>(builderOf: (payload: Payload) => Builder): Guard<Payload> {
  return (op, visit, payload) => builderOf(payload).at(InsertionPoint.before(op), visit);
}

/** Makes each visit a transaction, which is reverted if a callback throws or `keepIf` says no. */
export function transactionGuard<Payload>(
  keepIf?: (op: Operation, checkpoint: Checkpoint, payload: Payload) => boolean,
): Guard<Payload> {
  return (op, visit, payload) =>
    Tracker.of(op.context).transact(visit, { keepIf: (_, checkpoint) => keepIf?.(op, checkpoint, payload) ?? true });
}
