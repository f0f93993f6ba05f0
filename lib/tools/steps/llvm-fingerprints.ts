/* Telling cheaply whether a function, and all that a pass on it could read, is as it was when a tool last saw it. */
import type { Block } from '../../ir/block.js';
import { isIrChange, type IrChange } from '../../ir/changes/events.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { describeGlobal, globalsNamedBy } from '../../llvm/syntax/print-part.js';
import type { Context } from '../../stream/context.js';
import { digestOf, type Fingerprint } from './function-pass.js';

/** What one global says, and the globals that it leads a pass to. */
interface Part extends Fingerprint {
  readonly named: readonly Operation[];
}

/** The parts of the globals that no change has touched since. A `stub` is what a global shows to other functions. */
type Parts = Record<'whole' | 'stub', WeakMap<Operation, Part>>;

const TARGET_ATTRIBUTES = ['triple', 'dataLayout', '!llvm.module.flags'];

/** It covers the function, the globals that it leads to, and the target. Only what has changed is printed again. */
export function fingerprintOf(fn: Operation): Fingerprint {
  const own = partOf(fn, 'whole');
  const digests = [own.digest, ...TARGET_ATTRIBUTES.map((name) => fn.parent!.attribute(name))];
  const reached = new Set(own.named);
  // The loop also reaches what it adds.
  for (const global of reached) {
    const { digest, named } = partOf(global, 'stub');
    digests.push(digest);
    for (const each of named) reached.add(each);
  }
  return { digest: digestOf(digests.join('\n')), size: own.size };
}

function partOf(global: Operation, form: keyof Parts): Part {
  const known = global.context.store(createParts)[form];
  let part = known.get(global);
  if (part === undefined) {
    const text = describeGlobal(global, form);
    const isHeadOnly = form === 'stub' && global.name === 'function';
    part = { digest: digestOf(text), size: text.length, named: isHeadOnly ? [] : globalsNamedBy(global) };
    known.set(global, part);
  }
  return part;
}

/** One listener for the life of the context. A revert, undo or redo is heard like any edit. */
function createParts(context: Context): Parts {
  const parts: Parts = { whole: new WeakMap(), stub: new WeakMap() };
  context.watch((change) => {
    if (!isIrChange(change)) return;
    for (const node of nodesAltered(change)) {
      for (let op = operationOf(node); op !== null; op = op.parent) {
        parts.whole.delete(op);
        parts.stub.delete(op);
      }
    }
  });
  return parts;
}

/** What a change has altered: a node itself or, for one that came or went, what held it and what holds it now. */
function nodesAltered(change: IrChange): readonly (Operation | Block | Value | undefined)[] {
  switch (change.target) {
    case 'uses':
      return change.uses.map((use) => use.user);
    case 'operation':
    case 'argument':
      return [change.from?.parent, change.to?.parent];
    case 'block':
      return [change.from?.parent.parent, change.to?.parent.parent];
    default:
      return [change.node];
  }
}

/** The operation that a node is, or is a part of. */
function operationOf(node: Operation | Block | Value | undefined): Operation | null {
  if (node === undefined) return null;
  if (node.kind === 'operation') return node;
  if (node.kind === 'block') return node.parent;
  return node.definition ?? node.block?.parent ?? null;
}
