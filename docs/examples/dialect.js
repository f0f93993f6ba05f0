// A plugin with a small language: rewind-ir fuzz --plugin dialect.js --passes wrong-fold
import { InsertionPoint, rewrite } from 'rewind-ir';
import { defineDialect, foldConstant, listOf, oneOf, operation, valueType } from 'rewind-ir/mlir';

const int = valueType('i32', [0, 1, -1, 2, 3, -8, 0x5bd1e995, -123_456_789, 2 ** 31 - 1, -(2 ** 31)]);
const bool = valueType('i1', [false, true]);
const either = oneOf(int, bool);
const carried = listOf();
const pair = { operands: { left: int, right: int }, results: { result: int } };
const pure = { pure: true };

export const toy = defineDialect('toy', {
  func: 'function',
  call: 'call',
  return: 'return',
  yield: 'yield',
  const: operation({ attributes: { value: either }, results: { result: either } }),
  add: operation(pair, { traits: pure, evaluate: ({ left, right }) => (left + right) | 0 }),
  mul: operation(pair, { traits: pure, evaluate: ({ left, right }) => Math.imul(left, right) }),
  less: operation(
    { ...pair, results: { result: bool } },
    { traits: pure, evaluate: ({ left, right }) => left < right },
  ),
  print: operation({ operands: { value: either } }, { evaluate: ({ value }, { emit }) => emit(value) }),
  jump: operation({ successors: ['target'] }),
  branch: operation(
    { operands: { condition: bool }, successors: ['whenTrue', 'whenFalse'] },
    { evaluate: ({ condition }) => (condition ? 'whenTrue' : 'whenFalse') },
  ),
  repeat: operation(
    {
      operands: { count: int, initial: carried },
      results: { final: carried },
      regions: { body: { arguments: { index: int, values: carried }, results: { next: carried } } },
    },
    {
      traits: { transparent: true },
      evaluate({ count, initial, body }) {
        let values = initial;
        for (let index = 0; index < count; index++) values = body({ index, values });
        return values;
      },
    },
  ),
});

export const { language } = toy;

/** `x + 0` and `x * 1` are `x`. */
function dropIdentity(op) {
  const [view, identity] = op.name === 'toy.add' ? [toy.view.add(op), 0] : [toy.view.mul(op), 1];
  return view && toy.constantOf(view.right, int) === identity ? view.left : undefined;
}

const fold = {
  name: 'fold',
  description: 'compute what is constant, and drop what does nothing',
  run: (fn) => rewrite(fn, [foldConstant, dropIdentity]),
};

/** This looks right, but a product of two large numbers is rounded before it wraps. */
function foldProduct(op) {
  const mul = toy.view.mul(op);
  const [left, right] = mul ? [mul.left, mul.right].map((each) => toy.constantOf(each, int)) : [];
  if (left === undefined || right === undefined) return undefined;
  return toy.at(InsertionPoint.before(op)).const({ value: (left * right) | 0 }).result;
}

const wrongFold = {
  name: 'wrong-fold',
  description: 'as fold, with one rule that is wrong',
  run: (fn) => rewrite(fn, [foldProduct, foldConstant, dropIdentity]),
};

const MAX_TRIPS = 8;

/** Puts a copy of the body in the place of each trip of a loop. */
function unrollLoop({ op, initial, body }, trips) {
  let values = initial;
  for (let trip = 0; trip < trips; trip++) {
    const index = toy.at(InsertionPoint.before(op)).const({ value: trip }).result;
    const copies = new Map([index, ...values].map((value, at) => [body.arguments[at], value]));
    for (const each of body.operations.slice(0, -1)) each.clone(copies).insertBefore(op);
    values = body.last.operands.map((value) => copies.get(value) ?? value);
  }
  op.replaceWith(values);
}

const unroll = {
  name: 'unroll',
  description: 'unroll each short loop, and keep that if the function is then cheaper',
  run(fn, { keepIfCheaper }) {
    for (const op of fn.walk()) {
      const loop = toy.view.repeat(op);
      const trips = loop && toy.constantOf(loop.count, int);
      if (!(trips <= MAX_TRIPS) || loop.body.next !== null) continue;
      keepIfCheaper('unroll-loop', () => {
        unrollLoop(loop, trips);
        fold.run(fn);
      });
    }
  },
};

export default [fold, wrongFold, unroll];
