import { groupBy } from '../ir/group-by.js';
import type { Operation } from '../ir/operation.js';
import { blocksOf } from '../ir/walk.js';
import { symbolNameOf } from './dialect.js';
import { printWithout } from './print.js';

/** A reference to a symbol, or else what is none: a string, and the rest of a path such as `@outer::@inner`. */
export const SYMBOL_OR_STRING = /::@(?:"[^"]*"|[-\w$.]+)|@(?:"([^"]*)"|([-\w$.]+))|"(?:[^"\\]|\\.)*"/g;

/** The symbols that attributes in `op`, or in what it holds, refer to. */
export function symbolsUsedBy(op: Operation): string[] {
  return [op, ...op.walk()].flatMap(symbolsInAttributes);
}

export function symbolsInAttributes(op: Operation): string[] {
  const text = [...op.attributes.values()].join(' ');
  return [...text.matchAll(SYMBOL_OR_STRING)].flatMap(([, quoted, bare]) => quoted ?? bare ?? []);
}

/**
 * The text of a module that holds these functions, the operations around them, and the symbols that all of those refer
 * to. It changes nothing.
 */
export function extract(functions: readonly Operation[]): string {
  const block = functions[0]?.block;
  if (!block || functions.some((op) => op.block !== block))
    throw new TypeError('extract() takes one or more functions of one module');
  const enclosing = new Set<Operation>();
  for (let op = block.parent; op !== null; op = op.parent) enclosing.add(op);
  const neighbours = [...enclosing]
    .flatMap(blocksOf)
    .flatMap((each) => each.operations)
    .filter((op) => !enclosing.has(op));

  const symbols = groupBy(neighbours, symbolNameOf);
  const kept = new Set([...functions, ...neighbours.filter((op) => !isOptional(op))]);
  const keepSymbols = (names: readonly string[]): void => {
    for (const op of names.flatMap((name) => symbols.get(name) ?? [])) kept.add(op);
  };
  keepSymbols([...enclosing].flatMap(symbolsInAttributes));
  // The loop also reaches what it adds.
  for (const op of kept) keepSymbols(symbolsUsedBy(op));
  const root = [...enclosing].at(-1) ?? functions[0];
  return printWithout(root, new Set(neighbours.filter((op) => !kept.has(op))));
}

/** Only a `builtin.module` is known to ask nothing of its contents. Any other operation may need, say, a terminator. */
export function isOptional(op: Operation): boolean {
  return !op.isUsed && (symbolNameOf(op) !== undefined || op.parent!.name === 'builtin.module');
}
