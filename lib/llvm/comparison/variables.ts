/* Compares what a variable that other modules can read starts with. */
import type { CompareResult } from '../../pipeline/comparison.js';
import type { Code, Variable } from '../interpreter/code.js';
import { Halt } from '../interpreter/halt.js';
import { Machine } from '../interpreter/machine.js';
import type { Choices, Pointer } from '../interpreter/values.js';
import { BusyWorld } from './busy-world.js';
import { Scene } from './input.js';
import { Pairing, type States } from './pairing.js';
import { Recording } from './script.js';
import { findMismatch, viewAt } from './sights.js';
import { AWKWARD_RESULT, EVERY_RESULT } from './trial.js';

const MAX_BYTES = 2 ** 16;

/** Undefined if there is nothing to compare. */
export function compareVariable(
  { name, initializer, isDiscardable }: Variable,
  states: States,
): CompareResult | undefined {
  const now = states.after.named(name);
  const isSeen = !isDiscardable && initializer !== undefined && !name.startsWith('llvm.');
  if (!isSeen || now?.kind !== 'variable' || now.initializer === initializer) return undefined;
  const { addresses } = states;
  const scene = new Scene(
    { seed: 0, values: new Map(), stepLimit: Infinity },
    { addresses, constants: [] },
    { hasMeddled: false },
  );
  const world = new BusyWorld(new Pairing(states, 'module'), scene, new Recording(), []);
  const open = (code: Code, choices: Choices): [Machine, Pointer] => {
    const machine = new Machine(code, { addresses, world, choices, stepLimit: Infinity });
    return [machine, machine.globals.pointerTo(code.named(name)!)];
  };
  try {
    const [, { object }] = open(states.before, EVERY_RESULT);
    const [{ memory }, pointer] = open(states.after, AWKWARD_RESULT);
    const offsets = Array.from({ length: Math.min(object!.size, MAX_BYTES) }, (_, offset) => offset);
    const mismatch = findMismatch(
      viewAt(object!, 0, offsets, { wants: 'all', followsPointers: true, seen: new Set() }),
      pointer,
      memory,
    );
    if (mismatch === undefined) return { kind: 'same' };
    const show = (bytes: readonly unknown[]): string =>
      `finds [${bytes.join(' ')}] at byte ${mismatch.pointer.offset} of ${mismatch.pointer.object?.name}`;
    return {
      kind: 'different',
      inputs: `a read of @${name} in another module`,
      before: show(mismatch.expected),
      after: show(mismatch.actual),
    };
  } catch (halt) {
    if (halt instanceof Halt) return { kind: 'unknown', reason: `the interpreter lacks ${halt.what}` };
    throw halt;
  }
}
