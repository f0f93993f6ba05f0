import type { Block } from '../block.js';
import type { Region } from '../region.js';
import { cachedForShape, dominatorsOf } from './cache.js';
import type { DominatorTree } from './dominators.js';

/** A natural loop: a header, and the blocks from which it is reached again without leaving what it dominates. */
export class Loop {
  /** @internal */
  _parent: Loop | null = null;
  /** @internal The loops directly inside it. */
  readonly children: Loop[] = [];
  /** @internal Its blocks that are in no inner loop, each after its dominators. */
  readonly ownBlocks: Block[] = [];
  /** @internal Its blocks, with those of inner loops, that can jump out of it, each after its dominators. */
  readonly exitingBlocks: Block[] = [];
  /** @internal This loop and those inside it have the `_size` numbers from `_number` on. */
  _number = 0;
  /** @internal */
  _size = 1;
  private allBlocks: readonly Block[] | undefined;

  /** @internal */
  constructor(
    /** The block through which the loop is entered. It dominates all of the loop's blocks. */
    readonly header: Block,
    private readonly nest: LoopNest,
  ) {}

  /** The loop directly around it, or null. */
  get parent(): Loop | null {
    return this._parent;
  }

  /** Its blocks, with those of inner loops, each after its dominators. */
  get blocks(): readonly Block[] {
    this.allBlocks ??= this.nest._blocksOf(this);
    return this.allBlocks;
  }

  /** Whether a block is in this loop, or in one inside it. It takes constant time. */
  contains(block: Block | null): boolean {
    const inner = block && this.nest.loopOf(block);
    return inner !== null && inner._number >= this._number && inner._number < this._number + this._size;
  }

  /** The blocks in the loop that jump back to its header. */
  get latches(): Block[] {
    return [...new Set(this.header.predecessors)].filter((block) => this.contains(block));
  }

  /** The one block outside that enters the loop, if there is one and it goes nowhere else. */
  get preheader(): Block | undefined {
    const entries = this.header.predecessors.filter((block) => !this.contains(block));
    return entries.length === 1 && entries[0].last!.traits.branch ? entries[0] : undefined;
  }

  /** The blocks outside that the loop can jump to. */
  get exits(): Block[] {
    return [...new Set(this.exitingBlocks.flatMap((block) => block.successors))].filter(
      (block) => !this.contains(block),
    );
  }
}

/** The natural loops of a region, as it was when this was made. */
export class LoopNest {
  /** Every loop, each before those around it. */
  readonly loops: readonly Loop[];
  private readonly innermost = new Map<Block, Loop>();
  /** The place of each block of a loop in an order that has dominators first. */
  private readonly ranks = new Map<Block, number>();

  /** @internal */
  constructor(region: Region) {
    const tree = dominatorsOf(region);
    this.loops = tree.blocks.toReversed().flatMap((header) => this.discover(header, tree) ?? []);
    this.numberLoops();
    for (const block of tree.blocks) this.enrol(block);
  }

  /** The innermost loop that holds a block, or null. */
  loopOf(block: Block): Loop | null {
    return this.innermost.get(block) ?? null;
  }

  /** @internal Made on demand, since the lists of all loops together grow with the square of a nest's depth. */
  _blocksOf(outermost: Loop): Block[] {
    const loops = [outermost];
    for (const loop of loops) for (const child of loop.children) loops.push(child);
    const blocks = loops.flatMap((loop) => loop.ownBlocks);
    return blocks.sort((left, right) => this.ranks.get(left)! - this.ranks.get(right)!);
  }

  /** Walks back from the latches of `header`, if it has any, and adopts the loops that were found before on the way. */
  private discover(header: Block, tree: DominatorTree): Loop | undefined {
    const pending = header.predecessors.filter((each) => tree.isReachable(each) && tree.dominates(header, each));
    if (pending.length === 0) return undefined;
    const loop = new Loop(header, this);
    this.innermost.set(header, loop);
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      let inner = this.innermost.get(block);
      while (inner?._parent) inner = inner._parent;
      if (inner === loop || !tree.isReachable(block)) continue;
      if (inner === undefined) this.innermost.set(block, loop);
      else {
        inner._parent = loop;
        loop.children.push(inner);
        loop._size += inner._size;
      }
      for (const each of (inner?.header ?? block).predecessors) pending.push(each);
    }
    return loop;
  }

  private numberLoops(): void {
    const numberFrom = (first: number, siblings: readonly Loop[]): void => {
      let next = first;
      for (const loop of siblings) {
        loop._number = next;
        next += loop._size;
      }
    };
    const outermost = this.loops.filter((loop) => loop.parent === null);
    numberFrom(0, outermost);
    for (const loop of this.loops.toReversed()) numberFrom(loop._number + 1, loop.children);
  }

  /** Lists a block in its innermost loop, and in each loop that it can leave. */
  private enrol(block: Block): void {
    const home = this.loopOf(block);
    if (home === null) return;
    this.ranks.set(block, this.ranks.size);
    home.ownBlocks.push(block);
    const { successors } = block;
    const canLeave = (loop: Loop): boolean => successors.some((next) => !loop.contains(next));
    for (let loop: Loop | null = home; loop !== null && canLeave(loop); loop = loop.parent)
      loop.exitingBlocks.push(block);
  }
}

const findLoops = (region: Region): LoopNest => new LoopNest(region);

/** The region's loops. They are cached, and found again once the region's blocks or edges have changed. */
export function loopsOf(region: Region): LoopNest {
  return cachedForShape(region, findLoops);
}
