/*
 * Chooses the inputs for one function. It first looks for runs of the old code that reach what the change has touched, and
 * go on to something that can be compared. It then varies those, since a mistake shows only for some values.
 */
import type { Operation } from '../../ir/operation.js';
import type { Dice } from '../../pipeline/dice.js';
import type { Edge, Routine } from '../interpreter/routine.js';
import type { Source } from '../interpreter/sources.js';
import type { Input, Palette } from './input.js';
import { OPENING_COUNT } from './openings.js';
import { Solver } from './solver.js';
import type { OldRun } from './trial.js';

/** What a change has touched in the old code of a function. */
export interface Aim {
  /** The blocks and edges that a run must reach. */
  readonly points: ReadonlySet<number>;
  readonly instructions: ReadonlySet<Operation>;
}

/** A way to get nearer to a point that no run has shown: an edge that was not taken, or a run that stopped too soon. */
interface Lead {
  run: OldRun;
  /** Undefined for a run that stopped. */
  readonly edge: Edge | undefined;
  condition: Source | undefined;
  tries: number;
}

const USUAL_STEP_LIMIT = 2000;
const MAX_TRIES = 32;
/** This many of the runs that have reached the aim are held, to be varied. */
const POOL_SIZE = 24;
const UNREACHABLE = Infinity;

export class Search {
  /** The inputs that have reached a block first. They are where the function's next check starts. */
  readonly findings: Input[] = [];
  /** The points of the aim that no compared run has reached. */
  readonly missing: Set<number>;
  /** How many runs there have been since the last that reached anything new. */
  idleRuns = 0;
  private readonly openings: Input[];
  private readonly seen: Uint8Array;
  /** By the point of the edge, or of the block in which the run stopped. */
  private readonly leads = new Map<number, Lead>();
  private readonly pool: OldRun[] = [];
  private readonly others: OldRun[] = [];
  /** For each block, how many edges lie between it and a missing point. */
  private distances: number[] | undefined;

  constructor(
    private readonly routine: Routine,
    private readonly aim: Aim,
    earlier: readonly Input[],
    private readonly palette: Palette,
    private readonly dice: Dice,
  ) {
    this.missing = new Set(aim.points);
    this.seen = new Uint8Array(routine.pointCount);
    const fixed = Array.from({ length: OPENING_COUNT }, (_, opening) => ({ ...this.freshInput(), opening }));
    this.openings = [...earlier, this.freshInput(), ...fixed].reverse();
  }

  get hasOpeningsLeft(): boolean {
    return this.openings.length > 0;
  }

  next(): Input {
    const { dice, pool, others } = this;
    if (this.hasOpeningsLeft && (others.length === 0 || dice.chance(0.4))) return this.openings.pop()!;
    if (dice.chance(pool.length > 0 ? 0.08 : 0.15)) return this.freshInput();
    const lead = dice.chance(pool.length > 0 ? 0.6 : 0.85) ? this.bestLead() : undefined;
    if (lead !== undefined) return this.follow(lead);
    return this.vary(dice.pick(pool.length > 0 && dice.chance(0.9) ? pool : others));
  }

  /** Whether the run has reached the aim, and can be compared from there on. */
  note(run: OldRun): boolean {
    const { trace } = run;
    const isNew = trace.points.some((point) => this.seen[point] === 0);
    const shown = trace.points.filter((point) => this.aim.points.has(point) && run.shows(point));
    const hasGained = shown.filter((point) => this.missing.delete(point)).length > 0;
    for (const point of trace.points) this.seen[point] = 1;
    if (hasGained) this.distances = undefined;
    this.idleRuns = isNew || hasGained ? 0 : this.idleRuns + 1;
    if (isNew || hasGained) this.findings.push(run.scene.input);
    if (isNew) this.others.push(run);
    else if (this.others.length === 0) this.others.push(run);
    if (shown.length > 0) this.hold(run, isNew || hasGained);
    if (this.missing.size > 0) this.noteLeads(run);
    return shown.length > 0;
  }

  private hold(run: OldRun, isNew: boolean): void {
    const { pool, dice } = this;
    if (isNew || pool.length < POOL_SIZE) pool.push(run);
    else if (run.halt === undefined || dice.chance(0.3)) pool[dice.below(pool.length)] = run;
  }

  private noteLeads(run: OldRun): void {
    const { leads, dice } = this;
    const { decisions, lastBlock } = run.trace;
    const met = new Set<number>();
    for (const { edge: taken, condition } of dice.chance(0.5) ? decisions : decisions.toReversed()) {
      if (met.has(taken.from.point)) continue;
      met.add(taken.from.point);
      for (const edge of taken.from.edges) {
        if (edge === taken || (this.seen[edge.point] === 1 && !this.missing.has(edge.point))) continue;
        const lead = leads.get(edge.point);
        if (lead === undefined) leads.set(edge.point, { run, edge, condition, tries: 0 });
        else if (dice.chance(0.25)) Object.assign(lead, { run, condition });
      }
    }
    if (run.halt === undefined || run.halt.kind === 'exit') return;
    const lead = leads.get(lastBlock);
    if (lead === undefined) leads.set(lastBlock, { run, edge: undefined, condition: undefined, tries: 0 });
    else if (this.distanceOfStop(run) <= this.distanceOfStop(lead.run) && dice.chance(0.5)) lead.run = run;
  }

  private bestLead(): Lead | undefined {
    let best: Lead | undefined;
    let least = UNREACHABLE;
    for (const [point, lead] of this.leads) {
      const distance = lead.edge ? this.distanceOf(lead.edge) : this.distanceOfStop(lead.run);
      if (distance === UNREACHABLE) this.leads.delete(point);
      const score = lead.tries < MAX_TRIES ? lead.tries + Math.min(distance, 8) : UNREACHABLE;
      if (score >= least || distance === UNREACHABLE) continue;
      best = lead;
      least = score;
    }
    return best;
  }

  private distanceOf(edge: Edge): number {
    if (this.missing.has(edge.point)) return 0;
    return this.seen[edge.point] === 1 ? UNREACHABLE : this.distanceFrom(edge.to.point);
  }

  /** A run that stops after a missing point is as good a lead as any. */
  private distanceOfStop({ trace }: OldRun): number {
    return trace.points.some((point) => this.missing.has(point)) ? 0 : this.distanceFrom(trace.lastBlock) + 4;
  }

  private distanceFrom(block: number): number {
    this.distances ??= distancesTo(this.missing, this.routine);
    return this.distances[block];
  }

  private follow(lead: Lead): Input {
    const { run, edge, condition } = lead;
    const solver = new Solver(this.dice, this.palette);
    lead.tries++;
    if (edge === undefined) return this.repair(run, solver);
    solver.solve(condition, edge.condition);
    // The way by which the run came may rule the edge out.
    if (lead.tries > 4 && this.dice.chance(0.4)) this.flipSomeBranch(run, solver);
    return derive(run, solver.values);
  }

  private repair(run: OldRun, solver: Solver): Input {
    const { dice } = this;
    const { decisions } = run.trace;
    const isLong = run.halt!.kind === 'step-limit';
    if (isLong && dice.chance(0.25)) return { ...run.scene.input, stepLimit: 8 * run.scene.input.stepLimit };
    const suspects = run.suspects.filter((source) => source !== undefined);
    const latest = dice.recent(decisions);
    if (suspects.length > 0 && dice.chance(isLong ? 0.3 : 0.6))
      solver.solve(dice.pick(suspects), dice.chance(0.3) ? 1n : undefined);
    else if (latest !== undefined && dice.chance(0.75)) this.flip(latest, solver);
    else solver.solve(dice.recent(run.choices), undefined);
    return derive(run, solver.values);
  }

  private vary(run: OldRun): Input {
    const { dice } = this;
    const { computations } = run.trace;
    const solver = new Solver(dice, this.palette);
    if (dice.chance(0.15)) {
      const kept = dice.some(run.choices, 0.7).map(({ place, value }) => [place, value] as const);
      return { ...this.freshInput(), values: new Map(kept), stepLimit: run.scene.input.stepLimit };
    }
    for (let count = dice.pick([1, 1, 2, 3]); count > 0; count--) {
      if (computations.length > 0 && dice.chance(0.5)) solver.provoke(dice.pick(computations));
      else if (dice.chance(0.5)) this.flipSomeBranch(run, solver);
      else solver.solve(dice.pickAny(run.choices), undefined);
    }
    return derive(run, solver.values);
  }

  private flipSomeBranch({ trace }: OldRun, solver: Solver): void {
    const decision = this.dice.pickAny(trace.decisions);
    if (decision !== undefined) this.flip(decision, solver);
  }

  private flip({ edge, condition }: { edge: Edge; condition: Source }, solver: Solver): void {
    solver.solve(condition, this.dice.pickAny(edge.from.edges.filter((each) => each !== edge))?.condition);
  }

  private freshInput(): Input {
    return { seed: this.dice.below(2 ** 32), values: new Map(), stepLimit: USUAL_STEP_LIMIT };
  }
}

/** The input of a run, with other values. What that run never read is left out. */
function derive({ scene: { input }, choices }: OldRun, changes: ReadonlyMap<number, bigint>): Input {
  const values = new Map<number, bigint>();
  for (const { place, value } of choices) if (input.values.has(place)) values.set(place, value);
  for (const [place, value] of changes) values.set(place, value);
  return { ...input, values };
}

function distancesTo(points: ReadonlySet<number>, { segments, edges }: Routine): number[] {
  const distances = segments.map(({ point }) => (points.has(point) ? 0 : UNREACHABLE));
  const sourcesOf = segments.map((): number[] => []);
  for (const { point, from, to } of edges) {
    if (points.has(point)) distances[from.point] = 0;
    sourcesOf[to.point].push(from.point);
  }
  const queue = segments.flatMap(({ point }) => (distances[point] === 0 ? point : []));
  // The loop also reaches what it adds.
  for (const block of queue) {
    for (const source of sourcesOf[block]) {
      if (distances[source] !== UNREACHABLE) continue;
      distances[source] = distances[block] + 1;
      queue.push(source);
    }
  }
  return distances;
}
