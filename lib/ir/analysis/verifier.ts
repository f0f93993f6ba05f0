import type { Block } from '../block.js';
import { describe } from '../checks.js';
import type { Operation } from '../operation.js';
import type { Region } from '../region.js';
import type { Use } from '../use.js';
import type { Value } from '../value.js';
import { DominatorTree } from './dominators.js';

/** One way in which IR is invalid. */
export interface Problem {
  /** It names the node and the cause. */
  readonly message: string;
  /** The operation or block at fault. The `positions` of `print` tell where it is in the text. */
  readonly node: Operation | Block;
}

export type Report = (node: Operation | Block, cause: string) => void;

/** The rules that a dialect adds to those of structure and dominance. */
export interface DialectRules {
  /** The attribute that no two functions may share. No other one of theirs can break the block that holds them. */
  readonly uniqueAttribute: string;
  checkOperation(op: Operation, report: Report): void;
  checkBlock(block: Block, report: Report): void;
}

/** Checks links, use lists, dominance and a dialect's rules, and gathers the problems. */
export class Verifier {
  readonly problems: Problem[] = [];
  private readonly trees = new Map<Region, DominatorTree>();
  private readonly report: Report = (node, cause) => {
    this.problems.push({ message: `${describe(node)}: ${cause}`, node });
  };

  constructor(
    private readonly rules: DialectRules,
    private readonly dominatorsOf = (region: Region): DominatorTree => new DominatorTree(region),
  ) {}

  /** Checks an operation and all in it. */
  checkAll(root: Operation): this {
    this.checkOperation(root);
    this.checkRegions(root.regions);
    return this;
  }

  checkRegions(regions: readonly Region[]): void {
    const pending = regions.toReversed();
    for (let region = pending.pop(); region !== undefined; region = pending.pop()) {
      for (const inner of this.checkRegion(region).reverse()) pending.push(inner);
    }
  }

  /** Checks how a block is made up, but not each of its operations. */
  checkBlock(block: Block): void {
    this.rules.checkBlock(block, this.report);
  }

  /** Returns the regions nested directly in this one. */
  private checkRegion(region: Region): Region[] {
    const nested: Region[] = [];
    if (region.parent.traits.isolated) this.trees.clear();
    if (region.first !== null && region.first.predecessors.length > 0)
      this.report(region.first, 'an entry block cannot have predecessors');
    for (let block = region.first; block !== null; block = block.next) {
      if (block.region !== region || (block.next === null ? region.last : block.next.previous) !== block) {
        this.report(block, 'its links are broken');
      }
      this.checkUseList(block, block);
      if (block.arguments.length > 0) for (const argument of block.arguments) this.checkUseList(block, argument);
      for (let op = block.first; op !== null; op = op.next) {
        if (op.block !== block || (op.next === null ? block.last : op.next.previous) !== op)
          this.report(op, 'its links are broken');
        this.checkOperation(op);
        if (op.regions.length > 0) for (const inner of op.regions) nested.push(inner);
      }
      this.rules.checkBlock(block, this.report);
    }
    return nested;
  }

  checkOperation(op: Operation): void {
    const { soleResult } = op;
    if (soleResult !== null) this.checkUseList(op, soleResult);
    else if (op.resultCount > 0) for (const result of op.results) this.checkUseList(op, result);
    this.rules.checkOperation(op, this.report);
    if (op.block === null) return;
    for (let index = 0; index < op.operandCount; index++) {
      const use = op.operandUse(index);
      if (use.inner === null) this.checkUse(use, index);
      else if (use.inner.length > 0) for (const inner of use.inner) this.checkUse(inner, index);
    }
    for (let index = 0; index < op.successorCount; index++) this.checkUse(op.successorUse(index)!, index);
  }

  private checkUseList(owner: Operation | Block, value: Value | Block): void {
    if (!value.hasSoundUseList) this.report(owner, 'a use list is broken');
  }

  private checkUse(use: Use, index: number): void {
    const { user, value } = use;
    const isListed = use.isListed && use.index === index;
    const cause = isListed ? this.whyUnavailable(use) : 'does not list this use';
    if (cause === undefined) return;
    this.report(user, `${use.role === 'successor' ? 'successor' : 'operand'} ${index}, ${describe(value)}, ${cause}`);
  }

  private whyUnavailable(use: Use): string | undefined {
    const { user, value, role } = use;
    if (value.erased) return 'has been erased';
    const home = value.kind === 'block' ? value : value.block;
    const region = home?.region;
    if (!region) return 'is detached';
    if (value.kind === 'block' && role !== 'successor') return region.parent.block === null ? 'is detached' : undefined;
    if (value.kind === 'block') return region === user.block!.region ? undefined : 'is in another region';

    // A function that is not in a module yet may still use its globals.
    if (home.holdsGlobals && user.parent?.block === null) return undefined;
    // The operation that stands for the user in the value's region.
    let place: Operation | null = user;
    let barrier: Operation | undefined;
    while (place !== null && place.block?.region !== region) {
      place = place.parent;
      if (!home.holdsGlobals && place?.traits.isolated) barrier ??= place;
    }
    if (place === null) return 'is defined in a region that does not hold the use';
    if (barrier) return `is defined outside ${describe(barrier)}, which is isolated`;
    if (role === 'debug' || home.holdsGlobals) return undefined;
    return this.dominates(value, use, place, region) ? undefined : 'does not dominate this use';
  }

  private dominates(value: Value, use: Use, place: Operation, region: Region): boolean {
    const { definition } = value;
    const isPhi = place.successorCount > 0 && place.traits.phi;
    if (!isPhi && value.block === place.block) {
      if (definition === null || definition.isBefore(place) || region.parent.traits.graph) return true;
    }
    if (value.block!.previous === null && value.block !== place.block && definition?.next !== null) return true;
    let tree = this.trees.get(region);
    if (tree === undefined) {
      tree = this.dominatorsOf(region);
      this.trees.set(region, tree);
    }
    if (!isPhi) return tree.isAvailableAt(value, place);
    // A phi uses each operand at the end of the block that it comes from.
    const end = (place.successorUse(use.index)?.value as Block | undefined)?.last;
    if (!end) return true;
    if (end === definition) return !end.traits.invoke || end.successorUse(0)?.value === place.block;
    return tree.isAvailableAt(value, end);
  }
}
