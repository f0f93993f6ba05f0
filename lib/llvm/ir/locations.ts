/* Reads and writes debug locations and expressions, whose fields are stored as text. */
import type { Value } from '../../ir/value.js';
import { LlvmConstant } from './constants.js';
import { MetadataNode, type NodePart } from './metadata.js';

export function inlinedAtOf(location: MetadataNode): MetadataNode | undefined {
  const outer = location.field('inlinedAt');
  return outer instanceof MetadataNode ? outer : undefined;
}

/** A location, and those of the calls that it was inlined at, from the inside out. */
export function chainOf(location: MetadataNode): MetadataNode[] {
  const chain = new Set([location]);
  for (const link of chain) {
    const outer = inlinedAtOf(link);
    if (outer !== undefined) chain.add(outer);
  }
  return [...chain];
}

/** The fields of a location besides its place, as they are written, such as `isImplicitCode: true`. */
export function otherFieldsOf(location: MetadataNode): string[] {
  const fields = String(location).match(/\w+: [^,)]+/g) ?? [];
  return fields.filter((field) => !/^(line|column|scope|inlinedAt):/.test(field));
}

/** A new location with the line, the column and the scope of `like`. */
export function locationAt(
  like: MetadataNode,
  { inlinedAt, distinct, otherFields = [] }: { inlinedAt?: MetadataNode; distinct?: boolean; otherFields?: string[] },
): MetadataNode {
  const place = `line: ${like.field('line') ?? 0}, column: ${like.field('column') ?? 0}`;
  const parts: NodePart[] = [`${distinct ? 'distinct ' : ''}!DILocation(${place}, scope: `];
  parts.push(like.field('scope') as MetadataNode);
  if (inlinedAt !== undefined) parts.push(', inlinedAt: ', inlinedAt);
  parts.push(`${otherFields.map((field) => `, ${field}`).join('')})`);
  return MetadataNode.of(like.context, () => parts);
}

/** Whether a location refers to its scope and its call by number, as compilers write them, so that it can be rebuilt. */
export function isPlainLocation(node: unknown): boolean {
  if (!(node instanceof MetadataNode)) return node === undefined;
  // A node that is written inside another brings a second pair of brackets.
  return chainOf(node).every((link) => /^(distinct )?!DILocation\([^(]*$/.test(String(link)));
}

/** Whether a `DIExpression` only says which part of its variable is meant. Any other works on its operand. */
export function isPlainExpression(expression: Value): boolean {
  return /^!DIExpression\((DW_OP_LLVM_fragment, \d+, \d+)?\)$/.test(LlvmConstant.of(expression)?.opening ?? '');
}
