import type { Context } from '../stream/context.js';
import { markLeaf } from '../stream/leaf.js';
import type { Operation } from './operation.js';
import type { Use } from './use.js';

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
  /** @internal */
  _name: string | undefined = undefined;

  abstract get context(): Context;

  /** A hint, made unique when it is printed. The name of a global is unique already. */
  get name(): string | undefined {
    return this._name;
  }

  get erased(): boolean {
    return this._erased;
  }

  /** Its uses by operations that are in a block, oldest first. This is a copy, so a loop over it may edit. */
  get uses(): Use[] {
    const uses: Use[] = [];
    for (let use = this._firstUse; use !== null; use = use._next) uses.push(use);
    return uses;
  }

  /** The operations that keep it alive, each once. Debug uses do not count. */
  get users(): Operation[] {
    const users = new Set<Operation>();
    for (let use = this._firstUse; use !== null; use = use._next) if (use.role !== 'debug') users.add(use.user);
    return [...users];
  }

  /** Whether anything but debug information uses it. */
  get isUsed(): boolean {
    for (let use = this._firstUse; use !== null; use = use._next) if (use.role !== 'debug') return true;
    return false;
  }
}
