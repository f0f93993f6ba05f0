import { Verifier, type DialectRules, type Problem } from '../ir/analysis/verifier.js';
import type { Block } from '../ir/block.js';
import type { Operation } from '../ir/operation.js';
import { startReading } from '../ir/walk.js';
import { problemWith } from './defined/rules.js';
import { mayBeSameType, mlir, symbolNameOf, UNKNOWN } from './dialect.js';

/**
 * The problems of a module, or of any operation; empty if it is valid. It checks links and use lists, dominance,
 * isolation, symbol names, and the terminators that the table declares. Of each dialect's own rules, it knows those
 * that `defineDialect` was given.
 */
export function verify(op: Operation): Problem[] {
  startReading(op, mlir, 'verify() takes an operation of MLIR');
  return new Verifier(mlirRules).checkAll(op).problems;
}

export const mlirRules: DialectRules = {
  uniqueAttribute: 'sym_name',

  checkOperation(op, report) {
    if (op.name === 'builtin.module' && (op.regions.length !== 1 || op.regions[0].blocks.length !== 1)) {
      report(op, 'a module has one region of one block');
    }
    const problem = problemWith(op);
    if (problem !== undefined) report(op, problem);
  },

  checkBlock(block, report) {
    const { last } = block;
    for (let op = block.first; op?.next; op = op.next) {
      if (op.traits.terminator || op.successorCount > 0) report(op, 'a terminator must be last in its block');
    }
    const mayEnd = last !== null && (last.traits.terminator === true || last.traits === UNKNOWN);
    const needsTerminator = block.previous !== null || block.next !== null || !block.parent!.traits.graph;
    if (needsTerminator && !mayEnd) report(block, 'it does not end in a terminator');
    for (const each of [block, ...block.predecessors]) {
      if (each.last?.traits.branch && !passesArguments(each.last))
        report(each.last, 'it needs one successor, and a value for each of its arguments');
    }
    if (block.parent!.name === 'builtin.module')
      for (const op of repeatedSymbols(block)) report(op, `symbol @${symbolNameOf(op)} is defined twice`);
  },
};

function passesArguments({ successors, operands }: Operation): boolean {
  if (successors.length !== 1 || successors[0].arguments.length !== operands.length) return false;
  return operands.every((value, index) => mayBeSameType(value.type, successors[0].arguments[index].type));
}

function repeatedSymbols(block: Block): Operation[] {
  const seen = new Set<string>();
  return block.operations.filter((op) => {
    const name = symbolNameOf(op);
    if (name === undefined) return false;
    const isRepeated = seen.has(name);
    seen.add(name);
    return isRepeated;
  });
}
