import { checkOptions } from '../../core/options.js';
import { reversePostOrder } from '../analysis/block-order.js';
import type { Operation } from '../operation.js';
import { VisitorRegistry, type Entry, type Selector, type VisitResult } from './registry.js';

/**
 * The order of a walk. `reverse-post-order` leaves out unreachable blocks. `by-declaration` first finds the calls to each
 * registered function through its use list, and walks the rest only if other callbacks are registered.
 */
export type VisitOrder = 'program' | 'reverse-post-order' | 'by-declaration';

/** What to do for one operation name and callee: the entries that match, and nothing else. */
type Plan = readonly Entry[];

/**
 * Dispatches operations to callbacks. Build it once, and run it many times.
 *
 * Callbacks may insert, move and erase anything. The operations to visit are listed when a run starts: each is visited
 * once if it is still inside the root when its turn comes, and new ones are not visited. Once a callback has removed its
 * operation, the remaining callbacks for that are skipped.
 */
export class Visitor<Payload = void> {
  private readonly entries: readonly Entry[];
  private readonly callees: ReadonlySet<string>;
  private readonly onlyCalls: boolean;
  private readonly plans = new Map<string, Plan>();

  /** Calls `register` once, at once, to collect the callbacks that every run will use. */
  constructor(register: (registry: VisitorRegistry<Payload>) => void) {
    this.entries = VisitorRegistry.collect(register);
    const selectors = selectorsIn(this.entries);
    this.callees = new Set(selectors.flatMap((selector) => [...(selector.callees ?? [])]));
    this.onlyCalls = selectors.every((selector) => selector.callees !== undefined);
  }

  /** Visits the operations nested in `root`. Returns false if a callback stopped the walk. */
  run(
    root: Operation,
    payload: Payload,
    options: {
      /** The order in which operations are visited: `program`, that of the text, by default. */
      readonly order?: VisitOrder;
    } = {},
  ): boolean {
    checkOptions('run()', options, ['order']);
    const { order = 'program' } = options;
    for (const op of this.list(root, order)) {
      const plan = this.planFor(op);
      if (plan.length > 0 && execute(plan, root, op, payload) === 'stop') return false;
    }
    return true;
  }

  private list(root: Operation, order: VisitOrder): Iterable<Operation> {
    if (order === 'program') return root.walk();
    if (order === 'reverse-post-order') return inReversePostOrder(root);
    if (order !== 'by-declaration') throw new RangeError(`there is no order '${String(order)}'`);
    const calls = root.dialect.callsTo?.(root, this.callees);
    return calls && this.onlyCalls ? calls : new Set([...(calls ?? []), ...root.walk()]);
  }

  private planFor(op: Operation): Plan {
    const callees = this.callees.size === 0 ? [] : op.dialect.calleeNames(op).filter((name) => this.callees.has(name));
    const key = callees.length === 0 ? op.name : [op.name, ...callees].join('\0');
    let plan = this.plans.get(key);
    if (plan === undefined) {
      plan = makePlan(this.entries, op.name, callees);
      this.plans.set(key, plan);
    }
    return plan;
  }
}

function selectorsIn(entries: readonly Entry[]): Selector[] {
  return entries.flatMap((entry) => {
    if ('entries' in entry) return selectorsIn(entry.entries);
    return typeof entry.selector === 'object' && (entry.kind === 'visit' || entry.selector.names) ? entry.selector : [];
  });
}

function makePlan(entries: readonly Entry[], name: string, calleeNames: readonly string[]): Plan {
  const matches = ({ names, callees }: Selector): boolean =>
    callees ? calleeNames.some((each) => callees.has(each)) : (names?.has(name) ?? true);
  const keep = (entry: Entry, inner: Entry[]): Entry[] =>
    inner.length > 0 ? [{ ...entry, entries: inner } as Entry] : [];
  const visitsIn = (list: readonly Entry[]): Entry[] =>
    list.flatMap((entry) => {
      if ('entries' in entry) return keep(entry, visitsIn(entry.entries));
      return entry.kind === 'visit' && matches(entry.selector) ? entry : [];
    });
  const visits = visitsIn(entries);

  const unguarded = (list: readonly Entry[]): Entry[] =>
    list.flatMap((entry) => (entry.kind === 'guard' ? unguarded(entry.entries) : entry));
  const preVisitsIn = (list: readonly Entry[], inParents = false): Entry[] => {
    const level = unguarded(list);
    const inLevel = level.some((entry) => entry.kind === 'visit' && matches(entry.selector));
    return level.flatMap((entry) => {
      if (entry.kind === 'nest') return keep(entry, preVisitsIn(entry.entries, inParents || inLevel));
      if (entry.kind !== 'before') return [];
      const { selector } = entry;
      if (selector === 'level') return inLevel ? entry : [];
      if (selector === 'level-and-parents') return inLevel || inParents ? entry : [];
      const applies = selector.names?.has(name) ?? visits.length > 0;
      return applies ? entry : [];
    });
  };
  return [...preVisitsIn(entries), ...visits];
}

function execute(plan: Plan, root: Operation, op: Operation, payload: unknown): VisitResult {
  for (const entry of plan) {
    if (!root.contains(op)) return 'skip';
    const result = executeEntry(entry, root, op, payload);
    if (result === 'skip' || result === 'stop') return result;
  }
  return undefined;
}

function executeEntry(entry: Entry, root: Operation, op: Operation, payload: unknown): VisitResult {
  if (entry.kind === 'nest') return execute(entry.entries, root, op, entry.project(payload));
  if (entry.kind !== 'guard') return entry.callback(op, payload);
  let result: VisitResult = undefined;
  const visit = (): void => {
    result = execute(entry.entries, root, op, payload);
  };
  entry.guard(op, visit, payload);
  return result;
}

function inReversePostOrder(root: Operation, found: Operation[] = []): Operation[] {
  for (const block of root.regions.flatMap(reversePostOrder)) {
    for (let op = block.first; op !== null; op = op.next) {
      found.push(op);
      if (op.regions.length > 0) inReversePostOrder(op, found);
    }
  }
  return found;
}
