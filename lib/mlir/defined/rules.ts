/* What the verifier asks of the operations of a defined dialect. */
import type { Change } from '../../core/stream/change.js';
import { isIrChange } from '../../ir/changes/events.js';
import { describe } from '../../ir/checks.js';
import type { Operation } from '../../ir/operation.js';
import { ownerOf, visitTouched, type IrNode, type Touches } from '../../ir/touched.js';
import { functionAround } from '../../ir/walk.js';
import { attributeText, describeRule } from './attributes.js';
import { Binding, show, textsOf } from './binding.js';
import { definitionFor, Definitions, roleOf, typesIn, type Definition } from './definitions.js';
import type { AttributeRule } from './table.js';
import { calleeOf, destinationsOf, parameterTypesOf, readAttribute, resultTypesOf, viewOf } from './views.js';

/** What is wrong with an operation, if it is of a defined dialect. */
export function problemWith(op: Operation): string | undefined {
  const { dialects, operations } = Definitions.of(op.context);
  if (dialects.size === 0) return undefined;
  const definition = operations.get(op.name);
  if (definition === undefined)
    return dialects.has(op.name.split('.')[0]) ? 'its dialect has no such operation' : undefined;
  const binding = new Binding();
  return (
    problemWithParts(op, definition, binding) ??
    problemWithRegions(op, definition, binding) ??
    problemWithRole(op, definition) ??
    definition.verify?.(viewOf(op, definition))
  );
}

/**
 * The problems that changes have brought to operations which they have not touched. A rule may look at all that its operation
 * holds and uses, so each function that has changed is checked whole, and the module if a function's head has.
 */
export function problemsAtADistance(module: Operation, changes: readonly Change[]): string[] {
  const scopes = new Set<Operation>();
  const note = (node: IrNode, holder: Operation | null): void => {
    const isHead = node.kind === 'operation' ? node.traits.function : holder?.traits.function && mayBeParameters(node);
    scopes.add(isHead ? module : (functionAround(holder) ?? module));
  };
  const touches: Touches = {
    edited: (node) => note(node, ownerOf(node)),
    placed: (node, from, to) => [from, to].forEach((holder) => holder && note(node, holder)),
  };
  for (const change of changes) if (isIrChange(change)) visitTouched(change, touches);
  const suspects = scopes.has(module) ? [module] : [...scopes].filter((fn) => module.contains(fn));
  return suspects
    .flatMap((scope) => [scope, ...scope.walk()])
    .flatMap((op) => problemWith(op)?.replace(/^/, `${describe(op)}: `) ?? []);
}

/** A block that has come or gone may have been the entry, unless it has no arguments and is not that now. */
function mayBeParameters(node: IrNode): boolean {
  if (node.kind === 'argument') return !node.block?.previous;
  return node.kind === 'block' && (node.region === null ? node.arguments.length > 0 : node.previous === null);
}

/** This needs no more than the operation itself, so a builder can ask it before the operation is inserted. */
export function problemWithParts(op: Operation, definition: Definition, binding = new Binding()): string | undefined {
  const { operands, results, attributes, regions, successors } = definition;
  if (op.regions.length !== regions.length) return `it needs ${regions.length} regions, and has ${op.regions.length}`;
  if (op.successorCount !== successors.length)
    return `it needs ${successors.length} successors, and has ${op.successorCount}`;
  const own = successors.length > 0 ? op.operands.slice(0, operands.length) : op.operands;
  const mismatch =
    binding.match(operands, textsOf(own), 'operand') ?? binding.match(results, textsOf(op.results), 'result');
  if (mismatch !== undefined) return mismatch;
  const [name, rule] = attributes.find((each) => readAttribute(op, ...each) === undefined) ?? [];
  if (name !== undefined) return `it needs an attribute ${name} of the kind ${describeRule(rule)}${exampleFor(rule!)}`;
  if (successors.length === 0) return undefined;
  const wanted = destinationsOf(op, definition).flatMap(({ block }) => textsOf(block.arguments));
  return differ('its successors take', wanted, 'it passes', textsOf(op.operands.slice(operands.length)));
}

function problemWithRegions(op: Operation, { regions, role }: Definition, binding: Binding): string | undefined {
  for (const [at, [name, region]] of regions.entries()) {
    const { first, blocks } = op.regions[at];
    if (first === null) return `its region ${name} has no block`;
    if (role === 'function') continue;
    const ends = blocks.flatMap(({ last }) => (roleOf(last) === 'yield' ? last! : []));
    const problems = [
      binding.match(region.arguments, textsOf(first.arguments), 'argument'),
      ...ends.map(({ operands }) => binding.match(region.results, textsOf(operands), 'yielded value')),
    ];
    const problem = problems.find((each) => each !== undefined);
    if (problem !== undefined) return `in its region ${name}, ${problem}`;
  }
  return undefined;
}

function problemWithRole(op: Operation, { role }: Definition): string | undefined {
  const { parent } = op;
  if (parent === null) return undefined;
  const isInFunction = roleOf(parent) === 'function';
  if (role === 'yield')
    return isInFunction || !definitionFor(parent)
      ? 'it must end a region of an operation that is no function'
      : undefined;
  if (role === 'return') {
    if (!isInFunction) return 'it must be directly in a function';
    return differ('its function returns', resultTypesOf(parent), 'it gives', textsOf(op.operands));
  }
  if (role !== 'call') return undefined;
  const callee = calleeOf(op);
  if (callee === undefined) return `there is no function ${String(op.attribute('callee'))}`;
  return (
    differ('its callee takes', parameterTypesOf(callee), 'it passes', textsOf(op.operands)) ??
    differ('its callee returns', resultTypesOf(callee), 'it expects', textsOf(op.results))
  );
}

function differ(
  theirs: string,
  wanted: readonly unknown[],
  ours: string,
  given: readonly string[],
): string | undefined {
  return wanted.join() === given.join() ? undefined : `${theirs} ${show(wanted)}, and ${ours} ${show(given)}`;
}

function exampleFor(rule: AttributeRule): string {
  const texts = typesIn(rule).flatMap((type) => attributeText(type, type.examples[0]) ?? []);
  return texts.length > 0 && typeof rule === 'object' && rule.kind !== 'list'
    ? `, written as ${texts.join(' or ')}`
    : '';
}
