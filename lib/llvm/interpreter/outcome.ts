/* What the outside sees of a run, and whether one such outcome may take the place of another. */
import type { LlvmType } from '../ir/types.js';
import { toNumber } from './floats.js';
import type { Halt } from './halt.js';
import type { Event } from './machine.js';
import type { Byte } from './memory.js';
import { lanesIn, memberTypes, Pointer, widthOf, type Datum } from './values.js';

/** The end state of some memory that outlives the run. */
export interface Region {
  readonly bytes: readonly Byte[];
  readonly written: readonly boolean[];
}

export interface Outcome {
  readonly arguments: readonly Datum[];
  /** Why the run stopped, unless it returned. */
  readonly halt: Halt | undefined;
  readonly events: readonly Event[];
  /** One for each call of the function. */
  readonly results: readonly (Datum | undefined)[];
  readonly regions: ReadonlyMap<string, Region>;
  readonly instructionCount: number;
  readonly hasStoredPoison: boolean;
}

/** The first thing that two runs do differently, in words. */
export interface Difference {
  readonly before: string;
  readonly after: string;
  /** Whether the output has poison or undefined behaviour there, and not just another value. */
  readonly isUndefined?: boolean;
}

/** How many of a run's events must be matched. If it ends in undefined behaviour, those up to where it might have exited. */
export function bindingEvents({ halt, events }: Outcome): number {
  return halt === undefined ? events.length : events.findLastIndex((event) => event.mayBeLast) + 1;
}

/** Undefined if `after` refines `before`. Unless `mayAddStores`, it must not write memory that `before` left alone. */
export function differenceOf(
  before: Outcome,
  after: Outcome,
  { type, mayAddStores }: { type: LlvmType; mayAddStores: boolean },
): Difference | undefined {
  const count = before.halt ? bindingEvents(before) : Math.max(before.events.length, after.events.length);
  for (let index = 0; index < count; index++) {
    const expected = before.events.at(index);
    const actual = after.events.at(index);
    if (expected && actual && isSameEvent(expected, actual)) continue;
    const at = expected && actual ? firstDifference(expected.bytes, actual.bytes) : 0;
    const show = (event: Event | undefined, outcome: Outcome): string =>
      (event ? showEvent(event, at) : showEnd(outcome, type)) + (index > 0 ? `, after ${index} other effects` : '');
    const isUndefined = actual ? showsPoison(actual, at) : endsUndefined(after);
    return { before: show(expected, before), after: show(actual, after), isUndefined };
  }
  if (before.halt) return undefined;
  const isRefined = (each: Datum | undefined, index: number): boolean =>
    each === undefined || refines(type, each, after.results[index]);
  if (after.halt || !before.results.every(isRefined))
    return { before: showEnd(before, type), after: showEnd(after, type), isUndefined: endsUndefined(after) };
  for (const [name, expected] of before.regions) {
    const actual = after.regions.get(name);
    if (actual === undefined) return { before: `has ${name}`, after: `has no ${name}` };
    const at = firstDifference(expected.bytes, actual.bytes);
    const show = ({ bytes }: Region): string => `leaves ${showBytes(bytes, at)} of ${name}`;
    if (at >= 0) return { before: show(expected), after: show(actual), isUndefined: hasPoisonNear(actual.bytes, at) };
    if (mayAddStores) continue;
    const extra = actual.written.findIndex((isWritten, index) => isWritten && !expected.written[index]);
    if (extra >= 0)
      return { before: `does not write byte ${extra} of ${name}`, after: 'writes it, which races with other threads' };
  }
  return undefined;
}

function endsUndefined({ halt, results }: Outcome): boolean {
  return halt ? halt.kind === 'undefined-behaviour' : results.some((each) => lanesIn(each ?? []).includes('poison'));
}

function showsPoison({ kind, arguments: args, bytes }: Event, at: number): boolean {
  if (lanesIn(args).includes('poison')) return true;
  return kind === 'volatile' ? bytes.includes('poison') : at >= 0 && hasPoisonNear(bytes, at);
}

function hasPoisonNear(bytes: readonly Byte[], at: number): boolean {
  return wordAround(bytes, at).includes('poison');
}

function isSameEvent(expected: Event, actual: Event): boolean {
  return (
    expected.kind === actual.kind &&
    expected.name === actual.name &&
    expected.arguments.length === actual.arguments.length &&
    expected.arguments.every((each, index) => refines(expected.types[index], each, actual.arguments[index])) &&
    (expected.kind === 'call' || expected.bytes.length === actual.bytes.length) &&
    firstDifference(expected.bytes, actual.bytes) < 0
  );
}

export function refines(type: LlvmType, expected: Datum, actual: Datum | undefined): boolean {
  if (Array.isArray(expected))
    return Array.isArray(actual) && memberTypes(type)!.every((each, at) => refines(each, expected[at], actual[at]));
  if (expected === 'poison') return true;
  if (expected === 'any') return actual !== 'poison';
  if (expected === 'nan') return typeof actual === 'bigint' && Number.isNaN(toNumber(widthOf(type), actual));
  if (!(expected instanceof Pointer)) return expected === actual;
  // A stack slot has no address that the two runs share.
  return actual instanceof Pointer && (expected.isOnStack || expected.address === actual.address);
}

/** The index of the first byte that is not refined, or -1. */
function firstDifference(expected: readonly Byte[], actual: readonly Byte[]): number {
  return expected.findIndex((byte, index) => {
    if (byte === 'poison') return false;
    return byte === 'any' ? actual[index] === 'poison' : byte !== actual[index];
  });
}

export function showDatum(type: LlvmType, datum: Datum): string {
  if (Array.isArray(datum)) {
    const members = memberTypes(type)!.map((each, index) => showDatum(each, datum[index]));
    return type.kind === 'vector' ? `<${members.join(', ')}>` : `{${members.join(', ')}}`;
  }
  if (datum instanceof Pointer) {
    if (datum.object === undefined) return datum.offset === 0n ? 'null' : `address ${datum.offset}`;
    return `${datum.object.name ?? 'a stack slot'}+${datum.offset}`;
  }
  if (type.kind !== 'float' || typeof datum !== 'bigint') return String(datum);
  const value = toNumber(type.width, datum);
  return Object.is(value, -0) ? '-0' : String(value);
}

const WORD_BYTES = 8;
const startOfWord = (at: number): number => at - (at % WORD_BYTES);

function wordAround(bytes: readonly Byte[], at: number): Byte[] {
  return bytes.slice(startOfWord(at), startOfWord(at) + WORD_BYTES);
}

function showBytes(bytes: readonly Byte[], at: number): string {
  return `[${wordAround(bytes, at).join(' ')}] at byte ${startOfWord(at)}`;
}

/** `at` is the byte of the event's memory to show, or -1. */
function showEvent({ kind, name, types, arguments: args, bytes }: Event, at: number): string {
  const list = args.map((each, index) => showDatum(types[index], each)).join(', ');
  if (kind === 'volatile') return `makes a volatile ${name} of [${bytes.join(' ')}] at ${list}`;
  const finding = at >= 0 && bytes.length > 0 ? `, which finds ${showBytes(bytes, at)} of what it reads` : '';
  return `calls @${name}(${list})${finding}`;
}

function showEnd({ halt, results }: Outcome, type: LlvmType): string {
  if (halt) return `${halt.kind.replace('-', ' ')} at ${halt.reason}`;
  return `returns ${results.map((each) => (each === undefined ? 'void' : showDatum(type, each))).join(', and then ')}`;
}
