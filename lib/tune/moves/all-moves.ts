/* All that `tune` tries. A search finds every bug that makes code smaller, so nothing joins this list without a reason. */
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import { dce } from '../../ir/passes/dce.js';
import type { Call } from '../../llvm/ir/call.js';
import { eraseUnneeded, globaldce } from '../../llvm/passes/globaldce.js';
import { instsimplify } from '../../llvm/passes/instsimplify.js';
import { simplifycfg } from '../../llvm/passes/simplifycfg.js';
import type { SearchMove } from '../../pipeline/search.js';
import { isShared, type Limits } from '../limits.js';
import type { Toolset } from '../toolset.js';
import { convention, privateCallsOf } from './calls.js';
import { framePointer, minsize } from './hints.js';
import { callersIn, Inlining } from './inlining.js';
import { CLEAN_UP_NAME, llvmPassesOf } from './llvm-passes.js';
import { callsToReorder, reorderParameters } from './parameters.js';
import type { Move } from './random-edit.js';
import { MOVES } from './small-moves.js';

export interface TuneMove extends SearchMove<Operation, Operation> {
  readonly name: string;
  /** Whether its result depends on what the functions next to its subject in the call graph are like. */
  readonly isInterprocedural?: true;
  /** Whether it makes no choices, so that what paid on a function is likely to pay after an edit to that. */
  readonly isGeneral?: true;
}

/**
 * The versions whose code for `preserve_mostcc` has been checked. Up to LLVM 16 such a function loses its result, and up to
 * LLVM 21 its epilogue can overwrite a register that it has not saved.
 */
const LLVMS_FOR_CONVENTION = [22];

/** The moves that reshape whole functions come first, since they would undo what the small ones had found. */
export function tuneMoves(module: Operation, toolset: Toolset, limits: Limits): TuneMove[] {
  const llvmPasses = llvmPassesOf(toolset);
  const tidy = [instsimplify, simplifycfg, dce];
  const cleanUp = llvmPasses.find(({ name }) => name === CLEAN_UP_NAME) ?? tidy;
  const inlining = new Inlining(module, limits);
  const mayChangeConventions = toolset.isModulesOwn && LLVMS_FOR_CONVENTION.includes(toolset.version!);
  return [
    asMove(minsize),
    asMove({ ...globaldce, run: () => eraseUnneeded(module, (global) => limits.mayErase(global)) }),
    { ...inlining.allCalls('inline', cleanUp), isGeneral: true },
    { ...inlining.allCalls('inline-as-is', tidy), isGeneral: true },
    inlining.someCalls('inline-some', cleanUp),
    ...llvmPasses.map((pass): TuneMove => ({ ...asMove(pass), isGeneral: true })),
    onPrivateFunctions(reorderParameters, callsToReorder, limits),
    ...(mayChangeConventions ? conventionMoves(limits) : []),
    ...MOVES.filter((move) => move !== minsize && move !== convention).map(asMove),
  ];
}

function asMove(pass: IrPass): TuneMove {
  return { name: pass.name, pipeline: pass };
}

/** A move that edits the calls of its function too. `callsOf` gives those, unless the move cannot be made. */
function onPrivateFunctions(move: Move, callsOf: (fn: Operation) => Call[] | undefined, limits: Limits): TuneMove {
  const reach = (fn: Operation): Operation[] => callersIn(callsOf(fn) ?? []);
  const isOurs = (caller: Operation): boolean => !isShared(caller) && limits.whyLeftAlone(caller) === undefined;
  const pipeline: Move = {
    ...move,
    run: (fn, tools) => limits.mayErase(fn) && reach(fn).every(isOurs) && move.run(fn, tools),
  };
  return { name: move.name, pipeline, reach, isInterprocedural: true };
}

function conventionMoves(limits: Limits): TuneMove[] {
  const move: TuneMove = { ...onPrivateFunctions(convention, privateCallsOf, limits), isGeneral: true };
  // Without a frame pointer, each register that is saved takes much more unwind data.
  return [move, { ...move, name: 'convention-with-frame', pipeline: [move.pipeline, framePointer] }];
}
