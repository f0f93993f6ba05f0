/*
 * What the outside sees of a run, and does to it. The old run writes this down as a script. The new run must then play the
 * same part, and gets the same answers, so the two are compared at each event and not only at their ends.
 */
import type { Operation } from '../../ir/operation.js';
import type { Allocation, Byte } from '../interpreter/allocation.js';
import { READ, WRITE, type Access } from '../interpreter/calls-in-progress.js';
import { Halt } from '../interpreter/halt.js';
import type { Memory } from '../interpreter/memory.js';
import type { Signature } from '../interpreter/signatures.js';
import { lanesIn, Pointer, type Datum } from '../interpreter/values.js';
import type { LlvmType } from '../ir/types.js';
import {
  findMismatch,
  refines,
  refinesByte,
  viewAt,
  viewOf,
  type Looking,
  type Mismatch,
  type View,
} from './sights.js';

/** Something that the outside notices. */
export interface Happening {
  readonly op: Operation;
  readonly kind: 'call' | 'volatile' | 'print' | 'return' | 'unwind';
  readonly name: string;
  readonly types: readonly LlvmType[];
  /** For a return, the result. */
  readonly arguments: readonly Datum[];
  /** What it prints, or leaves at a volatile address. */
  readonly bytes?: readonly Byte[];
  /** What the outside may do to memory meanwhile. Without it, it leaves memory alone. */
  readonly powers?: Powers;
  /** Whether the program may end here, so that nothing after it, even undefined behaviour, need happen. */
  readonly mayBeLast: boolean;
  /** Whether a pass may put a call of another function in its place. */
  readonly isInexact?: boolean;
}

export interface Powers extends Pick<Signature, 'parameters' | 'effects'> {
  /** Where in the input the bytes come from that it writes. */
  readonly place: number;
  /** The variables that it writes, if it may. */
  readonly variables: readonly Pointer[];
  readonly keepsPointers: boolean;
  /** A caller sees all that a function leaves behind, and not only what is new since its last call. */
  readonly wants: Looking['wants'];
}

/** One of the event's pointers, or of those that were kept before it, by its index. Or else an address. */
type Root = number | bigint;

interface Write {
  readonly root: Root;
  readonly distance: number;
  readonly size: number;
  readonly place: number;
}

export interface Event {
  readonly happening: Happening;
  readonly sights: { readonly root: Root; readonly view: View }[];
  readonly writes: Write[];
  /** How many of the writes come before the outside looks. */
  earlyWrites: number;
  /** The roots that the outside keeps. */
  readonly keeps: number[];
}

export interface Script {
  meet(happening: Happening, memory: Memory): void;
}

/** How many bytes an outside function writes behind a pointer, in a variable, and in a private allocation. */
const WRITTEN = { pointer: 8, variable: 64, small: 256, large: 8192 };
/** How many bytes it looks at behind a pointer, if it can see no other memory. */
const SEEN_BEHIND_POINTER = 32;
const BYTES_PER_STEP = 32;
const MAX_KEPT = 4;
const MAX_EVENTS = 100;

export class Recording implements Script {
  readonly events: Event[] = [];
  private kept: readonly Datum[] = [];
  /** The large allocations that the outside has filled once. */
  private readonly filled = new Set<Allocation>();

  /** How many of the events must be matched: all up to the last at which the program might have ended. */
  get bindingCount(): number {
    return this.events.findLastIndex(({ happening }) => happening.mayBeLast) + 1;
  }

  meet(happening: Happening, memory: Memory): void {
    const { op, powers, kind } = happening;
    if (this.events.length >= MAX_EVENTS && kind !== 'return')
      throw new Halt('step-limit', op, 'it makes too many calls');
    const event: Event = { happening, sights: [], writes: [], earlyWrites: 0, keeps: [] };
    const roots = rootsOf(happening, this.kept);
    if (powers !== undefined) {
      const count = roots.length - this.kept.length;
      const accessTo = (root: number): Access =>
        root < count
          ? powers.effects.arguments & (powers.parameters[root]?.access ?? READ | WRITE)
          : powers.effects.other;
      this.initialize(event, roots, memory);
      event.earlyWrites = event.writes.length;
      this.look(event, roots, accessTo, memory);
      this.meddle(event, roots, accessTo, memory);
      if (powers.keepsPointers)
        event.keeps.push(...roots.slice(0, count).flatMap((each, at) => (mayKeep(each, powers, at, memory) ? at : [])));
    }
    this.events.push(event);
    this.kept = keptAfter(event, roots, this.kept);
  }

  /** The bytes that a callee promises to write before it reads them. */
  private initialize(event: Event, roots: readonly Datum[], memory: Memory): void {
    for (const [root, { initializes }] of event.happening.powers!.parameters.entries())
      for (let at = 0; at < initializes.length; at += 2)
        this.write(event, root, roots[root], initializes[at], initializes[at + 1] - initializes[at], memory);
  }

  private look(
    { happening: { op, powers }, sights }: Event,
    roots: readonly Datum[],
    accessTo: (root: number) => Access,
    memory: Memory,
  ): void {
    const seesAll = (powers!.effects.other & READ) !== 0;
    const looking: Looking = { wants: powers!.wants, followsPointers: seesAll, seen: new Set() };
    const add = (root: Root, pointer: Pointer, view: View): void => {
      if (view.cells.length > 0) sights.push({ root, view });
      for (const distance of memory.claims ? view.distances : [])
        memory.claims!.noteAccess(op, Number(pointer.address) + distance, 1, READ);
    };
    for (const [root, pointer] of roots.entries()) {
      if (!(accessTo(root) & READ) || !memory.allows(pointer, 0, READ)) continue;
      if (pointer.isPrivate) add(root, pointer, viewOf(pointer, looking));
      else if (!seesAll || memory.calls.isExclusive(pointer)) add(root, pointer, viewBehind(pointer, looking));
    }
    for (const object of seesAll ? memory.shared : []) {
      const start = Pointer.to(object);
      if (!object.isConstant) add(start.address, start, viewOf(start, looking));
    }
  }

  private meddle(event: Event, roots: readonly Datum[], accessTo: (root: number) => Access, memory: Memory): void {
    const { effects, variables } = event.happening.powers!;
    const count = roots.length - this.kept.length;
    for (const [root, pointer] of roots.entries()) {
      if (!(accessTo(root) & WRITE) || !memory.allows(pointer, 1, WRITE)) continue;
      const rest = pointer.object!.size - pointer.offset;
      this.write(
        event,
        root,
        pointer,
        0,
        Math.min(rest, root < count ? this.reachInto(pointer.object!) : WRITTEN.pointer),
        memory,
      );
    }
    for (const pointer of effects.other & WRITE ? variables : [])
      this.write(event, pointer.address, pointer, 0, Math.min(pointer.object!.size, WRITTEN.variable), memory);
  }

  /** A slot that is passed to a callee is often for that to fill. */
  private reachInto(object: Allocation): number {
    if (object.kind !== 'stack') return object.isPrivate ? WRITTEN.variable : WRITTEN.pointer;
    const isFilled = this.filled.has(object);
    this.filled.add(object);
    return isFilled ? WRITTEN.small : WRITTEN.large;
  }

  private write(event: Event, root: Root, pointer: Datum, distance: number, size: number, memory: Memory): void {
    if (!(pointer instanceof Pointer) || size > WRITTEN.large || !memory.allows(pointer.plus(distance), size, WRITE))
      return;
    const write = {
      root,
      distance,
      size,
      place: event.happening.powers!.place + 2 * WRITTEN.large * event.writes.length,
    };
    event.writes.push(write);
    apply(event.happening.op, write, pointer, memory);
  }
}

/** It is thrown when the new run does something other than the old one did. */
export class Divergence {
  constructor(
    readonly index: number,
    /** Undefined if the new run stopped before it came to that event. */
    readonly actual: Happening | undefined,
    /** What differs in memory, if the rest is the same. */
    readonly mismatch?: Mismatch,
  ) {}
}

export class Replay implements Script {
  /** How many events have been matched. */
  count = 0;
  private kept: readonly Datum[] = [];

  constructor(private readonly events: readonly Event[]) {}

  meet(happening: Happening, memory: Memory): void {
    const { op } = happening;
    const event = this.events[this.count];
    if (!isAlike(event.happening, happening, memory)) throw new Divergence(this.count, happening);
    const roots = rootsOf(happening, this.kept);
    const pointerAt = (root: Root): Datum => (typeof root === 'bigint' ? memory.toPointer(root) : roots[root]);
    const repeat = (write: Write): void => apply(op, write, pointerAt(write.root), memory);
    event.writes.slice(0, event.earlyWrites).forEach(repeat);
    for (const { root, view } of event.sights) {
      const pointer = pointerAt(root);
      // The old run has left open what is not a pointer here.
      if (!(pointer instanceof Pointer)) continue;
      const reason = typeof root === 'number' && pointer.object ? memory.calls.whyNot(pointer, READ) : undefined;
      if (reason !== undefined) throw new Halt('undefined-behaviour', op, reason);
      const mismatch = findMismatch(view, pointer, memory);
      if (mismatch !== undefined) throw new Divergence(this.count, happening, mismatch);
    }
    event.writes.slice(event.earlyWrites).forEach(repeat);
    this.kept = keptAfter(event, roots, this.kept);
    this.count++;
    if (this.count === this.events.length) throw new Halt('exit', op, 'there is no more to compare');
  }
}

/** The parameters come first, so that each has its own index. The pointers inside a result follow. */
function rootsOf({ kind, arguments: args }: Happening, kept: readonly Datum[]): readonly Datum[] {
  return [...(kind === 'return' ? args.flatMap(lanesIn) : args), ...kept];
}

function keptAfter({ keeps }: Event, roots: readonly Datum[], kept: readonly Datum[]): readonly Datum[] {
  return keeps.length === 0 ? kept : [...kept, ...keeps.map((root) => roots[root])].slice(-MAX_KEPT);
}

/** The outside can reach all other memory anyway. */
function mayKeep(argument: Datum, { parameters }: Powers, index: number, { calls }: Memory): boolean {
  if (!(argument instanceof Pointer) || argument.object?.isConstant !== false || parameters[index]?.mayKeep === false)
    return false;
  return (argument.isPrivate || calls.isExclusive(argument)) && calls.allowsCapture(argument, 0);
}

function viewBehind({ object, offset }: Pointer, looking: Looking): View {
  const offsets = Array.from({ length: SEEN_BEHIND_POINTER }, (_, index) => offset + index);
  return viewAt(
    object!,
    offset,
    offsets.filter((each) => object!.isWritten(each)),
    looking,
  );
}

function apply(op: Operation, { distance, size, place }: Write, pointer: Datum, memory: Memory): void {
  memory.stepsLeft -= size / BYTES_PER_STEP;
  memory.writeUnknown(op, pointer instanceof Pointer ? pointer.plus(distance) : pointer, size, place);
}

function isAlike(expected: Happening, actual: Happening, memory: Memory): boolean {
  if (expected.kind !== actual.kind || expected.name !== actual.name) return false;
  if (expected.arguments.length !== actual.arguments.length || expected.bytes?.length !== actual.bytes?.length)
    return false;
  const refinesArgument = (each: Datum, index: number): boolean =>
    refines(expected.types[index], each, actual.arguments[index], memory);
  return (
    expected.arguments.every(refinesArgument) &&
    (expected.bytes ?? []).every((byte, index) => refinesByte(byte, actual.bytes![index]))
  );
}
