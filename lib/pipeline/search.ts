import { checkOptions } from '../core/options.js';
import { defineStage } from './define-stage.js';
import { PipelineError, type Combinator, type Pipeline, type Stage, type Unscoped } from './pass.js';
import type { Cost } from './program.js';
import { Searcher, type Move } from './search-rounds.js';
import type { Score } from './search-scores.js';
import { toStage } from './stage.js';

/** A move with a name of its own, or one that changes more than the unit that it runs on. */
export interface SearchMove<Root, Unit> extends Unscoped {
  /** What it does to a unit. */
  readonly pipeline: Pipeline<Root, Unit>;
  /** What reports call it; by default, the names of its passes. */
  readonly name?: string;
  /** The other units that it may change, erase or copy from. They count in its cost, and no other trial has them meanwhile. */
  reach?(unit: Unit): Iterable<Unit>;
  /** @internal Units beyond its reach whose code it may bring in, and so their hazards too. */
  sources?(unit: Unit): Iterable<Unit>;
}

/** Where a search stands after a round. */
export interface SearchProgress {
  /** How many rounds have ended. */
  readonly rounds: number;
  /** The sum of the units' costs at the start. */
  readonly initialCost: number;
  /** Their sum now, which is the lowest so far. */
  readonly cost: number;
}

/** Options of `search`. It ends when either budget is spent. */
export interface SearchOptions<Unit> {
  /** How many rounds it may play: 100 by default, or no limit if `seconds` is given. */
  readonly rounds?: number;
  /** No round starts after this much time. */
  readonly seconds?: number;
  /** With a number of rounds, it fixes the result: 1 by default. */
  readonly seed?: number;
  /** What it lowers, in place of the program's cost. */
  readonly cost?: Cost<Unit>;
  /** A second cost, which no kept trial may raise. */
  readonly constraint?: Cost<Unit>;
  /** @internal What a reason says of a trial that raised the constraint. */
  readonly ifConstraintRose?: string;
  /** A trial that leaves the cost level is kept unless it raises this, so that idle edits do not pile up. */
  readonly tieBreaker?: Cost<Unit>;
  /** @internal What a unit has that no trial may add to it, whatever that saves. Each is a phrase for a message. */
  hazardsOf?(unit: Unit): readonly string[];
  /**
   * @internal All the costs of some units at once. It reads them before it returns, so that the next trials can be made while it
   * is at work. If it gives undefined, they are measured in the usual way.
   */
  scoresLater?(units: readonly Unit[]): Promise<readonly Score[] | undefined>;
  /** @internal What the whole program costs, if that is not the sum over its units. No round may raise it. */
  wholeCost?(): number | PromiseLike<number>;
  /** Once it is aborted, no further round starts. */
  readonly signal?: {
    /** Is read before each round. An `AbortSignal` has it. */
    readonly aborted: boolean;
  };
  /** @internal Is told the seed under which some trials were made, before they are kept or not. */
  onSeed?(seed: number): void;
  /** Is called at the start, and after each round. */
  onProgress?(progress: SearchProgress): void;
}

const DEFAULT_ROUNDS = 100;
// prettier-ignore
const SEARCH_OPTIONS = [
  'rounds', 'seconds', 'seed', 'cost', 'constraint', 'tieBreaker', 'signal', 'onProgress', 'hazardsOf', 'wholeCost',
  'onSeed', 'scoresLater', 'ifConstraintRose',
] as const;

/**
 * `search(P|Q|...)`: lowers the cost by trial. In each round it tries one move on many units, measures them together, and
 * keeps each trial that is no worse, so it crosses plateaus and is always in the best state that it has seen. A move
 * makes its choices with `tools.random`.
 */
export function search<Root, Unit>(
  moves: readonly (Pipeline<Root, Unit> | SearchMove<Root, Unit>)[],
  options: SearchOptions<NoInfer<Unit>> = {},
): Stage<Root, Unit> {
  checkOptions('search()', options, SEARCH_OPTIONS);
  const { seconds = Infinity, rounds = seconds === Infinity ? DEFAULT_ROUNDS : Infinity, seed = 1 } = options;
  if (!Array.isArray(moves) || moves.length === 0) throw new PipelineError('search() needs a list of moves');
  if (!(rounds >= 0 && seconds >= 0)) throw new PipelineError('the rounds and seconds of search must be 0 or more');
  if (!Number.isInteger(seed)) throw new PipelineError(`the seed of search must be a whole number, not ${seed}`);
  const known = moves.map(toMove<Root, Unit>);
  return defineStage({
    name: 'search',
    pipelines: [],
    scope: 'root',
    *run(_, tools) {
      const deadline = performance.now() + seconds * 1000;
      const searcher = new Searcher(known, seed, options, tools);
      const initialCost = yield* searcher.start();
      for (let played = 0; ; played++) {
        const isOver = (): boolean =>
          played >= rounds || performance.now() >= deadline || options.signal?.aborted === true;
        if (isOver()) yield* searcher.settleAll();
        options.onProgress?.({ rounds: played, initialCost, cost: searcher.totalCost });
        if (isOver()) return yield* searcher.settleAll();
        yield* searcher.playRound();
      }
    },
  });
}

/** @internal */
export function searchCombinator<Root, Unit>(): Combinator<Root, Unit> {
  return {
    name: 'search',
    description: 'try the moves at random, and keep what lowers the cost; 0 is no limit',
    options: { rounds: DEFAULT_ROUNDS, seconds: 0, seed: 1 },
    takesAlternatives: true,
    combine(moves, { rounds, seconds, seed }) {
      if (!rounds && !seconds) throw new PipelineError('search needs a limit of rounds or of seconds');
      return search(moves, {
        rounds: Number(rounds) || Infinity,
        seconds: Number(seconds) || Infinity,
        seed: Number(seed),
      });
    },
  };
}

function toMove<Root, Unit>(move: Pipeline<Root, Unit> | SearchMove<Root, Unit>): Move<Root, Unit> {
  const described: SearchMove<Root, Unit> =
    'pipeline' in Object(move) ? (move as SearchMove<Root, Unit>) : { pipeline: move as Pipeline<Root, Unit> };
  checkOptions('a move', described, ['pipeline', 'name', 'reach', 'sources']);
  const stage = toStage(described.pipeline);
  return {
    stage,
    name: described.name ?? stage.name,
    isLocal: stage.scope !== 'root' && described.reach === undefined && described.sources === undefined,
    reach: (unit) => described.reach?.(unit) ?? [],
    sources: (unit) => described.sources?.(unit) ?? [],
  };
}
