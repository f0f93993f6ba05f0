/* The parts that `extract` makes a module of. It shows the bodies of callees too, but no pass on a function may read those. */
import type { Operation } from '../ir/operation.js';
import type { Part } from '../ir/text/part.js';
import { blocksOf, rootOf } from '../ir/walk.js';
import { PREAMBLE, symbolNameOf, TRAILER } from './dialect.js';
import { isOptional, symbolsInAttributes, symbolsUsedBy } from './extract.js';
import { printAlone } from './print.js';
import { definitionsUsedBy } from './reconcile/aliases.js';
import { resourceBlocksOf } from './reconcile/resources.js';
import { findSymbol } from './reconcile/symbols.js';

export const mlirOutline = {
  frame(holder: Operation): Part {
    const enclosing: Operation[] = [];
    for (let op: Operation | null = holder; op !== null; op = op.parent) enclosing.push(op);
    const heads = enclosing.map((op) => partOf(op, `${headText(op)} ${placeOf(op)}`, symbolsInAttributes(op)));
    const neighbours = enclosing.flatMap(blocksOf).flatMap((block) => block.operations);
    const required = neighbours.filter((op) => !isOptional(op) && !enclosing.includes(op));
    return {
      text: [...heads.map(({ text }) => text), ...resourceBlocksOf(rootOf(holder))].join('\n'),
      leadsTo: [...required, ...heads.flatMap(({ leadsTo }) => leadsTo)],
    };
  },

  whole: (fn: Operation): Part => partOf(fn, printAlone(fn), symbolsUsedBy(fn)),

  head: (member: Operation): Part =>
    member.traits.function
      ? partOf(member, `${headText(member)} ${blocksOf(member).length > 0}`, symbolsInAttributes(member))
      : mlirOutline.whole(member),
};

function partOf(op: Operation, text: string, symbols: readonly string[]): Part {
  return {
    text: [text, ...definitionsUsedBy(text, rootOf(op))].join('\n'),
    leadsTo: [...new Set(symbols)].flatMap((name) => resolve(name, op) ?? []),
  };
}

function headText({ name, attributes }: Operation): string {
  return JSON.stringify([name, ...[...attributes].filter(([key]) => key !== PREAMBLE && key !== TRAILER).map(String)]);
}

/** An operation without a name is known in a tool's output by its place among its like. */
function placeOf(op: Operation): string {
  if (op.block === null || symbolNameOf(op) !== undefined) return '';
  const alike = op.block.operations.filter((each) => each.name === op.name && symbolNameOf(each) === undefined);
  return `${alike.indexOf(op)} of ${alike.length}`;
}

/** The nearest symbol of this name around an operation. An outermost module names the symbols that it holds. */
function resolve(name: string, user: Operation): Operation | undefined {
  for (let block = user.block ?? user.regions[0].first; block; block = block.parent?.block ?? null) {
    const symbol = findSymbol(block, name);
    if (symbol !== undefined) return symbol;
  }
  return undefined;
}
