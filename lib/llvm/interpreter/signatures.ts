/* What a function and a call to it promise, taken together. */
import type { Operation } from '../../ir/operation.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { conventionOf, functionAttributesOf } from '../ir/function-attributes.js';
import { LlvmFunction } from '../ir/globals.js';
import type { FunctionType, LlvmType } from '../ir/types.js';
import { READ_WRITE, type Access, type Effects } from './calls-in-progress.js';
import { ACCESSES, clausesIn, clausesOnResult, contractOf, type Clause, type Contract } from './contracts.js';

/** The head of a function, or a call, as it was at one time. Few are ever run, so the attributes are read only then. */
export interface Terms {
  readonly type: FunctionType;
  readonly convention: string;
  readonly ofParameters: readonly (string | undefined)[];
  readonly ofResult: string | undefined;
  readonly ofFunction: readonly string[];
  readonly metadata: readonly Clause[];
}

export interface Signature {
  readonly parameters: readonly Contract[];
  readonly result: Contract;
  readonly effects: Effects;
  readonly willReturn: boolean;
  readonly neverReturns: boolean;
  readonly neverUnwinds: boolean;
}

/** `op` is a function or a call. */
export function termsOf(op: Operation): Terms {
  const fn = LlvmFunction.of(op);
  return {
    type: (fn ?? Call.of(op)!).type,
    convention: conventionOf(op),
    ofParameters:
      fn?.type.parameters.map((_, index) => fn.parameterAttributes(index)) ??
      attributeOf(op, 'parameterAttributes') ??
      [],
    ofResult: attributeOf(op, 'returnAttributes'),
    ofFunction: functionAttributesOf(op),
    metadata: fn ? [] : clausesOnResult(op),
  };
}

export function signatureOf(all: readonly Terms[], argumentCount: number): Signature {
  const ofFunction = all.flatMap((terms) => terms.ofFunction);
  const parameterAt = (_: unknown, index: number): Contract =>
    contractOf(all.flatMap(({ ofParameters }) => clausesIn(ofParameters[index])));
  return {
    parameters: Array.from({ length: argumentCount }, parameterAt),
    result: contractOf(all.flatMap(({ ofResult, metadata }) => [...clausesIn(ofResult), ...metadata])),
    effects: effectsOf(ofFunction),
    willReturn: ofFunction.includes('willreturn'),
    neverReturns: ofFunction.includes('noreturn'),
    neverUnwinds: ofFunction.includes('nounwind'),
  };
}

/** Whether two heads take and give the same values. What a typed pointer points at makes no difference. */
export function haveSameShape(left: Terms, right: Terms): boolean {
  return left.type === right.type || shapeOf(left.type) === shapeOf(right.type);
}

function shapeOf(type: LlvmType): string {
  switch (type.kind) {
    case 'pointer':
      return `ptr ${type.addressSpace}`;
    case 'function':
      return `${shapeOf(type.returnType)} (${type.parameters.map(shapeOf)}) ${type.variadic}`;
    case 'struct':
      return `{${type.fields?.map(shapeOf)}}`;
    case 'array':
    case 'vector':
      return `${type.kind} ${type.length} ${shapeOf(type.element)}`;
    default:
      return type.text;
  }
}

/** A text that is the same for two heads if the interpreter cannot tell them apart. The convention is left out. */
export function meaningOf(terms: Terms): string {
  const { effects, willReturn, neverReturns, neverUnwinds } = signatureOf([terms], 0);
  return JSON.stringify([terms.ofParameters, terms.ofResult, effects, willReturn, neverReturns, neverUnwinds]);
}

/** What these attributes of functions and calls, taken together, allow. */
export function effectsOf(attributes: readonly string[]): Effects {
  const effects = { arguments: READ_WRITE, hidden: READ_WRITE, other: READ_WRITE };
  for (const attribute of attributes) {
    const list = attribute.startsWith('memory(') ? attribute : OLD_SPELLINGS.get(attribute);
    if (list === undefined) continue;
    const usual = /\((\w+)[,)]/.exec(list)?.[1] ?? 'none';
    const accessTo = (kind: RegExp): Access => ACCESSES[kind.exec(list)?.[1] ?? usual];
    effects.arguments &= accessTo(/\bargmem: ?(\w+)/);
    effects.hidden &= accessTo(/\binaccessiblemem: ?(\w+)/);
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
