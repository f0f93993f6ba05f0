import type { Context } from '../../core/stream/context.js';
import { immutableCopy, lookUp, type AttributeList, type AttributeValue } from '../attributes.js';
import type { Operation } from '../operation.js';
import type { Argument } from '../value.js';
import type { Translation } from './translation.js';

/** The attributes for a new node that is to be like one of the source. */
export function translateAttributes(list: AttributeList, translation: Translation, context: Context): AttributeList {
  const translated: AttributeValue[] = [];
  for (let index = 0; index < list.length; index += 2) {
    const name = list[index] as string;
    translated.push(name, immutableCopy(context, name, translation.attribute(name, list[index + 1], undefined)));
  }
  return translated;
}

/** Gives a node of the target the attributes of one of the source, in their order wherever that shows. */
export function setAttributes(node: Operation | Argument, wanted: AttributeList, translation: Translation): void {
  const current = node.attributeList;
  let hasSameNames = current.length === wanted.length;
  for (let index = 0; hasSameNames && index < wanted.length; index += 2)
    hasSameNames = current[index] === wanted[index];
  if (!hasSameNames) removeMisfits(node, wanted, translation);
  for (let index = 0; index < wanted.length; index += 2) {
    const name = wanted[index] as string;
    if (translation.isTable(name)) continue;
    const value = translation.attribute(name, wanted[index + 1], lookUp(current, name));
    if (value !== node.attribute(name)) node.setAttribute(name, value);
  }
}

/** An attribute can only be added last. So those that are to follow a new or misplaced one go, and are added again. */
function removeMisfits(node: Operation | Argument, wanted: AttributeList, translation: Translation): void {
  const order = namesIn(wanted).filter((name) => translation.isOrdered(name));
  let inPlace = 0;
  for (const name of namesIn(node.attributeList)) {
    if (translation.isTable(name)) continue;
    if (name === order[inPlace]) inPlace++;
    else if (translation.isOrdered(name) || lookUp(wanted, name) === undefined) node.setAttribute(name, undefined);
  }
}

function namesIn(list: AttributeList): string[] {
  return list.filter((_, index) => index % 2 === 0) as string[];
}
