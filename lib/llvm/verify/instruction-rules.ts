/* What each instruction asks of its operands, result and successors. The builder checks the same rules. */
import type { AttributeValue } from '../../ir/attributes.js';
import type { Operation } from '../../ir/operation.js';
import { words, wordSet } from '../../ir/text/words.js';
import { attributeOf, isAlignment } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { formOf, integerOf } from '../ir/constants.js';
import { LlvmFunction } from '../ir/globals.js';
import { MetadataNode } from '../ir/metadata.js';
import {
  ATOMIC_OPERATIONS,
  CASTS,
  FLAG_RANKS,
  FLAGS_OF,
  FLOAT_BINARY,
  FLOAT_PREDICATES,
  INTEGER_BINARY,
  INTEGER_PREDICATES,
  ORDERINGS,
} from '../ir/opcodes.js';
import { gepResultType, memberAt, shuffleResultType } from '../ir/result-types.js';
import { scalarOf, typeOf, Types, type LlvmType } from '../ir/types.js';
import { DEBUG_RECORDS, SANITIZER_FLAGS } from '../syntax/keywords.js';
import { isValidCast, sameShape } from './casts.js';

/** More than any instruction has. Unlike `Infinity`, it is a small integer, which compares faster. */
const MANY = 2 ** 30 - 1;
const UNSIZED = wordSet('void function label metadata token');
const WORD_ATTRIBUTES = ['predicate', 'operation', 'ordering', 'failureOrdering'] as const;
/** What any pad but a `catchpad` can be within. */
const FUNCLET_PARENTS = wordSet('none catchpad cleanuppad');

interface Rule {
  /** The least and the most. */
  readonly operands: readonly [number, number];
  readonly successors: readonly [number, number];
  /** Undefined where either is allowed. */
  readonly hasResult: boolean | undefined;
  /** What `holds` asks, for the message. */
  readonly needs?: string;
  /** Called only when the counts are right. */
  readonly holds?: (op: Operation, result: LlvmType) => boolean;
}

const at = (op: Operation, index: number): LlvmType => typeOf(op.operand(index));
const isPointer = (type: LlvmType): boolean => type.kind === 'pointer';
const isOneOf = (op: Operation, name: (typeof WORD_ATTRIBUTES)[number], choices: ReadonlySet<string>): boolean =>
  choices.has(attributeOf(op, name) ?? '');
const isBoolean = (type: LlvmType): boolean => type.kind === 'integer' && type.width === 1;
const isStorable = (type: LlvmType | undefined): boolean => type !== undefined && !UNSIZED.has(type.kind);
const isOrdered = (op: Operation, name: 'ordering' | 'failureOrdering', ...forbidden: string[]): boolean =>
  isOneOf(op, name, ORDERINGS) && !['unordered', ...forbidden].includes(attributeOf(op, name)!);
const mayBeAtomic = (op: Operation, forbidden: string): boolean =>
  op.attribute('ordering') === undefined ||
  (isOneOf(op, 'ordering', ORDERINGS) &&
    op.attribute('ordering') !== forbidden &&
    op.attribute('ordering') !== 'acq_rel');
const indexedType = (op: Operation): LlvmType | undefined =>
  memberAt(at(op, 0), [attributeOf(op, 'indices') ?? []].flat());

function areAllOfType(op: Operation, type: LlvmType): boolean {
  for (let index = 0; index < op.operandCount; index++) if (at(op, index) !== type) return false;
  return true;
}

function isValidBranch(op: Operation): boolean {
  return op.successorCount === op.operandCount + 1 && (op.operandCount === 0 || isBoolean(at(op, 0)));
}

function isValidSwitch(op: Operation): boolean {
  if (at(op, 0).kind !== 'integer' || op.successorCount !== op.operandCount) return false;
  const cases = op.operands.slice(1);
  const areConstants = cases.every((each) => each.type === at(op, 0) && integerOf(each) !== undefined);
  return areConstants && new Set(cases).size === cases.length;
}

/** A typed pointer's pointee is not checked, since LLVM 17 and later read such files with opaque pointers. */
const agree = (left: LlvmType | undefined, right: LlvmType): boolean =>
  left === right || (left?.kind === 'pointer' && right.kind === 'pointer' && left.addressSpace === right.addressSpace);

const value = (operands: number | [number, number], needs?: string, holds?: Rule['holds']): Rule => ({
  operands: typeof operands === 'number' ? [operands, operands] : operands,
  successors: [0, 0],
  hasResult: true,
  needs,
  holds,
});
const effect = (...parts: Parameters<typeof value>): Rule => ({ ...value(...parts), hasResult: false });

const arithmetic = (count: number, kind: string): Rule =>
  value(
    count,
    `${kind} operands of its result's type`,
    (op, result) => scalarOf(result).kind === kind && at(op, 0) === result && at(op, count - 1) === result,
  );

const comparison = (predicates: ReadonlySet<string>, ...kinds: string[]): Rule =>
  value(2, `a predicate, two ${kinds.join(' or ')} operands of one type, and a result of i1`, (op, result) => {
    const type = at(op, 0);
    return (
      isOneOf(op, 'predicate', predicates) &&
      kinds.includes(scalarOf(type).kind) &&
      at(op, 1) === type &&
      isBoolean(scalarOf(result)) &&
      sameShape(type, result)
    );
  });

const debugRecord = (count: number): Rule =>
  effect(
    count,
    'metadata operands and a location',
    (op) => op.attribute('!dbg') !== undefined && op.operands.every((each) => typeOf(each).kind === 'metadata'),
  );

const leaving = (pad: string): Rule => effect(1, `a ${pad}`, (op) => op.operand(0).definition?.name === pad);

const CAST = value(1, 'types that it can convert between', (op, result) => isValidCast(op.name, at(op, 0), result));

const CALL: Rule = {
  ...value([1, MANY], 'a pointer to call, and the arguments and result of its signature', (op, result) => {
    const call = new Call(op);
    if (!isPointer(typeOf(call.callee)) || call.argumentCount < 0) return false;
    if (op.attribute('functionType') === undefined) return true;
    const { parameters, returnType } = call.type;
    return (
      returnType === result &&
      parameters.length <= call.argumentCount &&
      parameters.every((type, index) => type === at(op, index))
    );
  }),
  hasResult: undefined,
};

const PAD = value([1, MANY], 'a parent that it can be within, and a token result', (op, result) => {
  const parent = op.operand(0).definition?.name ?? formOf(op.operand(0)) ?? '';
  return result.kind === 'token' && (op.name === 'catchpad' ? parent === 'catchswitch' : FUNCLET_PARENTS.has(parent));
});

const OTHER_RULES: Readonly<Record<string, Rule>> = {
  fneg: arithmetic(1, 'float'),
  freeze: value(1, "an operand of its result's type", (op, result) => at(op, 0) === result),
  icmp: comparison(INTEGER_PREDICATES, 'integer', 'pointer'),
  fcmp: comparison(FLOAT_PREDICATES, 'float'),
  select: value(3, "an i1 condition and two values of its result's type", (op, result) => {
    const condition = at(op, 0);
    return (
      isBoolean(scalarOf(condition)) &&
      (condition.kind !== 'vector' || sameShape(condition, result)) &&
      at(op, 1) === result &&
      at(op, 2) === result
    );
  }),
  phi: {
    ...value(
      [0, MANY],
      "a value of its result's type for each block",
      (op, result) => op.operandCount === op.successorCount && areAllOfType(op, result),
    ),
    successors: [0, MANY],
  },
  va_arg: value(1, 'a pointer', (op) => isPointer(at(op, 0))),

  extractelement: value(
    2,
    "a vector of its result's type and an index",
    (op, result) => at(op, 0).kind === 'vector' && scalarOf(at(op, 0)) === result && at(op, 1).kind === 'integer',
  ),
  insertelement: value(
    3,
    "a vector of its result's type, an element and an index",
    (op, result) =>
      result.kind === 'vector' && at(op, 0) === result && at(op, 1) === result.element && at(op, 2).kind === 'integer',
  ),
  shufflevector: value(
    3,
    'two vectors of one type and a constant mask',
    (op, result) =>
      at(op, 0) === at(op, 1) &&
      op.operand(2).kind === 'constant' &&
      shuffleResultType(Types.of(op.context), at(op, 0), at(op, 2)) === result,
  ),
  extractvalue: value(1, "indices of a member of its result's type", (op, result) => indexedType(op) === result),
  insertvalue: value(
    2,
    "an aggregate of its result's type, and a value that fits the indices",
    (op, result) => at(op, 0) === result && agree(indexedType(op), at(op, 1)),
  ),

  alloca: value(
    [0, 1],
    'a sized type, an integer count and a pointer result',
    (op, result) =>
      isPointer(result) &&
      isStorable(attributeOf(op, 'allocatedType')) &&
      (op.operandCount === 0 || at(op, 0).kind === 'integer'),
  ),
  load: value(
    1,
    'a pointer, a sized result, and no release ordering',
    (op, result) => isPointer(at(op, 0)) && isStorable(result) && mayBeAtomic(op, 'release'),
  ),
  store: effect(
    2,
    'a sized value, a pointer, and no acquire ordering',
    (op) => isStorable(at(op, 0)) && isPointer(at(op, 1)) && mayBeAtomic(op, 'acquire'),
  ),
  fence: effect(0, 'an ordering stronger than monotonic', (op) => isOrdered(op, 'ordering', 'monotonic')),
  cmpxchg: value(
    3,
    'a pointer, two values of one type and two orderings',
    (op) =>
      isPointer(at(op, 0)) &&
      agree(at(op, 1), at(op, 2)) &&
      isOrdered(op, 'ordering') &&
      isOrdered(op, 'failureOrdering', 'release', 'acq_rel'),
  ),
  atomicrmw: value(
    2,
    "an operation, a pointer, a value of its result's type and an ordering",
    (op, result) =>
      isPointer(at(op, 0)) &&
      at(op, 1) === result &&
      isOneOf(op, 'operation', ATOMIC_OPERATIONS) &&
      isOrdered(op, 'ordering'),
  ),
  getelementptr: value([1, MANY], 'a pointer, and indices that fit its source type', (op, result) => {
    const source = attributeOf(op, 'sourceType');
    return source !== undefined && agree(gepResultType(Types.of(op.context), source, op.operands), result);
  }),

  call: CALL,
  invoke: { ...CALL, successors: [2, 2] },
  callbr: { ...CALL, successors: [1, MANY] },
  ret: effect([0, 1], "a value of its function's return type", (op) => {
    const expected = LlvmFunction.of(op.parent)?.returnType;
    return expected === undefined || (op.operandCount === 0 ? expected.kind === 'void' : agree(expected, at(op, 0)));
  }),
  br: { ...effect([0, 1], 'one successor, or an i1 and two', isValidBranch), successors: [1, 2] },
  switch: {
    ...effect([1, MANY], 'an integer, and a different constant of its type for each case', isValidSwitch),
    successors: [1, MANY],
  },
  indirectbr: { ...effect(1, 'a pointer', (op) => isPointer(at(op, 0))), successors: [0, MANY] },
  unreachable: effect(0),

  resume: effect(1),
  landingpad: value([0, MANY], 'a clause, or cleanup', (op) => op.operandCount > 0 || op.attribute('cleanup') === true),
  catchswitch: { ...PAD, operands: [1, 1], successors: [1, MANY] },
  catchpad: PAD,
  cleanuppad: PAD,
  catchret: { ...leaving('catchpad'), successors: [1, 1] },
  cleanupret: { ...leaving('cleanuppad'), successors: [0, 1] },
};

const NAMED_RULES: readonly (readonly [name: string, rule: Rule])[] = [
  ...[...INTEGER_BINARY].map((name) => [name, arithmetic(2, 'integer')] as const),
  ...[...FLOAT_BINARY].map((name) => [name, arithmetic(2, 'float')] as const),
  ...[...CASTS].map((name) => [name, CAST] as const),
  ...[...DEBUG_RECORDS].map(([name, count]) => [name, debugRecord(count - 1)] as const),
  ...Object.entries(OTHER_RULES),
];

/** Each rule is made afresh here. With one shape for all of them, the code that reads them stays monomorphic and fast. */
const RULES: ReadonlyMap<string, Rule> = new Map(
  NAMED_RULES.map(([name, { operands, successors, hasResult, needs, holds }]) => [
    name,
    { operands, successors, hasResult, needs, holds },
  ]),
);

/** What is wrong with an instruction by itself, if anything. */
export function whyInvalid(op: Operation): string | undefined {
  const rule = RULES.get(op.name);
  if (rule === undefined) return 'this is not an LLVM instruction';
  const { operands, successors, hasResult, holds } = rule;
  const { operandCount, successorCount, soleResult } = op;
  if (operandCount < operands[0] || operandCount > operands[1]) return `it cannot have ${operandCount} operands`;
  if (successorCount < successors[0] || successorCount > successors[1])
    return `it cannot have ${successorCount} successors`;
  if (op.resultCount > 1 || hasResult === (soleResult === null)) return `it cannot have ${op.resultCount} results`;
  if (op.regions.length > 0) return 'it cannot have regions';
  const result = soleResult === null ? Types.of(op.context).void : typeOf(soleResult);
  if (soleResult !== null && result.kind === 'void') return 'a result cannot have type void';
  if (holds !== undefined && !holds(op, result)) return describeMisfit(op, rule, result);
  return whyBadAttribute(op);
}

function describeMisfit(op: Operation, rule: Rule, result: LlvmType): string {
  const settings = WORD_ATTRIBUTES.flatMap((name) => (op.attribute(name) ? `'${op.attribute(name)}' ` : [])).join('');
  return `it needs ${rule.needs}, and has ${settings}(${op.operands.map(typeOf).join(', ')}) -> ${result}`;
}

/** What can be set to `true` besides the flags of instructions. */
const SWITCHES: ReadonlySet<string> = new Set([
  ...words('cleanup unwindsToCaller constant externallyInitialized implicit typedPointers'),
  ...SANITIZER_FLAGS,
]);

export function whyBadAttribute(op: Operation): string | undefined {
  const list = op.attributeList;
  for (let index = 0; index < list.length; index += 2) {
    const name = list[index] as string;
    const content = list[index + 1];
    if (content === true && !FLAGS_OF.get(op.name)?.has(name) && !SWITCHES.has(name) && !name.includes('.'))
      return `it cannot have the flag ${name}${FLAG_RANKS.has(name) ? '' : " (a mark of your own needs a '.' in its name)"}`;
    if (name === 'align' && !isAlignment(content as number)) return 'its alignment must be a power of two';
    if (name[0] === '!' && !isAttachable(content)) return `its attachment ${name} must be a metadata node`;
  }
  return undefined;
}

function isAttachable(content: AttributeValue): boolean {
  return content instanceof MetadataNode || [content].flat().every((each) => each instanceof MetadataNode);
}
