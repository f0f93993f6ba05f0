import type { Operation } from '../../ir/operation.js';
import { PropertyFailure } from '../../pipeline/property-failure.js';
import { findAttribute } from '../ir/function-attributes.js';
import { findGlobal, isDiscardable, LlvmFunction } from '../ir/globals.js';
import { typeOf } from '../ir/types.js';
import { Code } from './code.js';
import { Halt } from './halt.js';
import { DEFAULT_STEP_LIMIT } from './interpret.js';
import { Machine } from './machine.js';
import type { Allocation } from './memory.js';
import { noise } from './noise.js';
import { bindingEvents, differenceOf, showDatum, type Outcome, type Region } from './outcome.js';
import { ROUNDS, Trials } from './trials.js';
import type { Choices, Datum } from './values.js';
import { allocateCallerMemory, BusyWorld, CALLER_BYTES, CALLER_NAME, Outside } from './world.js';

/** The input's run keeps every result that LLVM allows, so whatever a correct pass picks is among them. */
export const EVERY_RESULT: Choices = { keepsAll: true, undef: 'poison', frozen: 'any', flipsZeros: false };

/** The output's run picks results that are allowed, and unlikely to be right by luck. */
const AWKWARD_RESULT: Choices = { keepsAll: false, undef: 0x2a2a2a2a2a2a2a2an, frozen: 0x2bn, flipsZeros: true };

/** Past this, an output is taken to loop for ever. Shrinking waits for each such run, so it follows the input's run. */
const patienceAfter = ({ instructionCount }: Outcome): number => 10_000 + 50 * instructionCount;

/** A function that has hit the limit once is likely to do so again, so later rounds give up this soon. */
const LIMIT_AFTER_A_RUNAWAY = 2000;

const hasMeddled = (round: number): boolean => round % 3 === 1;
const callsTwice = (round: number): boolean => round % 3 === 2;

/** What each round finds in the caller's memory. */
const CALLER_CONTENTS = Array.from({ length: ROUNDS }, (_, round) => noise(round, CALLER_BYTES));

/** How much a comparison has shown. */
export interface Judgement {
  /** How many runs were compared. */
  compared: number;
  /** What the interpreter lacked for the others. */
  readonly lacks: Set<string>;
}

/**
 * Throws a `PropertyFailure` unless `after` refines `before`: on a fixed set of arguments, each function that other
 * modules can call does the same, except where it had undefined behaviour or gave poison. Returns how many runs counted.
 */
export function checkRefinement(before: Operation, after: Operation): number {
  return judge(before, after).compared;
}

/** `checkRefinement`, with the reasons for which runs did not count. */
export function judge(before: Operation, after: Operation): Judgement {
  return new Reference(before).judge(after);
}

/** A module that others are compared with. It keeps the outcomes of its own runs, so it must not be edited. */
export class Reference {
  private readonly before: Code;
  private readonly outside: Outside;
  private readonly trials: Trials;
  /** For each function, by the round. */
  private readonly outcomes = new Map<Operation, Outcome[]>();

  constructor(module: Operation) {
    this.before = new Code(module);
    this.outside = new Outside(this.before);
    this.trials = new Trials(module);
  }

  judge(module: Operation): Judgement {
    const judgement: Judgement = { compared: 0, lacks: new Set() };
    const after = new Code(module);
    for (const target of LlvmFunction.allIn(this.before.module)) {
      const { op, name, entry, parameters } = target;
      if (entry === null || name === undefined || isDiscardable(op)) continue;
      const counterpart = LlvmFunction.of(findGlobal(module, name));
      const hasSameParameters =
        counterpart?.parameters.length === parameters.length &&
        parameters.every((each, index) => each.type.text === counterpart.parameters[index].type.text);
      if (!counterpart?.entry || !hasSameParameters)
        throw new PropertyFailure(`@${name} is gone, or has other parameters`);
      for (const [round, expected] of this.outcomesOf(target).entries())
        this.compare(after, target, round, expected, judgement);
    }
    return judgement;
  }

  private outcomesOf(target: LlvmFunction): Outcome[] {
    let outcomes = this.outcomes.get(target.op);
    if (outcomes === undefined) {
      outcomes = [];
      let stepLimit = DEFAULT_STEP_LIMIT;
      for (let round = 0; round < ROUNDS; round++) {
        const outcome = this.run(this.before, target, round, EVERY_RESULT, stepLimit);
        if (outcome.halt?.kind === 'step-limit') stepLimit = LIMIT_AFTER_A_RUNAWAY;
        outcomes.push(outcome);
      }
      this.outcomes.set(target.op, outcomes);
    }
    return outcomes;
  }

  private compare(after: Code, target: LlvmFunction, round: number, expected: Outcome, judgement: Judgement): void {
    if (expected.halt?.kind === 'unsupported') judgement.lacks.add(expected.halt.what);
    if (expected.halt?.kind === 'step-limit' || (expected.halt && bindingEvents(expected) === 0)) return;
    const actual = this.run(after, target, round, AWKWARD_RESULT, patienceAfter(expected));
    if (actual.halt?.kind === 'unsupported') return void judgement.lacks.add(actual.halt.what);

    const mayAddStores = target.parameters.some((_, index) => invitesStores(target.parameterAttributes(index)));
    const difference = differenceOf(expected, actual, { type: target.returnType, mayAddStores });
    if (difference === undefined) {
      if (expected.halt === undefined) judgement.compared++;
      return;
    }
    // LLVM itself copies memory as wide integers, which spreads poison from one byte to its neighbours.
    if (difference.isUndefined && expected.hasStoredPoison) return;
    const shown = expected.arguments.map((each, index) => showDatum(typeOf(target.parameters[index]), each));
    const remark =
      hasMeddled(round) && this.outside.variables.length > 0 ? '\n  (other code had written the globals)' : '';
    throw new PropertyFailure(
      `@${target.name}(${shown.join(', ')}) changed its meaning:\n  before: ${difference.before}\n  after:  ${difference.after}${remark}`,
    );
  }

  private run(code: Code, target: LlvmFunction, round: number, choices: Choices, stepLimit: number): Outcome {
    const machine = new Machine(code, new BusyWorld(this.outside, round, hasMeddled(round)), choices, stepLimit);
    const { memory, globals, events } = machine;
    const callee = LlvmFunction.of(findGlobal(code.module, target.name!))!;
    const regions = new Map<string, Region>();
    const regionOf = ({ cells, written }: Allocation): Region => ({ bytes: memory.toBytes(cells), written });
    const results: (Datum | undefined)[] = [];
    let args: Datum[] = [];
    let halt: Halt | undefined;
    try {
      const shared = allocateCallerMemory(machine, CALLER_CONTENTS[round]);
      args = this.trials.argumentsFor(target, round, machine, shared);
      results.push(machine.run(callee, args));
      if (this.trials.hasHiddenState && callsTwice(round)) results.push(machine.run(callee, args));
      if (target.parameters.some((each) => typeOf(each).kind === 'pointer')) regions.set(CALLER_NAME, regionOf(shared));
      for (const { op, name, initializer } of this.outside.variables) {
        // A declaration may go with its last use.
        const variable = findGlobal(code.module, name!) ?? (initializer ? undefined : op);
        if (variable) regions.set(`@${name}`, regionOf(globals.allocationOf(variable)));
      }
    } catch (error) {
      if (!(error instanceof Halt)) throw error;
      halt = error;
    }
    const { instructionCount } = machine;
    return {
      arguments: args,
      halt,
      events,
      results,
      regions,
      instructionCount,
      hasStoredPoison: memory.hasStoredPoison,
    };
  }
}

function invitesStores(attributes: string): boolean {
  return ['writable', 'sret'].some((name) => findAttribute(attributes, name) !== undefined);
}
