import type { AttributeValue } from '../../ir/attributes.js';
import type { Operation } from '../../ir/operation.js';
import type { AttributeGroup, MemoryEffect } from './metadata.js';

/** The attributes written on a function or a call, with those of its groups. */
export function functionAttributesOf(op: Operation): readonly string[] {
  const list = op.attribute('functionAttributes') as readonly (string | AttributeGroup)[] | undefined;
  if (list === undefined) return [];
  if (list.length === 1 && typeof list[0] !== 'string') return list[0]._attributes;
  return list.flatMap((each) => (typeof each === 'string' ? each : each._attributes));
}

/** The text after `name` in a parameter's attributes, such as `(%struct.S)` for `byval`; undefined if it is absent. */
export function findAttribute(attributes: AttributeValue | undefined, name: string): string | undefined {
  if (typeof attributes !== 'string' || !attributes.includes(name)) return undefined;
  const found = splitAttributes(attributes).find(
    (each) => each.startsWith(name) && !/^\w/.test(each.slice(name.length)),
  );
  return found?.slice(name.length).trim();
}

/** Splits at the spaces between attributes, and not at those inside one. */
export function splitAttributes(text: string): string[] {
  const attributes = [''];
  let depth = 0;
  for (const [piece] of text.matchAll(/"[^"]*"|[() ]|[^"() ]+/g)) {
    depth += piece === '(' ? 1 : piece === ')' ? -1 : 0;
    if (piece === ' ' && depth === 0 && attributes.at(-1) !== 'align') attributes.push('');
    else attributes[attributes.length - 1] += piece;
  }
  return attributes;
}

/** What the attributes of a function or a call allow it to do to memory. */
export function memoryEffectOf(op: Operation): MemoryEffect {
  const list = op.attribute('functionAttributes') as readonly (string | AttributeGroup)[] | undefined;
  if (list === undefined) return 'write';
  const [group] = list;
  if (list.length !== 1 || typeof group === 'string') return effectIn(functionAttributesOf(op));
  return (group._memoryEffect ??= effectIn(group._attributes));
}

function effectIn(attributes: readonly string[]): MemoryEffect {
  let effect: MemoryEffect = 'write';
  for (const each of attributes) {
    const isSummary = each.startsWith('memory(');
    if (each === 'readnone' || (isSummary && !/\b(read|write|readwrite)\b/.test(each))) return 'none';
    if (each === 'readonly' || (isSummary && !each.includes('write'))) effect = 'read';
  }
  return effect;
}
