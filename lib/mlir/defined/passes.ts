/* Constant folding and inlining, for any defined dialect. */
import type { Block } from '../../ir/block.js';
import { Builder } from '../../ir/builder.js';
import { cloneBlocks, type CloneMap } from '../../ir/clone.js';
import { InsertionPoint } from '../../ir/insertion-point.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import { rewriteAfter } from '../../ir/passes/rewriter.js';
import type { Value } from '../../ir/value.js';
import { blockWith, build, buildConstant, constantFor } from './build.js';
import { definitionFor, Definitions, roleOf } from './definitions.js';
import { runOperation } from './interpret.js';
import { attributesOf, calleeOf } from './views.js';

/** The value that a constant gives; undefined for any other value. */
export function constantOf({ definition: op }: Value): unknown {
  const definition = definitionFor(op);
  return definition?.role === 'constant' ? Object.values(attributesOf(op!, definition))[0] : undefined;
}

export function builderAt(point: InsertionPoint): Builder {
  const builder = new Builder(point.block.context);
  builder.setInsertionPoint(point);
  return builder;
}

/** A pattern for `rewrite`. It replaces a pure operation of a defined dialect whose operands are constants by what it gives. */
export function foldConstant(op: Operation): void {
  const definition = definitionFor(op);
  const isPlain =
    definition?.evaluate !== undefined && op.traits.pure && op.regions.length === 0 && !op.traits.terminator;
  const operands = isPlain ? op.operands.map(constantOf) : [undefined];
  if (operands.includes(undefined) || op.resultCount === 0) return;
  const run = runOperation(op, operands);
  if (run.kind !== 'returned' || run.effects.length > 0) return;
  if (!op.results.every(({ type }, at) => constantFor(op.context, type, run.results[at]))) return;
  const builder = builderAt(InsertionPoint.before(op));
  op.replaceWith(op.results.map(({ type }, at) => buildConstant(builder, type, run.results[at])!.result));
}

/**
 * Puts a copy of the callee in the place of a call of a defined dialect, and returns true. It changes nothing, and returns false,
 * for a function's call of itself, and for a callee with several blocks unless the call is directly in a function and the
 * dialect has a jump.
 */
export function inlineCall(call: Operation): boolean {
  const callee = roleOf(call) === 'call' ? calleeOf(call) : undefined;
  if (callee === undefined || callee.contains(call)) return false;
  const { blocks } = callee.regions[0];
  const map: CloneMap = new Map(blocks[0].arguments.map((parameter, at) => [parameter, call.operand(at)]));
  const isStraight = blocks.length === 1 && roleOf(blocks[0].last) === 'return';
  const canJump = Definitions.of(call.context).withRole('jump') !== undefined && roleOf(call.parent) === 'function';
  if (!isStraight && !canJump) return false;
  call.context.batch(() =>
    isStraight ? spliceOperations(call, blocks[0], map) : spliceBlocks(call, cloneBlocks(blocks, map)),
  );
  return true;
}

function spliceOperations(call: Operation, body: Block, map: CloneMap): void {
  for (const op of body.operations.slice(0, -1)) op.clone(map).insertBefore(call);
  call.replaceWith(body.last!.operands.map((value) => map.get(value) as Value));
}

function spliceBlocks(call: Operation, copies: readonly Block[]): void {
  const block = call.block!;
  const rest = blockWith(
    call.context,
    call.results.map(({ type }) => type),
  );
  rest.insertAfter(block);
  while (call.next !== null) call.next.moveToEnd(rest);
  for (const copy of copies) copy.insertBefore(rest);
  for (const { last } of copies) if (roleOf(last) === 'return') replaceByJump(last!, rest, last!.operands);
  call.replaceWith(rest.arguments);
  buildJump(builderAt(InsertionPoint.atEnd(block)), copies[0], []);
}

/** The dialect must have a jump. */
export function buildJump(builder: Builder, block: Block, values: readonly Value[]): Operation {
  const jump = Definitions.of(builder.context).withRole('jump')!;
  return build(builder, jump, { [jump.successors[0]]: { block, arguments: values } });
}

export function replaceByJump(terminator: Operation, block: Block, values: readonly Value[]): void {
  buildJump(builderAt(InsertionPoint.before(terminator)), block, values);
  terminator.erase();
}

export const DEFINED_PASSES: readonly IrPass[] = [
  {
    name: 'fold-constants',
    description: 'compute pure operations whose operands are constants',
    run: (unit, { recent }) => rewriteAfter(unit, recent, [foldConstant]),
  },
  {
    name: 'inline',
    description: 'put a copy of the callee in the place of each call',
    run(unit) {
      for (const op of [...unit.walk()]) inlineCall(op);
    },
  },
];
