/* The language of the manual's page on dialects, on the source in place of the built package. */
import { defineDialect, listOf, oneOf, operation, valueType } from '../../lib/mlir/index.js';

export const int = valueType('i32', [0, 1, -1, 7, 0x5bd1e995, 2 ** 31 - 1]);
export const bool = valueType('i1', [false, true]);
const either = oneOf(int, bool);
const carried = listOf();
const pair = { operands: { left: int, right: int }, results: { result: int } };
const traits = { pure: true };

export const toy = defineDialect('toy', {
  func: 'function',
  call: 'call',
  return: 'return',
  yield: 'yield',
  const: operation({ attributes: { value: either }, results: { result: either } }),
  add: operation(pair, { traits, evaluate: ({ left, right }) => (left + right) | 0 }),
  mul: operation(pair, { traits, evaluate: ({ left, right }) => Math.imul(left, right) }),
  div: operation(pair, {
    evaluate: ({ left, right }, { refuse }) => (right === 0 ? refuse('by zero') : (left / right) | 0),
  }),
  shift: operation(
    { operands: { value: int }, attributes: { by: 'number' }, results: { result: int } },
    {
      traits,
      verify: ({ by }) => (by < 32 ? undefined : 'it shifts too far'),
      evaluate: ({ value, by }) => value << by,
    },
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
      regions: { body: { arguments: { values: carried }, results: { next: carried } } },
    },
    {
      traits: { transparent: true },
      evaluate({ count, initial, body }) {
        let values = initial;
        for (let trip = 0; trip < count; trip++) values = body({ values });
        return values;
      },
    },
  ),
});

/** `main(n)` prints 3, and returns 3 to the power of n. */
export const TOY_PROGRAM = `"toy.func"() ({
^bb0(%a: i32, %b: i32):
  %product = "toy.mul"(%a, %b) : (i32, i32) -> i32
  "toy.return"(%product) : (i32) -> ()
}) {sym_name = "times", result_types = [i32]} : () -> ()
"toy.func"() ({
^bb0(%n: i32):
  %one = "toy.const"() {value = 1} : () -> i32
  %two = "toy.shift"(%one) {by = 1} : (i32) -> i32
  %three = "toy.add"(%one, %two) : (i32, i32) -> i32
  "toy.print"(%three) : (i32) -> ()
  %power = "toy.repeat"(%n, %one) ({
  ^bb0(%so_far: i32):
    %next = "toy.call"(%so_far, %three) {callee = @times} : (i32, i32) -> i32
    "toy.yield"(%next) : (i32) -> ()
  }) : (i32, i32) -> i32
  "toy.jump"(%power)[^done] : (i32) -> ()
^done(%result: i32):
  "toy.return"(%result) : (i32) -> ()
}) {sym_name = "main", result_types = [i32]} : () -> ()
`;
