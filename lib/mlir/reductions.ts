/* Each dialect has rules that our verifier does not know, so these only do what is valid in most. */
import type { Block } from '../ir/block.js';
import { eraseBlocks, eraseOperations } from '../ir/erase.js';
import { dropAttributes, eachOf, reduction, type IrReduction } from '../ir/language/ir-reductions.js';
import { Operation } from '../ir/operation.js';
import { blocksOf } from '../ir/walk.js';
import { linesAround, LOCATION, mlir, PREAMBLE, PROPERTIES, symbolNameOf, TRAILER } from './dialect.js';
import { symbolsUsedBy } from './extract.js';
import { print } from './print.js';
import { isResourceBlock } from './reconcile/resources.js';

/** With no operands, it makes values of any types out of nothing. */
const STAND_IN = 'builtin.unrealized_conversion_cast';

const mayEndBlock = (op: Operation): boolean => op.next === null && op.parent!.name !== 'builtin.module';
const isInner = (op: Operation): boolean => !mayEndBlock(op) && symbolNameOf(op) === undefined;
const innerBlocks = (module: Operation): Block[] =>
  [...module.walk()].flatMap(blocksOf).filter((block) => block.previous !== null);

/** Erases those of the symbols that nothing else refers to. */
function eraseSymbols(group: readonly Operation[], module: Operation): void {
  const others = module.regions[0].first!.operations.filter((op) => !group.includes(op));
  const used = new Set(others.flatMap(symbolsUsedBy));
  eraseOperations(group.filter((op) => !used.has(symbolNameOf(op)!)));
}

function eraseOrStandIn(group: readonly Operation[]): void {
  for (const op of group.toReversed()) {
    if (op.erased) continue;
    if (!op.isUsed) op.erase();
    else if (op.name !== STAND_IN || op.operandCount > 0) {
      const resultTypes = op.results.map((result) => result.type);
      op.replaceWith(Operation.create(op.context, mlir, STAND_IN, { resultTypes }));
    }
  }
}

function dropUnusedAliases(module: Operation): void {
  const text = print(module);
  const mentions = new Map<string, number>();
  for (const name of text.match(/[#!][-\w$]+/g) ?? []) mentions.set(name, (mentions.get(name) ?? 0) + 1);
  const isUsed = (line: string): boolean =>
    isResourceBlock(line) ? text.includes('dense_resource<') : mentions.get(line.split(' ')[0]) !== 1;
  for (const side of [PREAMBLE, TRAILER] as const) {
    if (module.attribute(side) !== undefined) module.setAttribute(side, linesAround(module, side).filter(isUsed));
  }
}

/** What makes a symbol or a function stays. So do properties, and what is not in the dictionary, apart from the location. */
function mayDrop(name: string, op: Operation): boolean {
  if (name[0] === '<') return name === LOCATION;
  const isProperty = [op.attribute(PROPERTIES)].flat().includes(name);
  return !isProperty && name !== 'sym_name' && name !== 'function_type';
}

export const MLIR_REDUCTIONS: readonly IrReduction[] = [
  reduction(
    'symbols',
    (module) => module.regions[0].first!.operations.filter((op) => symbolNameOf(op) !== undefined),
    eraseSymbols,
  ),
  reduction('blocks', (module) => innerBlocks(module).filter((block) => !block.isUsed), eraseBlocks),
  reduction('operations', (module) => [...module.walk()].filter(isInner), eraseOrStandIn),
  reduction(
    'jumps',
    innerBlocks,
    eachOf((block) => block.mergeIntoPredecessor()),
  ),
  reduction(
    'operands',
    (module) =>
      [...module.walk()].flatMap((op) =>
        op.operands.flatMap((value, index) => (value.kind === 'result' ? [[op, index] as const] : [])),
      ),
    eachOf(([op, index]) => {
      const argument = op.block!.region!.first!.arguments.find((each) => each.type === op.operand(index).type);
      if (argument) op.setOperand(index, argument);
    }),
  ),
  reduction(
    'arguments',
    (module) =>
      innerBlocks(module).flatMap((block) =>
        block.arguments.filter((each) => !each.isUsed && block.users.every((user) => user.traits.branch)),
      ),
    eachOf((argument) => {
      for (const branch of argument.block!.users) branch.removeOperand(argument.index);
      argument.erase();
    }),
  ),
  dropAttributes(mayDrop),
  reduction('unused aliases', (module) => [module], eachOf(dropUnusedAliases)),
];
