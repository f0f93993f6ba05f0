/* Compares a module before and after the latest changes. It is how `checked` works on LLVM IR. */
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import type { CompareTools, CompareResult } from '../../pipeline/comparison.js';
import { DataLayout } from '../analysis/data-layout.js';
import { Addresses } from '../interpreter/addresses.js';
import { Code, type Head, type Member } from '../interpreter/code.js';
import { familyOf } from '../interpreter/library/library.js';
import type { Routine } from '../interpreter/routine.js';
import { meaningOf } from '../interpreter/signatures.js';
import { stepsFor, THOROUGH } from './examine.js';
import { Footprint, reachableIn } from './footprint.js';
import type { Input } from './input.js';
import type { Knowledge, States } from './pairing.js';
import { globalsIn, Review } from './review.js';
import type { Aim } from './search.js';
import { compareVariable } from './variables.js';

export interface Scope {
  /** The name of the one global to compare. */
  readonly only?: string;
  /** How many instructions all the functions together may run. */
  readonly steps?: number;
}

/** However many functions share the instructions, each gets this many. */
const LEAST_STEPS = 4000;

export class Comparer {
  private readonly findings = new Map<string, readonly Input[]>();
  /** The inputs that are kept hold addresses, so those stay as they are. */
  private addresses: Addresses | undefined;

  constructor(private readonly module: Operation) {}

  /** One answer for each function that the changes have touched. The first difference is the last answer. */
  compare(tools: CompareTools): CompareResult[] {
    const comparisons: CompareResult[] = [];
    for (const [, comparison] of this.compareEach(tools)) {
      comparisons.push(comparison);
      if (comparison.kind === 'different') break;
    }
    return comparisons;
  }

  /** Each answer comes with the name of the global that it is about. */
  *compareEach(
    tools: CompareTools,
    { only, steps = Infinity }: Scope = {},
  ): Generator<[name: string, comparison: CompareResult]> {
    const { module, findings } = this;
    const footprint = new Footprint(module, tools.changes);
    if (footprint.settings.has('dataLayout'))
      return yield ['', { kind: 'unknown', reason: 'the data layout has changed' }];
    this.addresses ??= new Addresses(DataLayout.of(module));
    const change = new ModuleChange(footprint, tools, new Code(module), this.addresses);
    const review = new Review(change, { seed: tools.seed, findings });
    for (const old of change.oldMembers.filter(({ name }) => only === undefined || name === only)) {
      const comparison = review.findLoss(old) ?? (old.kind === 'variable' ? compareVariable(old, change) : undefined);
      if (comparison !== undefined) yield [old.name, comparison];
    }
    const canRun = (name: string): boolean =>
      review.canRun(name) || (review.newOrderIn(name) !== undefined && change.knowledgeOf(name) !== 'module');
    const names = change.functionsToRun().filter((name) => (only === undefined || name === only) && canRun(name));
    const aims = names
      .map((name) => ({ name, aim: change.aimIn(name, review.routineOf(name)) }))
      .filter(({ aim }) => aim.points.size > 0);
    // The small ones go first, since they leave over what the large ones can use.
    aims.sort((left, right) => left.aim.points.size - right.aim.points.size);
    let wanted = aims.reduce((sum, { aim }) => sum + stepsFor(aim, THOROUGH), 0);
    for (const { name, aim } of aims) {
      const own = stepsFor(aim, THOROUGH);
      const share = Math.max(((steps - review.steps) * own) / wanted, LEAST_STEPS);
      wanted -= own;
      const effort = { ...THOROUGH, mostSteps: Math.min(share, own) };
      yield [name, review.compare({ name, aim, knowledge: change.knowledgeOf(name), effort })];
    }
  }
}

/** The states on both sides of some changes, and what those mean for each function. */
class ModuleChange implements States {
  readonly before: Code;
  /** The touched members, as they were. */
  readonly oldMembers: readonly Member[];
  private readonly touchedNames: ReadonlySet<string>;
  private readonly lostNames: ReadonlySet<string>;
  /** The functions that were edited by a pass which saw more than one. */
  private readonly wide = new Set<Operation>();
  private readonly callees = new Map<string, ReadonlySet<string>>();

  constructor(
    private readonly footprint: Footprint,
    tools: CompareTools,
    readonly after: Code,
    readonly addresses: Addresses,
  ) {
    const { module } = after;
    const members = [...footprint.members];
    this.before = tools.before(() => new Code(module, members));
    this.oldMembers = members.flatMap((op) => this.before.memberOf(op) ?? []);
    this.touchedNames = new Set([...footprint.heads].flatMap((op) => this.namesOf(op)));
    const lost = [...footprint.lostCallees].flatMap((op) => this.before.memberOf(op) ?? []);
    this.lostNames = new Set(lost.flatMap(({ name, isDefined }) => (isDefined ? name : [])));
    for (const { changes, isOnRoot } of tools.passes ?? [{ changes: tools.changes, isOnRoot: true }]) {
      const touched = [
        ...(changes.length === tools.changes.length ? footprint : new Footprint(module, changes)).members,
      ];
      const survivors = touched.filter(
        (op) => this.before.memberOf(op)?.isDefined && after.memberOf(op)?.kind === 'function',
      );
      if (isOnRoot || survivors.length > 1) for (const op of touched) this.wide.add(op);
    }
  }

  isTouched(name: string): boolean {
    return this.touchedNames.has(name);
  }

  /** Those that were touched, and the users of what is no function and was. */
  functionsToRun(): string[] {
    const edited = this.oldMembers.filter(({ name, kind }) => kind !== 'function' && this.isTouched(name));
    const users = edited.flatMap(({ name }) => this.after.named(name)?.op.result.users ?? []);
    const functions = [...this.footprint.members, ...users.flatMap(({ parent }) => parent ?? [])];
    return [...new Set(functions.flatMap((op) => this.namesOf(op)))];
  }

  aimIn(name: string, routine: Routine): Aim {
    const [old, now] = [this.before.named(name) as Head, this.after.named(name) as Head];
    const isEdited = (op: Operation): boolean => op.name !== 'function' && this.footprint.heads.has(op);
    const aim = this.footprint.aimIn(routine, (value: Value) => globalsIn(value).some(isEdited));
    const hasSameEntry = old.op === now.op && now.op.regions[0].first === routine.segments[0].block;
    const hasSameHead =
      !this.isTouched(name) ||
      (hasSameEntry && meaningOf(old.terms) === meaningOf(now.terms) && this.hasSameParameters(name));
    return hasSameEntry && hasSameHead ? aim : { ...aim, points: new Set([...aim.points, ...reachableIn(routine)]) };
  }

  knowledgeOf(name: string): Knowledge {
    const opened = new Set(this.touchedCalleesOf(name));
    // A callee that is run brings its own changes along, and its calls may have been inlined with it. The loop also reaches what it adds.
    for (const callee of opened)
      for (const each of [...this.touchedCalleesOf(callee), ...this.lostCalleesOf(callee)]) opened.add(each);
    const opsOf = (each: string): Operation[] =>
      [this.before.named(each), this.after.named(each)].flatMap((member) => member?.op ?? []);
    const usesEdited = !opsOf(name).some((op) => this.footprint.members.has(op));
    return usesEdited || [name, ...opened].flatMap(opsOf).some((op) => this.wide.has(op)) ? 'module' : { opened };
  }

  private hasSameParameters(name: string): boolean {
    const { values } = this.before.routineOf(this.before.named(name) as Head);
    return this.after.named(name)!.op.regions[0].first!.arguments.every((each, index) => each === values[index]);
  }

  /** The functions whose calls in this one the change has touched. Any edit counts for those that are not run exactly. */
  private touchedCalleesOf(name: string): ReadonlySet<string> {
    const { calls, instructions, members } = this.footprint;
    const known = this.callees.get(name);
    if (known !== undefined) return known;
    const isEditedIn = (code: Code): boolean => {
      const member = code.named(name);
      return member !== undefined && members.has(member.op);
    };
    const touched = [this.before, this.after]
      .filter(isEditedIn)
      .flatMap((code) => callsIn(code, name))
      .filter(({ op, target }) => calls.has(op) || (instructions.has(op) && familyOf(target) === 'inexact'));
    const names = new Set(touched.map(({ target }) => target));
    this.callees.set(name, names);
    return names;
  }

  /** The functions with bodies that this one called, and of which a call has been removed anywhere. */
  private lostCalleesOf(name: string): string[] {
    if (this.lostNames.size === 0) return [];
    return callsIn(this.before, name).flatMap(({ target }) => (this.lostNames.has(target) ? target : []));
  }

  private namesOf(op: Operation): string[] {
    return [this.before, this.after].flatMap((code) => code.memberOf(op)?.name ?? []);
  }
}

/** The direct calls of a function, each with the name of its callee. */
function callsIn(code: Code, name: string): { op: Operation; target: string }[] {
  const head = code.named(name);
  if (head?.kind !== 'function' || !head.isDefined) return [];
  const { segments, values } = code.routineOf(head);
  return segments
    .flatMap(({ body, terminator }) => [...body, terminator])
    .flatMap(({ op, calleeName, callee }) => {
      const definition = values[callee]?.definition;
      const target = calleeName ?? (definition ? code.memberOf(definition)?.name : undefined);
      return target === undefined ? [] : { op, target };
    });
}
