import { Operation } from '../operation.js';
import type { ParseOptions } from '../text/parse-options.js';

/** What a target is to become: the text of a module, or a module or a function of any context. It is never changed. */
export type ReconcileSource = string | Uint8Array | Operation;

/** The operation that a source is, or that its text describes. */
export function readSource(
  target: Operation,
  source: ReconcileSource,
  parse: (text: string | Uint8Array, options: ParseOptions) => Operation,
): Operation {
  if (target.erased) throw new TypeError('reconcile() cannot edit what has been erased');
  if (typeof source === 'string' || source instanceof Uint8Array) return parse(source, {});
  if (source instanceof Operation && source.dialect === target.dialect && !source.erased) return source;
  throw new TypeError("reconcile() takes as its source text, or an operation of the target's dialect");
}
