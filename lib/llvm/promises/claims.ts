/* Finds the promises of an instruction, wherever they are stored, and takes them off it. */
import { sameAttribute, type AttributeValue } from '../../ir/attributes.js';
import type { Operation } from '../../ir/operation.js';
import { attributeOf } from '../ir/attributes.js';
import {
  functionAttributesOf,
  keyOf,
  removeFunctionAttribute,
  splitAttributes,
  withoutAttributes,
} from '../ir/function-attributes.js';
import { ATTRIBUTES, FLAGS, METADATA, type Rule, type Table } from './table.js';

/** One promise that one instruction makes. */
export interface Claim {
  readonly rule: Rule;
  /** The attribute of the operation that holds it, alone or among others. */
  readonly holder: string;
  /** The argument that it is about, if it is about one. */
  readonly index?: number;
  readonly value: AttributeValue;
}

function ruleIn(table: Table, kind: string): Rule {
  return table.known.get(kind) ?? table.unknown;
}

/** The rule for an attribute as LLVM writes it, such as `align 8`. */
export function ruleOfAttribute(text: string): Rule {
  return ruleIn(ATTRIBUTES, text.startsWith('"no-builtin-') ? '"no-builtin-*"' : keyOf(text)!);
}

const listIn = (text: AttributeValue | undefined): string[] => (text ? splitAttributes(text as string) : []);

/** What one attribute of `op` promises; undefined if it says what the instruction is, as a predicate does. */
function claimsIn(op: Operation, holder: string, value: AttributeValue): Claim[] | undefined {
  const whole = (table: Table, kind: string): Claim[] => [{ rule: ruleIn(table, kind), holder, value }];
  const each = (texts: readonly string[], index?: number): Claim[] =>
    texts.map((text) => ({ rule: ruleOfAttribute(text), holder, index, value: text }));
  switch (holder) {
    case 'functionAttributes':
      return each(functionAttributesOf(op));
    case 'returnAttributes':
      return each(listIn(value));
    case 'parameterAttributes':
      return (value as readonly string[]).flatMap((text, index) => each(listIn(text), index));
    case 'tail':
      return whole(FLAGS, value as string);
    case 'ordering':
      return whole(FLAGS, 'atomic');
    case 'bundles':
      return whole(FLAGS, holder);
    default:
      if (holder.startsWith('!')) return whole(METADATA, holder);
      return value === true ? whole(FLAGS, holder) : undefined;
  }
}

export function claimsOf(op: Operation): Claim[] {
  const claims: Claim[] = [];
  const list = op.attributeList;
  for (let index = 0; index < list.length; index += 2)
    for (const claim of claimsIn(op, list[index] as string, list[index + 1]) ?? []) claims.push(claim);
  return claims;
}

/** Whether an attribute that `op` has holds promises, and so is the table's to judge. */
export function holdsClaims(op: Operation, name: string): boolean {
  return claimsIn(op, name, op.attribute(name)!) !== undefined;
}

export function isAmong(claim: Claim, claims: readonly Claim[]): boolean {
  return claims.some(
    ({ holder, index, value }) => holder === claim.holder && index === claim.index && sameAttribute(value, claim.value),
  );
}

export function dropClaim(op: Operation, { holder, index, value }: Claim): void {
  const without = (text = ''): string => withoutAttributes(text, (each) => each === value);
  if (holder === 'functionAttributes') removeFunctionAttribute(op, keyOf(value as string)!);
  else if (holder === 'returnAttributes') op.setAttribute(holder, without(attributeOf(op, holder)) || undefined);
  else if (holder === 'parameterAttributes') {
    const texts = attributeOf(op, holder)!;
    op.setAttribute(holder, texts.with(index!, without(texts[index!])));
  } else op.setAttribute(holder, undefined);
}
