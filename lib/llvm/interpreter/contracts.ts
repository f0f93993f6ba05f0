/* What attributes and metadata promise of a value, and what comes of a broken promise. */
import type { Operation } from '../../ir/operation.js';
import { splitAttributes } from '../ir/function-attributes.js';
import { MetadataNode } from '../ir/metadata.js';
import { integersIn, toInteger } from '../ir/tuples.js';
import type { LlvmType } from '../ir/types.js';
import { READ, READ_WRITE, WRITE, type Access } from './calls-in-progress.js';
import { classOf, FLOAT_CLASSES } from './floats.js';
import { undefinedBehaviour } from './halt.js';
import { isAligned } from './memory.js';
import { mapLanes, Pointer, widthOf, type Datum, type Lane } from './values.js';

/** The promises about one argument, result or loaded value. */
export interface Contract {
  /** A lane that fails one of these becomes poison. */
  readonly tests: ((lane: Lane, type: LlvmType) => boolean)[];
  isDefined: boolean;
  isNonNull: boolean;
  /** The bounds of half-open ranges, in pairs. A value lies in one of those, and perhaps in others that `tests` has. */
  ranges: readonly bigint[] | undefined;
  align: number | undefined;
  dereferenceable: { readonly size: number; readonly orNull: boolean } | undefined;
  access: Access;
  /** Whether the callee may do anything with the pointer but use it. */
  mayCapture: boolean;
  /** Whether it may even keep the pointer, and use it later for anything. */
  mayKeep: boolean;
  isNoalias: boolean;
  isReturned: boolean;
  /** Whether the callee may write to the memory behind it even where its code does not. */
  invitesStores: boolean;
  /** When the memory behind it stops mattering. */
  deadOn: 'return' | 'unwind' | undefined;
  /** The bounds of the bytes that the callee writes before it reads them, in pairs. */
  initializes: readonly number[];
  /** The text of the type that is passed by value. */
  byValue: string | undefined;
}

/** One attribute, or one piece of metadata that says the same. */
export interface Clause {
  readonly name: string;
  /** What follows the name of an attribute. */
  readonly detail: string;
  readonly numbers: readonly bigint[];
}

export const ACCESSES: Readonly<Record<string, Access>> = {
  none: 0,
  read: READ,
  write: WRITE,
  readwrite: READ_WRITE,
  readnone: 0,
  readonly: READ,
  writeonly: WRITE,
};

const VALUE_METADATA = ['!noundef', '!nonnull', '!range', '!align', '!dereferenceable', '!dereferenceable_or_null'];

/** The attributes of a parameter or a result. */
export function clausesIn(attributes: string | undefined): Clause[] {
  return (attributes ? splitAttributes(attributes) : []).map((attribute) => {
    const [, name, detail] = /^(\w*)[ (]?(.*?)\)?$/s.exec(attribute)!;
    return { name, detail, numbers: (detail.match(/(?<!\w)(-?\d+|true|false)/g) ?? []).map(toInteger) };
  });
}

/** What the metadata of a load or a call says of its result. */
export function clausesOnResult(op: Operation): Clause[] {
  const clauses: Clause[] = [];
  for (const name of VALUE_METADATA) {
    const node = op.attribute(name);
    if (node instanceof MetadataNode) clauses.push({ name: name.slice(1), detail: '', numbers: integersIn(node) });
  }
  return clauses;
}

export function contractOf(clauses: readonly Clause[]): Contract {
  const contract: Contract = {
    tests: [],
    isDefined: false,
    isNonNull: false,
    ranges: undefined,
    align: undefined,
    dereferenceable: undefined,
    access: READ_WRITE,
    mayCapture: true,
    mayKeep: true,
    isNoalias: false,
    isReturned: false,
    invitesStores: false,
    deadOn: undefined,
    initializes: [],
    byValue: undefined,
  };
  for (const clause of clauses) {
    addToValue(contract, clause);
    addToPointee(contract, clause);
  }
  return contract;
}

function addToValue(contract: Contract, { name, detail, numbers }: Clause): void {
  switch (name) {
    case 'noundef':
      contract.isDefined = true;
      break;
    case 'nonnull':
      contract.isNonNull = true;
      contract.tests.push((lane) => lane instanceof Pointer && lane.address !== 0n);
      break;
    case 'align':
      contract.align = Number(numbers[0]);
      contract.tests.push((lane) => lane instanceof Pointer && isAligned(lane, Number(numbers[0])));
      break;
    case 'range':
      contract.ranges = numbers;
      contract.tests.push((lane, type) => {
        const value = lane instanceof Pointer ? lane.address : lane;
        return typeof value === 'bigint' && isInRanges(widthOf(type), value, numbers);
      });
      break;
    case 'nofpclass':
      contract.tests.push((lane, type) => !classesOf(lane, type).some((each) => isNamedIn(detail, each)));
      break;
    case 'dereferenceable':
    case 'dereferenceable_or_null': {
      const earlier = contract.dereferenceable;
      const size = Math.max(Number(numbers[0]), earlier?.size ?? 0);
      contract.isDefined = true;
      contract.isNonNull ||= name === 'dereferenceable';
      contract.dereferenceable = { size, orNull: name !== 'dereferenceable' && earlier?.orNull !== false };
      break;
    }
    case 'returned':
      contract.isReturned = true;
  }
}

function addToPointee(contract: Contract, { name, detail, numbers }: Clause): void {
  switch (name) {
    case 'readnone':
    case 'readonly':
    case 'writeonly':
      contract.access &= ACCESSES[name];
      break;
    case 'nocapture':
    case 'captures':
      contract.mayCapture &&= name === 'captures' && detail !== 'none';
      contract.mayKeep = false;
      break;
    case 'noalias':
      contract.isNoalias = true;
      break;
    case 'writable':
    case 'sret':
      contract.invitesStores = true;
      break;
    case 'dead_on_return':
      contract.deadOn = 'return';
      break;
    case 'dead_on_unwind':
      contract.deadOn ??= 'unwind';
      break;
    case 'initializes':
      contract.initializes = [...contract.initializes, ...numbers.map(Number)];
      break;
    case 'byval':
      contract.byValue = detail;
  }
}

/** Each pair of bounds is a half-open range, which may wrap. */
export function isInRanges(width: number, value: bigint, bounds: readonly bigint[]): boolean {
  for (let index = 0; index < bounds.length; index += 2) {
    const low = bounds[index];
    if (BigInt.asUintN(width, value - low) < BigInt.asUintN(width, bounds[index + 1] - low)) return true;
  }
  return false;
}

function classesOf(lane: Lane, type: LlvmType): readonly string[] {
  if (typeof lane === 'bigint') return [classOf(widthOf(type), lane)];
  return lane === 'nan' ? ['snan', 'qnan'] : FLOAT_CLASSES;
}

/** `inf` covers `ninf` and `pinf`, and so on. */
function isNamedIn(list: string, floatClass: string): boolean {
  return list.split(' ').some((word) => word === 'all' || word === floatClass || word === floatClass.slice(1));
}

/** The value as it is once the contract has had its effect. */
export function enforce(contract: Contract, op: Operation, type: LlvmType, datum: Datum): Datum {
  if (contract.tests.length === 0 && !contract.isDefined) return datum;
  if (!Array.isArray(datum)) return enforceOnLane(contract, op, type, datum as Lane);
  return mapLanes(type, datum, (lane, scalar) => enforceOnLane(contract, op, scalar, lane));
}

function enforceOnLane(
  { tests, isDefined, dereferenceable }: Contract,
  op: Operation,
  type: LlvmType,
  given: Lane,
): Lane {
  let lane = given;
  for (const test of tests) if (!test(given, type)) lane = 'poison';
  if (isDefined && lane === 'poison') undefinedBehaviour(op, 'a value that must be defined is poison');
  if (dereferenceable === undefined) return lane;
  const isExcused = lane instanceof Pointer && dereferenceable.orNull && lane.address === 0n;
  if (!isExcused && !(lane instanceof Pointer && lane.reaches(dereferenceable.size)))
    undefinedBehaviour(op, `a pointer is not dereferenceable for ${dereferenceable.size} bytes`);
  return lane;
}
