/* The two states of a module, and what the code of one function may take for granted in both. */
import type { Value } from '../../ir/value.js';
import type { Addresses } from '../interpreter/addresses.js';
import { WRITE } from '../interpreter/calls-in-progress.js';
import type { Code, Head, Member, Variable } from '../interpreter/code.js';
import { unsupported } from '../interpreter/halt.js';
import { familyOf } from '../interpreter/library/library.js';
import { effectsOf, haveSameShape, type Terms } from '../interpreter/signatures.js';

export interface States {
  readonly before: Code;
  readonly after: Code;
  readonly addresses: Addresses;
  /** Whether the change has edited the global with this name, in more than its alignment. */
  isTouched(name: string): boolean;
}

/**
 * What a pass may have known. One that works on a single function takes each callee by its head, unless it has touched a
 * call of that: those callees are `opened`. Any other pass may know the whole module.
 */
export type Knowledge = 'module' | { readonly opened: ReadonlySet<string> };

const CONSTRUCTORS = 'llvm.global_ctors';

export class Pairing {
  private readonly heads = new Map<string, readonly Terms[]>();
  private readonly standIns = new Map<string, boolean>();
  private readonly families: ReadonlySet<unknown>;

  constructor(
    readonly states: States,
    readonly knowledge: Knowledge,
  ) {
    const opened = knowledge === 'module' ? [] : [...knowledge.opened];
    this.families = new Set(opened.map((name) => this.familyOf(name)));
  }

  /** Whether the change may have put something else in the place of such calls. */
  mayRewrite(family: 'allocation' | 'inexact'): boolean {
    return this.knowledge === 'module' || this.families.has(family);
  }

  familyOf(name: string): ReturnType<typeof familyOf> {
    const heads = this.bothOf(name).filter((each) => each?.kind === 'function');
    if (heads.some(({ isLocal }) => isLocal)) return undefined;
    return familyOf(name, heads[0]?.terms.ofFunction);
  }

  /** Whether the two states need not agree on the address of a global, nor on what a run leaves in it. */
  isPrivate({ name, kind, isDefined }: Member): boolean {
    const [old, now] = this.bothOf(name);
    if (old === undefined || now === undefined || old.kind !== now.kind) return isDefined;
    const isMergeable = old.isMergeable || now.isMergeable;
    if (kind !== 'variable') return isMergeable && this.states.isTouched(name);
    if (isMergeable && [old, now].some((each) => (each as Variable).isConstant && each.isDiscardable)) return true;
    return old.isLocal && now.isLocal && (this.knowledge === 'module' || this.states.isTouched(name));
  }

  /** Undefined if the variable starts with unknown contents. */
  initializerOf(variable: Variable, { hasMeddled }: { hasMeddled: boolean }): Value | undefined {
    const { op, name, initializer } = variable;
    const [old, now] = this.bothOf(name) as (Variable | undefined)[];
    if (old?.initializer && now && !now.initializer)
      unsupported(op, 'the contents of a variable that is now only declared');
    if (old && now && this.states.isTouched(name) && this.states.isTouched(CONSTRUCTORS))
      unsupported(op, 'a variable that a constructor may have been run into');
    if (!hasMeddled || this.isPrivate(variable) || old === undefined) return initializer;
    return old.isConstant && !old.isInterposable ? initializer : undefined;
  }

  /** Whether a call of the function is an event that is compared, in place of being run. */
  standsIn({ op, name, isDefined }: Head, { hasMeddled }: { hasMeddled: boolean }): boolean {
    const [old, now] = this.bothOf(name);
    if (old?.isDefined && now?.isDefined === false && old.isDiscardable && !isDefined)
      unsupported(op, 'the body of a function that is now only declared');
    if (!isDefined || (hasMeddled && old?.isInterposable === true && now !== undefined)) return true;
    if (!this.standIns.has(name)) this.standIns.set(name, this.isTakenByHead(name));
    return this.standIns.get(name)!;
  }

  /**
   * What a stand-in keeps to. Nothing can test a promise that a pass has added to a declaration, as it does for the C
   * library, so both runs take that for true. The check of a function that has a body tests its new head.
   */
  headsOf({ name, terms }: Head): readonly Terms[] {
    if (!this.heads.has(name)) {
      const both = this.bothOf(name).filter((each): each is Head => each?.kind === 'function');
      const isAlike = both.every((each) => haveSameShape(each.terms, terms));
      if (!isAlike) return [terms];
      this.heads.set(name, [...new Set(both.map((each) => each.terms))]);
    }
    return this.heads.get(name)!;
  }

  /** A function that only computes is run, since a pass may drop or repeat its calls, and since that is cheap. */
  private isTakenByHead(name: string): boolean {
    const [old, now] = this.bothOf(name);
    if (this.knowledge === 'module' || this.knowledge.opened.has(name)) return false;
    if (old?.kind !== 'function' || now?.kind !== 'function' || !haveSameShape(old.terms, now.terms)) return false;
    const { hidden, other } = effectsOf([...old.terms.ofFunction, ...now.terms.ofFunction]);
    return ((hidden | other) & WRITE) !== 0;
  }

  private bothOf(name: string): [Member | undefined, Member | undefined] {
    return [this.states.before.named(name), this.states.after.named(name)];
  }
}
