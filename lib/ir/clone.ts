import type { Block } from './block.js';
import { checkAlive, checkPartner } from './checks.js';
import type { Operation } from './operation.js';
import type { Constant, Result, Value } from './value.js';
import { blocksOf, operationsIn } from './walk.js';

/** What each value and block of an original is in its copy. */
export type CloneMap = Map<Value | Block, Value | Block>;

export function cloneOperation(op: Operation, map: CloneMap): Operation {
  if (op.regions.length === 0) return cloneVerbatim(op, map);
  return op.context.batch(() => {
    const copy = cloneVerbatim(op, map);
    op.dialect.finishClone?.(copy);
    return copy;
  });
}

/** A copy that shares all its attributes with the original. */
function cloneVerbatim(op: Operation, map: CloneMap): Operation {
  checkAlive(op, 'clone');
  const blocks = blocksOf(op);
  const contents = planCopies(op, blocks, map);
  const results = op.results.map((result) => result._copy());
  const copy = copyOf(op, results, map);
  if (blocks.length > 0) {
    op.context.batch(() => {
      fillRegions(op, copy, map);
      fill(contents, map);
    });
  }
  // The results are mapped last, so that the copy of a recursive function still calls the original.
  op.results.forEach((result, index) => map.set(result, results[index]));
  return copy;
}

/**
 * Detached copies of blocks that may refer to each other. Operands that are keys of `map` are replaced, and an argument
 * that is a key is left out of its block's copy. `map` gains each value and block copied.
 */
export function cloneBlocks(blocks: readonly Block[], map: CloneMap = new Map()): Block[] {
  if (blocks.length === 0) return [];
  for (const block of blocks) checkPartner(blocks[0], 'clone', block, 'block');
  const contents = planCopies(blocks[0], blocks, map);
  blocks[0].context.batch(() => fill(contents, map));
  return blocks.map((block) => map.get(block) as Block);
}

type Copies = (readonly [original: Operation, copy: Operation])[];

/** Creates every copy, detached. This is all that can fail, and it changes nothing. */
function planCopies(subject: Operation | Block, blocks: readonly Block[], map: CloneMap): Copies {
  const operations = operationsIn(blocks);
  const mapBlock = (block: Block): void => {
    // An argument that an earlier clone mapped is copied again; one that the caller gave a value is left out.
    const kept = block._arguments.filter((each) => !map.has(each) || map.has(block));
    const copy = block._copyWith(kept.map((each) => each.clone()));
    map.set(block, copy);
    kept.forEach((each, index) => map.set(each, copy._arguments[index]));
  };
  blocks.forEach(mapBlock);
  for (const op of operations) {
    for (const result of op.results) map.set(result, result._copy());
    if (op.regions.length > 0) blocksOf(op).forEach(mapBlock);
  }
  const copies: Copies = operations.map((op) => {
    const results = op.results.map((each) => map.get(each) as Result);
    return [op, copyOf(op, results, map)];
  });
  for (const [, copy] of copies) {
    for (const operand of copy.operands) checkPartner(subject, 'clone', operand, 'value');
    for (const successor of copy.successors) checkPartner(subject, 'clone', successor, 'block');
  }
  return copies;
}

/** Puts each copy into the copy of its block, and each copied block into the copy of its region. */
function fill(copies: Copies, map: CloneMap): void {
  for (const [original, copy] of copies) {
    copy.insertAtEnd(map.get(original._block!) as Block);
    if (original.regions.length > 0) fillRegions(original, copy, map);
  }
}

function fillRegions(original: Operation, copy: Operation, map: CloneMap): void {
  original.regions.forEach((region, index) => {
    for (const block of region.blocks) (map.get(block) as Block).insertAtEnd(copy.regions[index]);
  });
}

function copyOf(op: Operation, results: readonly Result[], map: CloneMap): Operation {
  const mapped = (each: Value | Block): Value | Block => map.get(each) ?? each;
  const operands = op.operands.map((value) => {
    if (value.kind !== 'constant') return mapped(value) as Value;
    const constant = value as Constant;
    const holdsMapped = constant.references.some((each) => map.has(each));
    return (holdsMapped ? constant._substitute(mapped) : mapped(constant)) as Value;
  });
  const successors = op.successors.map(mapped) as Block[];
  return op._copyWith(operands, results, successors);
}
