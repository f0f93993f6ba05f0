/* Compares two states of a module: it decides which functions to run, what each may take for granted, and what counts. */
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import type { CompareResult } from '../../pipeline/comparison.js';
import type { Head, Member } from '../interpreter/code.js';
import { sharedVariables } from '../interpreter/interpret.js';
import { hash } from '../interpreter/noise.js';
import type { Routine } from '../interpreter/routine.js';
import { haveSameShape, signatureOf } from '../interpreter/signatures.js';
import { isCallee } from '../ir/call.js';
import { LlvmConstant } from '../ir/constants.js';
import { nonDebugUses } from '../debug-info.js';
import { LlvmFunction } from '../ir/globals.js';
import { examine, type Effort } from './examine.js';
import type { Input } from './input.js';
import { Pairing, type Knowledge, type States } from './pairing.js';
import type { Aim } from './search.js';
import { Trials } from './trial.js';

/** One function to compare. */
export interface Task {
  readonly name: string;
  readonly aim: Aim;
  readonly knowledge: Knowledge;
  readonly effort: Effort;
}

export interface Setup {
  readonly seed: number;
  /** For each function, the inputs that have reached new blocks in earlier checks. */
  readonly findings: Map<string, readonly Input[]>;
}

const MAX_VARIABLES = 8;
const MAX_FINDINGS = 48;
/** How many callers are tried, to see whether a difference in an internal function can be brought about. */
const MAX_CALLERS = 8;

const UNCONFIRMED = 'an internal function differs, but no run of its callers came to it';

export class Review {
  /** How many instructions all its comparisons have run. */
  steps = 0;
  private shared: readonly string[] | undefined;

  constructor(
    private readonly states: States,
    private readonly setup: Setup,
  ) {}

  compare(task: Task): CompareResult {
    const comparison = this.examine(task);
    const mayRelyOnCallers = task.knowledge === 'module' && this.isClosed(task.name);
    return comparison.kind === 'different' && mayRelyOnCallers ? this.askCallers(task) : comparison;
  }

  /** What is wrong if other modules would no longer find this global as it was. */
  findLoss(old: Member): CompareResult | undefined {
    const now = this.states.after.named(old.name);
    if (!old.isDefined || old.isDiscardable || old.name.startsWith('llvm.')) return undefined;
    const differs = (before: string, after: string): CompareResult => ({
      kind: 'different',
      inputs: `a use of @${old.name} in another module`,
      before,
      after,
    });
    if (now === undefined || !now.isDefined) return differs('finds it', 'finds that it is gone');
    if (old.kind !== 'function' || now.kind !== 'function' || haveSameShape(old.terms, now.terms)) return undefined;
    return differs(`finds ${old.terms.type}`, `finds ${now.terms.type}, so it has other parameters or another result`);
  }

  /** Whether both states have a body for it, under the same type. */
  canRun(name: string): boolean {
    const [old, now] = [this.states.before.named(name), this.states.after.named(name)];
    if (old?.kind !== 'function' || now?.kind !== 'function') return false;
    return old.isDefined && now.isDefined && haveSameShape(old.terms, now.terms);
  }

  /** If a function whose calls are all in sight has its parameters in another order, the old index of each. */
  newOrderIn(name: string): number[] | undefined {
    const [old, now] = [this.states.before.named(name), this.states.after.named(name)];
    if (old?.kind !== 'function' || old.op !== now?.op || !old.isDefined || !now.isDefined || !now.isLocal)
      return undefined;
    const { returnType, parameters } = old.terms.type;
    const oldValues = this.routineOf(name).values.slice(0, parameters.length);
    const fn = LlvmFunction.of(now.op)!;
    const order = fn.parameters.map((each) => oldValues.indexOf(each));
    const isReordered =
      order.length === parameters.length && !order.includes(-1) && order.some((from, to) => from !== to);
    return isReordered && fn.returnType === returnType && this.isClosed(name) ? order : undefined;
  }

  routineOf(name: string): Routine {
    const { before } = this.states;
    return before.routineOf(before.named(name) as Head);
  }

  private examine({ name, aim, knowledge, effort }: Task): CompareResult {
    const { states, setup } = this;
    const pairing = new Pairing(states, knowledge);
    const head = states.before.named(name) as Head;
    const routine = this.routineOf(name);
    const variables = this.variablesFor(routine, pairing);
    const subject = {
      head,
      signature: signatureOf([head.terms], head.terms.type.parameters.length),
      parameterNames: routine.parameterNames,
      variables: variables.filter((each) => !states.before.named(each)!.isLocal),
    };
    const trials = new Trials(
      pairing,
      subject,
      { head: states.after.named(name) as Head, order: knowledge === 'module' ? undefined : this.newOrderIn(name) },
      variables,
      aim.instructions,
    );
    const { comparison, findings, steps } = examine(
      trials,
      aim,
      setup.findings.get(name) ?? [],
      effort,
      hash(setup.seed, name),
    );
    this.steps += steps;
    setup.findings.set(name, findings.slice(-MAX_FINDINGS));
    return comparison;
  }

  /** The variables that both states have, and that other code may write: first those which the function names. */
  private variablesFor(routine: Routine, pairing: Pairing): string[] {
    const { before, after } = this.states;
    const own = routine.values.flatMap(globalsIn).flatMap((op) => before.memberOf(op)?.name ?? []);
    this.shared ??= sharedVariables(after.module);
    const isWritable = (name: string): boolean =>
      [before.named(name), after.named(name)].every(
        (each) => each?.kind === 'variable' && !each.isConstant && !pairing.isPrivate(each),
      );
    const candidates = new Set([
      ...own,
      ...(pairing.knowledge === 'module' ? this.shared.slice(0, MAX_VARIABLES) : []),
    ]);
    return [...candidates].filter(isWritable).slice(0, MAX_VARIABLES);
  }

  /** Whether all its calls are in sight, so that a pass may know what it is passed, and what is done with its result. */
  private isClosed(name: string): boolean {
    const { isLocal, op } = this.states.after.named(name)!;
    return isLocal && nonDebugUses(op.result).every(isCallee);
  }

  /** A difference in such a function counts only if it shows in one that others can call. */
  private askCallers({ name, effort }: Task): CompareResult {
    const suspects = [name];
    const asked = new Set(suspects);
    let verdict: CompareResult = { kind: 'unknown', reason: UNCONFIRMED };
    // The loop also reaches what it adds.
    for (const suspect of suspects) {
      for (const caller of this.callersOf(suspect)
        .filter((each) => !asked.has(each))
        .slice(0, MAX_CALLERS)) {
        asked.add(caller);
        const aim = this.callsOf(suspect, this.routineOf(caller));
        const comparison =
          aim.points.size > 0 ? this.examine({ name: caller, aim, knowledge: 'module', effort }) : undefined;
        if (comparison?.kind === 'same') verdict = comparison;
        if (comparison?.kind !== 'different') continue;
        if (!this.isClosed(caller)) return comparison;
        suspects.push(caller);
        verdict = { kind: 'unknown', reason: UNCONFIRMED };
      }
    }
    return verdict;
  }

  private callersOf(name: string): string[] {
    const { after } = this.states;
    const callers = after
      .named(name)!
      .op.result.users.flatMap(({ parent }) => (parent && after.memberOf(parent)?.name) ?? []);
    return [...new Set(callers)].filter((caller) => this.canRun(caller));
  }

  private callsOf(name: string, { segments, values }: Routine): Aim {
    const slot = values.indexOf(this.states.before.named(name)!.op.result);
    const calls = segments.flatMap(({ point, body, terminator }) =>
      [...body, terminator].flatMap(({ op, callee }) => (slot >= 0 && callee === slot ? { op, point } : [])),
    );
    return { points: new Set(calls.map(({ point }) => point)), instructions: new Set(calls.map(({ op }) => op)) };
  }
}

/** The operations that a value is the result of, or names if it is a constant. */
export function globalsIn(value: Value | undefined): Operation[] {
  const references = LlvmConstant.of(value)?.references ?? [value];
  return references.flatMap((each) => (each?.kind === 'result' ? each.definition! : []));
}
