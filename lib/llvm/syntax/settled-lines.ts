/* Most of a module with debug information is the table of metadata that it was read with, whose text seldom can change. */
import { MetadataNode, type NodePart } from '../ir/metadata.js';
import type { Names } from './names.js';

/** The definitions of a run of nodes, or one node that has to be printed each time. */
type Lines = string | MetadataNode;

/** A table and its nodes are immutable. */
const linesByTable = new WeakMap<readonly MetadataNode[], readonly Lines[]>();

/** The module's own nodes in order, with text in place of those that name no global, and no node outside the table. */
export function settledLines(names: Names): readonly Lines[] {
  const table = names.nodes.own;
  if (!linesByTable.has(table)) linesByTable.set(table, settle(names));
  return linesByTable.get(table)!;
}

function settle(names: Names): Lines[] {
  const isSettled = (part: NodePart): boolean =>
    typeof part === 'string' || (part instanceof MetadataNode && names.nodes.isOwn(part));
  const lines: Lines[] = [];
  let run: string[] = [];
  for (const node of names.nodes.own) {
    if (node._parts.every(isSettled)) {
      run.push(`!${node.number} = ${names.nodeBody(node, undefined)}\n`);
    } else {
      lines.push(run.join(''), node);
      run = [];
    }
  }
  return [...lines, run.join('')];
}
