/*
 * A subprogram describes one function, so the copy of a function needs a subprogram of its own. So does all that leads to
 * it: scopes, variables, labels, locations, and the lists and loop hints that hold those. Types, the compile unit, and the
 * subprograms of inlined functions stay shared.
 */
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { Constants, LlvmConstant } from './constants.js';
import { isDeclaration } from './globals.js';
import { MetadataNode, type NodePart } from './metadata.js';

/** The kinds of node that can belong to one function. The empty kind is that of a tuple. */
const LOCAL_KINDS: ReadonlySet<string> = new Set([
  '',
  'DIAssignID',
  'DICommonBlock',
  'DIImportedEntity',
  'DILabel',
  'DILexicalBlock',
  'DILexicalBlockFile',
  'DILocalVariable',
  'DILocation',
]);

type Copies = ReadonlyMap<unknown, MetadataNode>;

/** Gives the fresh copy of a function its own debug information. It does nothing to any other operation. */
export function renewDebugInfo(copy: Operation): void {
  const subprogram = copy.name === 'function' ? copy.attribute('!dbg') : undefined;
  if (!(subprogram instanceof MetadataNode) || isDeclaration(copy)) return;
  const operations = [copy, ...copy.walk()];
  const copies = copyNodes(ownedNodes(subprogram, operations.flatMap(nodesNamedBy)));
  for (const op of operations) useCopies(op, copies);
}

function metadataPartsOf(operand: Value): LlvmConstant['_parts'] {
  const constant = LlvmConstant.of(operand);
  return constant?.form === 'metadata' ? constant._parts : [];
}

function nodesNamedBy(op: Operation): MetadataNode[] {
  return [...op.attributeList, ...op.operands.flatMap(metadataPartsOf)].filter((each) => each instanceof MetadataNode);
}

/** The nodes that `roots` lead to, and that cannot serve a second function. */
function ownedNodes(subprogram: MetadataNode, roots: readonly MetadataNode[]): Set<MetadataNode> {
  const isLocal = (node: MetadataNode): boolean => node === subprogram || LOCAL_KINDS.has(node.kind);
  const referrers = new Map(roots.filter(isLocal).map((node) => [node, [] as MetadataNode[]]));
  // Both loops also reach what they add.
  for (const node of referrers.keys()) {
    for (const child of node.children.filter(isLocal)) {
      if (!referrers.has(child)) referrers.set(child, []);
      referrers.get(child)!.push(node);
    }
  }
  // An assignment's ID refers to nothing, but links a store and a record of the same function.
  const owned = new Set([subprogram, ...[...referrers.keys()].filter((node) => node.kind === 'DIAssignID')]);
  for (const node of owned) for (const referrer of referrers.get(node)!) owned.add(referrer);
  return owned;
}

/** Copies of nodes that refer to each other as the originals do. */
function copyNodes(nodes: ReadonlySet<MetadataNode>): Copies {
  const copies = new Map<NodePart, MetadataNode>([...nodes].map((node) => [node, new MetadataNode(node.context)]));
  // A number stands for a global, which only an operation of the module can hold. The copy has none, so it names no global.
  const partFor = (part: NodePart): NodePart => (typeof part === 'number' ? 'null' : (copies.get(part) ?? part));
  for (const node of nodes) copies.get(node)!._parts = node._parts.map(partFor);
  return copies;
}

function useCopies(op: Operation, copies: Copies): void {
  for (const [name, value] of op.attributes) if (copies.has(value)) op.setAttribute(name, copies.get(value));
  for (const [index, operand] of op.operands.entries()) {
    const parts = metadataPartsOf(operand);
    if (!parts.some((part) => copies.has(part))) continue;
    op.setOperand(index, Constants.of(op.context).metadata(parts.map((part) => copies.get(part) ?? part)));
  }
}
