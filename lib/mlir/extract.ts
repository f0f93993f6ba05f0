import { Block } from '../ir/block.js';
import { Operation } from '../ir/operation.js';
import { mlir, PREAMBLE, symbolNameOf, TRAILER } from './dialect.js';
import { print } from './print.js';

/** The symbols that attributes in `op`, or in what it holds, refer to. */
export function symbolsUsedBy(op: Operation): string[] {
  const texts = [op, ...op.walk()].flatMap((each) => [...each.attributes.values()].map(String));
  return [...texts.join(' ').matchAll(/@(?:"([^"]*)"|([-\w$.]+))/g)].map(([, quoted, bare]) => quoted ?? bare);
}

/** The text of a module that holds these functions, and the symbols beside them that they refer to. It changes nothing. */
export function extract(functions: readonly Operation[]): string {
  const block = functions[0]?.block;
  if (!block || functions.some((op) => op.block !== block))
    throw new TypeError('extract() takes one or more functions of one module');
  const symbols = new Map(block.operations.map((op) => [symbolNameOf(op), op]));
  const chosen = new Set(functions);
  for (const op of chosen) for (const name of symbolsUsedBy(op)) if (symbols.has(name)) chosen.add(symbols.get(name)!);
  let root = functions[0];
  while (root.parent !== null) root = root.parent;

  const { context } = block;
  return context.silently(() => {
    const attributes = { [PREAMBLE]: root.attribute(PREAMBLE), [TRAILER]: root.attribute(TRAILER) };
    const copy = Operation.create(context, mlir, 'builtin.module', { regions: 1, attributes });
    const body = new Block(context);
    body.insertAtEnd(copy.regions[0]);
    for (const op of block.operations) if (chosen.has(op)) op.clone().insertAtEnd(body);
    const text = print(copy);
    // What is not isolated may use values from outside, whose use lists must not keep the copy.
    copy.erase();
    return text;
  });
}
