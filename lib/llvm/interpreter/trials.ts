/* The calls on which two modules are compared. They follow from the input's text, so that is all a failure needs. */
import type { Operation } from '../../ir/operation.js';
import { integerOf } from '../ir/constants.js';
import { findGlobal, GlobalVariable, isDiscardable, membersOf, type LlvmFunction } from '../ir/globals.js';
import { typeOf, type LlvmType } from '../ir/types.js';
import { signBit, toBits } from './floats.js';
import { checkType } from './instructions.js';
import type { Machine } from './machine.js';
import type { Allocation } from './memory.js';
import { hash } from './noise.js';
import { build, laneOf, NULL, Pointer, widthOf, type Datum, type Lane } from './values.js';
import { CALLER_BYTES, sharedVariables } from './world.js';

export const ROUNDS = 32;

const SMALL = [0n, 1n, 2n, 3n, -1n, 5n, 7n, 4n, -2n, 0n, 1n];
const MIDDLING = [100n, 127n, -128n, 255n, 256n, -6n, 31n, 32n, 65_535n, 0x5bd1e9955bd1e995n, -0x2545f4914f6cdd1dn];
const FLOATS = [0, -0, NaN, 1, -1, Infinity, -Infinity, 0.1, 3, -2.5, 1e30, 1e-40, 2 ** 24, 1 / 3, 3e38, 7, -0, 1e308];

/** A pointer this far into the caller's memory has room on both sides. */
const MIDDLE = 64;
const FAR_APART = 64;

/** Where a function's pointers point in each round: at these distances from each other, or at something special. */
const POINTER_PLANS = [
  ...['apart', 0, 8, 'variable', 4, -4, 'variable', 'null'],
  ...['variable', 0, 16, 'variable', 'end', 'end', -8, 'skewed'],
  ...[1, 'variable', 8, -8, 4, -4, 'variable', 'null'],
  ...[0, 'variable', -16, -1, 'end', 'end', 'variable', 'skewed'],
] as const;

/** What the trials of all functions of a module share. */
export class Trials {
  /** Code mostly branches on being equal or next to its own constants. */
  private readonly nearConstants: readonly bigint[];
  private readonly variables: string[];
  /** The interpreter does not check such claims, so it must not break them by letting pointers overlap. */
  private readonly claimsNoAliasing: boolean;
  /** Whether a call can leave something behind that only a second call shows. */
  readonly hasHiddenState: boolean;

  constructor(module: Operation) {
    const operations = [...module.walk()];
    const tests = operations.filter(({ name }) => name === 'icmp' || name === 'switch');
    const constants = tests.flatMap((op) => op.operands.flatMap((each) => integerOf(each) ?? []));
    this.nearConstants = constants.length > 0 ? constants.flatMap((each) => [each, each, each - 1n, each + 1n]) : SMALL;
    this.variables = sharedVariables(module).flatMap(({ name, valueType }) =>
      valueType.kind === 'pointer' ? [] : name!,
    );
    this.claimsNoAliasing = operations.some((op) => op.attribute('!tbaa') ?? op.attribute('!noalias'));
    this.hasHiddenState = membersOf(module).some(
      (op) => GlobalVariable.of(op)?.isConstant === false && isDiscardable(op),
    );
  }

  /** The arguments of one round. `target` is the function in the input, whichever module the machine runs. */
  argumentsFor(target: LlvmFunction, round: number, machine: Machine, shared: Allocation): Datum[] {
    let pointerCount = 0;
    return target.parameters.map((parameter, index) => {
      const type = typeOf(parameter);
      checkType(target.op, type);
      if (type.kind === 'pointer') return this.pointer(round, pointerCount++, machine, shared);
      // In some rounds all arguments are equal. A name is steadier than a position while a case is shrunk.
      const key = round % 16 === 5 ? '' : (parameter.name ?? index);
      const mayBePoison = round % 8 === 6;
      let laneCount = 0;
      return build(type, (scalar) => {
        const random = hash(round, key, laneCount++);
        return mayBePoison && random % 3 === 0 ? 'poison' : this.scalar(scalar, round, random >>> 2);
      });
    });
  }

  private scalar(type: LlvmType, round: number, random: number): Lane {
    const width = widthOf(type);
    const pick = <T>(list: readonly T[]): T => list[(random >>> 8) % list.length];
    if (type.kind === 'float') return toBits(width, pick(FLOATS));
    if (type.kind === 'pointer') return NULL;
    const least = signBit(width);
    const extremes = [least, ~least, least + 1n, ~least - 1n, -1n, least >> 1n, -(least >> 1n)];
    const lists = [SMALL, SMALL, MIDDLING, extremes, extremes, this.nearConstants];
    // Small numbers are the least likely to end in undefined behaviour.
    return laneOf(type, pick(round % 4 === 0 ? SMALL : lists[random % lists.length]));
  }

  private pointer(round: number, index: number, machine: Machine, shared: Allocation): Pointer {
    const at = (offset: number): Pointer => new Pointer(shared, BigInt(offset));
    const apart = (index % (CALLER_BYTES / FAR_APART)) * FAR_APART;
    const plan = POINTER_PLANS[round];
    const random = hash(round, index);
    const isEarly = round < ROUNDS / 2;
    const isChosen = index === (isEarly ? 0 : 1) || random % 3 === 0;
    if (plan === 'null' && isChosen) return NULL;
    if (plan === 'skewed') return at(apart + (isEarly ? 4 : 8));
    // Little room is left, so that an access which is wider than before, or runs when it did not, is out of bounds.
    if (plan === 'end' && index === round % 2) return at(CALLER_BYTES - (isEarly ? 8 : 4));
    if (this.claimsNoAliasing) return at(apart);
    if (plan === 'variable' && this.variables.length > 0) {
      // The first rounds of this kind aim every pointer at one variable, and the later ones only some.
      const turn = POINTER_PLANS.slice(0, round).filter((each) => each === plan).length;
      const variable = findGlobal(machine.code.module, this.variables[turn % this.variables.length]);
      if (variable && (isEarly || index === (turn >> 1) % 2))
        return new Pointer(machine.globals.allocationOf(variable), 0n);
    }
    return at(typeof plan === 'number' ? MIDDLE + (index % 4) * plan : apart);
  }
}
