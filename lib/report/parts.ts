/* The page shows a program in parts that each have a text: its units, and in our own IR also globals and the like. */
import type { Change } from '../core/stream/change.js';
import { describeChange } from '../ir/diff/describe.js';
import type { Program } from '../pipeline/program.js';
import { outline } from './outline.js';
import { perState } from './per-state.js';

export interface Parts {
  /** The parts that the changes of an attempt on `subject` may have altered. */
  touchedBy(changes: readonly Change[], subject: unknown): Iterable<unknown>;
  /** Its text now, which is empty while it is not in the program. */
  print(part: unknown): string;
  nameOf(part: unknown): string;
  /** A change in one line. */
  describe(change: Change): string;
  /** Whether to print the root for changes that the text of no other part shows. */
  readonly fallsBackOnRoot: boolean;
}

/** The parts of a program of any IR are its units, as its `print` shows them, or else in outline. */
export function unitParts(program: Program<unknown, unknown>): Parts {
  const { context, root } = program;
  const units = perState<void, Set<unknown>>(context, () => new Set(program.units()));
  /** A pass on the root may have taken out any of these. */
  const seen = new Set<unknown>();
  return {
    touchedBy: (_, subject) => (subject === root ? [...seen, ...units()] : [subject]),
    print: perState(context, (part: unknown) => {
      if (!units().has(part)) return part === root ? outline(root) : '';
      seen.add(part);
      return program.print?.(part) ?? outline(part, part === root ? [] : [root, ...units()]);
    }),
    nameOf: (part) => program.nameOf?.(part) ?? 'a unit',
    describe: (change) => describeChange(change, () => undefined),
    fallsBackOnRoot: true,
  };
}
