/*
 * The arguments of a run. Those of the fixed openings go for the corners: extreme numbers, poison, and pointers that are
 * equal, overlap, lead to a variable or have few bytes left. Other inputs have tame arguments, and all the room they want.
 */
import { unknownFrom } from '../interpreter/allocation.js';
import type { Head } from '../interpreter/code.js';
import { needOf } from '../interpreter/codecs.js';
import type { Contract } from '../interpreter/contracts.js';
import { toBits } from '../interpreter/floats.js';
import { checkType } from '../interpreter/instructions.js';
import { CALLER_BLOCK, type Arguments, type Machine } from '../interpreter/machine.js';
import { hash } from '../interpreter/noise.js';
import type { Signature } from '../interpreter/signatures.js';
import type { Choice, Need } from '../interpreter/sources.js';
import { build, Pointer, type Datum, type Lane } from '../interpreter/values.js';
import type { LlvmType, PointerType } from '../ir/types.js';
import type { Scene } from './input.js';
import { extremesOf, keptTo, MIDDLING, pickBy, SMALL, WILD_FLOATS } from './usual-values.js';

/** A pointer this far into the caller's block has room on both sides. */
const MIDDLE = 64;
const FAR_APART = 64;

/** Where a function's pointers point in each opening: at these distances from each other, or at something special. */
const POINTER_PLANS = [
  ...['apart', 0, 8, 'variable', 4, -4, 'variable', 'null'],
  ...['variable', 0, 16, 'variable', 'end', 'end', -8, 'skewed'],
  ...[1, 'variable', 8, -8, 4, -4, 'variable', 'null'],
  ...[0, 'variable', -16, -1, 'end', 'end', 'variable', 'skewed'],
] as const;

export const OPENING_COUNT = POINTER_PLANS.length;

/** The lanes of a value lie this far apart. */
const ROOM_OF_A_LANE = 64;

/** What is passed as dead after the call is given this many bytes, unless it says how many it has. */
const SIZE_OF_DEAD_MEMORY = 4096;

/** A function as the old code has it. Both runs get their arguments by this. */
export interface Subject {
  readonly head: Head;
  readonly signature: Signature;
  readonly parameterNames: readonly (string | undefined)[];
  /** The variables that a caller could point at. */
  readonly variables: readonly string[];
}

export function argumentsFor(subject: Subject, scene: Scene, machine: Machine): Arguments {
  const { op, terms } = subject.head;
  const { parameters, variadic } = terms.type;
  const drawn = parameters.map((type, index) => {
    checkType(op, type);
    const contract = subject.signature.parameters[index];
    const place = scene.placeFor('an argument', index);
    if (contract.deadOn === 'return') return deadMemory(subject, contract, place, machine);
    const usual = scene.input.opening === undefined ? undefined : new Opening(subject, scene, machine, index);
    return draw(type, contract, place, scene, machine, usual);
  });
  const values = drawn.map(({ value }) => value);
  const { addresses } = machine.memory;
  if (variadic)
    values.push(machine.memory.toPointer(addresses.freshFor(hash('further arguments'), addresses.pointerWidth)));
  return { values, sources: drawn.map(({ source }) => source) };
}

export interface Drawn {
  readonly value: Datum;
  readonly source: Choice | undefined;
}

/** A value of the input that is not in memory. */
export function draw(
  type: LlvmType,
  contract: Contract,
  place: number,
  scene: Scene,
  machine: Machine,
  usual?: Opening,
): Drawn {
  let source: Choice | undefined;
  let laneCount = 0;
  const value = build(type, (scalar): Lane => {
    const need = needOf(scalar, machine.code.layout, contract);
    const lane = laneCount++;
    const at = place + lane * ROOM_OF_A_LANE;
    const bits = usual?.valueOf(scalar, need, lane);
    if (bits === 'poison') return bits;
    source =
      bits === undefined ? scene.decide(at, need) : scene.decideAs(at, need, keptTo(need, bits, at, scene.palette));
    return need.kind === 'pointer' ? machine.memory.toPointer(source.value) : source.value;
  });
  return { value, source };
}

function deadMemory({ head }: Subject, contract: Contract, place: number, { memory }: Machine): Drawn {
  const size = contract.dereferenceable?.size ?? SIZE_OF_DEAD_MEMORY;
  return { value: Pointer.to(memory.allocateOnHeap(head.op, size, MIDDLE, unknownFrom(place))), source: undefined };
}

/** One parameter in one opening. */
class Opening {
  private readonly round: number;

  constructor(
    private readonly subject: Subject,
    private readonly scene: Scene,
    private readonly machine: Machine,
    private readonly index: number,
  ) {
    this.round = scene.input.opening!;
  }

  /** Undefined where the opening has nothing to say. */
  valueOf(scalar: LlvmType, { kind, width, contract }: Need, lane: number): bigint | 'poison' | undefined {
    const { round, index, subject } = this;
    // Some targets take pointers of two address spaces for different ones.
    if (kind === 'pointer')
      return (scalar as PointerType).addressSpace === 0 && lane === 0 ? (this.pointer()?.address ?? 0n) : undefined;
    // In some rounds all arguments are equal. A name is steadier than a position while a case is shrunk.
    const random = hash(round, round % 16 === 5 ? '' : (subject.parameterNames[index] ?? index), lane);
    if (round % 8 === 6 && random % 3 === 0 && !contract?.isDefined) return 'poison';
    if (kind === 'float') return toBits(width, pickBy(random >>> 10, WILD_FLOATS));
    // Code mostly branches on being equal or next to its own constants.
    const { constants } = this.scene.palette;
    const near =
      constants.length > 0 ? [0n, 0n, -1n, 1n].map((step) => pickBy(random >>> 16, constants) + step) : SMALL;
    const lists = [SMALL, SMALL, MIDDLING, extremesOf(width), extremesOf(width), near];
    // Small numbers are the least likely to end in undefined behaviour.
    return pickBy(random >>> 10, round % 4 === 0 ? SMALL : pickBy(random >>> 2, lists));
  }

  /** Undefined for null. */
  private pointer(): Pointer | undefined {
    const { round, machine } = this;
    const { head, variables } = this.subject;
    const index = head.terms.type.parameters.slice(0, this.index).filter(({ kind }) => kind === 'pointer').length;
    const at = (offset: number): Pointer => Pointer.to(machine.callerBlock(), offset);
    const apart = (index % (CALLER_BLOCK.size / FAR_APART)) * FAR_APART;
    const plan = POINTER_PLANS[round];
    const isEarly = round < OPENING_COUNT / 2;
    const isChosen = index === (isEarly ? 0 : 1) || hash(round, index) % 3 === 0;
    if (plan === 'null' && isChosen) return undefined;
    if (plan === 'skewed') return at(apart + (isEarly ? 4 : 8));
    // Little room is left, so that an access which is wider than before, or runs when it did not, is out of bounds.
    if (plan === 'end' && index === round % 2) return at(CALLER_BLOCK.size - (isEarly ? 8 : 4));
    if (plan === 'variable' && variables.length > 0) {
      // The first rounds of this kind aim every pointer at one variable, and the later ones only some.
      const turn = POINTER_PLANS.slice(0, round).filter((each) => each === plan).length;
      if (isEarly || index === (turn >> 1) % 2)
        return machine.globals.pointerTo(machine.code.named(pickBy(turn, variables))!);
    }
    return at(typeof plan === 'number' ? MIDDLE + (index % 4) * plan : apart);
  }
}
