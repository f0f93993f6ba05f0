/* fast-check shrinks each part by itself, and so could never take a statement out of the loop or the branch around it. */
import {
  isByValue,
  operandFor,
  type Arm,
  type Definition,
  type FunctionRecipe,
  type ModuleRecipe,
  type Operand,
  type Statement,
} from './recipes.js';
import { isScalarInteger } from './types.js';

/** The simplest value of each field that has one. */
const SIMPLEST: Readonly<Record<string, unknown>> = {
  namesTarget: false,
  showsAll: false,
  showsUsed: false,
  isFast: false,
  declaresEffects: false,
  isIndirect: false,
  isTail: false,
  keepsBlock: false,
  isClosed: false,
  testsFirst: false,
  exit: 'join',
  guard: undefined,
  from: 0,
  stride: 1,
};

/** The lists from which any run of items may go. */
const LISTS = new Set(['helpers', 'body', 'arms', 'phis', 'carried', 'spares']);

/** Recipes that are a little simpler, with those first that save the most. */
export function* simplerRecipes(recipe: ModuleRecipe): Generator<ModuleRecipe> {
  const { helpers, main } = recipe;
  for (const [index, { body, result, attributes }] of helpers.entries()) {
    const shown = result && isScalarInteger(result.type) ? result : main.result;
    const kept = Object.entries(attributes).filter(([name, list]) => name !== 'result' && !list.some(isByValue));
    const promoted = { ...main, body, result: shown, showsAll: true, attributes: Object.fromEntries(kept) };
    yield { ...recipe, helpers: helpers.slice(0, index), main: promoted };
  }
  yield* variants(recipe, '', fewerParts) as Generator<ModuleRecipe>;
  yield* variants(recipe, '', simplerParts) as Generator<ModuleRecipe>;
  for (const result of integersIn(main)) yield { ...recipe, main: { ...main, result, showsAll: false } };
}

/** What could take the place of the field with this name. */
type Simplify = (part: unknown, key: string) => Iterable<unknown>;

/** Copies of `part`, in each of which one piece at any depth is replaced. */
function* variants(part: unknown, key: string, simplify: Simplify): Generator<unknown> {
  yield* simplify(part, key);
  if (Array.isArray(part)) {
    for (const [index, item] of part.entries())
      for (const each of variants(item, '', simplify)) yield part.with(index, each);
  } else if (typeof part === 'object' && part !== null) {
    for (const [name, field] of Object.entries(part))
      for (const each of variants(field, key === 'attributes' ? 'flags' : name, simplify))
        yield { ...part, [name]: each };
  }
}

function* fewerParts(part: unknown, key: string): Generator<unknown> {
  if (!Array.isArray(part) || !LISTS.has(key)) return;
  for (let size = 2 ** Math.floor(Math.log2(part.length)); size >= 1; size /= 2)
    for (let end = part.length; end > 0; end -= size)
      yield part.toSpliced(Math.max(end - size, 0), Math.min(size, end));
  if (key !== 'body') return;
  for (const [index, statement] of (part as Statement[]).entries())
    for (const replacement of replacementsFor(statement)) yield part.toSpliced(index, 1, ...replacement);
}

function* simplerParts(part: unknown, key: string): Generator<unknown> {
  if (Object.hasOwn(SIMPLEST, key) && part !== SIMPLEST[key]) yield SIMPLEST[key];
  if (key === 'flags' || key === 'metadata')
    for (const index of (part as string[]).keys()) yield (part as string[]).toSpliced(index, 1);
  if (typeof part !== 'object' || part === null || !('type' in part) || 'id' in part) return;
  // An operand that is a parameter needs no instruction, and lets the one that computed it go.
  const operand = part as Operand;
  const { type } = operand;
  if ('value' in operand || 'needs' in operand) for (const parameter of [0, 1]) yield { type, parameter };
  const needsConversion = 'parameter' in operand && isScalarInteger(type) && type !== 'i32';
  if (needsConversion && key !== 'result') for (const constant of ['0', '1']) yield { type, constant };
  if (needsConversion && operand.parameter > 0) yield { type, parameter: 0 };
}

/** What is shorter to write, and may show the same fault. */
function* replacementsFor(statement: Statement): Generator<readonly Statement[]> {
  const alias = (id: number, operand: Operand | undefined): Statement[] =>
    operand ? [{ kind: 'alias', id, type: operand.type, operand }] : [];
  if (statement.kind === 'instruction') {
    for (const operand of statement.operands) if (operand.type === statement.type) yield alias(statement.id, operand);
  } else if (statement.kind === 'branch') {
    for (const { body, results } of statement.arms)
      yield [...body, ...statement.phis.flatMap(({ id }) => alias(id, results[id]))];
  } else if (statement.kind === 'loop') {
    const { id, type, carried, body, showsAll } = statement;
    const starts = [...alias(id, { type, constant: '0' }), ...carried.flatMap((each) => alias(each.id, each.start))];
    yield [...starts, ...body];
    const arm: Arm = { body, showsAll, cases: [], results: {}, exit: 'join', guard: undefined, keepsBlock: false };
    yield [...starts, { kind: 'branch', selector: { type: 'i1', parameter: 0 }, arms: [arm], phis: [] }];
  }
}

/** To return the one value that goes wrong saves observing all that are unused. */
function integersIn({ body, showsAll }: FunctionRecipe): Operand[] {
  if (!showsAll) return [];
  const definitions = body.flatMap(definitionsOf);
  return definitions.filter(({ type }) => isScalarInteger(type)).map(operandFor);
}

function definitionsOf(statement: Statement): readonly Definition[] {
  if (statement.kind === 'branch') return statement.phis;
  if (statement.kind === 'loop') return statement.carried;
  return statement.kind === 'break' ? [] : [statement];
}
