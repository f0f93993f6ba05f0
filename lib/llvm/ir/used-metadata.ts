import type { AttributeValue } from '../../ir/attributes.js';
import type { Operation } from '../../ir/operation.js';
import { blocksOf, operationsIn } from '../../ir/walk.js';
import { LlvmConstant, type ConstantPart } from './constants.js';
import { MetadataNode } from './metadata.js';

/**
 * The nodes that `root` and its contents refer to, and those that they lead to through the nodes that `enters` picks.
 * Nodes in `known` are passed over.
 */
export function nodesUsedBy(
  root: Operation,
  enters: (node: MetadataNode) => boolean,
  known?: ReadonlySet<MetadataNode>,
): Set<MetadataNode> {
  const nodes = new Set<MetadataNode>();
  const add = (part: AttributeValue | ConstantPart): void => {
    if (typeof part !== 'object') return;
    if (part instanceof MetadataNode && !known?.has(part)) nodes.add(part);
    else if (part instanceof LlvmConstant && part.form === 'metadata') part._parts.forEach(add);
    else if (Array.isArray(part)) part.forEach(add);
  };
  for (const op of [root, ...operationsIn(blocksOf(root))]) {
    op.attributeList.forEach(add);
    for (let index = 0; index < op.operandCount; index++) add(op.operand(index));
  }
  // The loop also reaches what it adds.
  for (const node of nodes) if (enters(node)) node._parts.forEach(add);
  return nodes;
}
