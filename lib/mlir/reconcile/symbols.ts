import { EditError } from '../../core/stream/edit-error.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import { blocksOf } from '../../ir/walk.js';
import { symbolNameOf } from '../dialect.js';

const createSymbols = (): WeakMap<Block, Map<string | undefined, Operation>> => new WeakMap();

/** The operation of a block that has this name. The block is searched only if the last answer no longer holds. */
export function findSymbol(block: Block, name: string): Operation | undefined {
  const cache = block.context.store(createSymbols);
  const known = cache.get(block)?.get(name);
  if (known?.block === block && symbolNameOf(known) === name) return known;
  cache.set(block, new Map(block.operations.map((op) => [symbolNameOf(op), op])));
  return cache.get(block)!.get(name);
}

/** What `module` has in the place of `target`. On the way there, one without a name is known by its place among its like. */
export function namesakeIn(module: Operation, target: Operation): Operation {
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
