/* Runs the old code of a function on one input, and then the new code on the same. */
import type { Operation } from '../../ir/operation.js';
import type { Difference } from '../../pipeline/comparison.js';
import { AliasClaims } from '../interpreter/alias-claims.js';
import { READ } from '../interpreter/calls-in-progress.js';
import type { Head } from '../interpreter/code.js';
import { Halt } from '../interpreter/halt.js';
import { Machine, type Probe } from '../interpreter/machine.js';
import type { Edge, Routine } from '../interpreter/routine.js';
import { signatureOf, type Signature } from '../interpreter/signatures.js';
import type { Choice, Computation, Source } from '../interpreter/sources.js';
import { lanesIn, Pointer, type Choices, type Datum } from '../interpreter/values.js';
import { BusyWorld } from './busy-world.js';
import { Scene, type Input, type Palette } from './input.js';
import { Narrator } from './narrator.js';
import { argumentsFor, type Subject } from './openings.js';
import type { Pairing } from './pairing.js';
import { Divergence, Recording, Replay, type Happening, type Script } from './script.js';
import { refinesCell } from './sights.js';

/** The old run keeps every result that LLVM allows, so whatever a correct pass picks is among them. */
export const EVERY_RESULT: Choices = { keepsAll: true, undef: 'poison', frozen: 'any', flipsZeros: false };

/** The new run picks results that are allowed, and unlikely to be right by luck. */
export const AWKWARD_RESULT: Choices = { keepsAll: false, undef: 0x2a2a2a2a2a2a2a2an, frozen: 0x2bn, flipsZeros: true };

/** Past this many instructions, the new code is taken to loop for ever. */
const patienceAfter = (steps: number): number => 10_000 + 50 * steps;

/** A run holds at most this many of its branches, and of its runs of changed instructions. */
const MAX_NOTES = 512;

/** The way that the old run took through the function. */
export class Trace implements Probe {
  /** Each block and edge that it reached, once. */
  readonly points: number[] = [];
  readonly decisions: { readonly edge: Edge; readonly condition: Source }[] = [];
  readonly computations: Computation[] = [];
  lastBlock = 0;
  /** For each point, how many events there had been when it was first reached. */
  readonly eventCounts = new Map<number, number>();

  constructor(
    readonly routine: Routine,
    readonly focus: ReadonlySet<Operation>,
    private readonly recording: Recording,
  ) {}

  visit(point: number): void {
    if (point < this.routine.segments.length) this.lastBlock = point;
    if (this.eventCounts.has(point)) return;
    this.eventCounts.set(point, this.recording.events.length);
    this.points.push(point);
  }

  take(edge: Edge, condition: Source | undefined): void {
    if (condition === undefined) return;
    this.decisions[Math.min(this.decisions.length, MAX_NOTES)] = { edge, condition };
  }

  compute(computation: Computation): void {
    if (this.computations.length < MAX_NOTES) this.computations.push(computation);
  }
}

export interface OldRun {
  readonly scene: Scene;
  /** Those that this run has made. */
  readonly choices: readonly Choice[];
  readonly trace: Trace;
  readonly machine: Machine;
  readonly recording: Recording;
  readonly arguments: readonly Datum[];
  /** Why it stopped, unless it came to its end. */
  readonly halt: Halt | undefined;
  /** What the instruction at which it stopped depended on. */
  readonly suspects: readonly (Source | undefined)[];
  /** Whether something that can be compared came after this point. */
  shows(point: number): boolean;
}

/** What came of one input. If it could not be judged, `lack` says for want of what. */
export type Finding = { readonly steps: number } & (
  | { readonly kind: 'same' }
  | { readonly kind: 'unjudged'; readonly lack: string }
  | { readonly kind: 'different'; readonly difference: Difference }
);

/** The function as the new code has it. */
export interface Successor {
  readonly head: Head;
  /** The old index of each parameter, if they have been put in another order. */
  readonly order?: readonly number[];
}

export class Trials {
  readonly routine: Routine;
  readonly palette: Palette;
  private readonly newSignature: Signature;

  constructor(
    private readonly pairing: Pairing,
    private readonly subject: Subject,
    private readonly successor: Successor,
    /** The variables that outside functions use. */
    private readonly variables: readonly string[],
    private readonly focus: ReadonlySet<Operation>,
  ) {
    const { before, addresses } = pairing.states;
    this.routine = before.routineOf(subject.head);
    this.palette = { addresses, constants: this.routine.constants };
    const { terms } = successor.head;
    this.newSignature = signatureOf([terms], terms.type.parameters.length);
  }

  runOld(input: Input): OldRun {
    return this.record(new Scene(input, this.palette));
  }

  compare(old: OldRun): Finding {
    const { scene, recording } = old;
    const events = recording.events.slice(0, recording.bindingCount);
    const replay = new Replay(events);
    const machine = this.machineFor('after', scene, replay, patienceAfter(old.machine.stepCount));
    let ending: Halt | Divergence | undefined;
    try {
      const callCount =
        events.filter(({ happening }) => happening.kind === 'return').length + Number(old.halt !== undefined);
      this.play(machine, this.successor, this.newSignature, scene, replay, (turn) => turn < callCount);
    } catch (error) {
      if (!(error instanceof Halt || error instanceof Divergence)) throw error;
      ending = error;
    }
    const steps = machine.stepCount;
    if (ending instanceof Halt && ending.kind === 'unsupported') return { kind: 'unjudged', lack: ending.what, steps };
    const narrator = new Narrator(old, this.subject);
    const isComplete = replay.count === events.length;
    const stray = isComplete && old.halt === undefined ? this.findStrayStore(old, machine) : undefined;
    if (isComplete && stray === undefined) return { kind: 'same', steps };
    const divergence = ending instanceof Divergence ? ending : new Divergence(replay.count, undefined);
    const lack = this.excuseFor(old, machine, divergence, ending);
    if (lack !== undefined) return { kind: 'unjudged', lack, steps };
    const difference = stray
      ? narrator.strayStore(stray)
      : narrator.divergence(divergence, ending instanceof Halt ? ending : undefined);
    return { kind: 'different', difference, steps };
  }

  private record(scene: Scene, claims?: AliasClaims): OldRun {
    const recording = new Recording();
    const trace = new Trace(this.routine, this.focus, recording);
    const machine = this.machineFor('before', scene, recording, scene.input.stepLimit, trace);
    machine.memory.claims = claims;
    const args: Datum[] = [];
    let halt: Halt | undefined;
    try {
      const goesOn = (turn: number): boolean => turn === 1 && scene.style.callsTwice && machine.globals.hasHiddenState;
      this.play(machine, this.subject, this.subject.signature, scene, recording, goesOn, args);
    } catch (error) {
      if (!(error instanceof Halt)) throw error;
      halt = error;
    }
    const { bindingCount } = recording;
    const shows = (point: number): boolean => trace.eventCounts.get(point)! < bindingCount;
    return {
      scene,
      choices: [...scene.choices],
      trace,
      machine,
      recording,
      arguments: args,
      halt,
      suspects: machine.latestSources,
      shows,
    };
  }

  /** Calls the function once, and again for as long as `goesOn` says of the number of calls so far. */
  private play(
    machine: Machine,
    { head, order }: Successor,
    signature: Signature,
    scene: Scene,
    script: Script,
    goesOn: (turn: number) => boolean,
    shown: Datum[] = [],
  ): void {
    const drawn = argumentsFor(this.subject, scene, machine);
    const args = order ? { values: order.map((from) => drawn.values[from]), sources: [] } : drawn;
    shown.push(...drawn.values);
    for (let turn = 1; ; turn++) {
      const result = machine.run(head, signature, args);
      const { isUnwinding } = machine;
      script.meet(this.endOf(head, result, isUnwinding), machine.memory);
      if (isUnwinding || !goesOn(turn)) return;
    }
  }

  private endOf({ op, terms }: Head, result: Datum | undefined, isUnwinding: boolean): Happening {
    const values = result === undefined ? [] : [result];
    const hidesMemory = isUnwinding && this.subject.signature.parameters.some(({ deadOn }) => deadOn !== undefined);
    const effects = { arguments: READ, hidden: 0, other: READ };
    const powers = { parameters: [], effects, place: 0, variables: [], keepsPointers: false, wants: 'all' } as const;
    const kind = isUnwinding ? 'unwind' : 'return';
    return {
      op,
      kind,
      name: '',
      types: [terms.type.returnType],
      arguments: values,
      powers: hidesMemory ? undefined : powers,
      mayBeLast: true,
    };
  }

  private machineFor(
    side: 'before' | 'after',
    scene: Scene,
    script: Script,
    stepLimit: number,
    probe?: Probe,
  ): Machine {
    const { pairing } = this;
    const world = new BusyWorld(pairing, scene, script, this.variables);
    const choices = side === 'before' ? EVERY_RESULT : AWKWARD_RESULT;
    return new Machine(pairing.states[side], { addresses: pairing.states.addresses, world, choices, stepLimit, probe });
  }

  /** A byte that only the new run writes, where another thread may own it. */
  private findStrayStore({ machine: { memory: old }, recording }: OldRun, { memory }: Machine): Pointer | undefined {
    const isInvited = this.subject.signature.parameters.some(({ invitesStores }) => invitesStores);
    if (recording.events.at(-1)!.happening.powers === undefined) return undefined;
    for (const object of memory.shared) {
      const offsets = object.writtenOffsets();
      const original = offsets.length > 0 ? old.toPointer(BigInt(object.base)).object : undefined;
      const isStray = (offset: number): boolean =>
        !original!.isWritten(offset) &&
        !(isInvited && refinesCell(original!.cellAt(offset), object.cellAt(offset), memory));
      const offset = original && offsets.find(isStray);
      if (offset !== undefined) return Pointer.to(object, offset);
    }
    return undefined;
  }

  /** Why a difference may be no fault of the change. */
  private excuseFor(
    old: OldRun,
    { memory }: Machine,
    divergence: Divergence,
    ending: Halt | Divergence | undefined,
  ): string | undefined {
    const { actual, mismatch, index } = divergence;
    const expected = old.recording.events.at(index)?.happening;
    // LLVM does not say which accesses such a copy makes, and splits it into loads and stores.
    const isSplitCopy =
      expected?.kind === 'volatile' &&
      expected.name === 'copy' &&
      actual?.kind === 'volatile' &&
      actual.name !== 'copy';
    if (isSplitCopy) return 'the accesses that a volatile copy is made of';
    if (this.pairing.mayRewrite('inexact')) {
      const isSameCall = expected?.name === actual?.name && expected?.arguments.length === actual?.arguments.length;
      if (!isSameCall && (expected?.isInexact || actual?.isInexact))
        return 'what a rewritten call of the C library does';
      const { guesses } = old.machine.memory;
      const areSameGuesses =
        guesses.size === memory.guesses.size && [...guesses].every((each) => memory.guesses.has(each));
      if (!areSameGuesses) return 'the exact result of a function that was folded';
    }
    // LLVM itself copies memory as wide integers, which spreads poison from one byte to its neighbours.
    const shownNow = [
      ...(mismatch?.actual ?? actual?.bytes ?? []),
      ...(mismatch ? [] : lanesIn(actual?.arguments ?? [])),
    ];
    const isUndefined =
      (ending instanceof Halt && ending.kind === 'undefined-behaviour') || shownNow.includes('poison');
    if (isUndefined && old.machine.memory.hasStoredPoison) return 'a way to tell which poison a wide copy may spread';
    const strict = this.record(old.scene, new AliasClaims());
    const isBroken =
      strict.recording.events.length < old.recording.events.length || strict.halt?.what !== old.halt?.what;
    return isBroken ? 'inputs that keep to the metadata on aliasing' : undefined;
  }
}
