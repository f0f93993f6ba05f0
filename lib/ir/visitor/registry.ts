import { checkOptions } from '../../core/options.js';
import type { Operation } from '../operation.js';

/** `'skip'` passes over the remaining callbacks for this operation; `'stop'` ends the walk. */
export type VisitResult = 'skip' | 'stop' | void;

/** What a visitor calls for an operation. Any other result is ignored. */
export type VisitCallback<Payload> =
  ((op: Operation, payload: Payload) => VisitResult) | ((op: Operation, payload: Payload) => void);

/** Stands around the callbacks that were registered under it. They run when, and if, it calls `visit`. */
export type Guard<Payload> = (op: Operation, visit: () => void, payload: Payload) => void;

/** @internal Which operations an entry is for; with neither, all. */
export interface Selector {
  readonly names?: ReadonlySet<string>;
  readonly callees?: ReadonlySet<string>;
}

/** @internal Payload types are checked where entries are made. */
export type Entry =
  | { readonly kind: 'visit'; readonly selector: Selector; readonly callback: VisitCallback<unknown> }
  | {
      readonly kind: 'before';
      readonly selector: Selector | 'level' | 'level-and-parents';
      readonly callback: VisitCallback<unknown>;
    }
  | { readonly kind: 'nest'; readonly project: (payload: unknown) => unknown; readonly entries: readonly Entry[] }
  | { readonly kind: 'guard'; readonly guard: Guard<unknown>; readonly entries: readonly Entry[] };

/** Collects the callbacks of one nesting level of a `Visitor`. All that match run, in order of registration. */
export class VisitorRegistry<Payload> {
  private readonly entries: Entry[] = [];
  private isOpen = true;

  private constructor() {}

  /** @internal */
  static collect<Payload>(register: (registry: VisitorRegistry<Payload>) => void): Entry[] {
    const registry = new VisitorRegistry<Payload>();
    register(registry);
    registry.isOpen = false;
    return registry.entries;
  }

  /** For operations with this name, or with one of these. */
  on(names: string | Iterable<string>, callback: VisitCallback<Payload>): this {
    return this.add('visit', { names: toSet(names) }, callback);
  }

  /** For direct calls to a function, named without its `@`. An intrinsic's name matches all of its overloads. */
  onCall(callees: string | Iterable<string>, callback: VisitCallback<Payload>): this {
    return this.add('visit', { callees: toSet(callees) }, callback);
  }

  /** For every operation. */
  onAny(callback: VisitCallback<Payload>): this {
    return this.add('visit', {}, callback);
  }

  /** A pre-visit callback for every operation that some callback, at any level, is about to be called for. */
  beforeEach(callback: VisitCallback<Payload>): this {
    return this.add('before', {}, callback);
  }

  /** A pre-visit callback for operations with these names. */
  before(names: string | Iterable<string>, callback: VisitCallback<Payload>): this {
    return this.add('before', { names: toSet(names) }, callback);
  }

  /** A pre-visit callback for the operations that are registered at this level or, `withParents`, at one around it too. */
  beforeRegistered(
    callback: VisitCallback<Payload>,
    options: {
      /** Also runs for the operations that a level around this one has registered. False by default. */
      readonly withParents?: boolean;
    } = {},
  ): this {
    checkOptions('beforeRegistered()', options, ['withParents']);
    const { withParents = false } = options;
    return this.add('before', withParents ? 'level-and-parents' : 'level', callback);
  }

  /** A nested level, whose callbacks get `project(payload)`. */
  nest<Inner>(project: (payload: Payload) => Inner, register: (registry: VisitorRegistry<Inner>) => void): this {
    return this.push(project, {
      kind: 'nest',
      project: project as (payload: unknown) => unknown,
      entries: VisitorRegistry.collect(register),
    });
  }

  /** Callbacks of this same level that run inside `guard`. Pre-visit callbacks run before any guard. */
  withGuard(guard: Guard<Payload>, register: (registry: VisitorRegistry<Payload>) => void): this {
    return this.push(guard, {
      kind: 'guard',
      guard: guard as Guard<unknown>,
      entries: VisitorRegistry.collect(register),
    });
  }

  private add(
    kind: 'visit' | 'before',
    selector: Selector | 'level' | 'level-and-parents',
    callback: VisitCallback<Payload>,
  ): this {
    return this.push(callback, { kind, selector, callback } as Entry);
  }

  private push(callback: unknown, entry: Entry): this {
    if (typeof callback !== 'function') throw new TypeError(`a visitor needs a function here, not ${String(callback)}`);
    if (!this.isOpen) throw new TypeError('this visitor is built already, and takes no more callbacks');
    this.entries.push(entry);
    return this;
  }
}

function toSet(names: string | Iterable<string>): ReadonlySet<string> {
  return new Set(typeof names === 'string' ? [names] : names);
}
