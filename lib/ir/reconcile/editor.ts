import { EditError } from '../../core/stream/edit-error.js';
import type { AttributeList } from '../attributes.js';
import { Block } from '../block.js';
import { describe } from '../checks.js';
import { eraseOperations } from '../erase.js';
import { Operation } from '../operation.js';
import { uniqueNames } from '../text/unique-names.js';
import { Argument, Result, type Constant, type Value } from '../value.js';
import { blocksOf, operationsIn } from '../walk.js';
import { setAttributes, translateAttributes } from './attributes.js';
import type { Matching } from './matching.js';
import { Rewiring } from './operands.js';
import { placeArguments, placeBlocks, placeOperations } from './placement.js';
import type { Translation } from './translation.js';

type Node = Value | Block;

/** What a dialect asks for beyond the matched operations. */
export interface EditPlan {
  /** The attributes that the target itself is to have, in the source's terms. By default they are the source's. */
  readonly attributes?: AttributeList;
  /** The target's values for those that the source uses from outside itself. */
  readonly outside?: ReadonlyMap<Node, Node>;
  /** Operations beside the source, of which the target's block is to get copies, each with the name for its result. */
  readonly imports?: ReadonlyMap<Operation, string | undefined>;
  /** Operations beside the source, each with the one beside the target that is to take its operands. */
  readonly followers?: ReadonlyMap<Operation, Operation>;
  /** Whether a value or block keeps its name where the source gives it none. */
  readonly keepNames?: boolean;
}

/** Makes the target of a matching equal to its source, by ordinary edits. The source is only read. */
export class Editor {
  /** The new operation for each one of the source that was not matched. */
  private readonly operations = new Map<Operation, Operation>();
  /** The target's blocks and arguments, and the results of the new operations, for those of the source. */
  private readonly nodes: Map<Node, Node>;
  /** The source's operations and blocks, each after the one that holds it. */
  private readonly wanted: Operation[];
  private readonly wantedBlocks: Block[];
  /** The operands that each matched operation is to have, if they are not those that it has. */
  private readonly newOperands = new Map<Operation, Value[]>();

  /** Makes all that is new, detached. This changes nothing, and throws if the edits cannot be made. */
  constructor(
    private readonly matching: Matching,
    private readonly translation: Translation,
    private readonly plan: EditPlan = {},
  ) {
    const roots = [matching.source, ...(plan.imports?.keys() ?? [])];
    this.nodes = new Map([...(plan.outside ?? []), ...matching.nodes]);
    this.wanted = roots.flatMap((root) => [root, ...operationsIn(blocksOf(root))]);
    this.wantedBlocks = this.wanted.filter((op) => op.regions.length > 0).flatMap(blocksOf);
    // An operand may be defined further on, so every value is made before any operation.
    for (const block of this.wantedBlocks) this.createBlock(block);
    for (const op of this.wanted) if (!matching.operations.has(op)) this.createResults(op);
    for (const op of this.wanted) {
      const old = matching.operations.get(op);
      if (old === undefined) this.operations.set(op, this.createOperation(op));
      else this.planOperands(old, op);
    }
    for (const [op, old] of plan.followers ?? []) this.planOperands(old, op);
  }

  edit(): void {
    const { target, surplus } = this.matching;
    for (const op of this.plan.imports?.keys() ?? []) this.counterpart(op).insertAtEnd(target.block!);
    for (const op of this.wanted) if (op.regions.length > 0) this.placeContents(op);
    this.matching.operations.forEach((old, op) => this.setFields(old, op));
    for (const [node, old] of this.matching.nodes)
      if (node.kind === 'argument') this.setArgument(old as Argument, node as Argument);
    this.rewire();

    eraseOperations(surplus.operations);
    for (const node of [...surplus.blocks, ...surplus.arguments]) if (!node.erased) node.erase();
    for (const op of this.wanted) if (op === this.matching.source || isScope(op)) this.setNames(op);
  }

  private counterpart(op: Operation): Operation {
    return this.matching.operations.get(op) ?? this.operations.get(op)!;
  }

  private readonly resolve = (node: Node): Node => {
    const old = node.kind === 'result' ? this.matching.operations.get(node.definition!) : undefined;
    const found = old ? (old.soleResult ?? old.results[(node as Result).index]) : this.nodes.get(node);
    if (found !== undefined) return found;
    throw new EditError('invalid-argument', `cannot reconcile: the source uses ${describe(node)}, which is outside it`);
  };

  private operand(value: Value, current: Value | undefined): Value {
    if (value.kind !== 'constant') return this.resolve(value) as Value;
    return this.translation.constant!(value as Constant, current, this.resolve);
  }

  private createBlock(block: Block): void {
    const { context } = this.matching.target;
    for (const each of block.arguments) {
      if (this.nodes.has(each)) continue;
      const argument = new Argument(this.translation.type(each.type)).initName(each.name);
      this.nodes.set(each, argument.initAttributes(translateAttributes(each.attributeList, this.translation, context)));
    }
    if (this.nodes.has(block)) return;
    const copy = new Block(context, { name: block.name });
    if (block.arguments.length > 0) copy.initArguments(block.arguments.map(this.resolve) as Argument[]);
    this.nodes.set(block, copy);
  }

  private createResults(op: Operation): void {
    const { imports } = this.plan;
    for (const result of op.results) {
      const name = imports?.has(op) ? imports.get(op) : result.name;
      this.nodes.set(result, new Result(this.translation.type(result.type)).initName(name));
    }
  }

  private createOperation(op: Operation): Operation {
    const { context } = this.matching.target;
    return new Operation(
      context,
      op.dialect,
      op.name,
      op.operands.map((value) => this.operand(value, undefined)),
      op.results.map(this.resolve) as Result[],
      translateAttributes(op.attributeList, this.translation, context),
      op.successors.map(this.resolve) as Block[],
      op.regions.length,
    );
  }

  private planOperands(old: Operation, op: Operation): void {
    if (this.hasOperandsOf(old, op)) return;
    const current = old.operands;
    const operands = op.operands.map((value, index) => this.operand(value, current[index]));
    this.newOperands.set(old, operands);
  }

  /** Most operations are as they were, so this and `hasSuccessorsOf` build no lists. */
  private hasOperandsOf(old: Operation, op: Operation): boolean {
    const count = op.operandCount;
    if (old.operandCount !== count) return false;
    for (let index = 0; index < count; index++) {
      const current = old.operand(index);
      if (this.operand(op.operand(index), current) !== current) return false;
    }
    return true;
  }

  private hasSuccessorsOf(old: Operation, op: Operation): boolean {
    const count = op.successorCount;
    if (old.successorCount !== count) return false;
    for (let index = 0; index < count; index++)
      if (this.resolve(op.successor(index)) !== old.successor(index)) return false;
    return true;
  }

  /** The operation itself is in its final place by now, so nothing is ever moved into itself. */
  private placeContents(op: Operation): void {
    op.regions.forEach((region, index) => {
      const { blocks } = region;
      placeBlocks(this.counterpart(op).regions[index], blocks.map(this.resolve) as Block[]);
      for (const block of blocks) this.fillBlock(this.resolve(block) as Block, block);
    });
  }

  private fillBlock(old: Block, block: Block): void {
    placeArguments(old, block.arguments.map(this.resolve) as Argument[]);
    const sections = this.translation.sectionsOf?.(block) ?? [{ operations: block.operations, isOrdered: true }];
    for (const { operations, isOrdered } of sections) {
      const wanted = operations.map((op) => this.counterpart(op));
      if (old.holdsGlobals) for (const op of wanted) if (op.block === null) freeName(old, op.soleResult?.name);
      placeOperations(old, isOrdered ? wanted : wanted.filter((op) => op.block !== old));
    }
  }

  private setFields(old: Operation, op: Operation): void {
    const attributes = op === this.matching.source ? this.plan.attributes : undefined;
    setAttributes(old, attributes ?? op.attributeList, this.translation);
    if (op.soleResult !== null) return old.result.setType(this.translation.type(op.soleResult.type));
    op.results.forEach(({ type }, index) => old.results[index].setType(this.translation.type(type)));
  }

  private setArgument(old: Argument, argument: Argument): void {
    old.setType(this.translation.type(argument.type));
    setAttributes(old, argument.attributeList, this.translation);
  }

  private rewire(): void {
    const rewiring = new Rewiring();
    for (const [old, operands] of this.newOperands) rewiring.setOperands(old, operands);
    this.matching.operations.forEach((old, op) => {
      if (!this.hasSuccessorsOf(old, op)) rewiring.setSuccessors(old, op.successors.map(this.resolve) as Block[]);
    });
    rewiring.finish(this.matching.target);
  }

  /** Names what is in a function or a module. A hint that the printer would turn into the wanted name is left alone. */
  private setNames(scope: Operation): void {
    const nodes = nodesIn(scope);
    const olds = nodes.map(this.resolve);
    const names = nodes.map(({ name }, index) => (this.plan.keepNames ? (name ?? olds[index].name) : name));
    if (olds.every((old, index) => old.name === names[index])) return;

    const hints = names.map((name, index) => (this.isVariant(name, olds[index]) ? olds[index].name : name));
    const printed = uniqueNames(hints.filter(isName), this.translation.nameSeparator);
    const chosen = names.filter(isName).every((name, index) => name === printed[index]) ? hints : names;
    olds.forEach((old, index) => {
      if (old.name === chosen[index]) return;
      if (old.kind === 'result' && old.block!.holdsGlobals) freeName(old.block!, chosen[index]);
      old.setName(chosen[index]);
    });
  }

  private isVariant(name: string | undefined, old: Node): boolean {
    return old.name !== undefined && name !== undefined && name.startsWith(old.name + this.translation.nameSeparator);
  }
}

function isName(name: string | undefined): name is string {
  return name !== undefined;
}

function isScope(op: Operation): boolean {
  return op.regions.length > 0 && op.traits.isolated === true;
}

/** The blocks and values that a function or a module names, in the order of its text. */
function nodesIn(scope: Operation, found: Node[] = []): Node[] {
  for (const block of blocksOf(scope)) {
    found.push(...block.arguments, block);
    for (let op = block.first; op !== null; op = op.next) {
      if (op.soleResult !== null) found.push(op.soleResult);
      else found.push(...op.results);
      if (op.regions.length > 0 && !isScope(op)) nodesIn(op, found);
    }
  }
  return found;
}

/** A global that still has a name which another needs is about to be renamed or erased. */
function freeName(body: Block, name: string | undefined): void {
  if (name !== undefined) body.globalNamed(name)?.result.setName(undefined);
}
