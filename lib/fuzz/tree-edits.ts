/* Random edits of any tracked tree. They move and copy what the tree already has, so it mostly stays of its own kind. */
import * as fc from 'fast-check';
import type { Context } from '../core/stream/context.js';
import type { Editable } from './history-model.js';
import { snapshotTracked } from './snapshot.js';

const KINDS = ['replace', 'remove', 'copy', 'swap'] as const;

/** One edit, for any tree. Its numbers choose among the places that the tree has when the edit is made. */
export interface TreeEdit {
  /** It gives a place the value of a like one, removes an entry, repeats an item of an array, or swaps two of those. */
  readonly kind: (typeof KINDS)[number];
  /** Which place. */
  readonly place: number;
  /** Which other place. */
  readonly other: number;
}

/** An arbitrary of edits for `editableTree`. */
export function treeEdit(): fc.Arbitrary<TreeEdit> {
  return fc.record({ kind: fc.constantFrom(...KINDS), place: fc.nat(9999), other: fc.nat(9999) });
}

/** A root that `track` gave, for `checkHistory`. Its `edit` makes a `TreeEdit`, or does nothing if there is no place for that. */
export function editableTree(context: Context, root: object): Editable<TreeEdit> {
  return { context, edit: (edit) => applyTreeEdit(root, edit), snapshot: () => snapshotTracked(root) };
}

interface Place {
  readonly holder: object;
  readonly key: unknown;
  readonly value: unknown;
  /** Places with the same one hold the same kind of thing: the name of the property, or of the one that holds the collection. */
  readonly role: string;
}

function applyTreeEdit(root: object, { kind, place: first, other }: TreeEdit): void {
  const all = placesIn(root);
  const fitting = all.filter(({ holder, value }) =>
    kind === 'replace'
      ? !isNode(value) && !(holder instanceof Set)
      : Array.isArray(holder) || (kind === 'remove' && isCollection(holder)),
  );
  if (fitting.length === 0) return;
  const { holder, key, value, role } = fitting[first % fitting.length];
  if (kind === 'replace') {
    const alike = fitting.filter((each) => each.role === role && typeof each.value === typeof value);
    const replacement = alike[other % alike.length].value;
    if (holder instanceof Map) holder.set(key, replacement);
    else Reflect.set(holder, key as PropertyKey, replacement);
    return;
  }
  if (!Array.isArray(holder)) return void (holder as Set<unknown>).delete(key);
  const [at, to] = [key as number, other % holder.length];
  if (kind === 'remove') holder.splice(at, 1);
  else if (kind === 'copy') holder.splice(to, 0, value);
  else [holder[at], holder[to]] = [holder[to], value];
}

const isNode = (value: unknown): value is object => typeof value === 'object' && value !== null;
const isCollection = (value: object): value is Map<unknown, unknown> | Set<unknown> | unknown[] =>
  Array.isArray(value) || value instanceof Map || value instanceof Set;

function placesIn(root: object): Place[] {
  const roles = new Map([[root, '']]);
  const places: Place[] = [];
  // The loop also reaches what it adds.
  for (const [holder, outer] of roles) {
    for (const [key, value] of isCollection(holder) ? holder.entries() : Object.entries(holder)) {
      const role = isCollection(holder) ? `${outer}[]` : String(key);
      places.push({ holder, key, value, role });
      if (isNode(value) && !roles.has(value)) roles.set(value, role);
    }
  }
  return places;
}
