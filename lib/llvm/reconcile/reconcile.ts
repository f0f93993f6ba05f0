import { EditError } from '../../core/stream/edit-error.js';
import type { Operation } from '../../ir/operation.js';
import { readSource, type ReconcileSource } from '../../ir/reconcile/source.js';
import { llvm } from '../ir/dialect.js';
import { findGlobal } from '../ir/globals.js';
import { travellingName, unnamedGlobalsOf } from '../ir/stand-in-names.js';
import { parse } from '../syntax/parse.js';
import { reconcileFunction } from './function.js';
import { reconcileModule } from './module.js';

/**
 * Edits a module, or a function in one, until it equals `source`. What is equal already keeps its identity and emits
 * nothing, however the source numbers its values, metadata and attribute groups. A function becomes the one of its name
 * in the source, and its module gains only what it newly needs. A source that is refused changes nothing.
 */
export function reconcile(target: Operation, source: ReconcileSource): void {
  if (target?.dialect !== llvm || (target.name !== 'module' && !isFunctionInModule(target)))
    throw new TypeError('reconcile() takes a module of LLVM IR, or a function that is in one');
  const wanted = readSource(target, source, parse);
  if (wanted === target) return;
  if (target.name === 'module') {
    if (wanted.name !== 'module') throw new TypeError('reconcile() takes a module as the source for a module');
    return reconcileModule(target, wanted);
  }
  const fn = wanted.name === 'module' ? namesakeIn(wanted, target) : wanted;
  if (!isFunctionInModule(fn)) throw new TypeError('reconcile() takes a module, or a function in one, as its source');
  if (fn !== target) reconcileFunction(target, fn);
}

function isFunctionInModule(op: Operation): boolean {
  return op.name === 'function' && op.parent?.name === 'module';
}

function namesakeIn(source: Operation, target: Operation): Operation {
  const found = findGlobal(source, travellingName(target)) ?? inSamePlace(source, target);
  if (found?.name === 'function') return found;
  const name = target.result.name ?? '<unnamed>';
  throw new EditError('invalid-argument', `cannot reconcile @${name}: the source has no such function`, target);
}

/** A function without a name is known by its place among its like. */
function inSamePlace(source: Operation, target: Operation): Operation | undefined {
  const [olds, wanteds] = [target.parent!, source].map((module) =>
    unnamedGlobalsOf(module).filter((op) => op.name === 'function'),
  );
  return olds.length === wanteds.length ? wanteds[olds.indexOf(target)] : undefined;
}
