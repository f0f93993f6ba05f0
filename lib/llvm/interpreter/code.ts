/*
 * A module as the interpreter sees it. Each member is read into a form that no edit can change, so the members that a
 * change has touched can be read in the state before it, and be run after it.
 */
import { cachedForContents } from '../../ir/analysis/cache.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { DataLayout } from '../analysis/data-layout.js';
import { attributeOf } from '../ir/attributes.js';
import { GlobalVariable, hasLocalLinkage, isDeclaration, isDiscardable, isInterposable } from '../ir/globals.js';
import { findTraveller, travellingName } from '../ir/stand-in-names.js';
import type { LlvmType } from '../ir/types.js';
import { Routine } from './routine.js';
import { termsOf, type Terms } from './signatures.js';

interface Global {
  readonly op: Operation;
  /** Without its `@`. It is what tells that two states have the same global. */
  readonly name: string;
  readonly isDefined: boolean;
  readonly isLocal: boolean;
  readonly isDiscardable: boolean;
  readonly isInterposable: boolean;
  /** Whether only its contents matter, so that it may share its address with another. */
  readonly isMergeable: boolean;
  readonly align: number | undefined;
}

export interface Head extends Global {
  readonly kind: 'function';
  readonly terms: Terms;
}

export interface Variable extends Global {
  readonly kind: 'variable';
  readonly type: LlvmType;
  readonly isConstant: boolean;
  /** Undefined if other code gives it its first value. */
  readonly initializer: Value | undefined;
}

/** An alias or an ifunc. Only the former has a `target`. */
export interface Alias extends Global {
  readonly kind: 'alias';
  readonly target: Value | undefined;
}

export type Member = Head | Variable | Alias;

export class Code {
  readonly layout: DataLayout;
  readonly isBigEndian: boolean;
  private readonly members = new Map<Operation, Member | undefined>();
  private readonly byName = new Map<string, Member | undefined>();
  private readonly routines = new Map<Operation, Routine>();

  /** The members that may be `changing` are read at once. All others must stay as they are while it is in use. */
  constructor(
    readonly module: Operation,
    changing: Iterable<Operation> = [],
  ) {
    this.layout = DataLayout.of(module);
    this.isBigEndian = attributeOf(module, 'dataLayout')?.split('-').includes('E') === true;
    for (const op of changing) {
      const member = this.memberOf(op);
      if (member !== undefined) this.byName.set(member.name, member);
      if (member?.kind === 'function' && member.isDefined) this.routineOf(member);
    }
  }

  /** Undefined unless it is a global of this module. */
  memberOf(op: Operation): Member | undefined {
    const known = this.members.get(op);
    if (known !== undefined || this.members.has(op)) return known;
    const isGlobal = op.parent === this.module && op.soleResult !== null;
    const member = isGlobal ? cachedForContents(op, describe, () => describe(op)) : undefined;
    this.members.set(op, member);
    return member;
  }

  named(name: string): Member | undefined {
    if (!this.byName.has(name)) {
      const op = findTraveller(this.module, name);
      const member = op && this.memberOf(op);
      this.byName.set(name, member?.name === name ? member : undefined);
    }
    return this.byName.get(name);
  }

  routineOf({ op }: Head): Routine {
    let routine = this.routines.get(op);
    if (routine === undefined) {
      routine = cachedForContents(op, this.layout, () => new Routine(op, this.layout));
      this.routines.set(op, routine);
    }
    return routine;
  }
}

function describe(op: Operation): Member {
  const unnamed = op.attribute('unnamedAddress');
  const global: Global = {
    op,
    name: travellingName(op),
    isDefined: !isDeclaration(op),
    isLocal: hasLocalLinkage(op),
    isDiscardable: isDiscardable(op),
    isInterposable: isInterposable(op),
    isMergeable: unnamed === 'unnamed_addr' || (unnamed !== undefined && hasLocalLinkage(op)),
    align: attributeOf(op, 'align'),
  };
  if (op.name === 'function') return { ...global, kind: 'function', terms: termsOf(op) };
  const variable = GlobalVariable.of(op);
  if (variable === undefined)
    return { ...global, kind: 'alias', target: op.name === 'alias' ? op.operand(0) : undefined };
  const { valueType: type, isConstant } = variable;
  return {
    ...global,
    kind: 'variable',
    type,
    isConstant,
    initializer: op.attribute('externallyInitialized') ? undefined : variable.initializer,
  };
}
