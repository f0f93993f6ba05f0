import type { Usable } from './usable.js';

/** What `NodeNumbers.of` gives for a node that has no number. */
export const UNNUMBERED = -1;

/** How many hints all numberings together have written. By this, one can tell whether any other has written since it began. */
let hintCount = 0;

/**
 * Numbers values or blocks from 0 up, in the order in which they are added, so that facts about them can be kept in arrays.
 *
 * It answers as a Map would, but several times as fast: each node remembers the last number that it was given, and that
 * only has to be checked. Once another numbering may have overwritten those hints, a real Map stands in for them.
 */
export class NodeNumbers<Node extends Usable> {
  /** Each node, at its number. */
  readonly nodes: Node[] = [];
  private readonly hintCountAtStart = hintCount;
  private map: Map<Node, number> | undefined = undefined;

  /** Gives the next number to a node that has none. */
  add(node: Node): number {
    const number = this.nodes.length;
    this.nodes.push(node);
    this.map?.set(node, number);
    node._numberHint = number;
    hintCount++;
    return number;
  }

  /** The node's number, or `UNNUMBERED`. Null has none, so the block of a detached operation can be asked about. */
  of(node: Node | null): number {
    if (!node) return UNNUMBERED;
    const { nodes } = this;
    const hint = node._numberHint;
    if (hint < nodes.length && nodes[hint] === node) return hint;
    const areHintsIntact = hintCount === this.hintCountAtStart + nodes.length;
    return areHintsIntact ? UNNUMBERED : this.lookUp(node);
  }

  has(node: Node | null): boolean {
    return this.of(node) !== UNNUMBERED;
  }

  private lookUp(node: Node): number {
    this.map ??= new Map(this.nodes.map((each, number) => [each, number]));
    return this.map.get(node) ?? UNNUMBERED;
  }
}
