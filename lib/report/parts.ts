import { cachedForState } from '../ir/analysis/cache.js';
import type { Parts } from '../ir/anatomy/anatomy.js';
import { describeChange } from '../ir/anatomy/describe.js';
import type { Program } from '../pipeline/program.js';
import { outline } from './outline.js';

/** The parts of a program of any IR are its units, as its `print` shows them, or else in outline. */
export function unitParts(program: Program<unknown, unknown>): Parts {
  const { context, root } = program;
  const units = cachedForState<void, Set<unknown>>(context, () => new Set(program.units()));
  /** A pass on the root may have taken out any of these. */
  const seen = new Set<unknown>();
  return {
    touchedBy: (_, subject) => (subject === root ? [...seen, ...units()] : [subject]),
    print: cachedForState(context, (part: unknown) => {
      if (!units().has(part)) return part === root ? outline(root) : '';
      seen.add(part);
      return program.print?.(part) ?? outline(part, part === root ? [] : [root, ...units()]);
    }),
    nameOf: (part) => program.nameOf?.(part) ?? 'a unit',
    describe: (change) => describeChange(change, () => undefined),
    fallsBackOnRoot: true,
  };
}
