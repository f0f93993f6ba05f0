import { Block, Operation } from '../../lib/index.js';
import { load } from './ir.js';

const TRAITS = { jump: { terminator: true, branch: true }, phi: { phi: true } };

/** A dialect that allows any shape: several results, several regions, and blocks with arguments. */
export const toy = {
  name: 'toy',
  locationAttribute: 'loc',
  traits: (op) => TRAITS[op.name] ?? {},
  calleeNames: () => [],
};

/** `load`, with short ways to make detached nodes whose values all have the type `i32`. */
export function loadWithToys(text?) {
  const ir = load(text);
  const i32 = ir.int(0).type;
  const make = (name, operands = [], { results = 1, ...rest } = {}) =>
    Operation.create(ir.context, toy, name, { operands, resultTypes: Array(results).fill(i32), ...rest });

  function makeBlock(name, operations = [], argumentCount = 0) {
    const block = new Block(ir.context, { name, argumentTypes: Array(argumentCount).fill(i32) });
    for (const op of operations) op.insertAtEnd(block);
    return block;
  }

  /** An operation with a region for each block. */
  function nest(name, ...blocks) {
    const op = make(name, [], { regions: blocks.length });
    blocks.forEach((block, index) => block.insertAtEnd(op.regions[index]));
    return op;
  }

  const jump = (target, ...operands) => make('jump', operands, { results: 0, successors: [target] });
  const erased = (node) => (node.erase(), node);
  return { ...ir, i32, make, makeBlock, nest, jump, erased };
}
