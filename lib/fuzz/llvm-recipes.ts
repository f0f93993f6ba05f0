/* Recipes for LLVM functions. Any recipe gives a valid, terminating function, so shrinking can drop or simplify any part. */
import * as fc from 'fast-check';

/** One of the values in reach, counted back from the latest, or a constant. */
export type Operand = { readonly back: number } | { readonly constant: bigint };

export interface Test {
  readonly predicate: string;
  readonly left: Operand;
  readonly right: Operand;
}

export type Statement = { readonly width: number } & (
  | {
      readonly kind: 'binary';
      readonly opcode: string;
      readonly flags: number;
      readonly left: Operand;
      readonly right: Operand;
    }
  | { readonly kind: 'select'; readonly test: Test; readonly left: Operand; readonly right: Operand }
  | {
      readonly kind: 'cast';
      readonly signed: boolean;
      readonly flags: number;
      readonly to: number;
      readonly left: Operand;
    }
  | { readonly kind: 'load' | 'store'; readonly place: number; readonly left: Operand }
  | { readonly kind: 'observe'; readonly left: Operand }
  | { readonly kind: 'call'; readonly callee: number; readonly left: Operand; readonly right: Operand }
  | { readonly kind: 'if'; readonly test: Test; readonly arms: readonly Arm[] }
  | { readonly kind: 'switch'; readonly left: Operand; readonly arms: readonly Arm[] }
  | LoopStatement
);

/** The statements on one way to a join, and what that way brings to its phi. */
export interface Arm {
  readonly body: readonly Statement[];
  readonly result: Operand;
}

export interface LoopStatement extends Arm {
  readonly kind: 'loop';
  readonly predicate: string;
  readonly stride: number;
  readonly flags: number;
  readonly bound: Operand;
  readonly start: Operand;
  readonly testsFirst: boolean;
  readonly exit: Test | undefined;
}

const WIDTHS = [32, 8, 64, 16, 1];

const EDGES = [
  0n,
  1n,
  -1n,
  2n,
  3n,
  7n,
  8n,
  31n,
  127n,
  128n,
  255n,
  2n ** 15n,
  2n ** 31n - 1n,
  2n ** 31n,
  2n ** 63n - 1n,
  2n ** 63n,
];
const oneOf = <T>(...weighted: (readonly [number, fc.Arbitrary<T>])[]): fc.Arbitrary<T> =>
  fc.oneof(...weighted.map(([weight, arbitrary]) => ({ weight, arbitrary })));

/** Numbers at which wrapping and signs go wrong, the powers of two that peepholes look for, and a few others. */
const edgyInteger = (): fc.Arbitrary<bigint> =>
  oneOf(
    [5, fc.constantFrom(...EDGES)],
    [3, fc.bigInt(1n, 6n).map((exponent) => 1n << exponent)],
    [2, fc.bigInt(-9n, 40n)],
    [1, fc.bigInt(-(2n ** 63n), 2n ** 63n)],
  );

export function statements(maxLength: number, depth = 2): fc.Arbitrary<Statement[]> {
  const width = oneOf([3, fc.constant(32)], [2, fc.constantFrom(...WIDTHS)]);
  const [variable, constant] = [fc.record({ back: fc.nat(3) }), fc.record({ constant: edgyInteger() })];
  const operand = oneOf<Operand>([5, variable], [2, constant]);
  const [left, right, flags] = [operand, operand, fc.constantFrom(0, 1, 2, 1, 2, 3)];
  const test = fc.record({
    predicate: fc.constantFrom(...'eq ne slt ult sgt ugt sle ule sge uge'.split(' ')),
    left,
    right,
  });
  const kind = <Kind extends string>(...names: Kind[]): fc.Arbitrary<Kind> => fc.constantFrom(...names);
  const opcode = fc.constantFrom(
    ...'add sub mul and or xor shl lshr ashr udiv sdiv urem srem add add sub mul'.split(' '),
  );
  const choices: (readonly [number, fc.Arbitrary<Statement>])[] = [
    [6, fc.record({ kind: kind('binary'), width, opcode, flags, left, right })],
    [6, fc.record({ kind: kind('binary'), width, opcode, flags, left: variable, right: constant })],
    [2, fc.record({ kind: kind('observe'), width, left })],
    [5, fc.record({ kind: kind('store', 'load'), width, place: fc.nat(4), left })],
    [2, fc.record({ kind: kind('cast'), width, signed: fc.boolean(), flags, to: width, left })],
    [2, fc.record({ kind: kind('select'), width, test, left, right })],
    [2, fc.record({ kind: kind('call'), width, callee: fc.nat(3), left, right })],
  ];
  if (depth > 0) {
    const arm = { body: statements(3, depth - 1), result: operand };
    const arms = (most: number): fc.Arbitrary<Arm[]> => fc.array(fc.record(arm), { minLength: 1, maxLength: most });
    const predicate = fc.constantFrom('slt', 'ult', 'ne', 'sle', 'sgt', 'sge');
    const exit = oneOf<Test | undefined>([3, fc.constant(undefined)], [1, test]);
    const guarded = fc.record({
      width,
      opcode: fc.constantFrom('udiv', 'sdiv', 'urem', 'srem'),
      left,
      right: variable,
    });
    choices.push(
      [1, guarded.map(guardedDivision)],
      [3, fc.record({ kind: kind('if'), width, test, arms: arms(2) })],
      [1, fc.record({ kind: kind('switch'), width, left, arms: arms(4) })],
      [
        3,
        fc.record({
          kind: kind('loop'),
          width,
          predicate,
          stride: fc.integer({ min: 1, max: 3 }),
          flags,
          bound: operand,
          start: operand,
          testsFirst: fc.boolean(),
          exit,
          ...arm,
        }),
      ],
    );
  }
  return fc.array(oneOf(...choices), { maxLength, size: 'max' });
}

/** A division that is safe only where it stands, which chance alone would seldom give. */
function guardedDivision(division: { width: number; opcode: string; left: Operand; right: Operand }): Statement {
  return {
    kind: 'if',
    width: division.width,
    test: { predicate: 'sgt', left: division.right, right: { constant: 0n } },
    arms: [{ body: [{ kind: 'binary', flags: 0, ...division }], result: { back: 0 } }],
  };
}
