/* The parts that each dialect builds its reductions from. */
import type { Reduction } from '../../pipeline/reduction.js';
import type { Operation } from '../operation.js';

export type IrReduction = Reduction<Operation>;

/** A reduction that finds targets, and edits a group of them. Targets that an earlier group erased are left out. */
export function reduction<Target>(
  name: string,
  find: (module: Operation) => readonly Target[],
  edit: (group: Target[], module: Operation) => void,
): Reduction<Operation, Target> {
  return {
    name,
    find,
    drop(group, module) {
      const remaining = group.filter((target) => !isErased(target));
      edit(remaining, module);
    },
  };
}

/** An edit for a group, from an edit for one target. */
export function eachOf<Target>(edit: (target: Target) => void): (group: readonly Target[]) => void {
  return (group) => {
    for (const target of group) if (!isErased(target)) edit(target);
  };
}

/** A target is a node, or a tuple that holds one. */
function isErased(target: unknown): boolean {
  return [target].flat().some((each) => (each as { erased?: boolean }).erased);
}

/** A reduction that removes attributes, which `isOptional` picks, from any operation. */
export function dropAttributes(isOptional: (name: string, op: Operation) => boolean): IrReduction {
  return reduction(
    'attributes',
    (module) =>
      [module, ...module.walk()].flatMap((op) =>
        [...op.attributes.keys()].filter((name) => isOptional(name, op)).map((name) => [op, name] as const),
      ),
    eachOf(([op, name]) => op.setAttribute(name, undefined)),
  );
}

/** For a dialect that a user has made, of which nothing more is known. */
export const dropUnusedOperations: IrReduction = reduction(
  'operations',
  (module) => [...module.walk()].filter((op) => !op.isUsed && !op.traits.terminator),
  eachOf((op) => op.erase()),
);
