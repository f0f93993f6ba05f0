import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import { blocksOf } from '../../ir/walk.js';
import { Editor } from '../../reconcile/editor.js';
import { Matching } from '../../reconcile/matching.js';
import { readSource, type ReconcileSource } from '../../reconcile/source.js';
import { EditError } from '../../stream/edit-error.js';
import { mlir, symbolNameOf } from '../dialect.js';
import { symbolsUsedBy } from '../extract.js';
import { parse } from '../parse.js';
import { AliasMap, linesOf, PARTS } from './aliases.js';
import { MlirTranslation } from './translation.js';

/** Options of MLIR's `reconcile`. */
export interface ReconcileOptions {
  /** Whether a value or block keeps its name where the source gives it none. `mlir-opt` prints numbers for all names. */
  readonly keepNames?: boolean;
}

/**
 * Edits a module, or a function in one, until it equals `source`. What is equal already keeps its identity and emits
 * nothing, however the source numbers its values and aliases. A function becomes the one of its name in the source, and
 * its module gains only the symbols and aliases that it newly needs. A source that is refused changes nothing.
 */
export function reconcile(target: Operation, source: ReconcileSource, { keepNames }: ReconcileOptions = {}): void {
  if (target?.dialect !== mlir || target.regions.length === 0)
    throw new TypeError('reconcile() takes a module or a function of MLIR');
  const read = readSource(target, source, parse);
  const isWhole = target.parent === null;
  const wanted = isWhole || read.parent !== null ? read : namesakeIn(read, target);
  if (wanted === target) return;
  if (
    wanted.name !== target.name ||
    wanted.regions.length !== target.regions.length ||
    wanted.resultCount !== target.resultCount
  )
    throw new EditError('invalid-argument', `cannot reconcile ${target} with ${wanted}: they differ in kind`, target);

  const module = rootOf(target);
  const aliases = new AliasMap(module, rootOf(wanted), isWhole);
  const translate = (text: string): string => aliases.inText(text);
  const translation = new MlirTranslation(target.context, translate);
  const imports = isWhole ? undefined : missingSymbols(target, wanted);
  const editor = new Editor(new Matching(target, wanted, translation), translation, { imports, keepNames });
  target.context.batch(() => {
    editor.edit();
    for (const part of PARTS) {
      if (!isWhole && aliases.created[part].length === 0) continue;
      const lines = isWhole
        ? linesOf(wanted, part).map((line) => (line.startsWith('{-#') ? line : translate(line)))
        : [...linesOf(module, part), ...aliases.created[part]];
      module.setAttribute(part, lines.length > 0 ? lines : undefined);
    }
  });
}

function rootOf(op: Operation): Operation {
  return op.parent === null ? op : rootOf(op.parent);
}

const createSymbols = (): WeakMap<Block, Map<string | undefined, Operation>> => new WeakMap();

/** The operation of a block that has this name. The block is searched only if the last answer no longer holds. */
function findSymbol(block: Block, name: string): Operation | undefined {
  const cache = block.context.store(createSymbols);
  const known = cache.get(block)?.get(name);
  if (known?.block === block && symbolNameOf(known) === name) return known;
  cache.set(block, new Map(block.operations.map((op) => [symbolNameOf(op), op])));
  return cache.get(block)!.get(name);
}

/** What `module` has in the place of `target`. On the way there, one without a name is known by its place among its like. */
function namesakeIn(module: Operation, target: Operation): Operation {
  if (target.parent === null) return module;
  const name = symbolNameOf(target);
  const blocks = blocksOf(namesakeIn(module, target.parent));
  const isAlike = (op: Operation): boolean => op.name === target.name && symbolNameOf(op) === undefined;
  let found: Operation | undefined;
  if (name !== undefined) found = blocks.map((block) => findSymbol(block, name)).find(Boolean);
  else {
    const [olds, wanteds] = [blocksOf(target.parent), blocks].map((list) =>
      list.flatMap((block) => block.operations).filter(isAlike),
    );
    // `extract` leaves out the modules beside the one that holds its functions.
    if (wanteds.length === 1) found = wanteds[0];
    else if (wanteds.length === olds.length) found = wanteds[olds.indexOf(target)];
  }
  if (found !== undefined) return found;
  const what = name === undefined ? String(target) : `@${name}`;
  throw new EditError('invalid-argument', `cannot reconcile ${what}: the source has nothing of that name`, target);
}

/** The symbols beside `source` that it needs, and that the block of `target` lacks. */
function missingSymbols(target: Operation, source: Operation): Map<Operation, undefined> {
  const missing = new Map<Operation, undefined>();
  const settled = new Set(symbolsUsedBy(target));
  const users = [source];
  for (const user of users) {
    for (const name of symbolsUsedBy(user)) {
      if (settled.has(name)) continue;
      settled.add(name);
      const symbol = findSymbol(source.block!, name);
      if (symbol === undefined || symbol === source || findSymbol(target.block!, name) !== undefined) continue;
      missing.set(symbol, undefined);
      users.push(symbol);
    }
  }
  return missing;
}
