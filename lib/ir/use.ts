import { markLeaf } from '../core/stream/leaf.js';
import type { Block } from './block.js';
import type { Operation } from './operation.js';
import type { Constant, Value } from './value.js';

/** How an operation uses something: as it is, inside a constant operand, or for debug information only. */
export type UseRole = 'operand' | 'successor' | 'constant' | 'debug';

// Uses are the most numerous objects, so a use keeps its role and its index in one number, with the role in the low bits.
const ROLES: readonly UseRole[] = ['operand', 'successor', 'constant', 'debug'];
const ROLE_BITS = 2;
const ROLE_MASK = 0b11;

/** @internal A role, as its index in `ROLES`. */
export const enum Role {
  Operand,
  Successor,
  Constant,
  Debug,
}

/** One use of a value or block: a link in its use list while the user is in a block. */
export class Use {
  static {
    markLeaf(this);
  }

  /** @internal */
  _previous: Use | null = null;
  /** @internal */
  _next: Use | null = null;
  /** @internal Null unless `_value` is a constant. That has no use list, so the uses inside it are linked instead. */
  _inner: readonly Use[] | null = null;
  // These two are set twice. Otherwise the engine takes them for constants, and throws away its code at the first edit.
  /** @internal */
  _value: Value | Block = null!;
  private indexAndRole = -1;
  /** The operation that has this use. */
  readonly user: Operation;

  /** @internal */
  constructor(user: Operation, index: number, value: Value | Block, role: Role) {
    this._value = value;
    this.indexAndRole = (index << ROLE_BITS) | role;
    this.user = user;
  }

  /** How the user uses the value. It never changes. */
  get role(): UseRole {
    return ROLES[this._role];
  }

  /** Which operand of the user this is or is inside; for the role `successor`, which successor. */
  get index(): number {
    return this.indexAndRole >> ROLE_BITS;
  }

  /** @internal */
  get _role(): Role {
    return this.indexAndRole & ROLE_MASK;
  }

  /** @internal Whether it is an operand or a successor itself, and not something inside one. */
  get _isDirect(): boolean {
    return this._role <= Role.Successor;
  }

  /** @internal Whether control can go along it: it is a successor of the last operation of a block, and that is no phi. */
  get isEdge(): boolean {
    return this._role === Role.Successor && this.user._next === null && !this.user.traits.phi;
  }

  /** @internal What is used. */
  get value(): Value | Block {
    return this._value;
  }

  /** @internal The next use of the same value. */
  get next(): Use | null {
    return this._next;
  }

  /** @internal If the value is a constant, the uses of what is inside it; otherwise null. */
  get inner(): readonly Use[] | null {
    return this._inner;
  }

  /** @internal Whether it is in its value's use list. */
  get isListed(): boolean {
    const holder = this._previous === null ? this._value._firstUse : this._previous._next;
    return holder === this;
  }

  /** @internal Gives it, and the uses inside it, another index. */
  _renumber(index: number): void {
    this.indexAndRole = (index << ROLE_BITS) | this._role;
    if (this._inner === null) return;
    for (const inner of this._inner) inner._renumber(index);
  }
}

/** @internal The empty list that all operations and constants share. Nothing is ever added to it. */
export const NO_USES: Use[] = [];

/** @internal A new operand or successor, which is in no list yet. */
export function createUse(user: Operation, index: number, value: Value | Block, role: Role): Use {
  const use = new Use(user, index, value, role);
  if (value.kind === 'constant') use._inner = innerUses(use, value as Constant);
  return use;
}

/** @internal New uses of the values and blocks inside a constant that `slot` holds. */
export function innerUses(slot: Use, constant: Constant): readonly Use[] {
  return constant.references.length === 0 ? NO_USES : createInnerUses(slot, constant);
}

// This is apart from `innerUses`, since a function that has a closure pays for it on every call.
function createInnerUses(slot: Use, constant: Constant): readonly Use[] {
  const role = constant._isDebug ? Role.Debug : Role.Constant;
  return constant.references.map((each) => new Use(slot.user, slot.index, each, role));
}
