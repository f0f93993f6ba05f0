import * as fc from 'fast-check';
import { checkOptions } from '../core/options.js';

interface Recipe {
  readonly name: string;
  readonly picks: readonly [number, number];
  readonly regions: readonly (readonly Recipe[])[];
}

function recipes(maxLength: number, depth: number): fc.Arbitrary<Recipe[]> {
  const picks = fc.tuple(fc.nat(5), fc.nat(5));
  const flat = fc.record({
    name: fc.constantFrom(
      'arith.addi',
      'arith.muli',
      'arith.constant',
      'arith.mului_extended',
      'sample.effect',
      'cf.br',
    ),
    picks,
    regions: fc.constant([]),
  });
  if (depth === 0) return fc.array(flat, { maxLength });
  const nested = fc.record({
    name: fc.constantFrom('scf.if', 'scf.for'),
    picks,
    regions: fc.tuple(recipes(3, depth - 1), recipes(3, depth - 1)),
  });
  return fc.array(
    fc.oneof({ withCrossShrink: true }, { arbitrary: flat, weight: 4 }, { arbitrary: nested, weight: 1 }),
    { maxLength, size: 'max' },
  );
}

/** The generic text of a valid MLIR module, with nested regions, block arguments and several results. */
export function mlirModule(
  options: {
    /** The most operations to draw for the function's body, without those nested in them: 12 by default. */
    readonly maxOperations?: number;
  } = {},
): fc.Arbitrary<string> {
  checkOptions('mlirModule()', options, ['maxOperations']);
  const { maxOperations = 12 } = options;
  return recipes(maxOperations, 2).map((body) => {
    let count = 0;
    const fresh = (): string => `%v${count++}`;

    const block = (list: readonly Recipe[], outer: readonly string[], terminator: string, indent: string): string => {
      const scope = [...outer];
      const lines = list.map(({ name, picks, regions }) => {
        const [left, right] = picks.map((back) => scope.at(-1 - (back % scope.length))!);
        const [result, second, third] = [fresh(), fresh(), fresh()];
        const inner = (index: number, ...added: string[]): string =>
          `${block(regions[index], [...scope, ...added], 'scf.yield', `${indent}  `)}${indent}}`;
        // The regions of scf have one block each.
        const texts: Record<string, (() => string) | false> = {
          'arith.constant': () => `${result} = "${name}"() <{value = ${picks[0]} : i32}> : () -> i32`,
          'arith.mului_extended': () =>
            `${second}, ${result} = "${name}"(${left}, ${right}) : (i32, i32) -> (i32, i32)`,
          'cf.br':
            terminator !== 'scf.yield' &&
            (() => `"${name}"(${left})[^b${count}] : (i32) -> ()\n^b${count}(${result}: i32):`),
          'scf.if': () => `${result} = "${name}"(%flag) ({\n${inner(0)}, {\n${inner(1)}) : (i1) -> i32`,
          'scf.for': () =>
            `${result} = "${name}"(%a, %b, %step, ${left}) ({\n${indent}^bb0(${second}: i32, ${third}: i32):\n${inner(0, second, third)}) : (i32, i32, i32, i32) -> i32`,
        };
        const text = (
          texts[name] ||
          (() => `${result} = "${name.replace('cf.br', 'arith.xori')}"(${left}, ${right}) : (i32, i32) -> i32`)
        )();
        scope.push(result);
        return `${indent}${text}\n`;
      });
      return `${lines.join('')}${indent}"${terminator}"(${scope.at(-1)}) : (i32) -> ()\n`;
    };

    const head =
      '"func.func"() <{function_type = (i32, i32, i32, i1) -> i32, sym_name = "f"}> ({\n^bb0(%a: i32, %b: i32, %step: i32, %flag: i1):';
    return `${head}\n${block(body, ['%b', '%a'], 'func.return', '  ')}}) : () -> ()\n`;
  });
}
