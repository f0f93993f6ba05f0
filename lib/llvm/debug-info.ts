/* What passes need to keep debug information true. */
import { Operation } from '../ir/operation.js';
import type { Value } from '../ir/value.js';
import { LlvmBuilder } from './builder/llvm-builder.js';
import { Call } from './ir/call.js';
import { Constants, LlvmConstant } from './ir/constants.js';
import { llvm } from './ir/dialect.js';
import { findGlobal, moduleOf } from './ir/globals.js';
import { MetadataNode, type NodePart } from './ir/metadata.js';
import { PADS } from './ir/opcodes.js';
import type { FunctionType } from './ir/types.js';

/** The address of the function with this name, which is declared if it is not there. */
export function intrinsic(near: Operation, name: string, type: FunctionType): Value {
  const module = moduleOf(near)!;
  return findGlobal(module, name)?.result ?? new LlvmBuilder(near.context).declareFunction(module, name, type).address;
}

/** The records and calls that say which variable lives at an address. */
export function declarationsOf(address: Value): Operation[] {
  const isDeclaration = (op: Operation): boolean =>
    op.name === '#dbg_declare' || Call.of(op)?.calleeName === 'llvm.dbg.declare';
  return address.uses.flatMap((use) => (use.role === 'debug' && isDeclaration(use.user) ? use.user : []));
}

/** Says that the declared variable has `value` from `anchor` on, or from after the phis if that is one. */
export function describeValue(declaration: Operation, value: Value, anchor: Operation): void {
  const [, variable, expression] = declaration.operands;
  const text = LlvmConstant.of(expression)?._parts.join('') ?? '';
  // Any other expression works on the address, and would be wrong for the value.
  if (!/^!DIExpression\((DW_OP_LLVM_fragment, \d+, \d+)?\)$/.test(text)) return;
  let place: Operation | null = anchor;
  while (place !== null && (place.name === 'phi' || PADS.has(place.name))) place = place.next;
  if (place === null) return;
  const { context, name } = declaration;
  const operands = [Constants.of(context).metadata([value]), variable, expression];
  if (name === 'call') operands.push(intrinsic(declaration, 'llvm.dbg.value', Call.of(declaration)!.type));
  const attributes = { '!dbg': declaration.attribute('!dbg') };
  Operation.create(context, llvm, name === 'call' ? name : '#dbg_value', { operands, attributes }).insertBefore(place);
}

/** Rewrites the metadata of one inlined body, so that it says where it was inlined. */
export class InlinedMetadata {
  private readonly copies = new Map<MetadataNode, MetadataNode>();
  private readonly site: MetadataNode | undefined;

  constructor(private readonly callLocation: MetadataNode | undefined) {
    // Distinct, so that two calls on one line are not taken for one.
    this.site =
      callLocation && location(callLocation, callLocation.field('inlinedAt') as MetadataNode | undefined, true);
  }

  /** `hasLocations` says whether the callee has debug information at all. */
  update(op: Operation, hasLocations: boolean): void {
    if (op.traits.debug && this.site === undefined) return op.erase();
    const own = op.attribute('!dbg') as MetadataNode | undefined;
    if (own !== undefined) op.setAttribute('!dbg', this.site && this.inlined(own));
    else if ((!hasLocations && op.name !== 'alloca') || Call.of(op)) op.setAttribute('!dbg', this.callLocation);
    if (op._attributes.length === 0) return;

    // These scopes speak of one run of the callee, and would be false between two copies of it.
    for (const name of ['!alias.scope', '!noalias', '!llvm.access.group', '!callsite', '!memprof'])
      op.setAttribute(name, undefined);
    const [loop, assignment] = [op.attribute('!llvm.loop'), op.attribute('!DIAssignID')];
    if (loop instanceof MetadataNode) op.setAttribute('!llvm.loop', this.loop(loop));
    if (assignment instanceof MetadataNode) op.setAttribute('!DIAssignID', this.site && this.assignment(assignment));
    const linked = op.traits.debug && op.operandCount > 4 ? LlvmConstant.of(op.operand(3))?._parts[0] : undefined;
    if (linked instanceof MetadataNode) op.setOperand(3, Constants.of(op.context).metadata([this.assignment(linked)]));
  }

  private copy(node: MetadataNode, make: () => MetadataNode): MetadataNode {
    return this.copies.get(node) ?? this.copies.set(node, make()).get(node)!;
  }

  private inlined(node: MetadataNode): MetadataNode {
    return this.copy(node, () => {
      const outer = node.field('inlinedAt');
      return location(node, outer instanceof MetadataNode ? this.inlined(outer) : this.site, node.distinct);
    });
  }

  private assignment(node: MetadataNode): MetadataNode {
    return this.copy(node, () => MetadataNode.of(node.context, () => ['distinct !DIAssignID()']));
  }

  /** A loop's node starts with itself, and may hold the locations of the loop. */
  private loop(node: MetadataNode): MetadataNode {
    const entries = node.children.flatMap((child) =>
      child === node ? [] : child.kind !== 'DILocation' ? child : this.site ? this.inlined(child) : [],
    );
    return this.copy(node, () =>
      MetadataNode.of(node.context, (self) => ['distinct !{', self, ...entries.flatMap((each) => [', ', each]), '}']),
    );
  }
}

function location(like: MetadataNode, inlinedAt: MetadataNode | undefined, distinct: boolean): MetadataNode {
  const head = `${distinct ? 'distinct ' : ''}!DILocation(line: ${like.field('line') ?? 0}, column: ${like.field('column') ?? 0}, scope: `;
  const tail: NodePart[] = inlinedAt ? [', inlinedAt: ', inlinedAt, ')'] : [')'];
  return MetadataNode.of(like.context, () => [head, like.field('scope') as MetadataNode, ...tail]);
}

/** Whether a location refers to its scope and its call by number, as compilers write them, so that it can be rebuilt. */
export function isPlainLocation(node: unknown): boolean {
  return (
    node === undefined ||
    (node instanceof MetadataNode &&
      (node._parts[0] as string).endsWith('scope: ') &&
      !(node._parts[0] as string).includes('!DILocation(', 10))
  );
}
