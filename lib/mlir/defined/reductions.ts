/* Reductions that leave only operations of the defined dialect, so that its own tools can read the result. */
import { InsertionPoint } from '../../ir/insertion-point.js';
import { eachOf, reduction, type IrReduction } from '../../ir/language/ir-reductions.js';
import type { Operation } from '../../ir/operation.js';
import type { Type } from '../../ir/type.js';
import type { Value } from '../../ir/value.js';
import { functionAround } from '../../ir/walk.js';
import { build, buildConstant } from './build.js';
import { definitionFor, Definitions, roleOf } from './definitions.js';
import { builderAt, replaceByJump } from './passes.js';
import { calleeOf, destinationsOf } from './views.js';

const operationsOf = (module: Operation): Operation[] =>
  [...module.walk()].filter((op) => definitionFor(op) !== undefined);
const isInstruction = (op: Operation): boolean =>
  !op.traits.function && !op.traits.terminator && functionAround(op) !== null;

/** Those whose signatures are free to change. */
function uncalledIn(module: Operation): Set<Operation> {
  const all = operationsOf(module);
  const called = new Set(all.filter((op) => roleOf(op) === 'call').map(calleeOf));
  return new Set(all.filter((op) => roleOf(op) === 'function' && !called.has(op)));
}

/** A value of a type that all of a function can use: a parameter, which is new if it may be, or else a constant. */
function standIn(fn: Operation, type: Type, isUncalled: boolean): Value | undefined {
  const entry = fn.regions[0].first!;
  const parameter =
    entry.arguments.find((each) => each.type === type) ?? (isUncalled ? entry.addArgument(type) : undefined);
  const example = Definitions.of(fn.context).types.get(type.text)?.examples[0];
  return parameter ?? buildConstant(builderAt(InsertionPoint.atStart(entry)), type, example)?.result;
}

function eraseOrStandIn(group: readonly Operation[], module: Operation): void {
  const uncalled = uncalledIn(module);
  for (const op of group.toReversed()) {
    if (op.erased) continue;
    const fn = functionAround(op)!;
    const hasParameter = (type: Type): boolean => fn.regions[0].first!.arguments.some((each) => each.type === type);
    // One constant in the place of another would be no progress.
    if (roleOf(op) === 'constant' && op.isUsed && !uncalled.has(fn) && !hasParameter(op.result.type)) continue;
    for (const result of op.results.filter(({ isUsed }) => isUsed)) {
      const value = standIn(fn, result.type, uncalled.has(fn));
      if (value !== undefined) result.replaceAllUsesWith(value);
    }
    if (!op.isUsed) op.erase();
  }
}

/** An operation that needs nothing around it any more goes to the start of its function, so that the rest can go. */
function hoist(op: Operation, module: Operation): void {
  const fn = functionAround(op)!;
  const entry = fn.regions[0].first!;
  const isUncalled = uncalledIn(module).has(fn);
  const values = op.operands.map(({ type }) => standIn(fn, type, isUncalled));
  if (values.includes(undefined)) return;
  for (const [at, value] of values.entries()) op.setOperand(at, value!);
  op.moveBefore(entry.operations.find((each) => roleOf(each) !== 'constant')!);
}

function returnsNothing(fn: Operation): boolean {
  return fn.attribute('result_types') === '[]';
}

function dropResults(fn: Operation): void {
  fn.setAttribute('result_types', '[]');
  for (const { last } of fn.regions[0].blocks)
    while (roleOf(last) === 'return' && last!.operandCount > 0) last!.removeOperand(0);
}

function returnInstead(terminator: Operation): void {
  build(builderAt(InsertionPoint.before(terminator)), Definitions.of(terminator.context).withRole('return')!, {
    values: [],
  });
  terminator.erase();
}

function jumpInstead([op, index]: readonly [Operation, number]): void {
  const { block, arguments: values } = destinationsOf(op, definitionFor(op)!)[index];
  replaceByJump(op, block, values);
}

const has = (module: Operation, role: 'jump' | 'return'): boolean =>
  Definitions.of(module.context).withRole(role) !== undefined;
const branchesIn = (module: Operation): Operation[] => operationsOf(module).filter((op) => op.successorCount > 0);

export const DEFINED_REDUCTIONS: readonly IrReduction[] = [
  reduction('results', (module) => [...uncalledIn(module)].filter((fn) => !returnsNothing(fn)), eachOf(dropResults)),
  reduction('operations', (module) => operationsOf(module).filter(isInstruction), eraseOrStandIn),
  reduction(
    'nesting',
    (module) =>
      operationsOf(module).filter(
        (op) => isInstruction(op) && op.regions.length === 0 && op.block !== functionAround(op)!.regions[0].first,
      ),
    (group, module) => group.forEach((op) => hoist(op, module)),
  ),
  reduction(
    'branches',
    (module) =>
      branchesIn(module).filter(
        (op) => has(module, 'return') && roleOf(op.parent) === 'function' && returnsNothing(op.parent!),
      ),
    eachOf(returnInstead),
  ),
  reduction(
    'choices',
    (module) =>
      branchesIn(module).flatMap((op) =>
        has(module, 'jump') && op.successorCount > 1 ? op.successors.map((_, at) => [op, at] as const) : [],
      ),
    eachOf(jumpInstead),
  ),
  reduction(
    'parameters',
    (module) => [...uncalledIn(module)].flatMap((fn) => fn.regions[0].first!.arguments.filter(({ isUsed }) => !isUsed)),
    eachOf((parameter) => parameter.erase()),
  ),
];
