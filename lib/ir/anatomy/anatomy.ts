/*
 * What tools know of a program beyond what that says itself. A program is made either of our operations or of a user's own
 * objects, and this is the one place that asks which.
 */
import type { Change } from '../../core/stream/change.js';
import { textDiff } from '../../core/text-diff.js';
import { Tracker } from '../../core/tracker/tracker.js';
import type { Program } from '../../pipeline/program.js';
import type { Reduction } from '../../pipeline/reduction.js';
import { showThrown } from '../../pipeline/show-thrown.js';
import { Operation } from '../operation.js';
import { ModuleAnatomy } from './module.js';
import { TreeAnatomy } from './tree.js';

/** The parts of a program that each have a text: its units, and in our own IR also globals and the like. */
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

export interface Anatomy {
  /** What messages call the root. */
  readonly rootName: string;
  /** What `sizeOf` counts, in the singular. */
  readonly itemName: string;
  /** Its root, if that is an operation. */
  readonly module: Operation | undefined;
  /** They are undefined if its changes do not say where they are, or if the program prints its units itself. */
  readonly parts: Parts | undefined;
  /** Whether an edit may leave what the user's code cannot read, so that a throw from that only means "no". */
  readonly mayBreak: boolean;
  sizeOf(subject: unknown): number;
  /** A unified diff that shows the changes, which must be the latest, whatever the program's own `print` shows. */
  diff(changes: readonly Change[]): string;
  /** What is wrong with the program as it is, if anything. */
  findProblem(): string | undefined;
  isValidAfter(changes: readonly Change[]): boolean;
  /** The reductions of one round, for a program that brings none. */
  reductions(): Iterable<Reduction<unknown>>;
}

export function anatomyOf<Root, Unit>(given: Program<Root, Unit>): Anatomy {
  const program = given as Program<unknown, unknown>;
  return program.root instanceof Operation ? new ModuleAnatomy(program, program.root) : new TreeAnatomy(program);
}

/** Gives unified diffs of a program's latest changes. It does not throw, however broken those left the program. */
export function differFor<Root, Unit>(program: Program<Root, Unit>): (changes: readonly Change[]) => string {
  const anatomy = anatomyOf(program);
  const printUnits = (): string => Array.from(program.units(), (unit) => asLines(program.print!(unit))).join('');
  const diffOfUnits = (changes: readonly Change[]): string =>
    textDiff(Tracker.of(program.context).lookBack(changes, printUnits), printUnits());
  const printsItself = program.print !== undefined && anatomy.parts === undefined;
  return (changes) => evenIfBroken(() => (printsItself ? diffOfUnits(changes) : '') || anatomy.diff(changes));
}

/** What `print` gives or, if it throws, a line that says so. */
export function evenIfBroken(print: () => string): string {
  try {
    return print();
  } catch (error) {
    return `The IR is too broken to print: ${showThrown(error)}`;
  }
}

function asLines(text: string): string {
  return text.endsWith('\n') ? text : `${text}\n`;
}
