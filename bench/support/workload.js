import { readFileSync } from 'node:fs';
import { InsertionPoint } from 'rewind-ir';
import { LlvmBuilder, parse } from 'rewind-ir/llvm';
import { file } from './measure.js';

const BINARY = new Set('add sub mul udiv sdiv urem srem shl lshr ashr and or xor'.split(' '));

export const readModule = () => parse(readFileSync(file));

/** The scalar integer binary operators. */
export const sitesOf = (root) =>
  [...root.walk()].filter((op) => BINARY.has(op.name) && op.result.type.kind === 'integer');

/** The four edits, as sandboxir.cpp makes them too. */
export function editsFor(context) {
  const builder = new LlvmBuilder(context);
  return {
    move: (op) => op.moveBefore(op.block.last),
    set: (op) => op.setOperand(1, op.operand(0)),
    erase(op) {
      op.result.replaceAllUsesWith(op.operand(0));
      op.erase();
    },
    rewrite(op) {
      builder.setInsertionPoint(InsertionPoint.before(op));
      op.result.replaceAllUsesWith(builder.binary('xor', op.operand(0), op.operand(1)));
      op.erase();
    },
  };
}

/** For each group of sites: checkpoint, edit each, revert. */
export function editAndRevert(tracker, sites, edit, group = 8) {
  for (let first = 0; first < sites.length; first += group) {
    const checkpoint = tracker.checkpoint();
    for (let at = first; at < Math.min(first + group, sites.length); at++) edit(sites[at]);
    checkpoint.revert();
  }
}
