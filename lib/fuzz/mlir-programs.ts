import * as fc from 'fast-check';
import { checkOptions } from '../core/options.js';

interface Recipe {
  readonly name: string;
  /** How far back each operand lies among the values in reach. */
  readonly picks: readonly [number, number];
  readonly regions: readonly (readonly Recipe[])[];
}

const FLAT_NAMES = ['arith.addi', 'arith.muli', 'arith.constant', 'arith.mului_extended', 'sample.effect', 'cf.br'];
const MAX_DEPTH = 2;
const MAX_NESTED_LENGTH = 3;

const FUNCTION_HEAD = `"func.func"() <{function_type = (i32, i32, i32, i1) -> i32, sym_name = "f"}> ({
^bb0(%a: i32, %b: i32, %step: i32, %flag: i1):`;

function recipes(maxLength: number, depth: number): fc.Arbitrary<Recipe[]> {
  const picks = fc.tuple(fc.nat(5), fc.nat(5));
  const flat = fc.record({ name: fc.constantFrom(...FLAT_NAMES), picks, regions: fc.constant([]) });
  if (depth === 0) return fc.array(flat, { maxLength });
  const nested = fc.record({
    name: fc.constantFrom('scf.if', 'scf.for'),
    picks,
    regions: fc.tuple(recipes(MAX_NESTED_LENGTH, depth - 1), recipes(MAX_NESTED_LENGTH, depth - 1)),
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
  return recipes(maxOperations, MAX_DEPTH).map(writeFunction);
}

function writeFunction(body: readonly Recipe[]): string {
  let count = 0;
  const fresh = (): string => `%v${count++}`;

  function block(list: readonly Recipe[], outer: readonly string[], terminator: string, indent: string): string {
    const scope = [...outer];
    let text = '';
    for (const recipe of list) {
      // The regions of scf have one block each.
      const name = recipe.name === 'cf.br' && terminator === 'scf.yield' ? 'arith.xori' : recipe.name;
      const result = fresh();
      text += `${indent}${operation({ ...recipe, name }, result, scope, indent)}\n`;
      scope.push(result);
    }
    return `${text}${indent}"${terminator}"(${scope.at(-1)}) : (i32) -> ()\n`;
  }

  function operation({ name, picks, regions }: Recipe, result: string, scope: string[], indent: string): string {
    const [left, right] = picks.map((back) => scope.at(-1 - (back % scope.length))!);
    const [second, third] = [fresh(), fresh()];
    const region = (index: number, ...added: string[]): string =>
      `${block(regions[index], [...scope, ...added], 'scf.yield', `${indent}  `)}${indent}}`;
    switch (name) {
      case 'arith.constant':
        return `${result} = "${name}"() <{value = ${picks[0]} : i32}> : () -> i32`;
      case 'arith.mului_extended':
        return `${second}, ${result} = "${name}"(${left}, ${right}) : (i32, i32) -> (i32, i32)`;
      case 'cf.br':
        return `"${name}"(${left})[^b${count}] : (i32) -> ()\n^b${count}(${result}: i32):`;
      case 'scf.if':
        return `${result} = "${name}"(%flag) ({\n${region(0)}, {\n${region(1)}) : (i1) -> i32`;
      case 'scf.for': {
        const loop = `{\n${indent}^bb0(${second}: i32, ${third}: i32):\n${region(0, second, third)}`;
        return `${result} = "${name}"(%a, %b, %step, ${left}) (${loop}) : (i32, i32, i32, i32) -> i32`;
      }
      default:
        return `${result} = "${name}"(${left}, ${right}) : (i32, i32) -> i32`;
    }
  }

  return `${FUNCTION_HEAD}\n${block(body, ['%b', '%a'], 'func.return', '  ')}}) : () -> ()\n`;
}
