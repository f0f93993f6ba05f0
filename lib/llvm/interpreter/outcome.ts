/* What the outside sees of a run, and whether one such outcome may take the place of another. */
import type { LlvmType } from '../ir/types.js';
import { toNumber } from './floats.js';
import type { Event } from './machine.js';
import type { Byte } from './memory.js';
import { memberTypes, Pointer, widthOf, type Datum, type Halt } from './values.js';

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
  readonly steps: number;
  readonly hasStoredPoison: boolean;
}

/** The first thing that two runs do differently, in words. */
export interface Difference {
  readonly before: string;
  readonly after: string;
  /** Whether the output has poison or undefined behaviour there, and not just another value. */
  readonly isUndefined: boolean;
}

/** How many of a run's events must be matched. If it ends in undefined behaviour, those up to where it might have exited. */
export function bindingEvents({ halt, events }: Outcome): number {
  return halt === undefined ? events.length : events.findLastIndex((event) => event.mayBeLast) + 1;
}

/** Undefined if `after` refines `before`. With `countsStores`, it must not write memory that `before` left alone. */
export function differenceOf(
  before: Outcome,
  after: Outcome,
  type: LlvmType,
  countsStores: boolean,
): Difference | undefined {
  const differ = (expected: string, actual: string): Difference => ({
    before: expected,
    after: actual,
    isUndefined: /poison|^undefined behaviour/.test(actual),
  });
  const count = before.halt ? bindingEvents(before) : Math.max(before.events.length, after.events.length);
  for (let index = 0; index < count; index++) {
    const expected = before.events.at(index);
    const actual = after.events.at(index);
    if (expected && actual && isSameEvent(expected, actual)) continue;
    const shown = expected && actual ? firstDifference(expected.bytes, actual.bytes) : 0;
    const show = (event: Event | undefined, outcome: Outcome): string =>
      (event ? showEvent(event, shown) : showEnd(outcome, type)) + (index > 0 ? `, after ${index} other effects` : '');
    return differ(show(expected, before), show(actual, after));
  }
  if (before.halt) return undefined;
  if (
    after.halt ||
    !before.results.every((each, index) => each === undefined || refines(type, each, after.results[index]))
  )
    return differ(showEnd(before, type), showEnd(after, type));
  for (const [name, expected] of before.regions) {
    const actual = after.regions.get(name);
    if (actual === undefined) return differ(`has ${name}`, `has no ${name}`);
    const at = firstDifference(expected.bytes, actual.bytes);
    const show = ({ bytes }: Region): string => `leaves ${showBytes(bytes, at)} of ${name}`;
    if (at >= 0) return differ(show(expected), show(actual));
    const extra = countsStores
      ? actual.written.findIndex((isWritten, index) => isWritten && !expected.written[index])
      : -1;
    if (extra >= 0)
      return differ(`does not write byte ${extra} of ${name}`, 'writes it, which races with other threads');
  }
  return undefined;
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
  return actual instanceof Pointer && (Boolean(expected.object?.serial) || expected.address === actual.address);
}

/** The index of the first byte that is not refined, or -1. */
export function firstDifference(expected: readonly Byte[], actual: readonly Byte[]): number {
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

const BYTES_SHOWN = 8;

function showBytes(bytes: readonly Byte[], at: number): string {
  const start = at - (at % BYTES_SHOWN);
  return `[${bytes.slice(start, start + BYTES_SHOWN).join(' ')}] at byte ${start}`;
}

/** `at` is the byte of the event's memory to show, or -1. */
function showEvent({ kind, name, types, arguments: args, bytes }: Event, at: number): string {
  const list = args.map((each, index) => showDatum(types[index], each)).join(', ');
  if (kind === 'volatile') return `makes a volatile ${name} of [${bytes.join(' ')}] at ${list}`;
  return `calls @${name}(${list})${at >= 0 && bytes.length > 0 ? `, which finds ${showBytes(bytes, at)} of what it reads` : ''}`;
}

function showEnd({ halt, results }: Outcome, type: LlvmType): string {
  if (halt) return `${halt.kind.replace('-', ' ')} at ${halt.reason}`;
  return `returns ${results.map((each) => (each === undefined ? 'void' : showDatum(type, each))).join(', and then ')}`;
}
