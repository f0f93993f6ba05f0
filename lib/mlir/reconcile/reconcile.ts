import { checkOptions } from '../../core/options.js';
import { EditError } from '../../core/stream/edit-error.js';
import { withAttribute } from '../../ir/attributes.js';
import type { Operation } from '../../ir/operation.js';
import { Editor } from '../../ir/reconcile/editor.js';
import { Matching } from '../../ir/reconcile/matching.js';
import { readSource, type ReconcileSource } from '../../ir/reconcile/source.js';
import { rootOf } from '../../ir/walk.js';
import { mlir, TRAILER } from '../dialect.js';
import { parse } from '../parse.js';
import { AliasMap, linesOf, PARTS } from './aliases.js';
import { distinctNumbers } from './distinct.js';
import { Imports } from './imports.js';
import { isResourceBlock, missingResources } from './resources.js';
import { namesakeIn } from './symbols.js';
import { MlirTranslation } from './translation.js';

/** Options of MLIR's `reconcile`. */
export interface ReconcileOptions {
  /** Whether a value or block keeps its name where the source gives it none. `mlir-opt` prints numbers for all names. */
  readonly keepNames?: boolean;
  /** @internal Says that the tool has seen each symbol that the function uses, and has left them all as they were. */
  readonly keepsSymbols?: boolean;
}

/**
 * Edits a module, or a function in one, until it equals `source`. What is equal already keeps its identity and emits
 * nothing, however the source numbers its values and aliases. A function becomes the one of its name in the source, and
 * its module gains only the symbols and aliases that it newly needs. A source that is refused changes nothing.
 */
export function reconcile(target: Operation, source: ReconcileSource, options: ReconcileOptions = {}): void {
  if (target?.dialect !== mlir || target.regions.length === 0)
    throw new TypeError('reconcile() takes a module or a function of MLIR');
  checkOptions('reconcile()', options, ['keepNames', 'keepsSymbols']);
  const read = readSource(target, source, parse);
  const isWhole = target.parent === null;
  const wanted = isWhole || read.parent !== null ? read : namesakeIn(read, target);
  if (wanted === target) return;
  const haveOneShape = wanted.regions.length === target.regions.length && wanted.resultCount === target.resultCount;
  if (wanted.name !== target.name || !haveOneShape)
    throw new EditError('invalid-argument', `cannot reconcile ${target} with ${wanted}: they differ in kind`, target);

  if (isWhole) reconcileModule(target, wanted, options);
  else reconcileFunction(target, wanted, options);
}

function reconcileModule(target: Operation, source: Operation, { keepNames }: ReconcileOptions): void {
  const aliases = new AliasMap(target, rootOf(source), 'module');
  const translation = new MlirTranslation(target.context, aliases);
  const editor = new Editor(new Matching(target, source, translation), translation, { keepNames });
  target.context.batch(() => {
    editor.edit();
    for (const part of PARTS) {
      const lines = linesOf(source, part).map((line) => (isResourceBlock(line) ? line : aliases.inText(line)));
      target.setAttribute(part, lines.length > 0 ? lines : undefined);
    }
  });
}

function reconcileFunction(target: Operation, source: Operation, options: ReconcileOptions): void {
  const { keepNames, keepsSymbols = false } = options;
  const module = rootOf(target);
  const aliases = new AliasMap(module, rootOf(source), 'function', distinctNumbers(target, source));
  const imports = new Imports(target, source, keepsSymbols);
  const translation = new MlirTranslation(target.context, aliases, imports);
  const editor = new Editor(new Matching(target, source, translation), translation, {
    attributes: withAttribute(source.attributeList, 'sym_name', target.attribute('sym_name')),
    imports: imports.missing,
    keepNames,
  });
  const resources = missingResources(target, source, imports.missing.keys());
  target.context.batch(() => {
    editor.edit();
    for (const part of PARTS) {
      const added = [...aliases.created[part], ...(part === TRAILER ? resources : [])];
      if (added.length > 0) module.setAttribute(part, [...linesOf(module, part), ...added]);
    }
  });
}
