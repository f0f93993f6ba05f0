/*
 * A subprogram describes one function, so the copy of a function needs a subprogram of its own. So does all that leads to
 * it: scopes, variables, labels, locations, and the lists and loop hints that hold those. Types, the compile unit, and the
 * subprograms of inlined functions stay shared.
 */
import type { Operation } from '../../ir/operation.js';
import { Constants, LlvmConstant } from './constants.js';
import { isDeclaration } from './globals.js';
import { MetadataNode, type NodePart } from './metadata.js';
import { nodesUsedBy } from './used-metadata.js';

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
  const copies = copyNodes(ownedNodes(copy, subprogram));
  for (const op of [copy, ...copy.walk()]) useCopies(op, copies);
}

/** The nodes that a function leads to, and that cannot serve a second one. */
function ownedNodes(fn: Operation, subprogram: MetadataNode): Set<MetadataNode> {
  const isLocal = (node: MetadataNode): boolean => node === subprogram || LOCAL_KINDS.has(node.kind);
  const locals = [...nodesUsedBy(fn, isLocal)].filter(isLocal);
  const referrers = new Map(locals.map((node) => [node, [] as MetadataNode[]]));
  for (const node of locals) for (const child of node.children) referrers.get(child)?.push(node);
  // An assignment's ID refers to nothing, but links a store and a record of the same function.
  const owned = new Set([subprogram, ...locals.filter((node) => node.kind === 'DIAssignID')]);
  // The loop also reaches what it adds.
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
    const parts = LlvmConstant.of(operand)?._parts ?? [];
    if (!parts.some((part) => copies.has(part))) continue;
    op.setOperand(index, Constants.of(op.context).metadata(parts.map((part) => copies.get(part) ?? part)));
  }
}
