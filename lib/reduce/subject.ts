/* What `reduce` needs of a program. What the program does not bring comes from its dialect, or from its being a tree. */
import type { Change } from '../core/stream/change.js';
import { isInstruction } from '../ir/analysis/cost.js';
import { languageOf, toProgram } from '../ir/language/ir-language.js';
import { dropUnusedOperations } from '../ir/language/ir-reductions.js';
import { Operation } from '../ir/operation.js';
import { blocksOf, operationsIn } from '../ir/walk.js';
import { countItems } from '../objects/containers.js';
import type { Program } from '../pipeline/program.js';
import { problemsOf } from '../pipeline/questions.js';
import type { Reduction } from '../pipeline/reduction.js';
import { editRoot } from './ask.js';
import { treeReductions } from './tree.js';

export interface Subject<Root> {
  /** The reductions of one round. */
  reductions(): Iterable<Reduction<Root>>;
  /** What is wrong with the input, if anything. */
  findProblem(): string | undefined;
  isValidAfter(changes: readonly Change[]): boolean;
  size(): number;
  /** Whether an attempt may leave something that the user's code cannot read, so that a throw from it only means "no". */
  readonly mayBreak: boolean;
}

export function subjectOf<Root, Unit>(program: Program<Root, Unit>): Subject<Root> {
  const own = program.reductions?.map((reduction): Reduction<Root> => ({
    name: reduction.name,
    isOneUsuallyNeeded: reduction.isOneUsuallyNeeded,
    find: (root) => reduction.find(root),
    drop: (group, root, dropped) => editRoot(program, () => reduction.drop(group, root, dropped)),
  }));
  const subject = program.root instanceof Operation ? moduleSubject(program, program.root) : treeSubject(program);
  return own === undefined ? subject : { ...subject, reductions: () => own };
}

function moduleSubject<Root, Unit>(program: Program<Root, Unit>, module: Operation): Subject<Root> {
  const language = languageOf(module);
  if (language?.isModule(module) === false) throw new TypeError('reduce() takes a module, not a part of one');
  const verifier = program.verify || program.verifyRoot ? program : toProgram<Root, Unit>(module, 'reduce()');
  return {
    reductions: () => (language?.reductions ?? [dropUnusedOperations]) as readonly Reduction<unknown>[],
    findProblem: () => (language ? language.verify(module)[0]?.message : problemsOf(program, program.root, [])[0]),
    isValidAfter: (changes) => problemsOf(verifier, program.root, changes).length === 0,
    // Most attempts touch most of the module, so counting afresh costs less than following the stream.
    size: () => operationsIn(blocksOf(module)).filter(isInstruction).length,
    mayBreak: false,
  };
}

function treeSubject<Root, Unit>(program: Program<Root, Unit>): Subject<Root> {
  const { context, root } = program;
  return {
    reductions: () => treeReductions(context, root as object),
    findProblem: () => problemsOf(program, root, [])[0],
    isValidAfter(changes) {
      try {
        return problemsOf(program, root, changes).length === 0;
      } catch {
        return false;
      }
    },
    size: () => countItems(context, root as object),
    mayBreak: true,
  };
}
