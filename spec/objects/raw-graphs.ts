/* Random object graphs, random raw edits, and a judge of exactness that shares no code with the library. */
import { expect } from 'chai';
import * as fc from 'fast-check';

class Node {
  set inherited(value) {
    throw new Error(`a setter ran with ${typeof value}`);
  }
}
class List extends Array {}

const MAKERS = [
  () => ({}),
  () => new Node(),
  () => Object.create(null),
  () => [],
  () => new List(),
  () => new Map(),
  () => new Set(),
];
const KEYS = ['a', 'b', 'c', '0', '2', '7', 'inherited', '__proto__', Symbol('s'), Symbol('t')];
const PRIMITIVES = [0, -0, 1, NaN, 'x', undefined, null];
const getter = () => expect.fail('a getter ran');

const key = (pick) => KEYS[pick % KEYS.length];
const define = (node, pick, descriptor) =>
  Object.defineProperty(node, key(pick), { configurable: true, ...descriptor });
const put = (node, pick, value) => define(node, pick, { value, writable: true, enumerable: true });

const PROPERTY_EDITS = [
  put,
  put,
  (node, pick) => delete node[key(pick)],
  (node, pick, value) => delete node[key(pick)] && put(node, pick, value),
  (node, pick, value) => define(node, pick, { value, writable: pick % 3 > 0, enumerable: false }),
  (node, pick) => define(node, pick, { get: getter }),
];
const OBJECT_EDITS = [...PROPERTY_EDITS, (node, pick) => Object.setPrototypeOf(node, pick % 2 ? Node.prototype : null)];
const ARRAY_EDITS = [
  (list, _, value) => list.push(value, 1, value),
  (list, pick, value) => list.splice(pick % 5, pick % 3, value),
  (list, pick) => list.splice(pick % 4, 1),
  (list) => list.reverse(),
  (list, pick) => (list.length = pick % 9),
  (list, pick) => delete list[pick % 5],
];
const COLLECTION_EDITS = [
  (node, pick, value) =>
    node instanceof Map ? node.set(pick % 6, value).set(value, pick) : node.add(pick % 6).add(value),
  (node, pick) => node.delete(pick % 6),
  (node, pick, value) => (pick % 5 ? node.delete(value) : node.clear()),
];

/** The methods of an array would stumble over an item that is read-only or an accessor. */
const canSplice = (list) => Object.values(Object.getOwnPropertyDescriptors(list)).every((each) => each.writable);

function editsFor(node) {
  if (Array.isArray(node))
    return canSplice(node) ? [...ARRAY_EDITS, ...ARRAY_EDITS, ...PROPERTY_EDITS] : PROPERTY_EDITS;
  const isCollection = node instanceof Map || node instanceof Set;
  return isCollection
    ? [...COLLECTION_EDITS, ...COLLECTION_EDITS, COLLECTION_EDITS[0], ...PROPERTY_EDITS]
    : OBJECT_EDITS;
}

const pick = fc.noBias(fc.nat(999));
export const aRawEdit = fc.tuple(pick, pick, pick, pick);
export const aGraph = fc.record({
  kinds: fc.array(fc.nat(MAKERS.length - 1), { minLength: 1, maxLength: 4 }),
  script: fc.array(aRawEdit, { maxLength: 40, size: 'max' }),
});

export function makeRawEdit(nodes, [target, kind, where, what]) {
  const node = nodes[target % nodes.length];
  const values = [...PRIMITIVES, ...nodes, { fresh: [nodes[0]] }];
  const edits = editsFor(node);
  edits[kind % edits.length](node, where, values[what % values.length]);
}

export function buildGraph({ kinds, script }) {
  const nodes = kinds.map((kind) => MAKERS[kind]());
  for (const edit of script) makeRawEdit(nodes, edit);
  return nodes;
}

/** Every object that can be reached, with its prototype, keys, attributes, values and entries, in order. */
export function picture(root, leftOut = []) {
  const items = [];
  const reached = new Set([root]);
  const add = (value) => {
    items.push(value);
    if (typeof value === 'object' && value !== null) reached.add(value);
  };
  for (const node of reached) {
    items.push(node, Object.getPrototypeOf(node));
    for (const key of Reflect.ownKeys(node)) {
      const { value, get, writable, enumerable } = Object.getOwnPropertyDescriptor(node, key);
      items.push(key, get, writable, enumerable);
      if (leftOut.includes(key)) items.push(value);
      else add(value);
    }
    if (node instanceof Map || node instanceof Set) for (const entry of node.entries()) entry.forEach(add);
  }
  return items;
}

export function expectSame(actual, expected) {
  const firstDifference = expected.findIndex((item, at) => !Object.is(item, actual[at]));
  expect(firstDifference, 'the first difference').to.equal(-1);
  expect(actual.length, 'the number of items').to.equal(expected.length);
}
