/* What passes need to keep debug information true. */
import { Operation } from '../ir/operation.js';
import type { Use } from '../ir/use.js';
import type { Value } from '../ir/value.js';
import { LlvmBuilder } from './builder/llvm-builder.js';
import { attributeOf } from './ir/attributes.js';
import { Call } from './ir/call.js';
import { Constants, LlvmConstant } from './ir/constants.js';
import { llvm } from './ir/dialect.js';
import { findGlobal, moduleOf } from './ir/globals.js';
import { chainOf, inlinedAtOf, isPlainExpression, locationAt, otherFieldsOf } from './ir/locations.js';
import { MetadataNode } from './ir/metadata.js';
import { PADS } from './ir/opcodes.js';
import type { FunctionType } from './ir/types.js';

/** The address of the function with this name, which is declared if it is not there. */
export function intrinsic(near: Operation, name: string, type: FunctionType): Value {
  const module = moduleOf(near)!;
  return findGlobal(module, name)?.result ?? new LlvmBuilder(near.context).declareFunction(module, name, type).address;
}

/** The uses of a value, without those by debug information. */
export function nonDebugUses(value: Value): Use[] {
  return value.uses.filter(({ role }) => role !== 'debug');
}

/** The records and calls that say which variable lives at an address. */
export function declarationsOf(address: Value): Operation[] {
  const declarations: Operation[] = [];
  for (let use = address.firstUse; use !== null; use = use.next) {
    if (use.role !== 'debug') continue;
    const { user } = use;
    if (user.name === '#dbg_declare' || Call.of(user)?.calleeName === 'llvm.dbg.declare') declarations.push(user);
  }
  return declarations;
}

/** Says that the declared variable has `value` from `anchor` on, or from after the phis if that is one. */
export function describeValue(declaration: Operation, value: Value, anchor: Operation): void {
  const [, variable, expression] = declaration.operands;
  // An expression that works on the address would be wrong for the value.
  if (!isPlainExpression(expression)) return;
  let place: Operation | null = anchor;
  while (place !== null && (place.name === 'phi' || PADS.has(place.name))) place = place.next;
  if (place === null) return;
  const { context, name } = declaration;
  const operands = [Constants.of(context).metadata([value]), variable, expression];
  if (name === 'call') operands.push(intrinsic(declaration, 'llvm.dbg.value', Call.of(declaration)!.type));
  const attributes = { '!dbg': declaration.attribute('!dbg') };
  Operation.create(context, llvm, name === 'call' ? name : '#dbg_value', { operands, attributes }).insertBefore(place);
}

/** The operand of an assignment record that links it to its store. */
const ASSIGNMENT_OPERAND = 3;

/** Rewrites the metadata of one inlined body, so that it says where it was inlined. */
export class InlinedMetadata {
  private readonly copies = new Map<MetadataNode, MetadataNode>();
  /** What inlined locations name as their call. It is distinct, so that two calls on one line are not taken for one. */
  private readonly site: MetadataNode | undefined;
  /** The location for instructions that have none. */
  private readonly fallback: MetadataNode | undefined;

  constructor(callLocation: MetadataNode | undefined) {
    if (callLocation === undefined) return;
    const inlinedAt = inlinedAtOf(callLocation);
    this.site = locationAt(callLocation, { inlinedAt, distinct: true });
    // An atom says that the call is a place for a debugger to stop, which does not hold for all that replaces it.
    const isAtom = callLocation.field('atomGroup') !== undefined;
    this.fallback = isAtom ? locationAt(callLocation, { inlinedAt }) : callLocation;
  }

  /** `hasLocations` says whether the callee has debug information at all. */
  update(op: Operation, hasLocations: boolean): void {
    if (op.traits.debug && this.site === undefined) return op.erase();
    const own = attributeOf(op, '!dbg');
    if (own !== undefined) op.setAttribute('!dbg', this.site && this.inlined(own));
    else if ((!hasLocations && op.name !== 'alloca') || Call.of(op)) op.setAttribute('!dbg', this.fallback);

    const loop = op.attribute('!llvm.loop');
    if (loop instanceof MetadataNode) op.setAttribute('!llvm.loop', this.loop(loop));
    const assignment = op.attribute('!DIAssignID');
    if (assignment instanceof MetadataNode) op.setAttribute('!DIAssignID', this.site && this.assignment(assignment));
    if (op.name === '#dbg_assign' || Call.of(op)?.calleeName === 'llvm.dbg.assign') {
      const linked = LlvmConstant.of(op.operand(ASSIGNMENT_OPERAND))!._parts[0] as MetadataNode;
      op.setOperand(ASSIGNMENT_OPERAND, Constants.of(op.context).metadata([this.assignment(linked)]));
    }
  }

  private copy(node: MetadataNode, make: () => MetadataNode): MetadataNode {
    if (!this.copies.has(node)) this.copies.set(node, make());
    return this.copies.get(node)!;
  }

  private inlined(node: MetadataNode): MetadataNode {
    let result = this.site!;
    for (const link of chainOf(node).reverse()) {
      const inlinedAt = result;
      const { distinct } = link;
      result = this.copy(link, () => locationAt(link, { inlinedAt, distinct, otherFields: otherFieldsOf(link) }));
    }
    return result;
  }

  private assignment(node: MetadataNode): MetadataNode {
    return this.copy(node, () => MetadataNode.of(node.context, () => ['distinct !DIAssignID()']));
  }

  /** A loop's node starts with itself, and may hold the locations of the loop. */
  private loop(node: MetadataNode): MetadataNode {
    const entries = node.children.flatMap((child) => {
      if (child === node) return [];
      if (child.kind !== 'DILocation') return child;
      return this.site ? this.inlined(child) : [];
    });
    return this.copy(node, () =>
      MetadataNode.of(node.context, (self) => ['distinct !{', self, ...entries.flatMap((each) => [', ', each]), '}']),
    );
  }
}
