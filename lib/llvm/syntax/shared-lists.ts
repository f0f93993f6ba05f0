import { NO_ATTRIBUTES, type AttributeList, type AttributeValue } from '../../ir/attributes.js';
import { Type } from '../../ir/type.js';
import { MetadataNode } from '../ir/metadata.js';

/** How many lists are remembered. It is a power of two. */
const SLOT_COUNT = 4096;

/**
 * Hands out one copy of equal lists of attributes, as far as it remembers them. Most instructions have the same few, such as
 * an alignment and a tag, and lists are never mutated. So this saves memory, and the time to collect it.
 */
export class SharedLists {
  private readonly slots = new Array<AttributeList>(SLOT_COUNT).fill(NO_ATTRIBUTES);

  /** A list with these items. The caller may go on to change its own. */
  share(items: AttributeList): AttributeList {
    if (items.length === 0) return NO_ATTRIBUTES;
    let hash = 0;
    for (let index = 0; index < items.length; index++) hash = (hash * 31 + hashOf(items[index])) & (SLOT_COUNT - 1);
    if (!haveSameItems(this.slots[hash], items)) this.slots[hash] = items.slice();
    return this.slots[hash];
  }
}

function hashOf(item: AttributeValue): number {
  // Predicates differ in their first letter or in their last.
  if (typeof item === 'string') return item.charCodeAt(0) + 7 * item.charCodeAt(item.length - 1);
  if (typeof item === 'number') return item;
  if (item instanceof MetadataNode || item instanceof Type) return item.id;
  return Array.isArray(item) ? item.length : 0;
}

function haveSameItems(left: AttributeList, right: AttributeList): boolean {
  if (left.length !== right.length) return false;
  for (let index = 0; index < left.length; index++) if (left[index] !== right[index]) return false;
  return true;
}
