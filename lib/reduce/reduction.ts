import type { Operation } from '../ir/operation.js';

/** One way to make a module smaller. Its edits need not leave valid IR: those that do not are taken back untested. */
export interface Reduction {
  readonly name: string;
  /** The edits that it could make now, as a function that makes any group of them, and their number. */
  plan(module: Operation): { readonly count: number; make(indices: readonly number[]): void };
}

/** A reduction that finds targets, and edits a group of them. Targets that an earlier group erased are left out. */
export function reduction<Target>(
  name: string,
  find: (module: Operation) => readonly Target[],
  edit: (group: Target[], module: Operation) => void,
): Reduction {
  return {
    name,
    plan(module) {
      const targets = find(module);
      const make = (indices: readonly number[]): void =>
        edit(
          indices.map((index) => targets[index]).filter((each) => !isErased(each)),
          module,
        );
      return { count: targets.length, make };
    },
  };
}

/** An edit for a group, from an edit for one target. */
export function eachOf<Target>(edit: (target: Target) => void): (group: readonly Target[]) => void {
  return (group) => group.forEach((target) => isErased(target) || edit(target));
}

function isErased(target: unknown): boolean {
  return [target].flat().some((each) => (each as { erased?: boolean }).erased);
}

/** A reduction that removes attributes, which `isOptional` picks, from any operation. */
export function dropAttributes(isOptional: (name: string, op: Operation) => boolean): Reduction {
  return reduction(
    'attributes',
    (module) =>
      [module, ...module.walk()].flatMap((op) =>
        [...op.attributes.keys()].filter((name) => isOptional(name, op)).map((name) => [op, name] as const),
      ),
    eachOf(([op, name]) => op.setAttribute(name, undefined)),
  );
}
