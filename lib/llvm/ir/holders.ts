import type { Operation } from '../../ir/operation.js';
import { membersOf } from './globals.js';
import type { MetadataNode } from './metadata.js';

const createHolders = (): WeakMap<MetadataNode, Operation> => new WeakMap();

export function namesGlobals(node: MetadataNode): boolean {
  return node._parts.some((part) => typeof part === 'number');
}

/** The `metadata` operation that uses the globals which a node names. The module is searched only if it has changed. */
export function holderOf(node: MetadataNode, module: Operation): Operation | undefined {
  if (!namesGlobals(node)) return undefined;
  const holders = module.context.store(createHolders);
  const current = (): Operation | undefined => {
    const holder = holders.get(node);
    return holder?.parent === module && holder.attribute('node') === node ? holder : undefined;
  };
  if (current() === undefined)
    for (const op of membersOf(module))
      if (op.name === 'metadata') holders.set(op.attribute('node') as MetadataNode, op);
  return current();
}
