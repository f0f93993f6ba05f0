/* What attributes and metadata promise of a value or a call, and what comes of a broken promise. */
import type { Operation } from '../../ir/operation.js';
import { functionAttributesOf, splitAttributes } from '../ir/function-attributes.js';
import type { LlvmType } from '../ir/types.js';
import { READ, READ_WRITE, WRITE, type Access, type Effects } from './calls-in-progress.js';
import { classOf, FLOAT_CLASSES } from './floats.js';
import { undefinedBehaviour } from './halt.js';
import { isAligned } from './memory.js';
import { mapLanes, Pointer, widthOf, type Datum, type Lane } from './values.js';

/** The promises about one argument, result or loaded value. */
export interface Contract {
  /** A lane that fails one of these becomes poison. */
  readonly tests: ((lane: Lane, type: LlvmType) => boolean)[];
  isDefined: boolean;
  align: number | undefined;
  dereferenceable: { readonly size: number; readonly orNull: boolean } | undefined;
  access: Access;
  mayCapture: boolean;
  isNoalias: boolean;
  isReturned: boolean;
  /** The text of the type that is passed by value. */
  byValue: string | undefined;
}

const ACCESSES: Readonly<Record<string, Access>> = {
  none: 0,
  read: READ,
  write: WRITE,
  readwrite: READ_WRITE,
  readnone: 0,
  readonly: READ,
  writeonly: WRITE,
};

const VALUE_METADATA = ['noundef', 'nonnull', 'range', 'align', 'dereferenceable', 'dereferenceable_or_null'];

/** The contract of a value that has these lists of attributes, and the metadata of `op`. */
export function contractOf(attributeLists: readonly (string | undefined)[], op?: Operation): Contract {
  const contract: Contract = {
    tests: [],
    isDefined: false,
    align: undefined,
    dereferenceable: undefined,
    access: READ_WRITE,
    mayCapture: true,
    isNoalias: false,
    isReturned: false,
    byValue: undefined,
  };
  for (const attribute of attributeLists.flatMap((list) => (list ? splitAttributes(list) : []))) {
    const [, name, detail] = /^(\w*)[ (]?(.*?)\)?$/s.exec(attribute)!;
    addPromise(contract, name, detail);
  }
  for (const name of VALUE_METADATA) {
    const node = op?.attribute(`!${name}`);
    if (node !== undefined) addPromise(contract, name, String(node));
  }
  return contract;
}

function addPromise(contract: Contract, name: string, detail: string): void {
  const numbers = (detail.match(/(?<!\w)(-?\d+|true|false)/g) ?? []).map((each) =>
    each === 'true' || each === 'false' ? BigInt(each === 'true') : BigInt(each),
  );
  switch (name) {
    case 'noundef':
      contract.isDefined = true;
      break;
    case 'nonnull':
      contract.tests.push((lane) => lane instanceof Pointer && lane.address !== 0n);
      break;
    case 'align':
      contract.align = Number(numbers[0]);
      contract.tests.push((lane) => lane instanceof Pointer && isAligned(lane, Number(numbers[0])));
      break;
    case 'range':
      contract.tests.push((lane, type) => typeof lane === 'bigint' && isInRanges(widthOf(type), lane, numbers));
      break;
    case 'nofpclass':
      contract.tests.push((lane, type) => !classesOf(lane, type).some((each) => isNamedIn(detail, each)));
      break;
    case 'dereferenceable':
    case 'dereferenceable_or_null':
      contract.isDefined = true;
      contract.dereferenceable = { size: Number(numbers[0]), orNull: name !== 'dereferenceable' };
      break;
    case 'readnone':
    case 'readonly':
    case 'writeonly':
      contract.access &= ACCESSES[name];
      break;
    case 'nocapture':
    case 'captures':
      contract.mayCapture &&= name === 'captures' && detail !== 'none';
      break;
    case 'noalias':
      contract.isNoalias = true;
      break;
    case 'returned':
      contract.isReturned = true;
      break;
    case 'byval':
      contract.byValue = detail;
  }
}

/** Each pair of bounds is a half-open range, which may wrap. */
function isInRanges(width: number, value: bigint, bounds: readonly bigint[]): boolean {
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
  const { tests, isDefined, dereferenceable } = contract;
  if (tests.length === 0 && !isDefined) return datum;
  return mapLanes(type, datum, (given, scalar) => {
    const lane = tests.every((test) => test(given, scalar)) ? given : 'poison';
    if (isDefined && lane === 'poison') undefinedBehaviour(op, 'a value that must be defined is poison');
    if (dereferenceable === undefined) return lane;
    const isExcused = lane instanceof Pointer && dereferenceable.orNull && lane.address === 0n;
    if (!isExcused && !(lane instanceof Pointer && lane.reaches(dereferenceable.size)))
      undefinedBehaviour(op, `a pointer is not dereferenceable for ${dereferenceable.size} bytes`);
    return lane;
  });
}

/** What the attributes of a function and of a call to it, taken together, allow. */
export function effectsOf(...holders: readonly Operation[]): Effects {
  const effects = { arguments: READ_WRITE, hidden: READ_WRITE, other: READ_WRITE };
  for (const attribute of holders.flatMap(functionAttributesOf)) {
    const list = attribute.startsWith('memory(') ? attribute : OLD_SPELLINGS.get(attribute);
    if (list === undefined) continue;
    const usual = /\((\w+)[,)]/.exec(list)?.[1] ?? 'none';
    const accessTo = (kind: string): Access => ACCESSES[new RegExp(`\\b${kind}: ?(\\w+)`).exec(list)?.[1] ?? usual];
    effects.arguments &= accessTo('argmem');
    effects.hidden &= accessTo('inaccessiblemem');
    effects.other &= ACCESSES[usual];
  }
  return effects;
}

/** How LLVM 15 and earlier say the same. */
const OLD_SPELLINGS = new Map([
  ['readnone', 'memory(none)'],
  ['readonly', 'memory(read)'],
  ['writeonly', 'memory(write)'],
  ['argmemonly', 'memory(argmem: readwrite)'],
  ['inaccessiblememonly', 'memory(inaccessiblemem: readwrite)'],
  ['inaccessiblemem_or_argmemonly', 'memory(argmem: readwrite, inaccessiblemem: readwrite)'],
]);
