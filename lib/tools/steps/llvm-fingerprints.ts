/* Telling cheaply whether a function, and all that a pass on it could read, is as it was when a tool last saw it. */
import { cachedForContents } from '../../analysis/contents-cache.js';
import type { Operation } from '../../ir/operation.js';
import { describeGlobal, globalsNamedBy } from '../../llvm/syntax/print-part.js';
import { digestOf, type Fingerprint } from './function-pass.js';

/** What one global says, and the globals that it leads a pass to. */
interface Part extends Fingerprint {
  readonly named: readonly Operation[];
}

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

/** The globals that a function names. They were noted with its fingerprint, so it is not searched again. */
export function globalsKnownTo(fn: Operation): readonly Operation[] {
  return partOf(fn, 'whole').named;
}

/** A `stub` is what a global shows to other functions. */
function partOf(global: Operation, form: 'whole' | 'stub'): Part {
  return cachedForContents(global, `fingerprint of ${form}`, 'across-reverts', () => {
    const text = describeGlobal(global, form);
    const isHeadOnly = form === 'stub' && global.name === 'function';
    return { digest: digestOf(text), size: text.length, named: isHeadOnly ? [] : globalsNamedBy(global) };
  });
}
