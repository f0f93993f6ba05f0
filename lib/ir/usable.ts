import type { Context } from '../core/stream/context.js';
import { markLeaf } from '../core/stream/leaf.js';
import type { Operation } from './operation.js';
import { Role, type Use } from './use.js';

/** What operations refer to: a value or a block. */
export abstract class Usable {
  static {
    markLeaf(this);
  }

  /** @internal */
  _firstUse: Use | null = null;
  /** @internal */
  _lastUse: Use | null = null;
  /** @internal */
  _erased = false;
  /** @internal Edits seldom read it, so each subclass puts it behind the fields that they do read. */
  abstract _name: string | undefined;
  /** @internal Its number in the `NodeNumbers` that it was last added to. This is a hint, and no part of the IR's state. */
  abstract _numberHint: number;

  /** The context that it belongs to, and whose stream tells of its changes. */
  abstract get context(): Context;

  /** A hint, made unique when it is printed. The name of a global is unique already. */
  get name(): string | undefined {
    return this._name;
  }

  /** @internal Names a node that nobody has seen yet. */
  initName(name: string | undefined): this {
    this._name = name;
    return this;
  }

  /** Whether it has been erased. Then every edit refuses it, until a revert or an undo brings it back. */
  get erased(): boolean {
    return this._erased;
  }

  /** Its uses by operations that are in a block, oldest first. This is a copy, so a loop over it may edit. */
  get uses(): Use[] {
    const uses: Use[] = [];
    for (let use = this._firstUse; use !== null; use = use._next) uses.push(use);
    return uses;
  }

  /** @internal The oldest of its uses, from which `Use.next` leads to the others without a copy. */
  get firstUse(): Use | null {
    return this._firstUse;
  }

  /** @internal Whether each link of its use list agrees with the next, and each user is in a block. */
  get hasSoundUseList(): boolean {
    // This is read early. The engine may compile the function inside a long loop, and would start afresh at a later read.
    const last = this._lastUse;
    let previous: Use | null = null;
    for (let use = this._firstUse; use !== null; use = use._next) {
      if ((use._value as Usable) !== this || use._previous !== previous || use.user._block === null) return false;
      previous = use;
    }
    return previous === last;
  }

  /** The operations that keep it alive, each once. Debug uses do not count. */
  get users(): Operation[] {
    const users = new Set<Operation>();
    for (let use = this._firstUse; use !== null; use = use._next) if (use.role !== 'debug') users.add(use.user);
    return [...users];
  }

  /** Whether anything but debug information uses it. */
  get isUsed(): boolean {
    for (let use = this._firstUse; use !== null; use = use._next) if (use._role !== Role.Debug) return true;
    return false;
  }
}
