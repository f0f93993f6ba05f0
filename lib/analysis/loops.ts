import type { Block } from '../ir/block.js';
import type { Region } from '../ir/region.js';
import { cachedForShape, dominatorsOf } from './cache.js';

/** A natural loop: a header, and the blocks from which it is reached again without leaving what it dominates. */
export class Loop {
  /** @internal */
  _parent: Loop | null = null;
  /** @internal */
  readonly _blocks: Block[] = [];

  /** @internal */
  constructor(
    readonly header: Block,
    private readonly nest: LoopNest,
  ) {}

  get parent(): Loop | null {
    return this._parent;
  }

  /** With those of inner loops, each after its dominators. */
  get blocks(): readonly Block[] {
    return this._blocks;
  }

  contains(block: Block | null): boolean {
    let loop = block && this.nest.loopOf(block);
    while (loop && loop !== this) loop = loop._parent;
    return loop === this;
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
    return [...new Set(this._blocks.flatMap((block) => block.successors))].filter((block) => !this.contains(block));
  }
}

/** The natural loops of a region, as it was when this was made. */
export class LoopNest {
  /** Each before the loops around it. */
  readonly loops: readonly Loop[];
  private readonly innermost = new Map<Block, Loop>();

  /** @internal */
  constructor(region: Region) {
    const tree = dominatorsOf(region);
    this.loops = tree.blocks.toReversed().flatMap((header) => {
      const pending = header.predecessors.filter((each) => tree.isReachable(each) && tree.dominates(header, each));
      if (pending.length === 0) return [];
      const loop = new Loop(header, this);
      this.innermost.set(header, loop);
      for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
        let inner = this.innermost.get(block);
        while (inner?._parent) inner = inner._parent;
        if (inner === loop || !tree.isReachable(block)) continue;
        if (inner === undefined) this.innermost.set(block, loop);
        else inner._parent = loop;
        for (const each of (inner?.header ?? block).predecessors) pending.push(each);
      }
      return loop;
    });
    for (const block of tree.blocks)
      for (let loop = this.loopOf(block); loop; loop = loop._parent) loop._blocks.push(block);
  }

  /** The innermost loop that holds a block, or null. */
  loopOf(block: Block): Loop | null {
    return this.innermost.get(block) ?? null;
  }
}

const findLoops = (region: Region): LoopNest => new LoopNest(region);

/** The region's loops. They are cached, and found again once the region's blocks or edges have changed. */
export function loopsOf(region: Region): LoopNest {
  return cachedForShape(region, findLoops);
}
