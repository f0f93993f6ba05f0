import type { Change } from '../../core/stream/change.js';
import type { Block } from '../block.js';
import { isIrChange, type IrChange } from '../changes/events.js';
import type { Operation } from '../operation.js';
import type { Region } from '../region.js';
import { visitTouched, type IrNode, type Touches } from '../touched.js';
import type { Argument, Value } from '../value.js';
import { blocksOf, operationsIn } from '../walk.js';
import { dominatorsOf } from './cache.js';
import { Verifier, type DialectRules, type Problem } from './verifier.js';

/**
 * The problems that `changes` brought into `root`, which was valid before them. It looks at the operations that they
 * touch and at those operations' users, and at a whole region only if its control flow changed.
 */
export function verifyChanges(rules: DialectRules, root: Operation, changes: readonly Change[]): Problem[] {
  const suspects = new Suspects(rules, root, changes.filter(isIrChange));
  const { regions, blocks, operations } = suspects;

  const verifier = new Verifier(rules, dominatorsOf);
  const isLeft = (block: Block | null): boolean =>
    block?.region != null && !regions.has(block.region) && root.contains(block.parent);
  for (const region of regions) if (root.contains(region.parent)) verifier.checkRegions([region]);
  for (const block of blocks) if (isLeft(block)) verifier.checkBlock(block);
  for (const op of operations) if (op === root || isLeft(op.block)) verifier.checkOperation(op);
  return verifier.problems;
}

class Suspects implements Touches {
  readonly regions = new Set<Region>();
  readonly blocks = new Set<Block>();
  readonly operations = new Set<Operation>();
  private readonly owners = new Set<Operation>();
  /** The functions whose unique attribute has been set. Only the first change knows what that was at the start. */
  private readonly renamed = new Set<Operation>();
  private readonly uprooted = new Set<Operation | Block>();
  /** The latest of `regions` that was asked for. Most changes lie in the same one, and to compare is faster than to look up. */
  private latestRegion: Region | null = null;

  constructor(
    private readonly rules: DialectRules,
    private readonly root: Operation,
    changes: readonly IrChange[],
  ) {
    // The regions come first, since what lies in one of them need not be noted by itself.
    const shapes = { reshaped: this.addRegion };
    for (const change of changes) visitTouched(change, shapes);
    for (const change of changes) this.add(change);
  }

  edited(node: IrNode): void {
    if (node.kind === 'operation') this.addOperation(node);
  }

  private add(change: IrChange): void {
    if (change.target === 'operation') return this.addPlacement(change.node, change.from?.parent, change.to?.parent);
    visitTouched(change, this);
    switch (change.target) {
      case 'block':
        for (const place of [change.from, change.to]) if (place) this.addOwner(place.parent.parent);
        return this.uproot(change.node);
      case 'argument':
        this.addBlock(change.from?.parent);
        this.addBlock(change.to?.parent);
        return this.addUsers(change.node);
      case 'type':
        return this.addUsers(change.node);
      case 'operand':
      case 'successor':
        this.addBlock(change.node.block);
        return this.addSurroundings(change.node);
      case 'attribute':
        if (this.mayBreakBlock(change.node, change.name, change.from)) this.addBlock(change.node.block);
        return this.addSurroundings(change.node);
    }
  }

  private addPlacement(op: Operation, from: Block | undefined, to: Block | undefined): void {
    this.addOperation(op);
    this.addBlock(from);
    this.addBlock(to);
    this.uproot(op);
  }

  /** What a change to a node's operands, successors or attributes may break, besides the node and its block. */
  private addSurroundings(node: Operation | Argument): void {
    if (node.kind !== 'operation') return;
    // What a function says of itself, such as its return type, binds its body.
    if (node.regions.length > 0) node.regions.forEach(this.addRegion);
    if (node.block?.holdsGlobals) this.addOwner(node);
  }

  /** A module's block is too long to check again for each of its functions. */
  private mayBreakBlock(node: Operation | Argument, attribute: string, before: unknown): boolean {
    if (node.kind !== 'operation' || !node.traits.function) return true;
    if (attribute !== this.rules.uniqueAttribute || this.renamed.has(node)) return false;
    this.renamed.add(node);
    return node.attribute(attribute) !== before;
  }

  private readonly addOperation = (op: Operation): void => {
    if (op === this.root || this.isUncovered(op.block)) this.operations.add(op);
  };

  private addBlock(block: Block | null | undefined): void {
    if (block && this.isUncovered(block)) this.blocks.add(block);
  }

  /** Whether a block is in a region that is not, so far, to be checked whole. */
  private isUncovered(block: Block | null): boolean {
    const region = block === null ? null : block.region;
    if (region === null || region === this.latestRegion) return false;
    if (!this.regions.has(region)) return true;
    this.latestRegion = region;
    return false;
  }

  private readonly addRegion = (region: Region): void => {
    // A graph region, such as a module's body, has no control flow to change.
    if (!(region.parent.traits.graph && region.first === region.last)) this.regions.add(region);
  };

  /** Whether a global has a body matters to the globals that refer to it. */
  private addOwner(op: Operation): void {
    if (this.owners.has(op)) return;
    this.owners.add(op);
    this.operations.add(op);
    for (let use = op.soleResult?.firstUse; use; use = use.next)
      if (use.user.block!.holdsGlobals) this.operations.add(use.user);
  }

  /** A node has changed its place, so whatever uses it or its contents may be out of reach. */
  private uproot(node: Operation | Block): void {
    if (node.erased) return;
    if (node.kind === 'operation' && node.resultCount <= 1 && node.regions.length === 0) return this.uprootPlain(node);
    if (this.uprooted.has(node)) return;
    this.uprooted.add(node);
    this.addUsersOfContents(node);
  }

  /** Most operations have one use or none, which is less work to add again than to remember. */
  private uprootPlain(op: Operation): void {
    const firstUse = op.soleResult?.firstUse;
    if (!firstUse) return;
    if (firstUse.next === null) return this.addOperation(firstUse.user);
    if (this.uprooted.has(op)) return;
    this.uprooted.add(op);
    this.addUsers(op.result);
  }

  private addUsersOfContents(node: Operation | Block): void {
    if (node.kind === 'operation') {
      for (const result of node.results) this.addUsers(result);
      for (const region of node.regions) this.regions.add(region);
    }
    const blocks = node.kind === 'block' ? [node] : blocksOf(node);
    for (const block of blocks) for (const each of [block, ...block.arguments]) this.addUsers(each);
    for (const op of operationsIn(blocks)) for (const result of op.results) this.addUsers(result);
  }

  private addUsers(value: Value | Block): void {
    for (let use = value.firstUse; use !== null; use = use.next) this.addOperation(use.user);
  }
}
